//! Masked code as words, marks and bracketed groups, whose insides are read only when they are asked for.

use std::ops::Range;

use crate::symbols::lexical::{after_space, first_word, is_word};

/// The [`Token::mark`] of a word or a number.
pub const WORD: u8 = b'a';

#[derive(Clone, Copy)]
pub struct Token {
    pub start: usize,
    pub end: usize,
    /// Its first byte, unless it is a word. A group has its opening bracket, and a string a quote.
    pub mark: u8,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_word(&self) -> bool {
        self.mark == WORD
    }

    /// The tokens of a group.
    pub fn inside(&self, code: &[u8]) -> Option<Vec<Token>> {
        read(code, self.start + 1..self.end - 1)
    }
}

/// `None` if a bracket lacks its partner.
pub fn read(code: &[u8], within: Range<usize>) -> Option<Vec<Token>> {
    let (code, mut start, mut tokens) = (&code[..within.end], within.start, Vec::new());
    loop {
        start = after_space(code, start);
        let rest = &code[start..];
        let Some(&first) = rest.first() else { return Some(tokens) };
        let (mark, length) = match first {
            b'(' => (first, group_length(rest, b')')?),
            b'[' => (first, group_length(rest, b']')?),
            b'{' => (first, group_length(rest, b'}')?),
            b')' | b']' | b'}' => return None,
            b'"' => (first, rest.iter().take_while(|byte| **byte == b'"').count()),
            _ if is_word(first) => (WORD, first_word(rest).len()),
            _ => (first, 1),
        };
        tokens.push(Token { start, end: start + length, mark });
        start += length;
    }
}

fn group_length(group: &[u8], close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    let closing = memchr::memchr2_iter(group[0], close, group).find(|at| {
        depth = if group[*at] == close { depth - 1 } else { depth + 1 };
        depth == 0
    });
    closing.map(|at| at + 1)
}

/// 0 past either end.
pub fn mark_at(tokens: &[Token], at: usize) -> u8 {
    tokens.get(at).map_or(0, |token| token.mark)
}

pub fn position_of(tokens: &[Token], marks: &[u8]) -> Option<usize> {
    tokens.iter().position(|token| marks.contains(&token.mark))
}

/// How many tokens there are up to the first of these marks, with it.
pub fn through(tokens: &[Token], marks: &[u8]) -> usize {
    position_of(tokens, marks).map_or(tokens.len(), |at| at + 1)
}

/// The position after the `<…>` that opens at `at`, or `at` if none does. One that is never closed ends with its statement.
pub fn after_angles(tokens: &[Token], at: usize) -> usize {
    let (mut end, mut depth) = (at, 0);
    loop {
        match mark_at(tokens, end) {
            b'<' => depth += 1,
            _ if depth == 0 => return end,
            0 | b';' => return end,
            b'>' if mark_at(tokens, end - 1) != b'-' => depth -= 1,
            _ => {}
        }
        end += 1;
    }
}

/// The positions of the tokens that are not between angle brackets.
pub fn outside_angles(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let at = after_angles(tokens, next);
        next = at + 1;
        (at < tokens.len()).then_some(at)
    })
}
