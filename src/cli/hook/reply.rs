//! A hook's output. Codex refuses members that it does not know, so nothing more is sent than is needed.

use std::io::{self, Write};

use serde_json::{Value, json};
use throughline_engine::agent::Reaction;
use throughline_judge::points::Revised;

use super::event::{Dialect, HookEvent};

/// Both agents give the model what a hook that exits with this wrote to standard error.
const BLOCK: i32 = 2;

#[derive(Default)]
pub struct Reply {
    /// For the model to read.
    pub context: Vec<String>,
    /// The call must not run, and the model reads this in place of its result.
    pub hold: Option<String>,
    /// Why the user should approve the call.
    ask: Option<String>,
    /// With `ask`: where the user cannot be asked, the call must not run.
    needs_a_person: bool,
    /// For the user to read.
    pub warning: Option<String>,
    result: Option<Revised>,
    /// The agent is to read this and go on.
    nudge: Option<String>,
}

impl Reply {
    /// What was said first stands.
    pub fn add(&mut self, reaction: Reaction) {
        self.context.extend(reaction.message.map(|message| message.text));
        self.hold = self.hold.take().or(reaction.hold);
        self.ask = self.ask.take().or(reaction.ask);
        self.needs_a_person |= reaction.needs_a_person;
        self.result = self.result.take().or(reaction.revised);
        self.nudge = self.nudge.take().or(reaction.nudge);
    }

    /// Gives the exit code.
    pub fn print(self, event: &HookEvent) -> i32 {
        if let Some(nudge) = &self.nudge {
            let _ = writeln!(io::stderr(), "{nudge}");
            return BLOCK;
        }
        if let reply @ Value::Object(_) = self.json(event) {
            let _ = writeln!(io::stdout(), "{reply}");
        }
        0
    }

    fn json(mut self, event: &HookEvent) -> Value {
        let (mut reply, mut specific) = (Value::Null, Value::Null);
        let mut decide =
            |decision, reason| specific = json!({"permissionDecision": decision, "permissionDecisionReason": reason});
        match (self.hold, self.ask, event.dialect) {
            (Some(hold), ..) => decide("deny", self.context.drain(..).chain([hold]).collect::<Vec<_>>().join("\n\n")),
            (_, Some(reason), Dialect::ClaudeCode) => decide("ask", reason),
            // A hook cannot raise an approval there, so the call is refused, or the user is at least told.
            (_, Some(reason), Dialect::Codex) if self.needs_a_person => {
                decide("deny", format!("Nothing ran. Ask the user to run it themselves, and tell them: {reason}"))
            }
            (_, Some(reason), Dialect::Codex) => reply["systemMessage"] = reason.into(),
            _ => {}
        }
        match (self.result, event.dialect) {
            (Some(Revised { text, warning }), Dialect::ClaudeCode) => {
                specific["updatedToolOutput"] = event.response_with(text);
                self.context.extend(warning);
            }
            (Some(revised), Dialect::Codex) => {
                let status = event.exit_code().map(|code| format!("Exit code: {code}\n")).unwrap_or_default();
                reply = json!({"decision": "block", "reason": status + &revised.with_warning()});
            }
            _ => {}
        }
        if let Some(warning) = self.warning {
            reply["systemMessage"] = warning.into();
        }
        if !self.context.is_empty() {
            specific["additionalContext"] = self.context.join("\n\n").into();
        }
        if !specific.is_null() {
            specific["hookEventName"] = format!("{:?}", event.kind).into();
            reply["hookSpecificOutput"] = specific;
        }
        reply
    }
}

/// With exit code 0, neither agent shows standard error to the model.
pub fn complain(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "throughline: {error:#}");
}
