//! Finds the declarations in a source file.
//!
//! A file of C, C++, Java, Rust, Go or Python whose brackets pair up is only [`skim`]med. Any other is parsed whole by oxc, ruff or tree-sitter. One that has a syntax error, or is too large to parse safely,
//! is cut into [`blocks`] by its indentation, and [`recover`] gives those to the same parser one at a time.
//! Languages without a parser are read by [`patterns`].

mod blocks;
pub(crate) mod component;
mod declaration;
mod declarations;
mod grammars;
pub(crate) mod javascript;
mod language;
pub(crate) mod lexical;
mod limits;
mod outline;
mod parser;
mod patterns;
mod preprocess;
mod python;
mod quoting;
mod recover;
mod shape;
mod skim;
mod symbol;
#[cfg(test)]
mod tests;
mod walk;

use std::time::Duration;

use declarations::declarations;
pub use language::Language;
pub use limits::STACK_BYTES;
pub use shape::{Shaped, shapes};
pub use symbol::{Outline, Symbol, SymbolKind};

serde_plain::derive_display_from_serialize!(SymbolKind);

/// The declarations in `source`, which has only `\n` line ends.
pub fn extract(language: Language, source: &str) -> Outline {
    match skim::declarations(language, source) {
        Some(found) => Outline { symbols: outline::finish(language, source, found), is_complete: true },
        None => parse(language, source),
    }
}

/// The same by a parser, as [`shapes`] finds them.
pub fn parse(language: Language, source: &str) -> Outline {
    extract_within(language, source, limits::time_allowance(source))
}

fn extract_within(language: Language, source: &str, allowance: Duration) -> Outline {
    let (language, code) = component::code_of(language, source);
    let (found, is_complete) = declarations(language, &code, allowance);
    Outline { symbols: outline::finish(language, &code, found), is_complete }
}
