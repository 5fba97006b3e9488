//! From a question to checked hits in a checkout's code and documents.

mod bm25;
mod checked;
pub mod definitions;
mod excerpt;
mod glossary;
pub mod hit;
mod links;
mod priors;
pub mod query;
mod rank;

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use checked::Checked;
use hit::Hit;
use query::Query;
pub use rank::Files;
use rustc_hash::FxHashMap;
use throughline_base::cancel::Cancel;
use throughline_base::panics::{contain, lock};
use throughline_base::text::terms::Analyzer;

use crate::live::{Freshness, Index};
use crate::schema::FIELDS;
use crate::snapshot::Snapshot;

/// How often a search catches up with files that changed under it before it leaves them out.
const ATTEMPTS: usize = 3;

/// Kept between searches, because stemming the words of the hits anew is a sixth of a search.
static ANALYZER: Mutex<Option<Analyzer>> = Mutex::new(None);
const MAX_WORDS_KEPT: usize = 14_000;

pub struct Search<'a> {
    /// The question, then any rewordings of it. A hit's best score counts.
    pub queries: &'a [Query],
    pub files: Files,
    pub limit: usize,
    /// When to stop waiting for the index and answer from what it has.
    pub deadline: Option<Instant>,
    pub cancel: &'a Cancel,
}

pub struct Found {
    pub hits: Vec<Hit>,
    pub freshness: Freshness,
    /// Matching files that were left out because they kept changing.
    pub unchecked: Vec<String>,
    /// Why the index could not be brought up to date.
    pub failure: Option<String>,
    /// Whether something that was asked for by name is in no file.
    lacks_a_name: bool,
}

impl Search<'_> {
    pub fn run(&self, index: &Index) -> Result<Found> {
        let (asked_at, mut attempt) = (Instant::now(), 0);
        loop {
            attempt += 1;
            let freshness = match index.refresh(self.deadline, self.cancel) {
                Ok(freshness) => freshness,
                Err(failure) => return self.despite(failure, index),
            };
            // Events can fail in silence, as for a hard link or on a network drive.
            let relies_on_events = freshness == Freshness::Complete && index.scanned_at() < asked_at;
            let last = attempt == ATTEMPTS || freshness == Freshness::Partial;
            match contain(|| self.once(index, &*index.snapshot()?, freshness)) {
                // Another process rebuilds the index, so what was searched may have been a part of it.
                Ok(_) if freshness == Freshness::Complete && index.was_wiped() => attempt -= 1,
                // So "not there" is said only after a look at every file. What is found needs no such proof.
                Ok(found) if relies_on_events && !last && (found.hits.is_empty() || found.lacks_a_name) => {
                    index.suspect("")
                }
                Ok(found) if found.unchecked.is_empty() || last => return Ok(found),
                // No event announced these, so others may have gone unannounced too.
                Ok(found) => {
                    found.unchecked.iter().map(String::as_str).chain([""]).for_each(|path| index.suspect(path))
                }
                Err(error) if last => return Err(error),
                Err(_) => index.doubt(),
            }
        }
    }

    /// An index that cannot be updated still gives true hits, since each is checked against its file.
    fn despite(&self, failure: anyhow::Error, index: &Index) -> Result<Found> {
        self.cancel.check()?;
        match contain(|| self.once(index, &*index.snapshot()?, Freshness::Partial)) {
            Ok(found) if !found.hits.is_empty() => Ok(Found { failure: Some(format!("{failure:#}")), ..found }),
            _ => Err(failure),
        }
    }

    fn once(&self, index: &Index, snapshot: &Snapshot, freshness: Freshness) -> Result<Found> {
        let mut checked = Checked { index, snapshot, sources: FxHashMap::default(), stale: Vec::new() };
        let mut analyzer = lock(&ANALYZER).take().unwrap_or_default();
        let mut hits: Vec<Hit> = Vec::new();
        let rankings = self.queries.iter().map(|query| rank::rank(snapshot, query, self.files, self.limit));
        let rankings = rankings.collect::<Result<Vec<_>>>()?;
        for (ranking, candidate) in rank::merge(&rankings) {
            if hits.len() == self.limit {
                break;
            }
            let (file, chunk) = (snapshot.owner(candidate.doc), snapshot.chunk(candidate.doc)?);
            let Some(text) = checked.text_of(file, &chunk) else { continue };
            let mut hit = Hit::new(&snapshot.files[file], &chunk, &text, ranking, &mut analyzer);
            if hits.iter().all(|shown| (&shown.path, shown.line) != (&hit.path, hit.line)) {
                hit.score = candidate.score;
                hit.references = links::of(&hit, &text, &mut checked)?;
                hits.push(hit);
            }
        }
        let lacks_a_name =
            self.queries.first().map_or(Ok(false), |query| lacks_a_name(snapshot, query, &mut analyzer))?;
        *lock(&ANALYZER) = Some(analyzer).filter(|analyzer| analyzer.words_known() < MAX_WORDS_KEPT);
        Ok(Found { hits, freshness, unchecked: checked.stale, failure: None, lacks_a_name })
    }
}

/// The parts of `issueRefund` may match many files while the name itself is in none.
fn lacks_a_name(snapshot: &Snapshot, query: &Query, analyzer: &mut Analyzer) -> Result<bool> {
    for whole in query.names.iter().filter_map(|name| analyzer.terms(&name.name).pop()) {
        if snapshot.postings(FIELDS.body, &whole)?.docs().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
