//! What a person's message asks for.
//!
//! Parts of the message are blanked out, with every byte kept in its place: first what is pasted or quoted and the
//! file names (`quoted`), then what is directly forbidden (`forbidden`). Every other word counts, whatever its sense
//! and whether it is asked for or only asked about, because a stray lesson costs less than a missed one.

mod blanks;
mod forbidden;
mod pattern;
mod phrase;
mod preference;
mod quoted;
mod requests;

use std::collections::BTreeSet;

use blanks::{BLANK, blanked};
pub use phrase::Phrase;
use phrase::Token;
pub use preference::preference;
use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::terms::fold;
use throughline_shell::Op;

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
    /// Whether reading `text` could give an op, a file or a phrase. Most messages have none, and this
    /// spares a hook's process the 15 ms that it takes to compile the patterns.
    pub fn may_trigger(text: &str, has_a_phrase: impl FnOnce(&FxHashSet<&str>) -> bool) -> bool {
        let text = fold(text);
        let lower = text.to_ascii_lowercase();
        let tokens = phrase::tokens(&lower, &lower);
        let stems: FxHashSet<&str> = tokens.iter().map(|token| token.stem.as_str()).collect();
        has_a_phrase(&stems) || requests::may_name_an_op(&lower) || !quoted::file_names(&text).is_empty()
    }

    pub fn stems(&self) -> FxHashSet<&str> {
        self.tokens.iter().map(|token| token.stem.as_str()).collect()
    }

    /// The values of the phrases that the message holds. `phrases` is keyed by [`Phrase::key`].
    pub fn find<T: Copy + Ord>(&self, phrases: &FxHashMap<String, Vec<(Phrase, T)>>) -> BTreeSet<T> {
        phrase::find(&self.tokens, phrases)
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

#[cfg(test)]
mod tests;
