use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_index::Index;

use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;
use crate::app::status::{IndexStatus, Skipped};

#[derive(Deserialize, JsonSchema)]
pub struct IndexRepo {
    root: Option<String>,
    /// Start from nothing
    #[serde(default)]
    reindex: bool,
}

impl Tool for IndexRepo {
    const NAME: &str = "index_repo";
    const DESCRIPTION: &str = "Index now and list unreadable files. Rarely needed.";
    const TIER: Tier = Tier::Housekeeping;

    fn run(self, call: &EngineCall) -> Result<String> {
        let index = call.app.index(&call.search_root(self.root.as_deref())?)?;
        Ok(index_now(call, &index, self.reindex)?.to_string())
    }
}

#[derive(Serialize)]
pub struct Report {
    pub root: PathBuf,
    #[serde(flatten)]
    pub index: IndexStatus,
    pub updated: usize,
    pub unchanged: usize,
    pub removed: usize,
    pub ms: u128,
    /// Everything that is not indexed, on purpose or not.
    pub skipped: Vec<Skipped>,
}

/// Scans the whole checkout and waits until it is indexed.
pub fn index_now(call: &EngineCall, index: &Index, from_nothing: bool) -> Result<Report> {
    let (started, before) = (Instant::now(), index.counts());
    if from_nothing {
        index.discard();
    }
    index.insist();
    index.suspect("");
    index.with_commits(|| index.refresh(None, &call.cancel))?;
    let (after, snapshot) = (index.counts(), index.snapshot()?);
    let status = IndexStatus::of(index, &snapshot);
    let passed_over = snapshot.files.iter().filter(|file| file.trouble().is_none());
    let passed_over = passed_over.filter_map(|file| {
        file.skipped.as_ref().map(|skip| Skipped { path: file.path.clone(), reason: skip.to_string() })
    });
    let mut skipped: Vec<Skipped> = passed_over.chain(status.troubles.iter().cloned()).collect();
    skipped.sort_by(|a, b| a.path.cmp(&b.path));
    let updated = (after.changed - before.changed).min(status.files);
    Ok(Report {
        root: index.root().to_owned(),
        updated,
        unchanged: status.files - updated,
        removed: after.removed - before.removed,
        ms: started.elapsed().as_millis(),
        index: status,
        skipped,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { root, index, updated, unchanged, removed, ms, skipped } = self;
        writeln!(
            out,
            "Indexed {} in {ms} ms: {updated} updated, {unchanged} unchanged, {removed} removed, {} skipped.",
            root.display(),
            skipped.len()
        )?;
        write!(out, "The index holds {index}.")?;
        if index.passed_over > 0 {
            write!(
                out,
                " Binary, minified, lock and secret files, symlinks, other worktrees and dependency folders are left out ({}).",
                index.passed_over
            )?;
        }
        index.troubles.iter().try_for_each(|trouble| write!(out, "\nNot indexed: {trouble}"))
    }
}
