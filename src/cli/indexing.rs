//! `throughline index`

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::tools::index_repo::index_now;

pub fn index(call: &EngineCall, from_nothing: bool) -> Result<Reply> {
    let index = call.app.index(&call.search_root(None)?)?;
    // It draws only on a terminal.
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("Indexing {bar:40} {pos}/{len} files")?);
    let (running, ended) = channel::<()>();
    let report = std::thread::scope(|threads| {
        let (index, bar) = (&index, &bar);
        threads.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(80)) == Err(RecvTimeoutError::Timeout) {
                let counts = index.counts();
                bar.set_length(counts.planned as u64);
                bar.set_position(counts.read as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        index_now(call, index, from_nothing)
    })?;
    let passed_over = report
        .skipped
        .iter()
        .filter(|skipped| report.index.troubles.iter().all(|trouble| trouble.path != skipped.path));
    let lines: String = passed_over.map(|skipped| format!("\nSkipped: {skipped}")).collect();
    Ok(Reply { text: format!("{report}{lines}"), json: json!(report) })
}
