//! Memory's part in the loop: it follows the task, and brings lessons when they are due.

use anyhow::Result;
use throughline_base::message::phrase;
use throughline_base::panics::contain;

use super::event::{Event, LessonCaptured, TodosWritten};
use super::reaction::Reaction;
use super::{step, tool_use, tracking};
use crate::app::call::EngineCall;

const RECORD: &str = phrase("record of work");

/// Never fails, since the agent has to go on whatever happens here.
pub fn react(call: &EngineCall, event: &Event) -> Reaction {
    match event {
        Event::Step(start) => return unasked(call, phrase("injection"), || step::starting(call, start)),
        Event::ToolStarting(tool) => {
            tracking::tool_starting(call, tool);
            return unasked(call, "gate", || tool_use::starting(call, tool));
        }
        Event::ToolFinished(tool) => {
            unasked(call, RECORD, || tracking::tool_finished(call, tool));
            return unasked(call, "gate", || tool_use::finished(call, tool));
        }
        Event::StepAborted => call.memo(step::aborted),
        Event::Compacted => call.memo(step::compacted),
        Event::TodosWritten(TodosWritten { todos }) => unasked(call, "tasks", || tracking::todos_written(call, todos)),
        Event::Forked(fork) => unasked(call, "tasks", || tracking::forked(call, &fork.from)),
        Event::AgentSpoke(words) => unasked(call, RECORD, || tracking::agent_spoke(call, &words.text)),
        Event::TurnStopping(_) => {}
        Event::TurnEnded => unasked(call, RECORD, || tracking::turn_ended(call)),
        Event::LessonCaptured(LessonCaptured { lesson }) => {
            unasked(call, "memory.capture", || call.save_captured(lesson))
        }
    }
    Reaction::default()
}

/// Runs what nobody asked for: it does nothing where there is no project, and its failure is only recorded.
pub fn unasked<T: Default>(call: &EngineCall, feature: &str, work: impl FnOnce() -> Result<T>) -> T {
    contain(work).unwrap_or_else(|error| {
        if call.workplace().is_ok() {
            call.app.health.report(feature, &format!("{error:#}"));
        }
        T::default()
    })
}
