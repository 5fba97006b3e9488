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
use throughline_base::panics::lock;
use throughline_base::text::terms::Analyzer;

use crate::fresh::{Attempt, Finding, Fresh};
use crate::live::Index;
use crate::schema::FIELDS;
use crate::snapshot::Snapshot;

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

impl Search<'_> {
    pub fn run(&self, index: &Index) -> Result<Fresh<Vec<Hit>>> {
        index.answer(self.deadline, self.cancel, |snapshot| self.once(index, snapshot))
    }

    fn once(&self, index: &Index, snapshot: &Snapshot) -> Result<Attempt<Vec<Hit>>> {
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
        let finding = match lacks_a_name {
            _ if hits.is_empty() => Finding::Nothing,
            true => Finding::Part,
            false => Finding::All,
        };
        Ok(Attempt { answer: hits, finding, stale: checked.stale })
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
