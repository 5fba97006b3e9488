//! Reads the bounded stretches of bytes around an anchor.

use std::ops::Range;

/// A pattern over bytes, made of the parts given and compiled when it is first used.
macro_rules! shape {
    ($($part:expr),+) => {{
        use {regex::bytes::Regex, std::sync::LazyLock};
        static SHAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(concat!("(?-u)", $($part),+)).expect("a constant"));
        &*SHAPE
    }};
}
pub(super) use shape;

/// The first group that `shape` captures in the stretch `within`.
pub(super) fn captured(shape: &regex::bytes::Regex, text: &[u8], within: Range<usize>) -> Option<Range<usize>> {
    let group = shape.captures(ahead(text, within.start, within.len()))?.iter().skip(1).flatten().next()?;
    Some(within.start + group.start()..within.start + group.end())
}

/// The inside of a string that opens at `at` and closes on the same line.
pub(super) fn quoted(text: &[u8], at: usize) -> Option<Range<usize>> {
    let rest = &text[at..];
    let (open, close): (usize, &[u8]) = match rest {
        [b'\\', quote, ..] if is_quote(*quote) => (2, &rest[..2]),
        [b'"', b'"', b'"', ..] => (3, &rest[..3]),
        [quote, ..] if is_quote(*quote) => (1, &rest[..1]),
        [b'b' | b'r' | b'u' | b'f' | b'L' | b'N' | b'@', b'"' | b'\'', ..] => (2, &rest[1..2]),
        [0xe2 | 0xe3, ..] => return captured(shape!("^(?:“|「)([!-~]*)(?:”|」)"), text, at..at + 256),
        _ => return None,
    };
    let mut end = open;
    while !rest.get(end..)?.starts_with(close) {
        end += match rest[end..] {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', next, ..] if !matches!(next, b'\n' | b'\r') => 2,
            _ => 1,
        };
    }
    Some(at + open..at + end)
}

/// How many bytes at the start of `bytes` pass `test`.
pub(super) fn leading(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| test(byte)).count()
}

/// How many bytes at the end of `bytes` pass `test`.
pub(super) fn trailing(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().take_while(|&&byte| test(byte)).count()
}

/// At most `max` bytes from `at` on.
pub(super) fn ahead(text: &[u8], at: usize, max: usize) -> &[u8] {
    &text[at.min(text.len())..(at + max).min(text.len())]
}

/// At most `max` bytes up to `at`.
pub(super) fn behind(text: &[u8], at: usize, max: usize) -> &[u8] {
    &text[at.saturating_sub(max)..at]
}

pub(super) fn contains(bytes: &[u8], part: &str) -> bool {
    bytes.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// Whether `word`, in any case, is one of the space-separated lower-case words of `list`.
pub(super) fn listed(list: &str, word: &[u8]) -> bool {
    let (list, Some(first)) = (list.as_bytes(), word.first()) else { return false };
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|at| {
        matches!(list.get(at + word.len()), None | Some(b' '))
            && (at == 0 || list[at - 1] == b' ')
            && ahead(list, at, word.len()).eq_ignore_ascii_case(word)
    })
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
