//! A text as words and clauses, and the ways in which two texts can stand to each other.

use std::ops::Range;

use rustc_hash::FxHashSet;
use throughline_base::text::terms::{fold, is_cjk, stem};
use xxhash_rust::xxh3::xxh3_64;

/// Beside these, any word that ends in `n't`.
const NEGATIONS: &[&str] = &[
    "never",
    "not",
    "no",
    "dont",
    "cannot",
    "avoid",
    "forbidden",
    "prohibited",
    "disallowed",
    "banned",
    "не",
    "никогда",
    "不",
    "没",
    "未",
    "别",
    "勿",
    "禁止",
    "严禁",
    "避免",
];
/// Words whose presence changes the tone of a rule and not what it says.
const FILLERS: [&str; 28] = [
    "a",
    "an",
    "the",
    "is",
    "are",
    "be",
    "do",
    "does",
    "always",
    "must",
    "should",
    "ever",
    "please",
    "всегда",
    "的",
    "了",
    "要",
    "请",
    "切",
    "绝",
    "总是",
    "始终",
    "一定",
    "必须",
    "务必",
    "永远",
    "千万",
    "应该",
];

/// Each of these says ", not".
const CONTRASTS: [&str; 4] = [" instead of ", " rather than ", "而不是", "而非"];
/// A reason or a reservation is a clause of its own, with or without a comma.
const CLAUSE_OPENERS: [&str; 5] = ["because", "since", "but", "因", "但"];
/// The number in "retry on 502" says when the advice applies, so another number makes other advice.
const CONDITION_OPENERS: [&str; 3] = ["on", "if", "when"];
/// Clauses are compared in pairs, and a rule is stated long before this many have passed.
const MAX_CLAUSES_COMPARED: usize = 64;

/// A text as its words in order, with negation taken out and noted.
#[derive(Default)]
pub struct Wording {
    words: Vec<u64>,
    /// Before which words a negation stood.
    negations: Vec<usize>,
    /// Where in `words` the plain amounts are, such as `3000`, `v2.1` or `30s`.
    amounts: Vec<usize>,
    clauses: Vec<Span>,
}

struct Span {
    words: Range<usize>,
    negated_at: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Clause<'a> {
    words: &'a [u64],
    /// How many of its words stand before its first negation, if it has one.
    negated_at: Option<usize>,
}

impl Wording {
    pub fn of(text: &str) -> Wording {
        let mut text = fold(text).to_lowercase().replace('’', "'");
        for contrast in CONTRASTS {
            if text.contains(contrast) {
                text = text.replace(contrast, ", not ");
            }
        }
        let mut wording = Wording::default();
        for sentence in text.split(['\n', '。', '—']) {
            wording.add_sentence(sentence);
        }
        if wording.words.is_empty() && !text.trim().is_empty() {
            wording.words.push(xxh3_64(text.trim().as_bytes()));
            wording.end_clause(None);
        }
        wording
    }

    fn add_sentence(&mut self, mut rest: &str) {
        let (mut negated_at, mut previous) = (None, "");
        while let Some(whole) = next_word(&mut rest) {
            let word = whole.trim_end_matches(['.', ',', ';', ':', '!', '?']);
            if CLAUSE_OPENERS.contains(&word) {
                self.end_clause(negated_at.take());
            }
            // The "a" that ends "plan a" is a name.
            let is_filler = FILLERS.contains(&word) && (word != "a" || rest.starts_with(' '));
            if NEGATIONS.contains(&word) || word.ends_with("n't") {
                self.negations.push(self.words.len());
                negated_at.get_or_insert(self.words.len());
            } else if !word.is_empty() && !is_filler {
                if is_amount(word) && !CONDITION_OPENERS.contains(&previous) {
                    self.amounts.push(self.words.len());
                }
                self.words.push(xxh3_64(stem(word).as_bytes()));
            }
            if word != whole {
                self.end_clause(negated_at.take());
            }
            previous = word;
        }
        self.end_clause(negated_at);
    }

    fn end_clause(&mut self, negated_at: Option<usize>) {
        let start = self.clauses.last().map_or(0, |last| last.words.end);
        if start < self.words.len() {
            self.clauses.push(Span { words: start..self.words.len(), negated_at: negated_at.map(|at| at - start) });
        }
    }

