//! The judge's part in the loop: which of its decision points each event passes, and with what.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use throughline_base::cancel::Cancel;
use throughline_judge::points::Output;
use throughline_judge::{Asker, HostModel, Judge, Mode, Point, ToolCall, Turn};

use super::event::{Event, StepStart, ToolUse, TurnStop};
use super::reaction::Reaction;
use super::shadows::Shadows;
use crate::app::conversation::Conversation;

/// Where each conversation's turn is kept between events. No lock may outlast a call, since a judge can be slow.
pub trait Turns {
    /// Returns the turn as `change` leaves it.
    fn change(&self, conversation: &str, change: &dyn Fn(&mut Turn)) -> Result<Turn>;
}

pub struct Referee<'a> {
    pub judge: &'a Arc<Judge>,
    pub turns: &'a dyn Turns,
    pub conversation: &'a Conversation,
    pub cancel: Cancel,
    /// The agent's own models, if it lends them.
    pub host_model: Option<Arc<dyn HostModel>>,
    /// `None` in a process that ends with the event, which has to wait for every answer.
    pub shadows: Option<&'a Shadows>,
    /// The budget shrinks results after the judge has seen them.
    pub shrinks_results: bool,
}

impl Referee<'_> {
    pub fn react(&self, event: Event) -> Result<Reaction> {
        let reaction = match event {
            // A turn that a job or a plugin starts has no words of its own, and still serves the last request.
            Event::Step(StepStart { step, human_text: Some(text), .. }) => {
                let hear = |turn: &mut Turn| if step <= 1 { *turn = Turn::new(&text) } else { turn.add_request(&text) };
                self.turns.change(&self.conversation.id, &hear)?;
                None
            }
            Event::ToolStarting(tool) => self.tool_starting(tool)?,
            Event::ToolFinished(tool) => self.tool_finished(tool)?,
            // A subagent reports to its parent, whose own reply is judged.
            Event::TurnStopping(stop) if !self.conversation.is_subagent() => self.turn_stopping(stop)?,
            _ => None,
        };
        Ok(reaction.unwrap_or_default())
    }

    pub fn asker(&self) -> Asker<'_> {
        self.judge.asker(self.conversation.owner(), self.cancel.clone()).with_host_model(self.host_model.clone())
    }

    fn tool_starting(&self, tool: ToolUse) -> Result<Option<Reaction>> {
        // The user's turn, because a subagent's prompt is a model's words and cannot vouch for a command.
        let (turn, cwd) = (self.turn_of(self.conversation.owner())?, self.conversation.cwd.clone());
        Ok(self.consult(&[Point::Risk], move |asker| Reaction {
            ask: asker.approval_for(&turn, tool_call(&tool, &cwd)),
            ..Reaction::default()
        }))
    }

    fn tool_finished(&self, tool: ToolUse) -> Result<Option<Reaction>> {
        let cwd = self.conversation.cwd.clone();
        // A command that failed has still run.
        if !tool.failed || tool.exit.is_some() {
            self.turns.change(self.conversation.owner(), &|turn| turn.note(tool_call(&tool, &cwd)))?;
        }
        let Some(text) = tool.text.clone() else { return Ok(None) };
        let (turn, is_shrunk_anyway) = (self.turn_of(&self.conversation.id)?, self.shrinks_results);
        // The shrinker does better with output that the host has cut, because it reads the whole stream.
        let stays_whole = tool.failed || tool.is_better_left || (is_shrunk_anyway && tool.is_cut);
        Ok(self.consult(&[Point::Injection, Point::Admission], move |asker| {
            let call = tool_call(&tool, &cwd);
            let screened = asker.screen_if_from_outside(call, &text);
            let output = Output { text: &text, exit_code: tool.exit_code.map(|code| code as i32), is_shrunk_anyway };
            let turn = if stays_whole { None } else { Some(&turn) };
            Reaction { revised: asker.revise(screened, turn, call, output), ..Reaction::default() }
        }))
    }

    fn turn_stopping(&self, TurnStop { reply }: TurnStop) -> Result<Option<Reaction>> {
        let mut turn = self.turn_of(&self.conversation.id)?;
        let points = [Point::Completion, Point::Continue, Point::Capture];
        let outcome = self.consult(&points, move |asker| (asker.turn_stopping(&mut turn, &reply), turn));
        let Some((stop, turn)) = outcome else { return Ok(None) };
        // A nudge that cannot be counted must not be given, or the turn would never end.
        self.turns.change(&self.conversation.id, &|kept| kept.clone_from(&turn))?;
        Ok(Some(Reaction { nudge: stop.nudge, lesson: stop.lesson, ..Reaction::default() }))
    }

    fn turn_of(&self, conversation: &str) -> Result<Turn> {
        self.turns.change(conversation, &|_| {})
    }

    /// Runs `work` unless all of its `points` are off. If none is active, the agent need not wait for it.
    fn consult<T>(&self, points: &[Point], work: impl FnOnce(&Asker) -> T + Send + 'static) -> Option<T> {
        let is_any = |mode| points.iter().any(|point| self.judge.mode(*point) == mode);
        if is_any(Mode::Active) {
            return Some(work(&self.asker()));
        }
        if !is_any(Mode::Shadow) {
            return None;
        }
        let Some(shadows) = self.shadows else { return Some(work(&self.asker())) };
        let (judge, owner, model) = (self.judge.clone(), self.conversation.owner().to_owned(), self.host_model.clone());
        shadows.start(move |closing| drop(work(&judge.asker(&owner, closing).with_host_model(model))));
        None
    }
}

fn tool_call<'a>(tool: &'a ToolUse, cwd: &'a Path) -> ToolCall<'a> {
    ToolCall { name: &tool.name, arguments: &tool.arguments, cwd }
}
