//! What is added to the model's input before a step: the task when it is news, and the insights that are due.

use anyhow::Result;
use throughline_base::text::one_line;
use throughline_memory::task::card;

use super::event::StepStart;
use super::reaction::Reaction;
use crate::app::call::EngineCall;
use crate::app::conversation::{Memo, Shown};
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;
use crate::config::AutoContext;

pub fn starting(call: &EngineCall, start: &StepStart) -> Result<Reaction> {
    // A subagent's prompt is a model's words, whatever the host calls it.
    let human_text = start.human_text.as_deref().filter(|_| !call.conversation.is_subagent());
    call.memo(|memo| {
        human_text.iter().for_each(|text| memo.planning.hear(text));
        if start.step <= 1 {
            memo.tags = None;
            // The host empties its todo list at the start of each turn.
            memo.host_steps.clear();
        }
    });
    let (config, memory) = (&call.app.config, call.memory()?);
    let has_tasks = config.tasklist.enabled && !call.conversation.is_subagent();
    let news = if has_tasks { task_news(call, &memory)? } else { None };
    let news = news.filter(|_| config.auto_context.gate.enabled && config.auto_context.card.entry_on);
    let delivery = memory.gate()?.step(human_text, news.as_ref().map_or(0, |news| news.chars().count()));
    call.memo(|memo| memo.last_delivered.clone_from(&delivery.ids));
    Ok(Reaction::telling(news, delivery))
}

pub fn aborted(memo: &mut Memo) {
    memo.shown = Shown::default();
    memo.gate.undelivered(&std::mem::take(&mut memo.last_delivered));
}

pub fn compacted(memo: &mut Memo) {
    // A conversation that has come this far is not about to resume another task.
    memo.shown = Shown { open_tasks: true, ..Shown::default() };
    memo.gate.compacted();
}

fn task_news(call: &EngineCall, memory: &Memory) -> Result<Option<String>> {
    let bound = memory.bound_task()?;
    call.memo(|memo| memo.planning.asked_with(bound.as_ref()));
    let Some(task) = bound else {
        let (left, was_told) =
            call.memo(|memo| (memo.shown.plan.take(), std::mem::replace(&mut memo.shown.open_tasks, true)));
        return Ok(match left {
            Some((_, title, _)) => Some(format!("The task \"{}\" is no longer this conversation's.", one_line(&title))),
            None if was_told => None,
            None => card::open_tasks(&memory.tasks.unarchived()?)
                .inspect(|_| call.memo(|memo| memo.shown.named_open_tasks = true)),
        });
    };
    if call.memo(|memo| !memo.host_steps.is_empty() || !(task.is_finished() || memo.planning.cleared)) {
        memory.show_steps(&task.steps);
    }
    call.memo(|memo| memo.shown.open_tasks = true);
    let library = memory.insights.library()?;
    let insights = insights_of(&task, &library);
    let AutoContext { card: settings, gate } = &call.app.config.auto_context;
    if !memory.mark_shown(&task, &insights) || !gate.enabled || !settings.entry_on {
        return Ok(None);
    }
    let mut text = card::card(&task, &insights, settings);
    text += &memory.status_lines(insights.iter().copied().take(settings.entry_max_insights));
    if let Some(remark) = call.memo(|memo| memo.planning.tell(&task)) {
        text += &format!("\n{remark}");
    }
    Ok(Some(text))
}
