//! Finds declarations by their heads alone, stepping over the bodies of functions.
//!
//! This is many times faster than a parser, and is what indexing uses for the languages of the largest projects. Where
//! brackets, quotes or indentation are amiss it gives up, and a parser takes over.

mod c;
mod go;
mod java;
mod python;
mod rust;
mod tokens;

use std::ops::Range;

use tokens::Token;

use super::language::Language;
use super::lexical::mask_if_sound;
use super::limits::MAX_NAMES;
use super::outline::{Found, container_name};
use super::preprocess;
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

/// Each level reads its brackets once more.
const MAX_DEPTH: usize = 24;

/// Finds the declarations among the tokens of one file or body.
type Reader = fn(&mut Skim, &[Token], &Scope) -> Option<()>;

pub fn declarations(language: Language, source: &str) -> Option<Vec<Found>> {
    let reader: Option<Reader> = match language {
        Language::C | Language::Cpp => Some(c::read),
        Language::Java => Some(java::read),
        Language::Rust => Some(rust::read),
        Language::Go => Some(go::read),
        Language::Python => None,
        _ => return None,
    };
    let (code, found) = match language {
        Language::C | Language::Cpp => preprocess::heads(source),
        _ => (mask_if_sound(language, source)?, Vec::new()),
    };
    let mut skim = Skim { source, code: &code, found, depth: 0 };
    match reader {
        Some(reader) => reader(&mut skim, &tokens::read(&code, 0..code.len())?, &None)?,
        None => python::read(&mut skim)?,
    }
    Some(skim.found)
}

/// The name and kind of the declaration around a place.
type Scope = Option<(Range<usize>, SymbolKind)>;

struct Skim<'a> {
    source: &'a str,
    /// Without comments and the contents of strings.
    code: &'a [u8],
    found: Vec<Found>,
    depth: usize,
}

/// The places of one statement.
#[derive(Clone)]
struct Span {
    extent: Range<usize>,
    signature: Range<usize>,
}

impl Span {
    /// Of `tokens`, whose signature begins at `head`, after any annotations.
    fn of(tokens: &[Token], head: usize) -> Span {
        let (start, end) = (tokens[0].start, tokens[tokens.len() - 1].end);
        Span { extent: start..end, signature: tokens.get(head).map_or(start, |token| token.start)..end }
    }

    fn before(mut self, body: Option<&Token>) -> Span {
        self.signature.end = body.map_or(self.signature.end, |body| body.start);
        self
    }
}

impl<'a> Skim<'a> {
    /// Empty past the end.
    fn text(&self, token: Option<&Token>) -> &'a [u8] {
        token.map_or(&[], |token| &self.code[token.range()])
    }

    /// Reads what is inside the brackets of `group`.
    fn enter(&mut self, group: &Token, scope: &Scope, reader: Reader) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
        reader(self, &group.inside(self.code)?, scope)?;
        self.depth -= 1;
        Some(())
    }

    fn declare(&mut self, name: Range<usize>, kind: SymbolKind, scope: &Scope, span: Span) {
        let is_member = scope.as_ref().is_some_and(|(_, kind)| matches!(kind, Class | Interface | Type));
        self.found.push(Found {
            name,
            container: scope.as_ref().and_then(|(name, _)| container_name(self.source.get(name.clone())?)),
            kind: if kind == Function && is_member { Method } else { kind },
            extent: span.extent,
            signature: span.signature,
        });
    }
}
