//! The gate before and after each tool call.

use anyhow::Result;
use serde::Serialize;

use super::{ToolUse, step};
use throughline_engine::app::call::Call;

#[derive(Serialize)]
pub struct Verdict {
    /// If present, the call must not run, and the model reads this.
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<String>,
    /// If present, the call may run only once the user has approved it for this reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    ask: Option<String>,
}

pub fn starting(call: &Call, tool: &ToolUse) -> Result<Verdict> {
    // First, so that no failure of the store and no switch lets it through.
    if let Some(reason) = call.approval_needed(&tool.name, &tool.arguments) {
        return Ok(Verdict { hold: None, ask: Some(reason) });
    }
    let memory = call.memory()?;
    let gate = memory.gate()?;
    Ok(Verdict { hold: gate.before_call(&gate.read_call(&tool.name, &tool.arguments, tool.nested)), ask: None })
}

pub fn finished(call: &Call, tool: &ToolUse) -> Result<step::Reply> {
    let memory = call.memory()?;
    let gate = memory.gate()?;
    let mut finished = gate.read_call(&tool.name, &tool.arguments, tool.nested);
    finished.exit.clone_from(&tool.exit);
    let delivery = gate.after_call(&finished);
    Ok(step::Reply::new(None, delivery.text, &delivery.ids))
}
