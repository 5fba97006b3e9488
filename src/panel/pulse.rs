//! What a page asks again and again, and so has to be cheap.

use std::collections::BTreeSet;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_memory::insight::catalog::Cue;

use super::digest::digest;
use super::endpoint::Endpoint;
use super::{activity, budget, files, verdicts};

#[derive(Deserialize, JsonSchema)]
pub struct GetPulse {}

#[derive(Serialize, JsonSchema)]
pub struct Pulse {
    /// Changes whenever any process changes anything that the panel shows, except the index.
    cursor: String,
    degraded: usize,
}

impl Endpoint for GetPulse {
    const NAME: &str = "pulse";
    type Reply = Pulse;

    fn answer(self, call: &EngineCall) -> Result<Pulse> {
        let app = call.app;
        // A store that cannot be read is for the views to report.
        let (store, problems) = ((app.store.cursor().ok(), app.work.cursor().ok()), app.health.problems());
        let failing: Vec<_> = problems.iter().map(|problem| (&problem.feature, &problem.problem)).collect();
        let views = (activity::cursor(call), verdicts::cursor(call), budget::cursor(call), files_cursor(call).ok());
        let cursor = digest(&(store, failing, app.switches.chosen().ok(), views));
        Ok(Pulse { cursor, degraded: problems.len() })
    }
}

/// Changes with the shared files and the rules files, and with any file that an insight is anchored in.
fn files_cursor(call: &EngineCall) -> Result<String> {
    let memory = call.memory()?;
    let (library, folder) = (memory.insights.filed_under(Cue::anchored())?, &memory.insights.folder);
    let anchored: BTreeSet<&String> =
        library.entries().flat_map(|entry| &entry.insight.anchors).map(|anchor| &anchor.file).collect();
    Ok(digest(&(folder.digest, memory.rulebook().digest(), &folder.problems, files::stamp_of(&memory.root, anchored))))
}

#[derive(Deserialize, JsonSchema)]
pub struct GetSummons {}

/// Whether this conversation has asked for the panel.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summons {
    /// How long ago the model called `show_task_panel`. Not a time, because the browser may have another clock.
    by_tool_ms_ago: Option<u128>,
    /// The last command had no arguments.
    by_command: bool,
}

impl Endpoint for GetSummons {
    const NAME: &str = "summons";
    type Reply = Summons;

    fn answer(self, call: &EngineCall) -> Result<Summons> {
        Ok(call.memo(|memo| Summons {
            by_tool_ms_ago: memo.panel_asked_at.map(|asked| asked.elapsed().as_millis()),
            by_command: memo.last_command_was_bare,
        }))
    }
}
