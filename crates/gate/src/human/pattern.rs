//! The notation of the patterns that read a message.

use regex::{Regex, RegexBuilder};

/// Compiles a pattern in which white space is ignored, `_` is a space, and `\b` and `\w` know only ASCII, so that
/// an English word is found in the middle of Chinese.
pub(super) fn pattern(source: &str) -> Regex {
    let source = source.replace('_', r"\x20").replace(r"\b", r"(?-u:\b)").replace(r"\w", r"[0-9A-Za-z\x5F]");
    let source = source.replace(r"\d", "[0-9]");
    RegexBuilder::new(&source).ignore_whitespace(true).build().expect("the patterns are constants")
}
