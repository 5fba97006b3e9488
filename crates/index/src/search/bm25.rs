//! BM25 over one field, a term at a time, for chunks and whole files at once.

use std::ops::{AddAssign, Mul};

use super::query::{Query, Term};
use crate::postings::{Posting, Postings};
use crate::snapshot::{DocId, FileId, RankedField, Snapshot};
use crate::store::Field;

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Of the terms below a report's headline only the most telling are looked for, which bounds what a long one costs.
const MAX_BODY_TERMS: usize = 48;

/// A score for all of the query, and for its headline alone. For a short query they are the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub all: f32,
    pub headline: f32,
}

impl Score {
    pub fn max(self, other: Score) -> Score {
        Score { all: self.all.max(other.all), headline: self.headline.max(other.headline) }
    }

    pub fn share_of(self, best: Score) -> Score {
        Score { all: share(self.all, best.all), headline: share(self.headline, best.headline) }
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Score) {
        self.all += other.all;
        self.headline += other.headline;
    }
}

impl Mul<f32> for Score {
    type Output = Score;

    fn mul(self, factor: f32) -> Score {
        Score { all: self.all * factor, headline: self.headline * factor }
    }
}

pub fn share(value: f32, best: f32) -> f32 {
    if best > 0.0 { value / best } else { 0.0 }
}

/// How telling a term is that `holders` of `all` texts hold.
pub fn rarity(holders: usize, all: usize) -> f32 {
    let holders = holders.min(all) as f32;
    (1.0 + (all as f32 - holders + 0.5) / (holders + 0.5)).ln()
}

/// What it is worth that a text holds a term `count` times, given its length as a multiple of the usual one.
pub fn gain(count: u32, relative_length: f32) -> f32 {
    count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B + B * relative_length))
}

/// What each of the query's terms weighs before its rarity counts.
pub fn asked_weights(query: &Query) -> Vec<Score> {
    let weigh = |term: &Term| Score {
        all: term.weight * term.emphasis,
        headline: if term.in_headline { term.weight * term.emphasis.min(1.0) } else { 0.0 },
    };
    query.terms.iter().map(weigh).collect()
}

/// One term in one chunk or, in a field that describes files, in one file's own document.
pub struct Holding {
    pub doc: DocId,
    pub file: FileId,
    pub score: Score,
    /// The term's weight, however often it is there.
    pub weight: Score,
    /// Whether this alone makes a match.
    pub anchors: bool,
}

/// A query, ready to score the documents of one field.
pub struct Scorer<'a> {
    snapshot: &'a Snapshot,
    field: &'a RankedField,
    query: &'a Query,
    /// For each of the query's terms, what it weighs before its rarity counts, and after. One that is left out weighs 0.
    pub asked: Vec<Score>,
    pub weights: Vec<Score>,
    /// By the position of the term. Those that anchor come first, and among them the most telling.
    postings: Vec<(usize, Postings<'a>)>,
}

impl<'a> Scorer<'a> {
    pub fn new(snapshot: &'a Snapshot, field: Field, query: &'a Query, asked: &[Score]) -> Scorer<'a> {
        let (mut weights, mut postings, ranked) = (asked.to_vec(), Vec::new(), &snapshot.ranked[field as usize]);
        for (at, term) in query.terms.iter().enumerate().filter(|(at, _)| asked[*at].all > 0.0) {
            let holding = snapshot.postings(field, &term.text);
            let holders = holding.holders();
            weights[at] = asked[at] * rarity(holders, ranked.documents);
            if holders > 0 {
                postings.push((at, holding));
            }
        }
        postings.sort_by(|(a, _), (b, _)| {
            query.terms[*b].anchors.cmp(&query.terms[*a].anchors).then(weights[*b].all.total_cmp(&weights[*a].all))
        });
        let (mut kept, mut body_terms) = (vec![Score::default(); asked.len()], 0);
        postings.retain(|(at, _)| {
            body_terms += usize::from(!query.terms[*at].in_headline);
            query.terms[*at].in_headline || body_terms <= MAX_BODY_TERMS
        });
        for at in (0..asked.len()).filter(|at| query.terms[*at].in_headline).chain(postings.iter().map(|(at, _)| *at)) {
            kept[at] = asked[at];
        }
        Scorer { snapshot, field: ranked, query, asked: kept, weights, postings }
    }

    /// Tells `in_document` of each term in each document. Returns each file's score as one text.
    pub fn run(self, mut in_document: impl FnMut(Holding)) -> Vec<Score> {
        let Scorer { snapshot, field, .. } = self;
        let (per_term, per_file_term) = (field.mean_length.recip(), field.mean_file_length.recip());
        let mut whole = vec![Score::default(); snapshot.files.len()];
        let mut counts: Vec<(FileId, u32)> = Vec::new();
        for (at, postings) in self.postings {
            let (weight, anchors) = (self.weights[at], self.query.terms[at].anchors);
            postings.for_each(|Posting { doc, file, count, length }| {
                match counts.last_mut() {
                    Some((last, sum)) if *last == file => *sum += count,
                    _ => counts.push((file, count)),
                }
                let score = weight * gain(count, f32::from(length) * per_term);
                in_document(Holding { doc, file, score, weight, anchors });
            });
            let weight = self.asked[at] * rarity(counts.len(), snapshot.indexed);
            for (file, count) in counts.drain(..) {
                whole[file] += weight * gain(count, field.file_lengths[file] as f32 * per_file_term);
            }
        }
        whole
    }
}

/// Room that is never touched costs nothing, while growing copies every row.
const USUAL_ROWS: usize = 1 << 14;

/// Rows for some of many numbered things, in the order in which they were added.
pub struct Table<T> {
    /// One more than each thing's position in `rows`, or 0.
    slots: Vec<u32>,
    pub rows: Vec<(usize, T)>,
}

impl<T: Default> Table<T> {
    pub fn new(things: usize) -> Table<T> {
        Table { slots: vec![0; things], rows: Vec::with_capacity(things.min(USUAL_ROWS)) }
    }

    pub fn get_mut(&mut self, id: usize) -> Option<&mut T> {
        Some(&mut self.rows[self.slots[id].checked_sub(1)? as usize].1)
    }

    pub fn entry(&mut self, id: usize) -> &mut T {
        if self.slots[id] == 0 {
            self.rows.push((id, T::default()));
            self.slots[id] = self.rows.len() as u32;
        }
        &mut self.rows[self.slots[id] as usize - 1].1
    }
}
