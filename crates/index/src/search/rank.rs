//! Orders files by their best chunks, their names and what they define.
//!
//! Each signal is a share of the best match for that signal, so the weights mean the same in any repository.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bm25::{Matches, Scorer};
use super::definitions::definitions;
use super::priors;
use super::query::Query;
use crate::snapshot::{DocId, FileId, Snapshot};

/// Within a chunk, beside its text: its headings or symbol names, and holding many of the terms at all.
const TITLE: f32 = 0.3;
const COVERAGE: f32 = 0.3;
/// For defining a name that is the whole query, or one that is part of a sentence.
const DEFINES_THE_QUERY: f32 = 2.0;
const DEFINES_A_WORD: f32 = 0.15;
/// What a file's best, second and third chunk count for.
const CHUNKS: [f32; 3] = [1.0, 0.25, 0.15];
/// The file's name and folder, and the opening of a document.
const PATH: f32 = 0.5;
const LEAD: f32 = 0.25;
/// Each further hit in one file is worth this much of the one before.
const SAME_FILE: f32 = 0.5;
/// For a file whose path matches and whose text does not.
const PATH_ONLY: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Files {
    All,
    Documents,
    Code,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Candidate {
    pub doc: DocId,
    pub score: f32,
}

pub struct Ranking<'a> {
    pub query: &'a Query,
    /// How telling each of the query's terms is in this checkout.
    pub weights: Vec<f32>,
    candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, Default)]
struct FileScore {
    /// Best first; unused places score 0.
    chunks: [Candidate; CHUNKS.len()],
    /// What speaks for the file as a whole.
    bonus: f32,
}

impl FileScore {
    fn offer(&mut self, doc: DocId, score: f32) {
        if let Some(place) =
            self.chunks.iter().position(|held| score > held.score || (score == held.score && doc < held.doc))
        {
            self.chunks[place..].rotate_right(1);
            self.chunks[place] = Candidate { doc, score };
        }
    }

    fn total(&self) -> f32 {
        let best = self.chunks[0].score;
        let others: f32 =
            self.chunks.iter().zip(CHUNKS).skip(1).map(|(chunk, weight)| weight * chunk.score.min(1.0)).sum();
        // A name counts for less where the text does not bear it out.
        best + others + self.bonus * best.min(1.0).sqrt()
    }
}

pub fn rank<'a>(snapshot: &Snapshot, query: &'a Query, wanted: Files, limit: usize) -> Result<Ranking<'a>> {
    let is_wanted =
        |doc| wanted == Files::All || snapshot.files[snapshot.owner(doc)].is_document == (wanted == Files::Documents);
    let chunks = score_chunks(snapshot, query, is_wanted)?;
    let needed = coverage_needed(query, &chunks.weights);
    let mut files: FxHashMap<FileId, FileScore> = FxHashMap::default();
    files.reserve(chunks.found.len().min(snapshot.files.len()));
    for found in chunks.found.iter().filter(|found| found.covered >= needed) {
        files.entry(snapshot.owner(found.doc)).or_default().offer(found.doc, found.score);
    }
    for (field, weight) in [(&snapshot.path, PATH), (&snapshot.lead, LEAD)] {
        let mut matches = Scorer::new(snapshot, field, query)?.find(is_wanted);
        matches.normalize(|found| found.score);
        let needed = coverage_needed(query, &matches.weights);
        for found in matches.found {
            let file = snapshot.owner(found.doc);
            let score = files.entry(file).or_default();
            score.bonus += weight * found.score;
            if score.chunks[0].score == 0.0 && found.covered >= needed && snapshot.files[file].chunks > 0 {
                // A file's own document is directly followed by its first chunk.
                score.offer(found.doc + 1, PATH_ONLY * found.score);
            }
        }
    }

    let prior = priors::for_query(query);
    let mut candidates = Vec::new();
    for (file, score) in files.into_iter().filter(|(_, score)| score.chunks[0].score > 0.0) {
        let mut scale = score.total() * prior(&snapshot.files[file]) / score.chunks[0].score;
        for chunk in score.chunks.iter().filter(|chunk| chunk.score > 0.0) {
            candidates.push(Candidate { doc: chunk.doc, score: scale * chunk.score });
            scale *= SAME_FILE;
        }
    }
    let path_of = |candidate: &Candidate| &snapshot.files[snapshot.owner(candidate.doc)].path;
    let better = |a: &Candidate, b: &Candidate| b.score.total_cmp(&a.score).then_with(|| path_of(a).cmp(path_of(b)));
    // Some spare, for hits that turn out to be repeats or stale.
    let keep = limit * 3;
    if candidates.len() > keep {
        candidates.select_nth_unstable_by(keep, better);
        candidates.truncate(keep);
    }
    candidates.sort_by(better);
    Ok(Ranking { query, weights: chunks.weights, candidates })
}

fn score_chunks(snapshot: &Snapshot, query: &Query, is_wanted: impl Fn(DocId) -> bool) -> Result<Matches> {
    let mut chunks = Scorer::new(snapshot, &snapshot.body, query)?.find(is_wanted);
    Scorer::new(snapshot, &snapshot.title, query)?.add_to(&mut chunks, TITLE);
    chunks.normalize(|chunk| chunk.score + COVERAGE * chunk.covered);
    let lift = if query.is_name { DEFINES_THE_QUERY } else { DEFINES_A_WORD };
    for name in &query.names {
        for (doc, fit) in definitions(snapshot, name)? {
            if let Some(chunk) = chunks.get_mut(doc) {
                chunk.score += lift * fit;
            }
        }
    }
    Ok(chunks)
}

/// A query that is one identifier is not answered by one part of it: a match needs the whole, or all the parts.
fn coverage_needed(query: &Query, weights: &[f32]) -> f32 {
    let telling = query.terms.iter().zip(weights).filter(|(term, _)| query.is_name && term.anchors);
    let (parts, wholes): (Vec<_>, Vec<_>) = telling.partition(|(term, _)| term.is_part);
    let all_parts: f32 = parts.into_iter().map(|(_, weight)| weight).sum();
    // Just under, as sums of floats differ with their order.
    0.99 * wholes.into_iter().map(|(_, weight)| *weight).fold(all_parts, f32::min)
}

/// The candidates of all rankings, best first. The first ranking is the user's own wording, and counts for more.
pub fn merge<'a>(rankings: &'a [Ranking<'a>]) -> Vec<(&'a Ranking<'a>, Candidate)> {
    let mut merged = Vec::new();
    for (at, ranking) in rankings.iter().enumerate() {
        let trust = if at == 0 { 1.0 } else { 0.9 };
        merged.extend(
            ranking
                .candidates
                .iter()
                .map(|candidate| (ranking, Candidate { score: candidate.score * trust, ..*candidate })),
        );
    }
    merged.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    let mut seen = FxHashSet::default();
    merged.retain(|(_, candidate)| seen.insert(candidate.doc));
    merged
}
