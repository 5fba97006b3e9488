//! What may be given to a parser in one piece. Anything more is parsed block by block.

use std::time::Duration;

use super::language::Language;
use super::lexical::{is_word, mask};

/// Optimised, oxc and ruff were measured to use at most about 2 KB for one token. Unoptimised frames are larger.
const STACK_BYTES_PER_TOKEN: usize = if cfg!(debug_assertions) { 32 << 10 } else { 4 << 10 };
pub const MAX_TOKENS: usize = STACK_BYTES / STACK_BYTES_PER_TOKEN;
/// Parsers backtrack or fork at brackets, which takes time and memory quadratic in their depth.
const MAX_BRACKET_DEPTH: usize = 200;
/// A tree-sitter tree takes up to a few hundred times the size of its text.
const MAX_TREE_BYTES: usize = 1 << 20;
/// How many names of a declaration such as `int a, b, c` are read. Each one repeats the signature.
pub const MAX_NAMES: usize = 32;

/// Several times what real code needs. It stops error recovery that has gone superlinear.
pub fn time_allowance(source: &str) -> Duration {
    Duration::from_secs(3) + Duration::from_nanos(500 * source.len() as u64)
}

pub fn fits_ruff(text: &str) -> bool {
    fits_stack(text) && is_shallow(text.as_bytes(), b'(', b')')
}

pub fn fits_oxc(language: Language, text: &str) -> bool {
    // `a < b` may begin type arguments and `a ? (b) : c => d` has two readings, so oxc backtracks at those too.
    let is_simple = |statement: &[u8]| {
        let conditions = memchr::memchr_iter(b'?', statement).count();
        is_shallow(statement, b'<', b'>')
            && (conditions <= MAX_BRACKET_DEPTH
                || memchr::memmem::find_iter(statement, b"=>").count() <= MAX_BRACKET_DEPTH)
    };
    fits_stack(text) && is_shallow(text.as_bytes(), b'(', b')') && {
        let code = mask(language, text);
        is_shallow(&code, b'(', b')') && code.split(|&byte| byte == b';').all(is_simple)
    }
}

pub fn fits_tree_sitter(language: Language, text: &str) -> bool {
    text.len() <= MAX_TREE_BYTES
        && match language {
            Language::Ruby => fits_ruby_scanner(text),
            Language::Go | Language::C | Language::Php | Language::Shell => true,
            // Every `<` may begin type arguments.
            _ => text.split([';', '{', '}']).all(|part| is_shallow(part.as_bytes(), b'<', b'>')),
        }
}

/// Whether a recursive parser, a visitor of its tree and the tree's destructor all fit in [`STACK_BYTES`].
///
/// Each level of recursion consumes a token. Strings and comments are counted as if they were code, so the bound holds
/// however the parser reads the text.
fn fits_stack(text: &str) -> bool {
    let bytes = text.as_bytes();
    let starts_token = |pair: &&[u8]| {
        let continues_word = pair[0].is_ascii_alphabetic() & pair[1].is_ascii_alphabetic();
        (pair[1] > b' ') & (pair[1] & 0xC0 != 0x80) & !continues_word
    };
    bytes.len() <= MAX_TOKENS || bytes.windows(2).filter(starts_token).count() < MAX_TOKENS
}

/// Whether `open` is nested no deeper than in any real code.
fn is_shallow(text: &[u8], open: u8, close: u8) -> bool {
    let mut depth = 0_usize;
    memchr::memchr2_iter(open, close, text).all(|at| {
        depth = if text[at] == open { depth + 1 } else { depth.saturating_sub(1) };
        depth <= MAX_BRACKET_DEPTH
    })
}

/// The Ruby grammar keeps its open strings and heredocs in 1,024 bytes, with one byte for the length of a heredoc's
/// name. It aborts the process if either overflows.
fn fits_ruby_scanner(text: &str) -> bool {
    let mut heredoc_bytes = 0;
    for (at, _) in text.match_indices("<<") {
        let name = text[at + 2..].trim_start_matches('<');
        let name = name.strip_prefix(['-', '~']).unwrap_or(name);
        let length = match name.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => name[1..].find(quote).unwrap_or(name.len()) + 1,
            _ => name.bytes().take_while(|&byte| is_word(byte)).count(),
        };
        heredoc_bytes += if length > 0 { length + 4 } else { 0 };
        if length > 100 || heredoc_bytes > 900 || text[at..].starts_with("<<<<<<<<") {
            return false;
        }
    }
    heredoc_bytes == 0 || heredoc_bytes + 5 * text.matches("#{").count() < 1000
}

/// The thread stack that the parsers need.
pub const STACK_BYTES: usize = 256 << 20;
