//! The symbols or headings of one file.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::text::clip;

use super::Reader;
use crate::format::Format;
use crate::headings;
use crate::record::FileRecord;
use crate::snapshot::Snapshot;
use crate::symbols::Symbol;

const MAX_TITLE_CHARS: usize = 160;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "OutlineEntry")]
pub struct Entry {
    pub name: String,
    pub container: Option<String>,
    /// `heading`, `text`, or the kind of the symbol.
    pub kind: String,
    /// The signature or heading.
    pub title: String,
    pub line: u32,
    pub end_line: u32,
    /// How many entries enclose it.
    pub depth: usize,
    /// Where its comment or decorators begin.
    #[serde(skip)]
    pub first_line: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct FileOutline {
    pub path: String,
    pub lines: u32,
    pub entries: Vec<Entry>,
}

impl From<Symbol> for Entry {
    fn from(Symbol { name, container, kind, first_line, line, end_line, signature }: Symbol) -> Entry {
        Entry { name, container, kind: kind.to_string(), title: signature, line, end_line, depth: 0, first_line }
    }
}

impl Entry {
    fn titled(kind: &str, title: &str, line: u32, end_line: u32) -> Entry {
        let title = clip(title, MAX_TITLE_CHARS).into_owned();
        let (name, kind) = (title.clone(), kind.to_owned());
        Entry { name, container: None, kind, title, line, end_line, depth: 0, first_line: line }
    }

    pub fn holds(&self, other: &Entry) -> bool {
        self.first_line <= other.first_line && other.end_line <= self.end_line && self.line < other.line
    }
}

impl Reader<'_> {
    pub(super) fn file_outline(&mut self, file: &FileRecord) -> Result<Option<FileOutline>> {
        let Some(text) = self.text(file) else { return Ok(None) };
        let mut entries = of(self.snapshot, file, &text)?;
        if entries.is_empty() {
            entries = unindented(&text);
        }
        Ok(Some(FileOutline { path: file.path.clone(), lines: text.lines().count() as u32, entries }))
    }
}

/// In the order of the file, outer before inner.
pub fn of(snapshot: &Snapshot, file: &FileRecord, text: &str) -> Result<Vec<Entry>> {
    match Format::of(&file.path) {
        Ok(format) if format.is_document() => Ok(nested(sections(format, text))),
        _ => symbols_of(snapshot, file),
    }
}

pub fn symbols_of(snapshot: &Snapshot, file: &FileRecord) -> Result<Vec<Entry>> {
    let (mut entries, mut earlier) = (Vec::new(), Vec::new());
    for doc in if file.symbols > 0 { snapshot.chunks_of(&file.path) } else { 0..0 } {
        // A chunk repeats the symbols that reach into it from the one before.
        let symbols = snapshot.chunk(doc)?.symbols;
        let repeated = symbols.iter().take_while(|symbol| earlier.contains(*symbol)).count();
        entries.extend(symbols[repeated..].iter().cloned().map(Entry::from));
        earlier = symbols;
    }
    Ok(nested(entries))
}

fn nested(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut open: Vec<usize> = Vec::new();
    for at in 0..entries.len() {
        while open.pop_if(|outer| !entries[*outer].holds(&entries[at])).is_some() {}
        entries[at].depth = open.len();
        open.push(at);
    }
    entries
}

/// A section runs until the next heading that is not below it.
fn sections(format: Format, text: &str) -> Vec<Entry> {
    let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::<(usize, usize)>::new());
    let (last_line, mut line, mut counted) = (text.lines().count() as u32, 1, 0);
    for heading in headings::of(format, text) {
        line += text[counted..heading.start].matches('\n').count() as u32;
        counted = heading.start;
        while let Some((at, _)) = open.pop_if(|(_, level)| *level >= heading.level) {
            entries[at].end_line = line - 1;
        }
        open.push((entries.len(), heading.level));
        entries.push(Entry::titled("heading", &heading.title, line, last_line));
    }
    entries
}

/// For a file without symbols or headings: the lines that begin a block, such as the top-level keys of YAML.
fn unindented(text: &str) -> Vec<Entry> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let filled = || (1..).zip(text.lines()).filter(|(_, line)| line.contains(char::is_alphanumeric));
    let least = filled().map(|(_, line)| indent(line)).min().unwrap_or_default();
    let mut entries: Vec<Entry> = Vec::new();
    for (number, line) in filled() {
        match entries.last_mut() {
            Some(open) if indent(line) > least => open.end_line = number,
            _ => entries.push(Entry::titled("text", line.trim(), number, number)),
        }
    }
    entries
}
