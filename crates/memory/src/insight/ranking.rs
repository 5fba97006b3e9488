//! The one ranker of insights, BM25 over their text. Recall, hints and the panel's search differ only in how they
//! read a query and in which of the matches they keep.

use rustc_hash::FxHashMap;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, stem};
use xxhash_rust::xxh3::xxh3_64;

use super::model::Content;

const TITLE_WEIGHT: f32 = 3.0;
const K1: f32 = 1.2;
const B: f32 = 0.6;
/// Short words that make no phrase with their neighbour.
const SHORT_FILLERS: [&str; 25] = [
    "add", "all", "fix", "get", "let", "new", "no", "not", "now", "off", "old", "one", "out", "own", "per", "put",
    "run", "see", "set", "too", "try", "two", "up", "use", "via",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Title,
    /// The pattern, problem, topic or choice.
    Subject,
    Elsewhere,
}

/// Every text that an insight can be found by.
pub(super) fn texts_of(content: &Content) -> Vec<(Place, &str)> {
    let mut texts = vec![(Place::Title, content.title.as_str())];
    for (name, text) in content.details() {
        let is_subject = matches!(name, "pattern" | "problem" | "topic" | "choice");
        texts.push((if is_subject { Place::Subject } else { Place::Elsewhere }, text));
    }
    let mut lists = vec![&content.steps, &content.tags, &content.files, &content.symbols];
    if let Some(trigger) = &content.trigger {
        if let Some(when) = &trigger.when {
            lists.extend([&when.intents, &when.commands, &when.ops, &when.writes, &when.errors]);
        }
        lists.extend([&trigger.keywords, &trigger.symbols]);
        texts.push((Place::Elsewhere, &trigger.prevents));
    }
    texts.extend(lists.into_iter().flatten().map(|text| (Place::Elsewhere, text.as_str())));
    texts
}

/// A word of up to three letters says little alone, but much with its neighbour: "job queue", "I2C bus".
pub fn short_phrases(text: &str) -> Vec<String> {
    let text = text.to_ascii_lowercase();
    let words: Vec<&str> = text.split(' ').map(|word| word.trim_end_matches(['?', '!', '.'])).collect();
    let is_telling = |word: &&str| {
        let is_plain = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_plain && !SHORT_FILLERS.contains(word) && !is_stopword(word)
    };
    let mut phrases = Vec::new();
    for pair in words.windows(2) {
        if pair.iter().any(|word| word.len() <= 3) && pair.iter().all(is_telling) {
            phrases.push(format!("{} {}", stem(pair[0]), stem(pair[1])));
        }
    }
    phrases
}

struct Held {
    hash: u64,
    count: f32,
    in_headline: bool,
}

/// An insight's terms, sorted by their hashes.
pub struct Terms {
    held: Vec<Held>,
    length: f32,
}

impl Terms {
    pub fn of(content: &Content, analyzer: &mut Analyzer) -> Terms {
        let (mut held, mut length, mut words) = (Vec::new(), 0.0, String::new());
        for (place, text) in texts_of(content) {
            let (count, in_headline) =
                (if place == Place::Title { TITLE_WEIGHT } else { 1.0 }, place != Place::Elsewhere);
            let mut hold = |term: &str| held.push(Held { hash: xxh3_64(term.as_bytes()), count, in_headline });
            words.clear();
            analyzer.append(text, &mut words);
            for word in words.split_terminator(' ') {
                hold(word);
                length += 1.0;
            }
            for phrase in short_phrases(text) {
                hold(&phrase);
            }
        }
        held.sort_unstable_by_key(|term| term.hash);
        held.dedup_by(|repeat, kept| {
            let is_repeat = repeat.hash == kept.hash;
            if is_repeat {
                kept.count += repeat.count;
                kept.in_headline |= repeat.in_headline;
            }
            is_repeat
        });
        held.shrink_to_fit();
        Terms { held, length }
    }
}

/// A term of the query that an insight has.
pub struct Shared {
    /// Its index in the query.
    pub term: usize,
    /// It stands in the title, pattern, problem, topic or choice.
    pub in_headline: bool,
    count: f32,
}

pub struct Hit {
    /// The index of the insight.
    pub at: usize,
    pub score: f32,
    /// In the order of the query.
    pub shared: Vec<Shared>,
}

pub struct Ranked {
    /// The insights that share any term with the query, best first, and otherwise in the order given.
    pub hits: Vec<Hit>,
    /// For each term of the query, its weight times its rarity. `None` if no insight has it.
    pub weights: Vec<Option<f32>>,
}

/// `query` is distinct terms, each with its weight.
pub fn rank(insights: &[&Terms], query: &[(&str, f32)]) -> Ranked {
    let asked: FxHashMap<u64, usize> =
        query.iter().enumerate().map(|(term, (text, _))| (xxh3_64(text.as_bytes()), term)).collect();
    let (mut hits, mut holders) = (Vec::new(), vec![0_u32; query.len()]);
    for (at, terms) in insights.iter().enumerate() {
        let mut shared = Vec::new();
        for held in &terms.held {
            if let Some(&term) = asked.get(&held.hash) {
                holders[term] += 1;
                shared.push(Shared { term, in_headline: held.in_headline, count: held.count });
            }
        }
        if !shared.is_empty() {
            shared.sort_unstable_by_key(|shared| shared.term);
            hits.push(Hit { at, score: 0.0, shared });
        }
    }

    let total = insights.len() as f32;
    let mut weights = Vec::new();
    for ((_, weight), holders) in query.iter().zip(holders) {
        weights.push(if holders == 0 { None } else { Some(weight * (1.0 + total / (holders as f32 + 0.5)).ln()) });
    }
    let mean_length = (insights.iter().map(|terms| terms.length).sum::<f32>() / total).max(1.0);
    for hit in &mut hits {
        let damping = K1 * (1.0 - B + B * insights[hit.at].length / mean_length);
        for Shared { term, count, .. } in &hit.shared {
            hit.score += weights[*term].unwrap_or(0.0) * count * (K1 + 1.0) / (count + damping);
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranked { hits, weights }
}
