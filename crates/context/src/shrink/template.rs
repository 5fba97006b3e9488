//! A line's template: its words, with the names, numbers and paths in it left open.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::lines::Line;

const MAX_TOKENS: usize = 48;

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Word(&'a str),
    /// What stands before `=` or `":`.
    Key(&'a str),
    Value(&'a str),
}

impl<'a> Token<'a> {
    pub fn word(self) -> Option<&'a str> {
        if let Token::Word(word) = self { Some(word) } else { None }
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn of(line: &Line) -> u64 {
    let body = line.body();
    // Numbers are often aligned to the right, so the margin of a line that starts with one says nothing.
    let indent = if body.starts_with(|c: char| c.is_ascii_digit()) { 0 } else { line.indent };
    tokens(body).fold(hash((indent, opening_mark(body))), |so_far, token| match token {
        Token::Word(word) | Token::Key(word) => hash((so_far, word)),
        Token::Value(_) => hash((so_far, 0u8)),
    })
}

/// The bullet, sign or bracket that a line starts with.
pub fn opening_mark(body: &str) -> Option<char> {
    body.chars().next().filter(|c| !c.is_alphanumeric())
}

/// The same for texts that differ only in their numbers and hexadecimal ids.
pub fn without_numbers(text: &str) -> u64 {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|part| !part.bytes().any(|byte| byte.is_ascii_digit()) || !part.bytes().all(|b| b.is_ascii_hexdigit()))
        .flat_map(|part| part.split(|c: char| c.is_ascii_digit()))
        .filter(|part| !part.is_empty())
        .fold(0, |so_far, part| hash((so_far, part)))
}

pub fn tokens(body: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = body;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_separator);
            let first = rest.chars().next()?;
            if let Some((quoted, after)) = quotation(rest, first) {
                rest = after;
                return Some(Token::Value(quoted));
            }
            let end = rest.find(|c| is_separator(c) || is_han(c) != is_han(first)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(end);
            rest = after;
            match token.trim_matches(|c: char| !c.is_alphanumeric()) {
                "" => {}
                word if is_value(word) || token.starts_with('/') || is_tag(token) => return Some(Token::Value(word)),
                word if after.starts_with('=') || after.starts_with("\":") => return Some(Token::Key(word)),
                word => return Some(Token::Word(word)),
            }
        }
    })
    .take(MAX_TOKENS)
}

fn quotation(text: &str, opening: char) -> Option<(&str, &str)> {
    let closing = match opening {
        '`' | '\'' => opening,
        '‘' => '’',
        '“' => '”',
        _ => return None,
    };
    text[opening.len_utf8()..].split_once(closing)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | ',' | '=' | '，' | '：' | '；' | '。' | '、' | '（' | '）')
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

/// The name of a module or thread, as in `[billing]`.
fn is_tag(token: &str) -> bool {
    let inside = token.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
}

fn is_value(word: &str) -> bool {
    let bytes = word.as_bytes();
    bytes.iter().any(|byte| byte.is_ascii_digit() || b"/\\_.:@#(".contains(byte))
        || bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}
