//! The wordings of one language.

use std::collections::BTreeMap;

use super::Message;
use crate::text::count;

pub struct Catalogue {
    pub(super) wordings: BTreeMap<String, String>,
}

impl Catalogue {
    /// Empty, since each code is its own English.
    pub fn english() -> &'static Catalogue {
        static ENGLISH: Catalogue = Catalogue { wordings: BTreeMap::new() };
        &ENGLISH
    }

    /// Reads pairs of lines, a code and then its wording, with `\n` for a line break and `\s` for a space at an edge.
    /// Blank lines and those that start with `//` are passed over.
    pub fn parse(files: &[&str]) -> Catalogue {
        let lines = files.iter().flat_map(|file| file.lines());
        let mut entries = lines
            .filter(|line| !line.is_empty() && !line.starts_with("//"))
            .map(|line| line.replace(r"\n", "\n").replace(r"\s", " "));
        Catalogue { wordings: std::iter::from_fn(|| entries.next().zip(entries.next())).collect() }
    }

    /// What it has no wording for stays English.
    pub fn word(&self, message: &Message) -> String {
        let mut text = String::new();
        self.write(message, &mut text);
        text
    }

    fn write(&self, message: &Message, out: &mut String) {
        match message {
            Message::Verbatim(text) => out.push_str(text),
            Message::Kept(english) if self.wordings.is_empty() => out.push_str(english),
            Message::Kept(english) => out.push_str(&self.reword(english)),
            Message::Counted { number, noun } => {
                out.push_str(&self.counted(*number, noun).unwrap_or_else(|| count(*number, noun)));
            }
            Message::Coded { code, values } => fill(self.wording(code), out, |name, out| {
                values.iter().filter(|(known, _)| *known == name).for_each(|(_, value)| self.write(value, out));
            }),
            Message::Joined { parts, joint } => {
                for (at, part) in parts.iter().enumerate() {
                    if at > 0 {
                        self.write_joint(joint, out);
                    }
                    self.write(part, out);
                }
            }
        }
    }

    pub(super) fn wording<'a>(&'a self, code: &'a str) -> &'a str {
        self.wordings.get(code).map_or(code, String::as_str)
    }

    pub(super) fn counted(&self, number: usize, noun: &str) -> Option<String> {
        Some(self.wordings.get(&format!("# {noun}"))?.replace('#', &number.to_string()))
    }

    pub(super) fn write_joint(&self, joint: &str, out: &mut String) {
        // A full-width stop brings its own space.
        if joint != " " || self.wordings.is_empty() || !out.ends_with('。') {
            out.push_str(self.wording(joint));
        }
    }
}

/// The text before each `{name}` of `template` with that name, and the text after the last.
pub(super) fn pieces(template: &str) -> (Vec<(&str, &str)>, &str) {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
    {
        pieces.push((before, name));
        rest = after;
    }
    (pieces, rest)
}

pub(super) fn fill(template: &str, out: &mut String, mut write_value: impl FnMut(&str, &mut String)) {
    let (pieces, end) = pieces(template);
    for (text, name) in pieces {
        out.push_str(text);
        write_value(name, out);
    }
    out.push_str(end);
}
