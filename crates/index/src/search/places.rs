//! A place that can be shown: a declaration or the lines between two in code, and a section in a document.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::checked::Checked;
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
    /// The innermost declaration there.
    pub symbol: Option<Symbol>,
    pub score: f32,
    pub signals: Signals,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.passage.text[self.bytes.clone()]
    }

    pub fn lines(&self) -> Range<u32> {
        self.line..self.line + self.text().split_terminator('\n').count() as u32
    }

    pub fn is_function(&self) -> bool {
        let is_called = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Macro);
        self.symbol.as_ref().is_some_and(|symbol| is_called(symbol.kind))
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
        score,
        signals: Vec::new(),
    }))
}

/// Cuts a chunk wherever the innermost declaration changes.
pub(super) fn stretches(whole: &Place) -> Vec<Place> {
    let (mut stretches, mut start): (Vec<Place>, _) = (Vec::new(), 0);
    let (symbols, mut innermost) = (&whole.passage.chunk.symbols, None);
    for (text, line) in whole.text().split_inclusive('\n').zip(whole.line..) {
        let bytes = start..start + text.len();
        start = bytes.end;
        let holds = |symbol: &Symbol| (symbol.first_line..=symbol.end_line).contains(&line);
        let position = symbols.iter().rposition(holds);
        let previous = std::mem::replace(&mut innermost, position);
        match stretches.last_mut() {
            Some(open) if previous == position => open.bytes.end = bytes.end,
            _ => {
                let (passage, symbol) = (whole.passage.clone(), position.map(|at| symbols[at].clone()));
                stretches.push(Place {
                    file: whole.file,
                    passage,
                    bytes,
                    line,
                    symbol,
                    score: 0.0,
                    signals: Vec::new(),
                });
            }
        }
    }
    stretches.retain(|stretch| !stretch.text().trim().is_empty());
    stretches
}
