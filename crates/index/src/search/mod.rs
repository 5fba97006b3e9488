//! From a question to checked hits in a checkout's code and documents.

mod answer;
mod bm25;
mod checked;
mod copies;
pub mod definitions;
mod excerpt;
pub mod explain;
mod functions;
mod glossary;
mod groups;
pub mod hit;
mod links;
mod matches;
mod named;
mod places;
mod priors;
pub mod query;
mod rank;
mod report;
mod scope;
mod spots;
mod table;
mod weights;

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use checked::Checked;
use hit::Hit;
use query::Query;
pub use scope::{Files, Scope};
use throughline_base::cancel::Cancel;
use throughline_base::panics::lock;
use throughline_base::text::terms::Analyzer;

use crate::fresh::{Attempt, Finding, Fresh};
use crate::live::Index;
use crate::snapshot::Snapshot;
use crate::store::Field;

/// Kept between searches, because stemming the words of the hits anew is a sixth of a search.
static ANALYZER: Mutex<Option<Analyzer>> = Mutex::new(None);
const MAX_WORDS_KEPT: usize = 50_000;

pub struct Search<'a> {
    /// The question, then any rewordings of it. A hit's best score counts.
    pub queries: &'a [Query],
    pub scope: &'a Scope,
    pub limit: usize,
    /// When to stop waiting for the index and answer from what it has.
    pub deadline: Option<Instant>,
    pub cancel: &'a Cancel,
}

impl Search<'_> {
    pub fn run(&self, index: &Index) -> Result<Fresh<Vec<Hit>>> {
        // Git is read while the files are.
        index.follow_commits();
        index.answer(self.deadline, self.cancel, |snapshot| self.once(index, snapshot))
    }

    fn once(&self, index: &Index, snapshot: &Snapshot) -> Result<Attempt<Vec<Hit>>> {
        let mut checked = Checked::new(index, snapshot);
        let mut analyzer = lock(&ANALYZER).take().unwrap_or_default();
        let (log, is_wanted) = (index.commits(), self.scope.wanted(snapshot));
        let mut rankings = Vec::new();
        for query in self.queries {
            rankings.push(rank::rank(snapshot, &log, query, &is_wanted, self.limit, &mut analyzer)?);
        }
        let hits = answer::hits(&rankings, self.limit, &mut checked, &mut analyzer)?;
        let lacks_a_name = self.queries.first().is_some_and(|query| lacks_a_name(snapshot, query, &mut analyzer));
        *lock(&ANALYZER) =
            Some(analyzer).filter(|analyzer| analyzer.words_known().max(analyzer.terms_known()) < MAX_WORDS_KEPT);
        let finding = match lacks_a_name {
            _ if hits.is_empty() => Finding::Nothing,
            true => Finding::Part,
            false => Finding::All,
        };
        Ok(Attempt { answer: hits, finding, stale: checked.stale })
    }
}

/// The parts of `issueRefund` may match many files while the name itself is in none.
fn lacks_a_name(snapshot: &Snapshot, query: &Query, analyzer: &mut Analyzer) -> bool {
    // A report is full of its writer's own names.
    let names = if query.is_report { &[] } else { query.names.as_slice() };
    let mut wholes = names.iter().filter_map(|name| analyzer.terms(&name.name).pop());
    wholes.any(|whole| snapshot.postings(Field::Body, &whole).docs().is_empty())
}
