//! BM25 over one field, a term at a time, for chunks and whole files at once.

use std::hint::select_unpredictable;
use std::ops::{AddAssign, Mul, Range};

use super::query::{Query, Term};
use crate::postings::{Posting, Postings};
use crate::snapshot::{FileId, RankedField, Snapshot};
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
        // One instruction, where `f32::max` takes several for the sake of NaN.
        let max = |one: f32, other: f32| if one > other { one } else { other };
        Score { all: max(self.all, other.all), headline: max(self.headline, other.headline) }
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

/// What has been found so far in one chunk or, in a field that describes files, in one file.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Of the chunk, or of the file's own document.
    pub doc: u32,
    pub file: u32,
    pub text: Score,
    /// The weight of the terms that it holds, however often.
    pub covered: Score,
    /// How well it defines a name in the headline.
    pub defines: f32,
}

/// The tallies of the documents that match, in the order in which they were found.
pub struct Tallies {
    /// For each document, or each file, its position in `rows`.
    slots: Vec<u32>,
    is_by_file: bool,
    /// The first takes what is added to all the documents that have no tally.
    rows: Vec<Tally>,
}

impl Tallies {
    pub fn of_chunks(snapshot: &Snapshot) -> Tallies {
        Tallies { slots: vec![0; snapshot.doc_count()], is_by_file: false, rows: vec![Tally::default()] }
    }

    pub fn of_files(snapshot: &Snapshot) -> Tallies {
        Tallies { slots: vec![0; snapshot.files.len()], is_by_file: true, rows: vec![Tally::default()] }
    }

    /// Changes nothing for a chunk that has no tally.
    pub fn add_definition(&mut self, doc: usize, fit: f32) {
        self.rows[self.slots[doc] as usize].defines += fit;
    }

    pub fn rows(&mut self) -> &mut [Tally] {
        &mut self.rows[1..]
    }
}

/// How often each file holds each term in one field. Few files are worth scoring as one text.
pub struct FileCounts<'a> {
    field: &'a RankedField,
    /// Each term's weight, and its part of `counts`, which is in order of file.
    terms: Vec<(Score, Range<usize>)>,
    counts: Vec<(u32, u32)>,
}

impl FileCounts<'_> {
    pub fn score(&self, file: FileId) -> Score {
        let length = self.field.file_lengths[file] as f32 * self.field.mean_file_length.recip();
        let mut score = Score::default();
        for (weight, part) in &self.terms {
            let counts = &self.counts[part.clone()];
            if let Ok(at) = counts.binary_search_by_key(&(file as u32), |(file, _)| *file) {
                score += *weight * gain(counts[at].1, length);
            }
        }
        score
    }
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

    /// Has `add` put each term's score and weight into the tally of each document that holds it. A document of a wanted
    /// file gets a tally from a term that anchors, unless there were `enough` when that term began.
    pub fn run(
        self,
        tallies: &mut Tallies,
        (is_wanted, enough): (&[bool], usize),
        add: impl Fn(&mut Tally, Score, Score),
    ) -> FileCounts<'a> {
        let Scorer { snapshot, field, .. } = self;
        let (per_term, is_by_file, slots) = (field.mean_length.recip(), tallies.is_by_file, &mut tallies.slots[..]);
        let mut by_file = FileCounts { field, terms: Vec::new(), counts: Vec::new() };
        for (at, postings) in self.postings {
            let (weight, most, start) = (self.weights[at], postings.most(), by_file.counts.len());
            let (mut last_row, mut files, mut latest) = (tallies.rows.len() - 1, 0, (u32::MAX, 0));
            let admits = self.query.terms[at].anchors && last_row < enough;
            let room = if admits { most } else { 0 };
            tallies.rows.reserve_exact(room);
            tallies.rows.resize(last_row + 1 + room, Tally::default());
            by_file.counts.resize(start + most.min(snapshot.files.len()), (0, 0));
            let (rows, counts) = (&mut tallies.rows[..], &mut by_file.counts[start..]);
            // Written without a branch, as whether a file or a document is new cannot be guessed.
            postings.for_each(|Posting { doc, file, count, length }| {
                let is_next_file = latest.0 != file as u32;
                files += usize::from(is_next_file);
                latest = (file as u32, select_unpredictable(is_next_file, 0, latest.1) + count);
                counts[files - 1] = latest;

                let slot = &mut slots[if is_by_file { file } else { doc }];
                let is_new = (*slot == 0) & admits & is_wanted[file];
                last_row += usize::from(is_new);
                *slot = select_unpredictable(is_new, last_row as u32, *slot);
                let tally = &mut rows[*slot as usize];
                (tally.doc, tally.file) = (doc as u32, file as u32);
                add(tally, weight * gain(count, f32::from(length) * per_term), weight);
            });
            tallies.rows.truncate(last_row + 1);
            by_file.counts.truncate(start + files);
            by_file.terms.push((self.asked[at] * rarity(files, snapshot.indexed), start..start + files));
        }
        by_file
    }
}
