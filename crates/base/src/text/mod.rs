//! Text as people save and type it: encodings, search terms and secrets.

pub mod decode;
pub mod hidden;
pub mod masked;
pub mod secrets;
pub mod stopwords;
pub mod terms;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// At most `max` characters of `text`, the last an ellipsis when something was cut.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().take(max.saturating_sub(1)).chain(['…']).collect())
}

/// `text` with every run of white space, line breaks included, as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A regular expression that is written in the source.
pub fn pattern(source: &str) -> Regex {
    // Word boundaries are ASCII: that is faster, and finds an English word in Chinese text.
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("the pattern is a constant")
}

/// `text` without a byte-order mark, colours, cursor movements and terminal links.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>M])"));
    ESCAPE.replace_all(text.trim_start_matches('\u{feff}'), "")
}

/// The strings of `value`, however deep.
fn strings_in(value: &mut Value) -> impl Iterator<Item = &mut String> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Value::String(text) => return Some(text),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                _ => {}
            }
        }
    })
}

/// The first `bytes` of the SHA-256 of `data`, in hex.
pub fn sha256_hex(data: impl AsRef<[u8]>, bytes: usize) -> String {
    Sha256::digest(data).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
