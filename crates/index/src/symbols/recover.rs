//! Parses a file that cannot be parsed whole.
//!
//! Each block is parsed alone, wrapped in the headers of the blocks around it. One that fails is taken apart in turn, so
//! an error costs no more than the statement that holds it.

use std::ops::Range;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::language::Language;
use super::lexical::{indentation, mask};
use super::outline::{Found, Parsed};
use super::symbol::SymbolKind;
use super::{blocks, parser};

const MAX_DEPTH: usize = 8;
const MAX_HEADER_BYTES: usize = 4 << 10;

/// The text around a block that makes it a file.
#[derive(Clone, Default)]
struct Wrapper {
    before: String,
    after: String,
    depth: usize,
    /// A header around it was unreadable, so its variables may be local ones.
    is_partial: bool,
}

pub fn by_blocks(language: Language, text: &str, deadline: Instant) -> Vec<Found> {
    let mut code = mask(language, text);
    let mut outermost = Wrapper::default();
    if language == Language::Php {
        outermost.before.push_str("<?php\n");
        code[..text.find("<?php").map_or(0, |tag| tag + "<?php".len())].fill(b'\n');
    }
    let mut found = Vec::new();
    let mut pending = vec![(0..text.len(), outermost)];
    while let Some((range, wrapper)) = pending.pop() {
        for block in blocks::split(language, &code, range) {
            if Instant::now() > deadline {
                return found;
            }
            let whole = wrapper.parse(language, text, block.clone(), "", deadline);
            if whole.intact {
                found.extend(whole.found);
                continue;
            }
            let body_start = blocks::header_end(language, &code, block.clone());
            let header = block.start..text.floor_char_boundary(body_start.min(block.start + MAX_HEADER_BYTES));
            let closers = blocks::closers(language, &code[header.clone()]);
            let indent = &text[header.start..][..indentation(&code[header.clone()])];
            let ending = if language == Language::Python { format!("{closers}{indent} pass") } else { closers.clone() };
            let mut opening = wrapper.parse(language, text, header.clone(), &ending, deadline);
            let mut is_function = false;
            if let [symbol] = &mut opening.found[..]
                && !opening.intact
            {
                (symbol.signature.end, symbol.extent.end) = (header.end, block.end);
            }
            for symbol in opening.found.iter_mut().filter(|symbol| symbol.extent.end > header.end) {
                symbol.extent.end = block.end;
                is_function |= matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method);
            }
            found.append(&mut opening.found);

            let nests_functions = language == Language::Python || language.is_script();
            if body_start == block.end || wrapper.depth == MAX_DEPTH || is_function && !nests_functions {
                continue;
            }
            let mut inner = Wrapper { depth: wrapper.depth + 1, ..wrapper.clone() };
            if opening.intact && header.end == body_start {
                inner.before += &text[header.clone()];
                inner.before.push('\n');
                inner.after.insert_str(0, &closers);
            } else {
                inner.is_partial = true;
                if language == Language::Python {
                    inner.before += &format!("{indent}if True:\n");
                }
            }
            pending.push((body_start..block.end, inner));
        }
    }
    found
}

impl Wrapper {
    /// The declarations named in `text[piece]`, with offsets into `text`.
    fn parse(&self, language: Language, text: &str, piece: Range<usize>, ending: &str, deadline: Instant) -> Parsed {
        let Some(code) = text.get(piece.clone()) else { return Parsed::default() };
        let mut parsed =
            parser::parse(language, &[&self.before, code, "\n", ending, "\n", &self.after].concat(), deadline);
        let own = self.before.len()..self.before.len() + piece.len();
        parsed.found.retain(|found| {
            own.contains(&found.name.start) && !(self.is_partial && found.kind == SymbolKind::Constant)
        });
        let moved = |at: usize| at.saturating_sub(own.start) + piece.start;
        for found in &mut parsed.found {
            found.name = moved(found.name.start)..moved(found.name.end).min(piece.end);
            found.signature = moved(found.signature.start)..moved(found.signature.end).min(piece.end);
            // One byte past the piece shows that the declaration goes on.
            found.extent = moved(found.extent.start)..moved(found.extent.end).min(piece.end + 1);
        }
        parsed
    }
}

/// Adds the guesses of a parser's own error recovery, which help where the indentation is not to be trusted.
pub fn merge(mut recovered: Vec<Found>, guessed: Vec<Found>) -> Vec<Found> {
    let names: FxHashSet<usize> = recovered.iter().map(|found| found.name.start).collect();
    let is_function = |found: &&Found| matches!(found.kind, SymbolKind::Function | SymbolKind::Method);
    let mut functions: Vec<Range<usize>> = recovered.iter().filter(is_function).map(|it| it.extent.clone()).collect();
    functions.sort_by_key(|extent| extent.start);
    functions.dedup_by(|inner, outer| inner.end <= outer.end);
    recovered.extend(guessed.into_iter().filter(|guess| {
        let at = guess.name.start;
        let started = &functions[..functions.partition_point(|function| function.start <= at)];
        !names.contains(&at) && !started.last().is_some_and(|function| function.contains(&at))
    }));
    recovered
}