    fn clauses(&self) -> impl Iterator<Item = Clause<'_>> {
        self.clauses.iter().map(|span| Clause { words: &self.words[span.words.clone()], negated_at: span.negated_at })
    }

    /// Equal for two texts that differ only in case, punctuation and tone.
    pub fn says(&self) -> (&[u64], &[usize]) {
        (&self.words, &self.negations)
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Each word once, with how often it comes.
    pub fn counted_words(&self) -> Vec<(u64, u32)> {
        let mut words = self.words.clone();
        words.sort_unstable();
        words.chunk_by(u64::eq).map(|same| (same[0], same.len() as u32)).collect()
    }

    /// Shared words, as a share of the longer wording.
    pub fn overlap(&self, other: &Wording) -> f32 {
        let (short, long) = if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        let shared = if short.words.len() <= 32 {
            short.words.iter().filter(|word| long.words.contains(word)).count()
        } else {
            let known = set_of(&long.words);
            short.words.iter().filter(|word| known.contains(word)).count()
        };
        shared as f32 / long.words.len().max(1) as f32
    }

    /// Whether it is `old` with a few words put in, and none replaced.
    pub fn adds_words_to(&self, old: &Wording, least_overlap: f32) -> bool {
        let mut remaining = self.words.iter();
        self.words.len() > old.words.len()
            && self.negations.len() == old.negations.len()
            && old.words.len() as f32 >= least_overlap * self.words.len() as f32
            && old.words.iter().all(|word| remaining.any(|candidate| candidate == word))
    }

    /// Whether it still has every clause of `old`.
    pub fn keeps_all_of(&self, old: &Wording) -> bool {
        let own: FxHashSet<Clause> = self.clauses().collect();
        old.clauses().all(|clause| own.contains(&clause))
    }

    /// Whether it is `old` with another port, version or limit, and nothing else changed.
    pub fn changes_an_amount_of(&self, old: &Wording) -> bool {
        if self.words.len() != old.words.len() || self.negations != old.negations {
            return false;
        }
        let mut differing = (0..self.words.len()).filter(|&at| self.words[at] != old.words[at]);
        match (differing.next(), differing.next()) {
            (Some(at), None) => self.amounts.contains(&at) && old.amounts.contains(&at),
            _ => false,
        }
    }

    /// Whether it swaps a word of `old` and names that word as wrong, as "Use pnpm, not npm" does to "Use npm".
    pub fn names_the_error_of(&self, old: &Wording) -> bool {
        let own: Vec<Clause> = self.clauses().take(MAX_CLAUSES_COMPARED).collect();
        let contrasts = own.iter().filter(|clause| clause.negated_at == Some(0));
        let rejected: FxHashSet<u64> = contrasts.flat_map(|clause| clause.words).copied().collect();
        let mends = |new: &Clause, old: &Clause| {
            let (new_words, old_words) = (set_of(new.words), set_of(old.words));
            new.negated_at.is_none()
                && old.negated_at.is_none()
                && new.words[0] == old.words[0]
                && !rejected.contains(&old.words[0])
                && !new_words.is_subset(&old_words)
                && !old_words.is_subset(&new_words)
                && old_words.difference(&new_words).all(|word| rejected.contains(word))
        };
        let mut dropped = old.clauses().filter(|clause| !own.contains(clause));
        match (dropped.next(), dropped.next()) {
            (Some(wrong), None) => own.iter().any(|clause| mends(clause, &wrong)),
            _ => false,
        }
    }

    /// Whether one forbids what the other asks for.
    pub fn opposes(&self, other: &Wording) -> bool {
        self.forbids_a_clause_of(other) || other.forbids_a_clause_of(self)
    }

    fn forbids_a_clause_of(&self, other: &Wording) -> bool {
        if self.negations.is_empty() {
            return false;
        }
        let own: Vec<Clause> = self.clauses().take(MAX_CLAUSES_COMPARED).collect();
        // What both ask for is not in dispute, whatever exception one of them adds.
        let asked = other.clauses().take(MAX_CLAUSES_COMPARED).filter(|clause| clause.negated_at.is_none());
        let mut disputed = asked.filter(|clause| !own.contains(clause));
        disputed.any(|asked| own.iter().any(|clause| clause.forbids(asked.words)))
    }
}

impl Clause<'_> {
    /// "Never force push" forbids "force push to main", and "never force push to main" forbids "force push".
    fn forbids(&self, asked: &[u64]) -> bool {
        let Some(negated_at) = self.negated_at else { return false };
        let is_narrower = negated_at < asked.len() && self.words.starts_with(asked);
        is_narrower || set_of(self.words).is_subset(&set_of(asked))
    }
}

fn set_of(words: &[u64]) -> FxHashSet<u64> {
    words.iter().copied().collect()
}

fn is_amount(word: &str) -> bool {
    let number = word.strip_prefix('v').unwrap_or(word);
    let unit = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    number.starts_with(|c: char| c.is_ascii_digit()) && unit.len() <= 3 && !unit.contains(|c: char| c.is_ascii_digit())
}

/// A word of a spaced script keeps its signs (`c++`, `--force`); Chinese goes by characters.
fn next_word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let is_gap = |c: char| c.is_whitespace() || "。、“”「」`\"".contains(c);
    *rest = rest.trim_start_matches(is_gap);
    let first = rest.chars().next()?;
    let length = if is_cjk(first) {
        NEGATIONS
            .iter()
            .chain(&FILLERS)
            .find(|word| rest.starts_with(**word))
            .map_or(first.len_utf8(), |word| word.len())
    } else {
        rest.find(|c| is_gap(c) || is_cjk(c)).unwrap_or(rest.len())
    };
    let (word, after) = rest.split_at(length);
    *rest = after;
    Some(word)
}
