//! A place that can be shown: a declaration or the lines between two in code, and a section in a document.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::checked::Checked;
use super::spots::Spot;
use super::weights::Signals;
use crate::chunks::Chunk;
use crate::snapshot::{DocId, FileId};
use crate::symbols::{Symbol, SymbolKind};

/// A chunk with its text, just read from the file.
pub struct Passage {
    pub doc: DocId,
    pub chunk: Chunk,
    pub text: String,
}

pub struct Place {
    pub file: FileId,
    pub passage: Rc<Passage>,
    /// The bytes of the passage to take the excerpt from, and the number of their first line.
    pub bytes: Range<usize>,
    pub line: u32,
    /// The position among the chunk's symbols of the innermost declaration there.
    symbol: Option<usize>,
    /// The query's terms in its text, once they have been looked for.
    pub spots: Vec<Spot>,
    pub score: f32,
    pub signals: Signals,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.passage.text[self.bytes.clone()]
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        self.symbol.map(|at| &self.passage.chunk.symbols[at])
    }

    pub fn lines(&self) -> Range<u32> {
        self.line..self.line + line_bounds(self.text()).count() as u32
    }

    pub fn is_function(&self) -> bool {
        let is_called = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Macro);
        self.symbol().is_some_and(|symbol| is_called(symbol.kind))
    }
}

/// All of a chunk. `None` if its file has changed.
pub(super) fn section(doc: DocId, score: f32, checked: &mut Checked) -> Result<Option<Place>> {
    let (file, chunk) = (checked.snapshot.owner(doc), checked.snapshot.chunk(doc)?);
    Ok(checked.text_of(file, &chunk).map(|text| Place {
        file,
        bytes: 0..text.len(),
        line: chunk.line,
        passage: Rc::new(Passage { doc, chunk, text }),
        symbol: None,
        spots: Vec::new(),
        score,
        signals: Vec::new(),
    }))
}

/// Cuts a chunk wherever the innermost declaration changes.
pub(super) fn stretches(whole: &Place) -> Vec<Place> {
    let (Place { file, passage, .. }, mut stretches) = (whole, Vec::<Place>::new());
    for (bytes, line) in line_bounds(whole.text()).zip(whole.line..) {
        let symbol = passage.chunk.symbols.iter().rposition(|it| (it.first_line..=it.end_line).contains(&line));
        match stretches.last_mut() {
            Some(open) if open.symbol == symbol => open.bytes.end = bytes.end,
            _ => {
                let (passage, (spots, signals)) = (passage.clone(), Default::default());
                stretches.push(Place { file: *file, passage, bytes, line, symbol, spots, score: 0.0, signals });
            }
        }
    }
    stretches.retain(|stretch| !stretch.text().trim_end().is_empty());
    stretches
}

/// The bytes of each line, with its line break.
pub(super) fn line_bounds(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (ends, mut start) = (memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1), 0);
    ends.chain([text.len()]).map(move |end| std::mem::replace(&mut start, end)..end).filter(|line| !line.is_empty())
}
