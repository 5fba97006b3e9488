//! Tells "merge the branch" from "merge two lists", by the words nearby. `senses.txt` lists the words that need it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::phrase::{Token, tokens};
use throughline_base::text::terms::{fold, is_cjk, stem};

/// How many tokens to either side of a word, within its clause, say what it means.
const REACH: usize = 8;
const USUAL: u32 = 1;

/// The lines of each word, which goes by the stems of its parts run together.
static TABLE: LazyLock<FxHashMap<String, &'static str>> = LazyLock::new(|| {
    let entries = include_str!("senses.txt").split("\n[").filter_map(|entry| entry.split_once("]\n"));
    let keyed = entries.flat_map(|(words, lines)| words.split(' ').map(move |word| (word, lines)));
    keyed.map(|(word, lines)| (word.split('-').map(stem).collect(), lines)).collect()
});

/// The sense in which a lesson uses a word.
pub struct Meaning {
    /// For each telling word, its senses as bits.
    cues: FxHashMap<String, u32>,
    meant: u32,
}

impl Meaning {
    /// `None` for a word with one sense. One telling word in `lesson` may be chance, so it takes two to rule
    /// out the usual sense.
    pub fn of(word: &str, lesson: impl FnOnce() -> String) -> Option<Meaning> {
        let mut cues: FxHashMap<String, u32> = FxHashMap::default();
        for (sense, line) in TABLE.get(word)?.lines().enumerate() {
            line.split(' ').for_each(|cue| *cues.entry(stem(cue).into()).or_default() |= 1 << sense);
        }
        let text = fold(&lesson()).to_ascii_lowercase();
        let mut meaning = Meaning { cues, meant: 0 };
        let shown = meaning.senses_in(&tokens(&text, &text, &text));
        meaning.meant = shown.iter().fold(if shown.len() < 2 { USUAL } else { 0 }, |all, senses| all | senses);
        Some(meaning)
    }

    /// Whether the word at `at` may have this meaning: nothing near it says otherwise, or something says so.
    pub fn fits(&self, tokens: &[Token], at: usize) -> bool {
        let before = tokens[..=at].iter().rev().take(REACH).take_while(|token| !token.opens_clause).count();
        let after = tokens[at + 1..].iter().take(REACH).take_while(|token| !token.opens_clause).count();
        let shown = self.senses_in(&tokens[at.saturating_sub(before)..=at + after]);
        shown.is_empty() || shown.iter().any(|senses| senses & self.meant != 0)
    }

    /// The senses of each telling word.
    fn senses_in(&self, tokens: &[Token]) -> Vec<u32> {
        let pairs = tokens.windows(2).filter(|pair| pair[0].stem.starts_with(is_cjk));
        let words = tokens.iter().map(|token| token.stem.clone());
        let words = words.chain(pairs.map(|pair| format!("{}{}", pair[0].stem, pair[1].stem)));
        words.filter_map(|word| self.cues.get(&word)).copied().collect()
    }
}
