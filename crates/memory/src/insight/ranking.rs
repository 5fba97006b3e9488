//! The one ranker of insights, BM25 over their text. Recall, hints and the panel's search differ only in how they
//! read a query and in which of the matches they keep.

use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, stem};

use super::catalog::{Cue, Selection};
use super::model::Content;

const TITLE_WEIGHT: u32 = 3;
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

/// An insight's terms.
pub(super) struct Terms {
    /// The weight of each is twice its count, plus one if it stands in the headline.
    pub cues: Vec<(Cue, u32)>,
    pub length: u32,
}

impl Terms {
    pub fn of(content: &Content, analyzer: &mut Analyzer) -> Terms {
        let (mut cues, mut length, mut words) = (Vec::new(), 0, String::new());
        for (place, text) in texts_of(content) {
            let count = if place == Place::Title { TITLE_WEIGHT } else { 1 };
            let weight = count * 2 + u32::from(place != Place::Elsewhere);
            words.clear();
            analyzer.append(text, &mut words);
            for word in words.split_terminator(' ') {
                cues.push((cue_of(word), weight));
                length += 1;
            }
            cues.extend(short_phrases(text).iter().map(|phrase| (cue_of(phrase), weight)));
        }
        cues.sort_unstable();
        cues.dedup_by(|(cue, repeat), (kept_cue, kept)| {
            if cue == kept_cue {
                *kept = (*kept / 2 + *repeat / 2) * 2 + (*kept | *repeat) % 2;
            }
            cue == kept_cue
        });
        Terms { cues, length }
    }
}

fn cue_of(term: &str) -> Cue {
    Cue::new("term", term)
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
    /// The number of the insight in its selection.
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
pub fn rank(insights: &Selection, query: &[(&str, f32)]) -> Ranked {
    let total = insights.len() as f32;
    let (mut held, mut weights) = (Vec::new(), Vec::new());
    for (term, (text, weight)) in query.iter().enumerate() {
        let before = held.len();
        held.extend(insights.weighed(cue_of(text)).map(|(at, weight)| (at, term, weight)));
        let holders = held.len() - before;
        weights.push(if holders == 0 { None } else { Some(weight * (1.0 + total / (holders as f32 + 0.5)).ln()) });
    }
    // Each list is nearly in order, which a stable sort makes use of.
    held.sort_by_key(|(at, ..)| *at);
    let mut hits = Vec::new();
    for terms in held.chunk_by(|a, b| a.0 == b.0) {
        let shared = |&(_, term, weight): &(_, usize, u32)| Shared {
            term,
            in_headline: weight % 2 == 1,
            count: (weight / 2) as f32,
        };
        hits.push(Hit { at: terms[0].0, score: 0.0, shared: terms.iter().map(shared).collect() });
    }

    let mean_length = ((0..insights.len()).map(|at| insights.length(at)).sum::<f32>() / total).max(1.0);
    for hit in &mut hits {
        let damping = K1 * (1.0 - B + B * insights.length(hit.at) / mean_length);
        for Shared { term, count, .. } in &hit.shared {
            hit.score += weights[*term].unwrap_or(0.0) * count * (K1 + 1.0) / (count + damping);
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranked { hits, weights }
}
