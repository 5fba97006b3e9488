//! Reads a Jupyter notebook as its cells, each line at the number that it has in the file, where an agent can read it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use throughline_base::text::{clip, pattern, secrets};

use crate::chunks::{self, Chunk};
use crate::headings;
use crate::symbols::{Language, Symbol};

/// Stands between lines that share one line of the file, as they do when a cell is saved as a single string.
const LINE_BREAK: &str = " ⏎ ";

pub struct Notebook {
    cells: Vec<Cell>,
    pub language: Option<Language>,
}

struct Cell {
    /// Counted from 1, empty cells included.
    number: u32,
    is_code: bool,
    /// With its secrets masked.
    source: String,
    /// For each line of `source`, the line of the file that holds it.
    lines: Vec<u32>,
}

/// The outputs, which hold the images, are passed over. The keys are borrowed, and so tell where their values are.
#[derive(Deserialize)]
struct Saved<'a> {
    #[serde(borrow)]
    cells: Vec<HashMap<&'a str, IgnoredAny>>,
    #[serde(default)]
    metadata: Value,
}

impl Notebook {
    /// `None` if `json` is not a notebook of format 4.
    pub fn parse(json: &str) -> Option<Notebook> {
        // Python writes these numbers into outputs, though JSON has no such values.
        static STRING_OR_NAN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"("(?:[^"\\]|\\.)*")|NaN|Infinity"#));
        let mended = |found: &Captures| found.get(1).map_or("0", |string| string.as_str()).to_owned();
        Notebook::of_json(json).or_else(|| Notebook::of_json(&STRING_OR_NAN.replace_all(json, mended)))
    }

    fn of_json(json: &str) -> Option<Notebook> {
        let saved: Saved = serde_json::from_str(json).ok()?;
        let newlines: Vec<usize> = memchr::memchr_iter(b'\n', json.as_bytes()).collect();
        let mut cells = Vec::new();
        for (number, fields) in (1..).zip(&saved.cells) {
            let value_of = |name: &str| {
                let (key, _) = fields.get_key_value(name)?;
                let key_end = key.as_ptr() as usize - json.as_ptr() as usize + key.len();
                json[key_end..].split_once(':').map(|(_, value)| value)
            };
            let is_code = value_of("cell_type").and_then(leading::<String>).is_some_and(|(kind, _)| kind == "code");
            let mut cell = Cell { number, is_code, source: String::new(), lines: Vec::new() };
            for (piece, rest) in strings(value_of("source").unwrap_or_default()) {
                cell.append(&piece, newlines.partition_point(|&at| at < json.len() - rest.len()) as u32 + 1);
            }
            if !cell.source.trim().is_empty() {
                cells.push(Cell { source: secrets::mask(&cell.source).into_owned(), ..cell });
            }
        }
        Some(Notebook { cells, language: language(&saved.metadata) })
    }

    /// The code cells as one program, and for each of its lines the line of the file.
    pub fn code(&self) -> (String, Vec<u32>) {
        let (mut code, mut lines) = (String::new(), Vec::new());
        for (line, text) in self.cells.iter().filter(|cell| cell.is_code).flat_map(Cell::numbered) {
            // `%time` and `!pip` are for the kernel, not the language.
            code.extend([if text.starts_with(['%', '!']) { "" } else { text }, "\n"]);
            lines.push(line);
        }
        (code, lines)
    }

    /// The cells' text, with the file's other lines left empty.
    pub fn text(&self) -> String {
        self.laid_out().0
    }

    /// Cuts [`Notebook::text`] cell by cell. The `symbols` are those of [`Notebook::code`].
    pub fn chunks(&self, symbols: Vec<Symbol>, size: usize) -> Vec<Chunk> {
        let (text, places) = self.laid_out();
        let mut symbols = symbols.into_iter().peekable();
        let (mut all, mut code_lines, mut heading) = (Vec::new(), 0, None);
        for (cell, place) in self.cells.iter().zip(places) {
            let (code_above, above) = (code_lines, cell.lines[0] - 1);
            if cell.is_code {
                code_lines += cell.lines.len() as u32;
            }
            let in_cell =
                |line: u32| cell.lines[(line.clamp(code_above + 1, code_lines) - code_above - 1) as usize] - above;
            let mut own = Vec::from_iter(std::iter::from_fn(|| symbols.next_if(|symbol| symbol.line <= code_lines)));
            own.iter_mut().for_each(|symbol| renumber(symbol, in_cell));
            if !cell.is_code {
                let first = headings::markdown(&cell.source).into_iter().next();
                heading = first.map(|first| clip(&first.title, 160).into_owned()).or(heading);
            }
            for mut chunk in chunks::of_code(&text[place.clone()], own, size) {
                chunk.symbols.iter_mut().for_each(|symbol| renumber(symbol, |line| line + above));
                all.push(Chunk {
                    bytes: place.start + chunk.bytes.start..place.start + chunk.bytes.end,
                    line: chunk.line + above,
                    cell: Some(cell.number),
                    headings: Vec::from_iter(heading.clone()),
                    ..chunk
                });
            }
        }
        all
    }

    /// The text, and the bytes of each cell in it.
    fn laid_out(&self) -> (String, Vec<Range<usize>>) {
        let (mut text, mut places, mut reached) = (String::new(), Vec::new(), 1);
        for cell in &self.cells {
            let mut start = None;
            for (line, words) in cell.numbered() {
                if line == reached && !text.is_empty() {
                    text.push_str(LINE_BREAK);
                }
                text.extend((reached..line).map(|_| '\n'));
                reached = line;
                start.get_or_insert(text.len());
                text.push_str(words);
            }
            places.push(start.unwrap_or(text.len())..text.len());
        }
        (text, places)
    }
}

impl Cell {
    fn append(&mut self, piece: &str, line: u32) {
        for part in piece.split_inclusive('\n') {
            if self.source.is_empty() || self.source.ends_with('\n') {
                self.lines.push(line);
            }
            self.source.push_str(part);
        }
    }

