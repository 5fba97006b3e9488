//! Gathers what speaks for each file: its chunks, its path, what it defines, and the commits that changed it.

use anyhow::Result;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Run, runs};

use super::bm25::{FileCounts, Score, Scorer, Tallies, Tally, asked_weights, gain, rarity};
use super::definitions::definitions;
use super::named;
use super::query::Query;
use super::table::Table;
use crate::extract::definition_key;
use crate::history::Log;
use crate::snapshot::{DocId, FileId, Snapshot};
use crate::store::Field;

/// Within a chunk, beside its text: its headings or symbol names, and holding many of the terms at all.
const TITLE: f32 = 0.3;
const COVERAGE: f32 = 0.3;
/// For defining a name that is the whole query, or one that is part of a sentence.
const DEFINES_THE_QUERY: f32 = 2.0;
const DEFINES_A_WORD: f32 = 0.15;
/// What a report's headline counts for, beside all of it.
const HEADLINE: f32 = 0.33;
/// Once the more telling terms have found this many chunks, the others only add to their scores.
const ENOUGH: usize = 8000;
pub const KEPT_CHUNKS: usize = 6;
/// For a file whose path or commits match and whose text does not.
const WITHOUT_TEXT: f32 = 0.1;
/// A commit that holds less of the headline than this only adds to a match.
const COMMIT_COVERAGE: f32 = 0.5;

/// A chunk and its score as one number, so that thousands are compared quickly. The better match is the greater, and
/// of two alike the earlier: a score is not negative, and so is in the order of its bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChunkMatch(u64);

impl ChunkMatch {
    pub fn new(doc: DocId, score: f32) -> ChunkMatch {
        ChunkMatch(u64::from(score.to_bits()) << 32 | u64::from(!(doc as u32)))
    }

    pub fn doc(self) -> DocId {
        !(self.0 as u32) as DocId
    }

