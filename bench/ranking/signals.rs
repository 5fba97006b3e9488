//! Prints, for each labelled query, the signals of the files and places that it finds. `fit.py` reads them.
//!
//! Usage: `cargo run --release --workspace --example signals -- CORPORA QUERIES.jsonl…`. Indexes are kept where the plugin keeps them.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throughline_base::cancel::Cancel;
use throughline_base::project::home::Home;
use throughline_base::project::paths;
use throughline_index::search::explain::explain;
use throughline_index::{Indexes, Settings};

/// As many hits as `query_memory` gives at most.
const LIMIT: usize = 20;

fn main() -> Result<()> {
    let corpora = env::args().nth(1).context("Usage: signals CORPORA QUERIES.jsonl…")?;
    let mut labels: Vec<Value> = Vec::new();
    for file in env::args().skip(2) {
        for line in fs::read_to_string(&file).with_context(|| format!("{file} cannot be read"))?.lines() {
            let mut label: Value = serde_json::from_str(line)?;
            label["set"] = json!(file);
            labels.push(label);
        }
    }
    labels.sort_by_key(|label| label["corpus"].to_string());
    let indexes = Indexes::new(&Home::from_env(), &Settings { one_shot: true, ..Settings::default() }, &[]);
    for labels in labels.chunk_by(|a, b| a["corpus"] == b["corpus"]) {
        let corpus = labels[0]["corpus"].as_str().context("A query names no corpus.")?;
        let index = indexes.open(&paths::resolved(&Path::new(&corpora).join(corpus)))?;
        index.with_commits(|| index.refresh(None, &Cancel::default()))?;
        for label in labels {
            let text = label["query"].as_str().context("A query has no text.")?;
            let (with, without) = (explain(&index, text, LIMIT, true)?, explain(&index, text, LIMIT, false)?);
            println!("{}", json!({"label": label, "with_commits": with, "without_commits": without}));
        }
        indexes.close();
    }
    Ok(())
}
