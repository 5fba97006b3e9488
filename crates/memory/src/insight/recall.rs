//! Ranks insights against a query.

use xxhash_rust::xxh3::xxh3_64;

use super::library::Entry;
use super::model::Content;
use throughline_base::text::terms::Analyzer;
use throughline_index::search::query::Query;

const TITLE_WEIGHT: f32 = 3.0;
const K1: f32 = 1.2;
const B: f32 = 0.6;
/// A match on less of the query than this is a shared word, not an answer.
const MIN_COVERAGE: f32 = 0.12;
/// A match that scores below this share of the best is not worth its place in the context.
const MIN_SHARE: f32 = 0.3;

/// An insight's terms, hashed and sorted, each with how much it counts.
pub struct Terms {
    counts: Vec<(u64, f32)>,
    length: f32,
}

impl Terms {
    pub fn of(content: &Content, analyzer: &mut Analyzer) -> Terms {
        let trigger = content.trigger.iter().flat_map(|trigger| {
            let when = trigger
                .when
                .iter()
                .flat_map(|when| [&when.intents, &when.commands, &when.ops, &when.writes, &when.errors]);
            when.chain([&trigger.legacy.keywords, &trigger.legacy.symbols]).flatten().chain([&trigger.prevents])
        });
        let lists =
            [&content.steps, &content.tags, &content.files, &content.symbols].into_iter().flatten().chain(trigger);
        let rest = content.details().map(|(_, text)| text).chain(lists.map(String::as_str));
        let (mut counts, mut terms) = (Vec::new(), String::new());
        for (text, weight) in [(content.title.as_str(), TITLE_WEIGHT)].into_iter().chain(rest.map(|text| (text, 1.0))) {
            terms.clear();
            analyzer.append(text, &mut terms);
            counts.extend(terms.split_terminator(' ').map(|term| (xxh3_64(term.as_bytes()), weight)));
        }
        let length = counts.len() as f32;
        counts.sort_unstable_by_key(|(hash, _)| *hash);
        counts.dedup_by(|repeat, kept| {
            repeat.0 == kept.0 && {
                kept.1 += repeat.1;
                true
            }
        });
        counts.shrink_to_fit();
        Terms { counts, length }
    }

    fn count(&self, hash: u64) -> Option<f32> {
        self.counts.binary_search_by_key(&hash, |(known, _)| *known).ok().map(|at| self.counts[at].1)
    }
}

pub struct Recalled<'a> {
    pub entry: &'a Entry,
    pub score: f32,
    /// How much of what was asked it holds, from 0 to 1.
    pub coverage: f32,
}

/// The entries that answer any of `queries`, best first.
pub fn recall<'a>(entries: &[&'a Entry], queries: &[Query]) -> Vec<Recalled<'a>> {
    let mut found: Vec<Recalled> = queries.iter().flat_map(|query| score(entries, query)).collect();
    // Of two that fit alike, the later is likelier to be right.
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.entry.key.cmp(&a.entry.key)));
    let floor = found.first().map_or(0.0, |best| best.score * MIN_SHARE);
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|recalled| recalled.score >= floor && seen.insert(recalled.entry.key));
    found
}

fn score<'a>(entries: &[&'a Entry], query: &Query) -> Vec<Recalled<'a>> {
    let mut analyzer = Analyzer::default();
    let terms: Vec<&Terms> = entries.iter().map(|entry| entry.terms(&mut analyzer)).collect();
    let mean_length = (terms.iter().map(|terms| terms.length).sum::<f32>() / entries.len() as f32).max(1.0);
    let mut tallies = vec![(0.0, 0.0, false); entries.len()];
    for term in &query.terms {
        let hash = xxh3_64(term.text.as_bytes());
        let holders: Vec<(usize, f32)> =
            terms.iter().enumerate().filter_map(|(at, terms)| Some((at, terms.count(hash)?))).collect();
        let weight = term.weight * (1.0 + entries.len() as f32 / (holders.len() as f32 + 0.5)).ln();
        for (at, count) in holders {
            let (score, covered, anchored) = &mut tallies[at];
            *score += weight * count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * terms[at].length / mean_length));
            *covered += if term.anchors { term.weight } else { 0.0 };
            *anchored |= term.anchors;
        }
    }
    let asked = query.terms.iter().filter(|term| term.is_asked()).count().max(1) as f32;
    let matches = entries
        .iter()
        .zip(tallies)
        .filter(|(_, (_, covered, anchored))| *anchored && covered / asked.min(12.0) >= MIN_COVERAGE);
    matches
        .map(|(entry, (score, covered, _))| Recalled { entry, score, coverage: (covered / asked).min(1.0) })
        .collect()
}

/// The entries that hold every word of `query`, and those that merely come close. Both best first.
pub fn holding_all<'a>(entries: &[&'a Entry], query: Query) -> (Vec<&'a Entry>, Vec<&'a Entry>) {
    let asked: Vec<u64> =
        query.terms.iter().filter(|term| term.is_asked()).map(|term| xxh3_64(term.text.as_bytes())).collect();
    let mut found = score(entries, &query);
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    let holds_all = |entry: &&Entry| {
        let terms = entry.terms(&mut Analyzer::default());
        !asked.is_empty() && asked.iter().all(|hash| terms.count(*hash).is_some())
    };
    found.into_iter().filter(|recalled| recalled.coverage >= 0.5).map(|recalled| recalled.entry).partition(holds_all)
}
