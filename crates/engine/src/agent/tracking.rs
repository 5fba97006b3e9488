//! Turns what happens in a conversation into its task.

use anyhow::Result;
use throughline_base::text::masked;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::touches::{self, Touch};

use super::event::ToolUse;
use crate::app::books::LateWrite;
use crate::app::call::EngineCall;

pub fn todos_written(call: &EngineCall, todos: &[Step]) -> Result<()> {
    let mut planned = Task::default();
    planned.set_steps(todos);
    if call.conversation.is_subagent() || !call.app.config.tasklist.enabled {
        return Ok(());
    }
    // The store masks them too, and the list is compared with what is stored.
    let list = masked::copy(&planned.steps)?;
    call.memo(|memo| {
        memo.host_steps.clone_from(&list);
        memo.planning.cleared = list.is_empty();
    });
    if list.is_empty() { Ok(()) } else { call.memory_to_fill()?.take_list(&list) }
}

pub fn tool_finished(call: &EngineCall, tool: &ToolUse) -> Result<()> {
    let mut touched = touches::of_call(&tool.name, &tool.arguments);
    // What a subagent reads is its own business; what it writes is part of the work.
    touched.retain(|touch| touch.written || !call.conversation.is_subagent());
    if tool.failed || touched.is_empty() || !call.app.config.tasklist.enabled {
        return Ok(());
    }
    let memory = call.memory()?;
    let inside = |touch: Touch| Some(Touch { path: memory.project_path(&touch.path)?, ..touch });
    let touched: Vec<Touch> = touched.into_iter().filter_map(inside).collect();
    let bound = memory.bound_task()?;
    call.app.memos.with(call.conversation.owner(), |memo| memo.planning.note_touches(&touched));
    if let Some(task) = bound.filter(|_| !touched.is_empty()) {
        memory.keep(LateWrite::Touches { task: task.id, touches: touched });
    }
    Ok(())
}

pub fn turn_ended(call: &EngineCall) -> Result<()> {
    let reflection = &call.app.config.reflection;
    if reflection.enabled && !call.conversation.is_subagent() {
        let memory = call.memory()?;
        memory.bound_task()?.iter().for_each(|task| memory.reflect_on(task, reflection.idle_ms));
    }
    Ok(())
}
