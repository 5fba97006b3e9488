//! What is added to the model's input before a step: the task when it is news, and the insights that are due.

use anyhow::Result;
use throughline_base::MARK;
use throughline_base::text::one_line;
use throughline_gate::log::News;
use throughline_memory::insight::catalog::Cue;
use throughline_memory::task::card;
use throughline_memory::task::handoff::MAX_CARD_CHARS;

use super::event::StepStart;
use super::reaction::Reaction;
use super::tracking;
use crate::app::call::EngineCall;
use crate::app::conversation::{Memo, Shown};
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;
use crate::config::AutoContext;

/// A handoff comes once, and is longer than all that a step may otherwise add. It must not crowd out the lessons.
const MAX_CHARGED_CHARS: usize = 600;
/// dsh compacts a conversation at four fifths of the model's window.
const NEAR_A_COMPACTION: f32 = 0.7;
const ASK_FOR_A_NOTE: &str = "This conversation will soon be compacted. Leave a note with select_task {note}: what you \
    have found, what you have ruled out, and what comes next. Then go on.";

pub fn starting(call: &EngineCall, start: &StepStart) -> Result<Reaction> {
    // A subagent's prompt is a model's words, whatever the host calls it.
    let human_text = start.human_text.as_deref().filter(|_| !call.conversation.is_subagent());
    call.memo(|memo| {
        human_text.iter().for_each(|text| memo.planning.hear(text));
        memo.turn = start.turn.or(memo.turn);
        if start.step <= 1 {
            memo.tags = None;
            // The host empties its todo list at the start of each turn.
            memo.host_steps.clear();
        }
    });
    let (config, memory) = (&call.app.config, call.memory()?);
    let has_tasks = config.tasklist.enabled && !call.conversation.is_subagent();
    if let Some(text) = human_text.filter(|_| has_tasks) {
        // A record that cannot be kept must not cost the step its lessons.
        if let Err(error) = tracking::person_spoke(&memory, text) {
            call.app.health.report("record of work", &format!("{error:#}"));
        }
    }
    let news = if has_tasks { task_news(call, &memory, start)? } else { None };
    let news = news.filter(|_| config.auto_context.gate.enabled && config.auto_context.card.entry_on);
    let (about, news) = news.unzip();
    let chars_used = news.as_ref().map_or(0, |news| news.chars().count().min(MAX_CHARGED_CHARS));
    let delivery = memory.gate()?.step(human_text, about, chars_used);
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

fn task_news(call: &EngineCall, memory: &Memory, start: &StepStart) -> Result<Option<(News, String)>> {
    let bound = memory.bound_task()?;
    call.memo(|memo| memo.planning.asked_with(bound.as_ref()));
    let Some(task) = bound else {
        let (left, was_told) =
            call.memo(|memo| (memo.shown.plan.take(), std::mem::replace(&mut memo.shown.open_tasks, true)));
        return Ok(match left {
            Some((_, title, _)) => {
                Some((News::TaskLeft, format!("The task \"{}\" is no longer this conversation's.", one_line(&title))))
            }
            None if was_told => None,
            None => memory.open_tasks()?.map(|text| (News::OpenTasks, text)),
        });
    };
    memory.keep_showing(&task);
    call.memo(|memo| memo.shown.open_tasks = true);
    let library = memory.insights.filed_under(Cue::task(&task.id))?;
    let insights = insights_of(&task, &library);
    let AutoContext { card: settings, gate } = &call.app.config.auto_context;
    let is_news = memory.mark_shown(&task, &insights);
    if !gate.enabled || !settings.entry_on {
        return Ok(None);
    }
    if !is_news {
        let is_due = start.context_used >= NEAR_A_COMPACTION && !task.is_finished() && call.app.config.tasklist.record;
        let asks = is_due && !call.memo(|memo| std::mem::replace(&mut memo.shown.asked_for_a_note, true));
        return Ok(if asks { Some((News::NoteWanted, ASK_FOR_A_NOTE.into())) } else { None });
    }
    let statuses = memory.status_lines(insights.iter().copied().take(settings.entry_max_insights));
    let mut handoff = None;
    if call.memo(|memo| memo.shown.record_of.replace(task.id.clone())).as_ref() != Some(&task.id) {
        let room = (MAX_CARD_CHARS - MARK.len() - 1).saturating_sub(statuses.chars().count()).max(MAX_CARD_CHARS / 2);
        // Without its record, the task still has its steps and files to give.
        handoff = memory.handoff_in_full(&task, &insights, room).ok().flatten();
    }
    let mut text = handoff.unwrap_or_else(|| card::card(&task, &insights, settings)) + &statuses;
    if let Some(remark) = call.memo(|memo| memo.planning.tell(&task)) {
        text += &format!("\n{remark}");
    }
    Ok(Some((News::Task { id: task.id.clone() }, text)))
}
