//! The Search view.

use std::cmp::Reverse;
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
use super::files::{self, CitedFiles};
use super::marks::{MarkedLine, Marker};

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
    hits: Vec<MarkedHit>,
    cited: CitedFiles,
    /// The index was not complete.
    partial: bool,
}

#[derive(Serialize, JsonSchema)]
struct MarkedHit {
    hit: Hit,
    /// The hit's snippet.
    lines: Vec<MarkedLine>,
    /// The line with the most of the query in it.
    line: u32,
}

impl MarkedHit {
    fn new(hit: Hit, marker: &mut Marker) -> MarkedHit {
        let lines: Vec<MarkedLine> = hit.snippet.split('\n').map(|line| marker.mark(line)).collect();
        // Of two that match alike, the declaration is worth more than the comment above it.
        let names_it = |text: &str| hit.symbol.as_ref().is_some_and(|symbol| text.contains(symbol));
        let numbered = lines.iter().zip(hit.snippet.split('\n')).zip(hit.snippet_line..);
        let best = numbered.max_by_key(|((marked, text), number)| (marked.terms, names_it(text), Reverse(*number)));
        let line = best.map_or(hit.snippet_line, |(_, number)| number);
        MarkedHit { hit, lines, line }
    }
}

impl Endpoint for SearchFiles {
    const NAME: &str = "search";
    type Reply = Hits;

    fn answer(self, call: &EngineCall) -> Result<Hits> {
        let within = match self.within {
            Within::All => Files::All,
            Within::Code => Files::Code,
            Within::Docs => Files::Documents,
        };
        let found = hurried(call).recall_files(&self.query, within, MAX_HITS)?;
        let hits =
            found.items.into_iter().filter_map(|item| if let Item::Place(hit) = item { Some(*hit) } else { None });
        let mut marker = Marker::new(&self.query);
        let hits: Vec<MarkedHit> = hits.map(|hit| MarkedHit::new(hit, &mut marker)).collect();
        let cited = files::cited(call, &found.root, hits.iter().map(|marked| &marked.hit.path));
        Ok(Hits { hits, cited, partial: found.partial })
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
