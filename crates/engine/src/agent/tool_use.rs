//! The gate before and after each tool call.

use anyhow::Result;

use super::event::ToolUse;
use super::reaction::Reaction;
use crate::app::call::EngineCall;

pub fn starting(call: &EngineCall, tool: &ToolUse) -> Result<Reaction> {
    // First, so that no failure of the store and no switch lets it through.
    if let Some(reason) = call.approval_needed(&tool.name, &tool.arguments) {
        return Ok(Reaction { ask: Some(reason), needs_a_person: true, ..Reaction::default() });
    }
    let memory = call.memory()?;
    let gate = memory.gate()?;
    let hold = gate.before_call(tool, &gate.read_call(&tool.name, &tool.arguments, tool.nested));
    Ok(Reaction { hold, ..Reaction::default() })
}

pub fn finished(call: &EngineCall, tool: &ToolUse) -> Result<Reaction> {
    let memory = call.memory()?;
    let gate = memory.gate()?;
    let mut finished = gate.read_call(&tool.name, &tool.arguments, tool.nested);
    finished.exit.clone_from(&tool.exit);
    finished.failed = tool.failed && tool.exit.is_none();
    Ok(Reaction::telling(None, gate.after_call(tool, &finished)))
}
