//! Turns what happens in a conversation into its task.

use anyhow::Result;
use jiff::Timestamp;

use super::ToolUse;
use throughline_engine::app::call::Call;
use throughline_engine::app::tasks::plan_of;
use throughline_memory::store::Worth;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::naming;
use throughline_memory::task::touches::{self, Touch};

const MAX_EARLY_TOUCHES: usize = 500;

pub fn todos_written(call: &Call, todos: &[Step]) -> Result<()> {
    let mut planned = Task::default();
    planned.set_steps(todos);
    if call.conversation.is_subagent() || !call.app.config.tasklist.enabled {
        return Ok(());
    }
    let was_in_hand = call.memo(|memo| {
        memo.host_steps.clone_from(&planned.steps);
        std::mem::replace(&mut memo.task_in_hand, true)
    });
    let memory = if planned.steps.is_empty() { call.memory()? } else { call.memory_to_fill()? };
    // A wholly new list in a new turn, after the last was finished, is new work and must not overwrite the old.
    let moved_on = |bound: &Task| {
        let carries_on = planned.steps.iter().any(|step| bound.steps.iter().any(|old| old.content == step.content));
        bound.is_finished() && !was_in_hand && !planned.steps.is_empty() && !carries_on
    };
    let task = match memory.bound_task()?.filter(|bound| !moved_on(bound)) {
        Some(bound) => memory.tasks.set_steps(&bound.id, &planned.steps)?,
        None if planned.steps.is_empty() => return Ok(()),
        None => {
            call.memo(|memo| {
                planned.title = naming::title(&memo.request, &planned.steps);
                memo.early_touches
                    .drain(..)
                    .for_each(|touch| touches::record(&mut planned.files, &touch, Timestamp::now()));
                memo.shown.insights = 0;
            });
            let task = memory.start_task(planned)?;
            call.memo(|memo| memo.shown.plan = Some(plan_of(&task)));
            task
        }
    };
    call.memo(|memo| {
        memo.host_steps.clone_from(&task.steps);
        // The model has just written this list, so a card would only echo it.
        match &mut memo.shown.plan {
            Some((id, _, steps)) if *id == task.id && call.app.config.auto_context.card.skip_echo_self_todo => {
                steps.clone_from(&task.steps)
            }
            plan => *plan = None,
        }
    });
    Ok(())
}

pub fn tool_finished(call: &Call, tool: &ToolUse) -> Result<()> {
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
    if bound.as_ref().is_none_or(Task::is_finished) {
        call.app.memos.with(call.conversation.owner(), |memo| {
            memo.early_touches.extend(touched.iter().cloned());
            memo.early_touches.drain(..memo.early_touches.len().saturating_sub(MAX_EARLY_TOUCHES));
        });
    }
    if let Some(task) = bound.filter(|_| !touched.is_empty()) {
        memory.tasks.change(&task.id, Worth::Bookkeeping, |task| {
            touched.iter().for_each(|touch| touches::record(&mut task.files, touch, Timestamp::now()));
            Ok(())
        })?;
    }
    Ok(())
}

pub fn turn_ended(call: &Call) -> Result<()> {
    let reflection = &call.app.config.reflection;
    if reflection.enabled && !call.conversation.is_subagent() {
        let memory = call.memory()?;
        memory.bound_task()?.iter().for_each(|task| memory.reflect_on(task, reflection.idle_ms));
    }
    Ok(())
}
