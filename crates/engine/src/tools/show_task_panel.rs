use std::time::Instant;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
pub struct ShowTaskPanel {}

impl Tool for ShowTaskPanel {
    const NAME: &str = "show_task_panel";
    const DESCRIPTION: &str = "Open the task panel, if the user asks.";
    const TIER: Tier = Tier::Housekeeping;
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        call.app.memos.with(call.conversation.owner(), |memo| memo.panel_asked_at = Some(Instant::now()));
        Ok("The panel opens wherever this conversation is in view in dsh web. Elsewhere, use list_tasks.".into())
    }
}
