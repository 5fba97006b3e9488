//! BM25 over one field, a term at a time.

use anyhow::Result;

use super::query::{Query, Term};
use crate::postings::Postings;
use crate::snapshot::{DocId, RankedField, Snapshot, length_of};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Once the more telling terms have found this many documents, the others only add to their scores.
/// That keeps a common word from costing in proportion to the project.
const ENOUGH: usize = 3000;

#[derive(Clone, Copy)]
pub struct Match {
    pub doc: DocId,
    pub score: f32,
    /// The weight of the terms that it holds, however often.
    pub covered: f32,
}

pub struct Matches {
    /// In order of document. Each holds an anchoring term.
    pub found: Vec<Match>,
    /// How telling each of the query's terms is in this field.
    pub weights: Vec<f32>,
}

/// A query, ready to score the documents of one field.
pub struct Scorer<'a> {
    field: &'a RankedField,
    terms: Vec<(&'a Term, f32, Postings<'a>)>,
}

impl<'a> Scorer<'a> {
    pub fn new(snapshot: &'a Snapshot, field: &'a RankedField, query: &'a Query) -> Result<Scorer<'a>> {
        let weighed = |term: &'a Term| {
            let postings = snapshot.postings(field.field, &term.text)?;
            let holders = postings.holders().min(field.documents) as f32;
            let rarity = (1.0 + (field.documents as f32 - holders + 0.5) / (holders + 0.5)).ln();
            Ok((term, term.weight * rarity, postings))
        };
        Ok(Scorer { field, terms: query.terms.iter().map(weighed).collect::<Result<_>>()? })
    }

    pub fn find(mut self, is_wanted: impl Fn(DocId) -> bool) -> Matches {
        let (weights, gain) = (self.terms.iter().map(|(_, weight, _)| *weight).collect(), self.gain());
        self.terms.sort_by(|a, b| b.0.anchors.cmp(&a.0.anchors).then(b.1.total_cmp(&a.1)));
        let mut found: Vec<Match> = Vec::new();
        for (term, weight, postings) in self.terms {
            let add = |found: &mut Match, count| {
                found.score += weight * gain(found.doc, count);
                found.covered += weight;
            };
            if !term.anchors || found.len() >= ENOUGH {
                postings.for_those(&mut found, |found| found.doc, add);
                continue;
            }
            let merged = Vec::with_capacity(found.len() + postings.holders());
            let mut earlier = std::mem::replace(&mut found, merged).into_iter().peekable();
            postings.for_each(|doc, count| {
                if is_wanted(doc) {
                    found.extend(std::iter::from_fn(|| earlier.next_if(|known| known.doc < doc)));
                    let new = Match { doc, score: 0.0, covered: 0.0 };
                    let mut holder = earlier.next_if(|known| known.doc == doc).unwrap_or(new);
                    add(&mut holder, count);
                    found.push(holder);
                }
            });
            found.extend(earlier);
        }
        Matches { found, weights }
    }

    /// Adds `share` of this field's score to documents that were found by another.
    pub fn add_to(self, matches: &mut Matches, share: f32) {
        let gain = self.gain();
        for (_, weight, postings) in self.terms {
            let add = |found: &mut Match, count| found.score += share * weight * gain(found.doc, count);
            postings.for_those(&mut matches.found, |found| found.doc, add);
        }
    }

    /// What it is worth that a document holds a term so often.
    fn gain(&self) -> impl Fn(DocId, u32) -> f32 + use<'a> {
        let field = self.field;
        let damping: [f32; 256] =
            std::array::from_fn(|code| K1 * (1.0 - B + B * length_of(code as u8) as f32 / field.mean_length));
        move |doc, count| count as f32 * (K1 + 1.0) / (count as f32 + damping[field.lengths[doc] as usize])
    }
}

impl Matches {
    pub fn get_mut(&mut self, doc: DocId) -> Option<&mut Match> {
        let at = self.found.binary_search_by_key(&doc, |found| found.doc).ok()?;
        Some(&mut self.found[at])
    }

    /// Replaces each score with `rescore`'s, as a share of the best.
    pub fn normalize(&mut self, rescore: impl Fn(&Match) -> f32) {
        self.found.iter_mut().for_each(|found| found.score = rescore(found));
        let best = self.found.iter().map(|found| found.score).fold(f32::MIN_POSITIVE, f32::max);
        self.found.iter_mut().for_each(|found| found.score /= best);
    }
}