    fn numbered(&self) -> impl Iterator<Item = (u32, &str)> {
        self.lines.iter().copied().zip(self.source.lines().chain(std::iter::repeat("")))
    }
}

fn renumber(symbol: &mut Symbol, to: impl Fn(u32) -> u32) {
    [symbol.first_line, symbol.line, symbol.end_line] = [symbol.first_line, symbol.line, symbol.end_line].map(to);
}

/// The value that `json` begins with, and what follows it.
fn leading<T: DeserializeOwned>(json: &str) -> Option<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &json[values.byte_offset()..]))
}

/// The string or the list of strings that `json` begins with, each with what follows it.
fn strings(json: &str) -> Vec<(String, &str)> {
    let Some(mut rest) = json.trim_start().strip_prefix('[') else { return Vec::from_iter(leading(json)) };
    let mut strings = Vec::new();
    while let Some((string, after)) = leading(rest) {
        strings.push((string, after));
        let Some(next) = after.trim_start().strip_prefix(',') else { break };
        rest = next;
    }
    strings
}

fn language(metadata: &Value) -> Option<Language> {
    if let Some(extension) = metadata["language_info"]["file_extension"].as_str() {
        return Language::of(extension);
    }
    let name = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    name.is_none_or(|name| name.eq_ignore_ascii_case("python")).then_some(Language::Python)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use throughline_testing::fuzz;

    use super::*;
    use crate::symbols;

    const CELL: &str =
        "# Churn 分析\n%time 1\n@cached\ndef rate(frame):\n    return frame.gone\n\nclass Model:\n    size = 3\n";

    #[test]
    fn numbers_that_only_python_writes_hide_no_cell() {
        let cell = r#"{"cell_type": "code", "outputs": [{"y": [NaN, -Infinity]}], "source": "x = \"NaN\""}"#;
        let notebook = Notebook::parse(&format!(r#"{{"cells": [{cell}]}}"#)).unwrap();
        assert_eq!(notebook.code().0, "x = \"NaN\"\n");
    }

    #[test]
    fn every_line_of_a_mangled_notebook_is_cited_where_the_file_has_it() {
        let rng = &mut fuzz::rng(20);
        for _ in fuzz::rounds(400) {
            let mut cells = Vec::new();
            for _ in 0..rng.usize(..5) {
                let text = fuzz::mutated_text(rng, CELL);
                let source = if rng.bool() { json!(text) } else { text.split_inclusive('\n').collect() };
                cells.push(json!({"cell_type": rng.choice(["code", "code", "markdown"]), "source": source}));
            }
            let (saved, is_damaged) = (json!({"cells": cells, "metadata": {}}), rng.u8(..4) == 0);
            let json = if rng.bool() { format!("{saved:#}") } else { saved.to_string() };
            let json = if is_damaged { fuzz::mutated_text(rng, &json) } else { json };
            let Some(notebook) = Notebook::parse(&json) else {
                assert!(is_damaged, "{json}");
                continue;
            };
            let (text, lines) = (notebook.text(), Vec::from_iter(json.split('\n')));
            for chunk in notebook.chunks(symbols::extract(Language::Python, &notebook.code().0).symbols, 60) {
                for (shown, line) in text[chunk.bytes].split('\n').zip(&lines[chunk.line as usize - 1..]) {
                    let is_there = |part: &str| line.contains(json!(part).to_string().trim_matches('"'));
                    assert!(is_damaged || shown.split('⏎').map(str::trim).all(is_there), "{shown:?} in {json}");
                }
                assert!(chunk.symbols.iter().all(|it| [1, it.first_line, it.line, it.end_line].is_sorted()), "{json}");
            }
        }
    }
}
