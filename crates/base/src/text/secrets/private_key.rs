//! The body of a PEM, OpenSSH, PGP or PuTTY private key, however it is quoted, indented or cut short.

use std::ops::Range;

use super::bytes::{ahead, behind, contains, is_base64, leading, listed};
use super::secret::{MASK, Secret};
use super::value::{is_filler, is_random};

pub const ANCHORS: [&str; 4] = ["private key---", "private key ---", "private key block---", "private-lines:"];

const HEADERS: &str = "proc-type dek-info version comment charset hash";
/// More short words in a row than this are prose or code.
const MAX_SHORT_WORDS: usize = 3;

/// One secret per line of the body. The armour lines stay, and without a body they are no secret.
pub fn body(text: &[u8], anchor: Range<usize>) -> Vec<Secret> {
    let is_putty = text[anchor.end - 1] == b':';
    if !is_putty && !contains(behind(text, anchor.start, 24), "begin ") {
        return Vec::new();
    }
    let mut at = anchor.end + leading(&text[anchor.end..], |byte| byte == b'-');
    let mut lines = Vec::new();
    let mut short: Vec<Range<usize>> = Vec::new();
    let mut is_plain = true;
    let is_closed = loop {
        let rest = &text[at..];
        match rest {
            [b'-', b'-', b'-', ..] => break contains(ahead(rest, 0, 9), "end"),
            [b'\\', b'n' | b'r' | b't', ..] => at += 2,
            [] => break false,
            _ if rest.starts_with(MASK.as_bytes()) || short.len() > MAX_SHORT_WORDS => break false,
            [byte, ..] if !is_base64(*byte) => {
                is_plain &= byte.is_ascii_whitespace() || *byte == b'\\';
                at += 1;
            }
            _ => {
                let word = &rest[..leading(rest, is_base64)];
                let span = at..at + word.len();
                at = span.end;
                if let Some(len) = header_len(rest) {
                    at = span.start + len;
                } else if word.eq_ignore_ascii_case(b"private") {
                    break false;
                } else if is_body_line(word, !lines.is_empty()) {
                    lines.push(span);
                    short.clear();
                } else if word.len() > 1 && word.iter().any(u8::is_ascii_alphanumeric) && !is_filler(word) {
                    short.push(span);
                }
            }
        }
    };
    if is_closed && (is_plain || !lines.is_empty()) {
        lines.extend(short);
    } else if !lines.is_empty() {
        lines.extend(short.into_iter().take(1).filter(|last| text[last.end - 1] == b'=' || last.end == text.len()));
    }
    lines.into_iter().map(|span| Secret { span, what: "a private key" }).collect()
}

fn is_body_line(word: &[u8], follows_body: bool) -> bool {
    let is_long = word.len() >= if follows_body { 20 } else { 40 };
    (is_long || is_random(word) || (word.len() >= 8 && word.starts_with(b"MII"))) && !is_filler(word)
}

/// The length of a line such as `DEK-Info: AES-128-CBC,…` at the start of `rest`.
fn header_len(rest: &[u8]) -> Option<usize> {
    let line = ahead(rest, 0, 120);
    let name = leading(line, |byte| byte.is_ascii_alphabetic() || byte == b'-');
    (line.get(name) == Some(&b':') && listed(HEADERS, &line[..name]))
        .then(|| name + leading(&line[name..], |byte| !matches!(byte, b'\n' | b'\\')))
        .map(|len| {
            // A key flattened onto one line goes on after its headers.
            let words = line[..len].split_inclusive(|&byte| byte == b' ');
            let is_header = |word: &&[u8]| leading(word, is_base64) < 40 && !word.starts_with(b"---");
            words.take_while(is_header).map(<[u8]>::len).sum()
        })
}
