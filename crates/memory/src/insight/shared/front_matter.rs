//! The YAML at the head of a shared file. Every scalar is text, so `404` and `no` stay as they were typed.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use throughline_base::text::clip;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{YamlEmitter, YamlLoader};

use super::document::Malformed;

const MAX_DEPTH: usize = 8;
/// The `---` that stands above the YAML.
const LINES_ABOVE: usize = 1;

/// With its opening `---`.
pub fn write(value: &impl Serialize) -> Result<String> {
    let mut text = String::new();
    // JSON is YAML.
    for yaml in YamlLoader::load_from_str(&serde_json::to_string(value)?)? {
        YamlEmitter::new(&mut text).dump(&yaml)?;
    }
    Ok(text)
}

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    let mut reader = Reader { parser: Parser::new_from_str(text), lines: FxHashMap::default() };
    let value = loop {
        match reader.next()? {
            (Event::StreamStart | Event::DocumentStart, _) => {}
            (Event::StreamEnd, _) => break Value::Object(Map::new()),
            (event, line) => break reader.value(event, line, "", 0)?,
        }
    };
    // An error may lie after the last value.
    while !text.trim().is_empty() && reader.next()?.0 != Event::StreamEnd {}
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let line = reader.lines.get(&path).copied().unwrap_or(1 + LINES_ABOVE);
        let place = if path == "." { String::new() } else { format!("`{}`: ", clip(&path, 60)) };
        Malformed::new(line, format!("{place}{}", clip(&error.inner().to_string(), 200)))
    })
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    /// The line of each member, by its path.
    lines: FxHashMap<String, usize>,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<(Event, usize), Malformed> {
        match self.parser.next_token() {
            Ok((event, mark)) => Ok((event, mark.line() + LINES_ABOVE)),
            Err(error) => {
                Err(Malformed::new(error.marker().line() + LINES_ABOVE, format!("not valid YAML: {}", error.info())))
            }
        }
    }

    fn value(&mut self, event: Event, line: usize, path: &str, depth: usize) -> Result<Value, Malformed> {
        match event {
            _ if depth > MAX_DEPTH => Err(Malformed::new(line, "it is nested too deeply")),
            Event::Scalar(text, TScalarStyle::Plain, ..) if matches!(&*text, "" | "~") => Ok(Value::Null),
            Event::Scalar(text, ..) if path == "trigger.hold" => {
                Ok(text.to_lowercase().parse().map_or(text.into(), Value::Bool))
            }
            Event::Scalar(text, ..) => Ok(text.into()),
            Event::SequenceStart(..) => self.sequence(path, depth),
            Event::MappingStart(..) => self.mapping(path, depth),
            _ => Err(Malformed::new(line, "YAML aliases are not read; put a value that starts with * in quotes")),
        }
    }

    fn sequence(&mut self, path: &str, depth: usize) -> Result<Value, Malformed> {
        let mut items = Vec::new();
        loop {
            let (event, line) = self.next()?;
            if event == Event::SequenceEnd {
                return Ok(items.into());
            }
            let path = format!("{path}[{}]", items.len());
            items.push(self.value(event, line, &path, depth + 1)?);
            self.lines.insert(path, line);
        }
    }

    fn mapping(&mut self, path: &str, depth: usize) -> Result<Value, Malformed> {
        let mut members = Map::new();
        loop {
            let (key, line) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(members.into()),
                (Event::Scalar(key, ..), line) => (key, line),
                (_, line) => return Err(Malformed::new(line, "a key must be a plain word")),
            };
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            if self.lines.insert(path.clone(), line).is_some() {
                return Err(Malformed::new(line, format!("`{}` is given twice", clip(&path, 60))));
            }
            let (event, line) = self.next()?;
            let value = self.value(event, line, &path, depth + 1)?;
            members.extend(Some((key, value)).filter(|(_, value)| !value.is_null()));
        }
    }
}
