//! The notation of the patterns that read a message.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

/// Compiles a pattern in which white space is ignored, `_` is a space, and `\b` and `\w` know only ASCII, so that
/// an English word is found in the middle of Chinese.
pub(super) fn pattern(source: &str) -> Regex {
    let source = source.replace('_', r"\x20").replace(r"\b", r"(?-u:\b)").replace(r"\w", r"[0-9A-Za-z\x5F]");
    let source = source.replace(r"\d", "[0-9]");
    RegexBuilder::new(&source).ignore_whitespace(true).build().expect("the patterns are constants")
}

/// A pattern that is compiled only once a text comes that it may match. A hook's process reads one message, and
/// compiling them all would take a third of its time.
pub(super) struct Seldom {
    may_match: fn(&str) -> bool,
    regex: LazyLock<Regex>,
}

impl Seldom {
    pub const fn new(may_match: fn(&str) -> bool, compile: fn() -> Regex) -> Seldom {
        Seldom { may_match, regex: LazyLock::new(compile) }
    }

    /// `None` if it cannot match.
    pub fn for_text(&self, text: &str) -> Option<&Regex> {
        if (self.may_match)(text) {
            return Some(&self.regex);
        }
        debug_assert!(!self.regex.is_match(text), "{text:?} was wrongly ruled out");
        None
    }
}

pub(super) fn has_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}