    /// As a share of the best chunk's, with what it defines on top.
    pub fn score(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FileMatch {
    /// Best first; unused places score 0.
    pub chunks: [ChunkMatch; KEPT_CHUNKS],
    /// The best of any of its chunks.
    pub text: Score,
    pub covered: Score,
    /// As shares of the best: its name and folder, and the opening of a document.
    pub path: Score,
    pub lead: Score,
    /// For defining words of the headline, and identifiers below it. A name counts less the more files define it.
    pub defines_words: f32,
    pub defines_mentions: f32,
    /// How fully the query quotes its path, from 0 to 1.
    pub quoted: f32,
    pub commits: f32,
    /// How surely the whole query is this file's path.
    pub is_asked_for: f32,
}

impl FileMatch {
    fn offer(&mut self, ChunkMatch(mut offered): ChunkMatch) {
        for ChunkMatch(held) in &mut self.chunks {
            (*held, offered) = (offered.max(*held), offered.min(*held));
        }
    }
}

pub struct Matches<'a> {
    pub snapshot: &'a Snapshot,
    pub query: &'a Query,
    is_wanted: &'a [bool],
    pub files: Table<FileMatch>,
    /// How telling each of the query's terms is in this checkout.
    pub weights: Vec<Score>,
    /// For scoring a file's text, and its symbols' names, each as one.
    pub whole: FileCounts<'a>,
    pub titles: FileCounts<'a>,
}

impl<'a> Matches<'a> {
    pub fn find(snapshot: &'a Snapshot, log: &Log, query: &'a Query, is_wanted: &'a [bool]) -> Result<Matches<'a>> {
        let body = Scorer::new(snapshot, Field::Body, query, &asked_weights(query));
        let (asked, weights) = (body.asked.clone(), body.weights.clone());
        let mut chunks = Tallies::of_chunks(snapshot);
        let whole = body.run(&mut chunks, (is_wanted, ENOUGH), add_term);
        let titles = Scorer::new(snapshot, Field::Title, query, &asked);
        let titles = titles.run(&mut chunks, (is_wanted, 0), |chunk, score, _| chunk.text += score * TITLE);
        let files = Table::new(snapshot.files.len());
        let mut matches = Matches { snapshot, query, is_wanted, files, weights, whole, titles };
        matches.add_chunks(chunks)?;
        matches.add_descriptions(Scorer::new(snapshot, Field::Path, query, &asked), |file| &mut file.path);
        matches.add_descriptions(Scorer::new(snapshot, Field::Lead, query, &asked), |file| &mut file.lead);
        matches.add_commits(log, &asked);
        matches.add_definitions();
        let quoted = named::Quoted::in_text(&query.text);
        for (id, file) in matches.files.rows.iter_mut().filter(|(_, file)| file.path.all > 0.0 && !quoted.is_empty()) {
            file.quoted = quoted.names(&snapshot.files[*id].path) as f32 / 2.0;
        }
        for (file, fit) in named::files_asked_for(snapshot, &query.text) {
            if let Some(found) = matches.admit(file, 1.0) {
                found.is_asked_for = fit;
            }
        }
        Ok(matches)
    }

    fn add_chunks(&mut self, mut chunks: Tallies) -> Result<()> {
        let Matches { snapshot, query, .. } = *self;
        for name in &query.names {
            definitions(snapshot, name)?.into_iter().for_each(|(doc, fit)| chunks.add_definition(doc, fit));
        }
        let mut best = Score::default();
        for chunk in chunks.rows() {
            chunk.text += chunk.covered * COVERAGE;
            best = best.max(chunk.text);
        }
        let lift = if query.is_name { DEFINES_THE_QUERY } else { DEFINES_A_WORD };
        let needed = coverage_needed(query, &self.weights);
        for chunk in chunks.rows().iter().filter(|chunk| chunk.covered.all >= needed) {
            let file = self.files.entry(chunk.file as FileId);
            file.offer(ChunkMatch::new(chunk.doc as DocId, blend(chunk.text.share_of(best)) + lift * chunk.defines));
            (file.text, file.covered) = (file.text.max(chunk.text), file.covered.max(chunk.covered));
        }
        Ok(())
    }

    /// Scores a field that describes a file as a whole.
    fn add_descriptions(&mut self, scorer: Scorer, field_of: impl Fn(&mut FileMatch) -> &mut Score) {
        let (needed, mut found) = (coverage_needed(self.query, &scorer.weights), Tallies::of_files(self.snapshot));
        scorer.run(&mut found, (self.is_wanted, usize::MAX), add_term);
        let best = found.rows().iter().fold(Score::default(), |best, tally| best.max(tally.text));
        for tally in found.rows() {
            let (id, score) = (tally.file as FileId, tally.text.share_of(best));
            let file = if tally.covered.all >= needed { self.admit(id, blend(score)) } else { self.files.get_mut(id) };
            if let Some(file) = file {
                *field_of(file) = score;
            }
        }
    }

    fn add_commits(&mut self, log: &Log, asked: &[Score]) {
        let mut commits: Table<(Score, f32)> = Table::new(log.commits.len());
        let usual_length =
            log.commits.iter().map(|commit| commit.terms.len()).sum::<usize>() as f32 / log.commits.len().max(1) as f32;
        for (term, asked) in self.query.terms.iter().zip(asked) {
            let holders = if asked.all > 0.0 { log.holders(&term.text) } else { &[] };
            let weight = *asked * rarity(holders.len(), log.commits.len());
            for at in holders {
                let (score, covered) = commits.entry(*at);
                *score += weight * gain(1, log.commits[*at].terms.len() as f32 / usual_length);
                *covered += if term.anchors { asked.headline } else { 0.0 };
            }
        }
        let telling = self.query.terms.iter().zip(asked).filter(|(term, _)| term.is_asked());
        let needed = COMMIT_COVERAGE * telling.map(|(_, weight)| weight.headline).sum::<f32>();
        let needed = needed.max(coverage_needed(self.query, asked));
        let best = commits.rows.iter().fold(Score::default(), |best, (_, (score, _))| best.max(*score));
        for (at, (score, covered)) in commits.rows {
            let changed = &log.commits[at].files;
            // Cubed, so that one commit about the subject outweighs many that share a word with it.
            let likeness = blend(score.share_of(best)).powi(3);
            for id in changed.iter().filter_map(|key| self.snapshot.file_with_key(*key)) {
                let file = if covered > needed { self.admit(id, likeness) } else { self.files.get_mut(id) };
                if let Some(file) = file {
                    file.commits += likeness / (changed.len() as f32).sqrt();
                }
            }
        }
    }

    fn add_definitions(&mut self) {
        let words =
            runs(&self.query.headline).filter_map(|run| if let Run::Word(word) = run { Some(word) } else { None });
        let mut words: Vec<String> = words.map(definition_key).filter(|word| !is_stopword(word)).collect();
        words.sort_unstable();
        words.dedup();
        for word in &words {
            self.add_definers(word, |file| &mut file.defines_words);
        }
        for name in &self.query.mentions {
            self.add_definers(&definition_key(name), |file| &mut file.defines_mentions);
        }
    }

    fn add_definers(&mut self, key: &str, field_of: impl Fn(&mut FileMatch) -> &mut f32) {
        let mut files = Vec::new();
        self.snapshot.postings(Field::Defines, key).for_each(|posting| files.push(posting.file));
        files.dedup();
        for id in &files {
            if let Some(file) = self.files.get_mut(*id) {
                *field_of(file) += 1.0 / files.len() as f32;
            }
        }
    }

    /// A file's match, made of its first chunk if its text has none. `None` if it cannot be a hit.
    fn admit(&mut self, id: FileId, score: f32) -> Option<&mut FileMatch> {
        let doc = self.snapshot.chunks_in(id).next().filter(|_| self.is_wanted[id])?;
        let file = self.files.entry(id);
        if file.text.all == 0.0 {
            file.chunks[0] = ChunkMatch::new(doc, file.chunks[0].score().max(WITHOUT_TEXT * score));
        }
        Some(file)
    }
}

fn add_term(tally: &mut Tally, score: Score, weight: Score) {
    tally.text += score;
    tally.covered += weight;
}

pub fn blend(shares: Score) -> f32 {
    (1.0 - HEADLINE) * shares.all + HEADLINE * shares.headline
}

/// A query that is one identifier is not answered by one part of it: a match needs the whole, or all the parts.
fn coverage_needed(query: &Query, weights: &[Score]) -> f32 {
    let telling = query.terms.iter().zip(weights).filter(|(term, _)| query.is_name && term.anchors);
    let (parts, wholes): (Vec<_>, Vec<_>) = telling.partition(|(term, _)| term.is_part);
    let all_parts: f32 = parts.into_iter().map(|(_, weight)| weight.all).sum();
    // Just under, as sums of floats differ with their order.
    0.99 * wholes.into_iter().map(|(_, weight)| weight.all).fold(all_parts, f32::min)
}
