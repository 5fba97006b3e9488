//! Shows the judge what has happened. It comes after memory, so that no file is locked while a judge is asked.

use std::sync::Arc;

use anyhow::Result;
use throughline_engine::agent::{self, Event, LessonCaptured, Referee, Turns};
use throughline_engine::app::App;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::conversation::Conversation;
use throughline_judge::Turn;

use super::event::HookEvent;
use super::reply::Reply;
use crate::cli::sessions::Session;

pub fn add_verdicts(
    call: &EngineCall,
    hook_event: &HookEvent,
    happened: Vec<Event>,
    shrinks_results: bool,
    reply: &mut Reply,
) -> Result<()> {
    let judge = Arc::new(call.judge());
    // A call that was held does not run, so there is nothing to approve.
    if !judge.is_on() || reply.hold.is_some() {
        return Ok(());
    }
    let referee = Referee {
        judge: &judge,
        turns: &TurnFiles { app: call.app, hook_event },
        conversation: &Conversation { cwd: hook_event.cwd.clone(), ..call.conversation.clone() },
        cancel: call.cancel.clone(),
        host_model: None,
        shadows: None,
        shrinks_results,
    };
    for event in happened {
        let mut reaction = referee.react(event)?;
        if let Some(lesson) = reaction.lesson.take() {
            agent::memory::react(call, &Event::LessonCaptured(LessonCaptured { lesson }));
        }
        reply.add(reaction);
    }
    Ok(())
}

struct TurnFiles<'a> {
    app: &'a App,
    hook_event: &'a HookEvent,
}

impl Turns for TurnFiles<'_> {
    fn change(&self, conversation: &str, change: &dyn Fn(&mut Turn)) -> Result<Turn> {
        let mut session = Session::open(self.app, &format!("turn of {conversation}"))?;
        let kept = serde_json::from_value(session.notes.take());
        let mut turn = kept.unwrap_or_else(|_| Turn::new(&self.hook_event.inline_request()));
        change(&mut turn);
        session.notes = serde_json::to_value(&turn)?;
        session.save().map(|()| turn)
    }
}
