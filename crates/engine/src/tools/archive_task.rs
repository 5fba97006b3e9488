use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throughline_memory::insight::Author;

use super::arguments::given;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArchiveTask {
    task_id: String,
    root: Option<String>,
}

impl Tool for ArchiveTask {
    const NAME: &str = "archive_task";
    const DESCRIPTION: &str = "Archive a task.";
    const TIER: Tier = Tier::Housekeeping;
    const FAILS_AS_JSON: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory()?;
        let id = &memory.task_id(self.task_id.trim(), Author::Model)?;
        let row = memory.tasks.get(id)?;
        ensure!(row.trusted, "Task {id} waits for the user's /insight trust.");
        ensure!(!row.task.is_trashed(), "Task {id} is in the trash.");
        memory.archive_task(id)?;
        let hint = ["select_task with its id brings it back.".to_owned()]
            .into_iter()
            .chain(memory.note_on_root(given(&self.root)));
        Ok(json!({"success": true, "archived": true, "hint": hint.collect::<Vec<_>>().join(" ")}).to_string())
    }
}
