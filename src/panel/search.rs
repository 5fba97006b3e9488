//! The Search view.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::recall::Item;
use throughline_engine::app::status::{IndexStatus, Skipped};
use throughline_index::search::Files;
use throughline_index::search::hit::Hit;

use super::endpoint::Endpoint;

const MAX_HITS: usize = 20;
const MAX_TROUBLES: usize = 50;
/// A browser has few connections to spare, and the view asks again as the index grows.
const PATIENCE: Duration = Duration::from_millis(800);

pub fn hurried<'a>(call: &EngineCall<'a>) -> EngineCall<'a> {
    EngineCall { patience: Some(PATIENCE), ..EngineCall::new(call.app, call.conversation.clone(), call.cancel.clone()) }
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchFiles {
    query: String,
    within: Within,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Within {
    All,
    Code,
    Docs,
}

#[derive(Serialize, JsonSchema)]
pub struct Hits {
    hits: Vec<Hit>,
    /// The index was not complete.
    partial: bool,
}

impl Endpoint for SearchFiles {
    const NAME: &str = "search";
    type Reply = Hits;

    fn answer(self, call: &EngineCall) -> Result<Hits> {
        let files = match self.within {
            Within::All => Files::All,
            Within::Code => Files::Code,
            Within::Docs => Files::Documents,
        };
        let found = hurried(call).recall_files(&self.query, files, MAX_HITS)?;
        let hits =
            found.items.into_iter().filter_map(|item| if let Item::Place(hit) = item { Some(*hit) } else { None });
        Ok(Hits { hits: hits.collect(), partial: found.partial })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetIndex {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexState {
    files: usize,
    documents: usize,
    symbols: usize,
    #[schemars(with = "Option<String>")]
    indexed_at: Option<Timestamp>,
    /// Present while a scan runs.
    progress: Option<Progress>,
    troubles: Vec<Skipped>,
    trouble_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Progress {
    read: usize,
    planned: usize,
}

impl Endpoint for GetIndex {
    const NAME: &str = "index";
    /// Absent until something has been indexed: looking creates nothing.
    type Reply = Option<IndexState>;

    fn answer(self, call: &EngineCall) -> Result<Option<IndexState>> {
        let Some(index) = call.app.indexes.existing(&call.search_root(None)?)? else { return Ok(None) };
        let progress = index.scan_progress()?.map(|(read, planned)| Progress { read, planned });
        let IndexStatus { files, documents, symbols, indexed_at, mut troubles, .. } =
            IndexStatus::of(&index, &*index.snapshot()?);
        let trouble_count = troubles.len();
        troubles.truncate(MAX_TROUBLES);
        Ok(Some(IndexState { files, documents, symbols, indexed_at, progress, troubles, trouble_count }))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct StartIndexing {}

impl Endpoint for StartIndexing {
    const NAME: &str = "startIndexing";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        let index = call.app.index(&call.search_root(None)?)?;
        index.suspect("");
        index.refresh(Some(Instant::now()), &call.cancel).map(drop)
    }
}
