//! Finds the few entries of a large set that a call could match, by one word that each of them needs.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct WordIndex(FxHashMap<String, Vec<usize>>);

impl WordIndex {
    /// With an empty `word` the entry is a candidate for everything.
    pub fn add(&mut self, word: &str, entry: usize) {
        self.0.entry(word.into()).or_default().push(entry);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the order they were added, each once.
    pub fn candidates<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let mut words: Vec<&str> = words.filter(|word| self.0.contains_key(*word)).chain([""]).collect();
        words.sort_unstable();
        words.dedup();
        let mut found: Vec<usize> = words.iter().filter_map(|word| self.0.get(*word)).flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}
