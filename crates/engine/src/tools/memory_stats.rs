use std::cmp::Reverse;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::text::count;

use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;

const LATEST_FILES: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct MemoryStats {
    root: Option<String>,
}

impl Tool for MemoryStats {
    const NAME: &str = "memory_stats";
    const FALLBACK_NAME: Option<&str> = Some("pm_stats");
    const DESCRIPTION: &str = "Show what is indexed, saved or degraded.";
    const TIER: Tier = Tier::Loader;
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let root = call.search_root(self.root.as_deref())?;
        let mut text = call.status(Ok(root.clone())).to_string();
        if let Some(snapshot) = call.app.indexes.existing(&root).ok().flatten().and_then(|index| index.snapshot().ok())
        {
            let mut latest: Vec<_> = snapshot.files.iter().filter(|file| file.skipped.is_none()).collect();
            latest.sort_by_key(|file| (Reverse(file.indexed_at), &file.path));
            text += if latest.is_empty() { "" } else { "Latest indexed:\n" };
            for file in latest.into_iter().take(LATEST_FILES) {
                let kind = if file.is_document { "doc" } else { "code" };
                text += &format!("  {} ({kind}, {})\n", file.path, count(file.chunks as usize, "chunk"));
            }
        }
        Ok(text.trim_end().to_owned())
    }
}
