//! What a person's message asks for.
//!
//! Parts of the message are blanked out, with every byte kept in its place: first what is pasted or quoted and the
//! file names (`quoted`), then what is directly forbidden (`forbidden`). Every other word counts, whatever its sense
//! and whether it is asked for or only asked about, because a stray lesson costs less than a missed one.

mod forbidden;
mod phrase;
mod quoted;
mod requests;

use std::collections::BTreeSet;
use std::ops::Range;

pub use phrase::Phrase;
use phrase::Token;
use regex::{Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::terms::fold;

use super::Op;

/// Replaces each byte of text that does not count.
const BLANK: char = '\u{1}';
/// Replaces each byte of a file name.
const FILE: char = '\u{2}';

pub struct Message {
    pub ops: BTreeSet<Op>,
    /// Files that the person asks to have changed.
    pub writes: Vec<String>,
    /// Every file that the person names.
    pub paths: Vec<String>,
    /// Their own words in their own letter case, less what they forbid. Hints are ranked against it.
    pub subject: String,
    tokens: Vec<Token>,
}

impl Message {
    /// Whether reading `text` could give an op, a file or one of `phrases`. Most messages have none, and this
    /// spares a hook's process the 15 ms that it takes to compile the patterns.
    pub fn may_trigger<T>(text: &str, phrases: &FxHashMap<String, Vec<(Phrase, T)>>) -> bool {
        let text = fold(text);
        let lower = text.to_ascii_lowercase();
        let tokens = phrase::tokens(&lower, &lower);
        let stems: FxHashSet<&str> = tokens.iter().map(|token| token.stem.as_str()).collect();
        let mut candidates = stems.iter().filter_map(|stem| phrases.get(*stem)).flatten();
        candidates.any(|(phrase, _)| phrase.is_among(&stems))
            || requests::may_name_an_op(&lower)
            || !quoted::file_names(&text).is_empty()
    }

    pub fn read(text: &str) -> Message {
        let plain = |c: char| {
            if c == '\r' {
                '\n'
            } else if c.is_control() && c != '\n' && c != '\t' {
                ' '
            } else {
                c
            }
        };
        let text: String = fold(&text.replace("\r\n", "\n")).chars().map(plain).collect();
        let (own, files) = quoted::own_words(&text);
        let written = own.to_ascii_lowercase();
        let subject = blanked(&own, forbidden::find(&written), BLANK);
        let allowed = subject.to_ascii_lowercase();
        let changed = requests::changed_files(&allowed, &files);
        Message {
            ops: requests::ops(&allowed),
            writes: changed.into_iter().map(|file| text[file].to_owned()).collect(),
            paths: files.into_iter().map(|file| text[file].to_owned()).collect(),
            subject,
            tokens: phrase::tokens(&written, &allowed),
        }
    }
}

/// `text` with every byte of `ranges` replaced by `filler`.
fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>, filler: char) -> String {
    let mut ranges: Vec<_> = ranges.into_iter().collect();
    ranges.sort_by_key(|range| range.start);
    let mut out = String::with_capacity(text.len());
    for range in ranges {
        out.push_str(&text[out.len()..range.start.max(out.len())]);
        out.extend(std::iter::repeat_n(filler, range.end.saturating_sub(out.len())));
    }
    out.push_str(&text[out.len()..]);
    out
}

/// Compiles a pattern in which white space is ignored, `_` is a space, and `\b` and `\w` know only ASCII, so that
/// an English word is found in the middle of Chinese.
fn pattern(source: &str) -> Regex {
    let source = source.replace('_', r"\x20").replace(r"\b", r"(?-u:\b)").replace(r"\w", r"[0-9A-Za-z\x5F]");
    let source = source.replace(r"\d", "[0-9]");
    RegexBuilder::new(&source).ignore_whitespace(true).build().expect("the patterns are constants")
}

#[cfg(test)]
mod tests;
