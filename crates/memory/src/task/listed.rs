//! Tasks as lists and searches go through them: parsed once for as long as their row stays the same.

use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use anyhow::Result;
use lru::LruCache;
use rusqlite::{Connection, Params};
use throughline_base::panics::lock;
use throughline_base::text::terms::{Analyzer, fold};
use throughline_index::search::query::Query;
use xxhash_rust::xxh3::xxh3_128;

use super::model::Task;
use crate::store::json_column;

const MAX_CACHED: NonZero<usize> = NonZero::new(4096).unwrap();

/// By the hash of a row's JSON, so nothing here can be out of date.
static PARSED: LazyLock<Mutex<LruCache<u128, Arc<ListedTask>>>> =
    LazyLock::new(|| Mutex::new(LruCache::sparse(MAX_CACHED)));

pub struct ListedTask {
    pub task: Task,
    /// Its title, steps and files: folded, and as terms that each stand between two spaces.
    text: OnceLock<(String, String)>,
}

impl ListedTask {
    /// Whether its title, steps and files hold the `folded` query as written, or all the words of `query`.
    pub fn matches(&self, folded: &str, query: &Query, analyzer: &mut Analyzer) -> bool {
        let (text, terms) = self.text.get_or_init(|| {
            let task = &self.task;
            let steps = task.steps.iter().map(|step| step.content.as_str());
            let text = Vec::from_iter([task.title.as_str()].into_iter().chain(steps).chain(task.paths())).join("\n");
            let mut terms = String::from(" ");
            analyzer.append(&text, &mut terms);
            (fold(&text).to_lowercase(), terms)
        });
        let has = |term: &str| terms.contains(term) && terms.contains(&format!(" {term} "));
        let mut wanted = query.terms.iter().filter(|term| term.is_asked()).peekable();
        text.contains(folded) || (wanted.peek().is_some() && wanted.all(|term| has(&term.text)))
    }
}

/// The trusted tasks that match an SQL condition.
pub fn select(connection: &Connection, condition: &str, params: impl Params) -> Result<Vec<Arc<ListedTask>>> {
    let mut select = connection.prepare_cached(&format!("SELECT data FROM tasks WHERE trusted AND {condition}"))?;
    let (mut rows, mut found) = (select.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        let hash = xxh3_128(row.get_ref(0)?.as_bytes().unwrap_or_default());
        let mut listed = lock(&PARSED).get(&hash).cloned();
        if listed.is_none() {
            listed = json_column(row, "data")?.map(|task| Arc::new(ListedTask { task, text: OnceLock::new() }));
            listed.iter().for_each(|listed| drop(lock(&PARSED).put(hash, listed.clone())));
        }
        found.extend(listed);
    }
    Ok(found)
}
