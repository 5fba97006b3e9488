//! The judge's points. They follow the gate, and no conversation's file is locked while a judge is asked.

use anyhow::Result;
use serde_json::json;

use super::event::{Event, Kind};
use super::reply::Reply;
use crate::cli::sessions::Session;
use throughline_engine::app::call::Call;
use throughline_judge::points::Output;
use throughline_judge::{Asker, ToolCall, Turn};

pub fn add_verdicts(call: &Call, event: &Event, reply: &mut Reply) -> Result<()> {
    let judge = call.judge();
    if !judge.is_on() {
        return Ok(());
    }
    let (asker, conversation) = (judge.asker(call.conversation.owner(), call.cancel.clone()), &call.conversation);
    let tool = event.tool();
    let tool_call = ToolCall { name: &tool, arguments: &event.tool_input, cwd: &event.cwd };
    // A subagent's prompt is a model's words, and vouches for nothing.
    let users_turn = |work: &dyn Fn(&mut Turn)| change_turn(call, conversation.owner(), event, work);
    match event.kind {
        Kind::UserPromptSubmit => {
            if let Some(text) = event.human_text() {
                change_turn(call, &conversation.id, event, &|turn| *turn = Turn::new(text))?;
            }
        }
        Kind::PreToolUse if reply.hold.is_none() => reply.ask = asker.approval_for(&users_turn(&|_| {})?, tool_call),
        Kind::PostToolUseFailure if event.is_shell_call() => drop(users_turn(&|turn| turn.note(tool_call))?),
        Kind::PostToolUse if !event.is_from_our_server() => {
            let turn = users_turn(&|turn| turn.note(tool_call))?;
            revise(&asker, (!conversation.is_subagent()).then_some(&turn), tool_call, event, reply);
        }
        // An agent that waits for work in the background has not finished.
        Kind::Stop if !conversation.is_subagent() && event.background_tasks.is_empty() => {
            let mut turn = users_turn(&|_| {})?;
            let stop = asker.turn_stopping(&mut turn, &event.last_assistant_message);
            // A nudge that cannot be counted must not be given, or it would never end.
            users_turn(&|kept| kept.clone_from(&turn))?;
            reply.nudge = stop.nudge;
            if let Some(lesson) = stop.lesson.filter(|_| call.workplace().is_ok()) {
                call.save_captured(&lesson)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn revise(asker: &Asker, turn: Option<&Turn>, call: ToolCall, event: &Event, reply: &mut Reply) {
    let text = event.output();
    let screened = match event.is_shell_call() {
        true => asker.screen(call.name, &text),
        false => asker.screen_if_from_outside(call.name, &text),
    };
    let exit_code = event.exit_code().map(|code| code as i32);
    // Where a new result takes the place of the exit code too, one that is not known must not be lost.
    let turn = turn.filter(|_| exit_code.is_some() || !event.is_shell_call());
    reply.result = asker.revise(screened, turn, call, Output { text: &text, exit_code, is_shrunk_anyway: false });
}

/// The turn as `change` leaves it.
fn change_turn(call: &Call, conversation: &str, event: &Event, change: &dyn Fn(&mut Turn)) -> Result<Turn> {
    let mut session = Session::open(call.app, &format!("turn of {conversation}"))?;
    let mut turn = serde_json::from_value(session.notes.take()).unwrap_or_else(|_| Turn::new(&event.inline_request()));
    change(&mut turn);
    session.notes = json!(turn);
    session.save().map(|()| turn)
}
