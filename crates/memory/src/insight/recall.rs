//! Finds the insights that answer a query: for a model, for `forget`, and for someone typing in the panel.

use rustc_hash::FxHashSet;
use throughline_base::text::terms::fold;
use throughline_index::search::query::Query;

use super::catalog::Selection;
use super::library::{Library, StoredInsight};
use super::ranking::{rank, texts_of};

/// A match on less of the query than this is a shared word, not an answer.
const MIN_COVERAGE: f32 = 0.12;
/// A match that scores below this share of the best is not worth its place in the context.
const MIN_SHARE: f32 = 0.3;
/// Anything shorter than `ins_` and one more character is the start of a word, not of an id.
const MIN_ID_PREFIX: usize = 5;

pub struct Recalled {
    pub key: i64,
    pub score: f32,
    /// How much of what was asked it holds, from 0 to 1.
    pub coverage: f32,
    /// Whether it holds every word as it was asked, and not just another word for it.
    holds_all: bool,
}

/// The entries that answer any of `queries`, best first.
pub fn recall(entries: &Selection, queries: &[Query]) -> Vec<Recalled> {
    let mut found: Vec<Recalled> = queries.iter().flat_map(|query| matches(entries, query)).collect();
    // Of two that fit alike, the later is likelier to be right.
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.key.cmp(&a.key)));
    let floor = found.first().map_or(0.0, |best| best.score * MIN_SHARE);
    let mut seen = FxHashSet::default();
    found.retain(|recalled| recalled.score >= floor && seen.insert(recalled.key));
    found
}

/// The keys of the entries that hold every word of `query`, and of those that merely come close. Both best first.
pub fn holding_all(entries: &Selection, query: Query) -> (Vec<i64>, Vec<i64>) {
    let (mut whole, mut close) = (Vec::new(), Vec::new());
    for found in matches(entries, &query) {
        if found.holds_all {
            whole.push(found.key);
        } else if found.coverage >= 0.5 {
            close.push(found.key);
        }
    }
    (whole, close)
}

/// What a search box lists for `typed`: the entries that hold every word, then those that hold each as far as it has
/// been typed, then those that hold most. Only if there are none does it list whatever a model would be given.
/// `library` has to hold them all.
pub fn search(entries: &Selection, library: &Library, typed: &str) -> Vec<i64> {
    let (query, folded) = (Query::parse(typed), fold(typed).to_lowercase());
    let words: FxHashSet<&str> = folded.split_whitespace().collect();
    let holds_as_typed = |entry: &&StoredInsight| {
        let texts: Vec<&str> = texts_of(&entry.insight.content).into_iter().map(|(_, text)| text).collect();
        let text = fold(&texts.join("\n")).to_lowercase();
        let is_named = typed.trim().len() >= MIN_ID_PREFIX && entry.insight.id.starts_with(typed.trim());
        is_named || entry.insight.id == typed.trim() || words.iter().all(|word| text.contains(word))
    };
    let ranked = matches(entries, &query);
    let mut found: Vec<i64> = ranked.iter().filter(|found| found.holds_all).map(|found| found.key).collect();
    found.extend(library.at(&Vec::from_iter(entries.keys())).filter(holds_as_typed).map(|entry| entry.key));
    found.extend(ranked.iter().filter(|found| found.coverage > 0.5).map(|found| found.key));
    if found.is_empty() {
        return recall(entries, &[query]).into_iter().map(|found| found.key).collect();
    }
    let mut seen = FxHashSet::default();
    found.retain(|key| seen.insert(*key));
    found
}

/// Best first.
fn matches(entries: &Selection, query: &Query) -> Vec<Recalled> {
    let weighted: Vec<(&str, f32)> = query.terms.iter().map(|term| (term.text.as_str(), term.weight)).collect();
    let asked = query.terms.iter().filter(|term| term.is_asked()).count();
    let mut found = Vec::new();
    for hit in rank(entries, &weighted).hits {
        let shared = || hit.shared.iter().map(|shared| &query.terms[shared.term]);
        let covered: f32 = shared().filter(|term| term.anchors).map(|term| term.weight).sum();
        if covered / asked.clamp(1, 12) as f32 >= MIN_COVERAGE {
            found.push(Recalled {
                key: entries.card(hit.at).key,
                score: hit.score,
                coverage: (covered / asked.max(1) as f32).min(1.0),
                holds_all: asked > 0 && shared().filter(|term| term.is_asked()).count() == asked,
            });
        }
    }
    found
}
