//! `tool.risk`: asks the user before a dangerous command that they did not ask for.

use serde_json::json;

use super::danger;
use crate::asker::{Asker, Inquiry};
use crate::ledger::Source;
use crate::point::Point;
use crate::question::{Question, probability};
use crate::turn::{MAX_MESSAGE_CHARS, ToolCall, Turn};

const REQUESTED: f64 = 0.9;

impl Asker<'_> {
    /// Why the user should approve this call first. `None` leaves the host's own policy alone; it never means "allow".
    pub fn approval_for(&self, turn: &Turn, call: ToolCall) -> Option<String> {
        if self.is_off(Point::Risk) {
            return None;
        }
        let danger = danger::find(&call.read())?;
        let question = Question::yes_or_no(
            "Did `user_request` ask for what `flagged` does, or for a result that cannot be had without it?",
            "The user named this action, or it is a necessary step of what they asked for",
            "The user asked for something else, something milder, or not to do this",
        );
        let hearing = self.hear(Inquiry {
            point: Point::Risk,
            subject: Some(call.command()),
            state: json!({
                "tool": call.name,
                "command": self.excerpt(&call.command(), MAX_MESSAGE_CHARS),
                "flagged": self.excerpt(&danger.command, 500),
                "user_request": turn.request,
            }),
            // Against no request, every command would look unasked for.
            questions: Vec::from_iter((!turn.request.is_empty()).then(|| ("requested".into(), question))),
            listed_under: None,
        });
        let verdict = self.decide(&hearing, "ask", |answers| {
            Some(if probability(answers, "requested")? >= REQUESTED { "allow" } else { "ask" })
        });
        (verdict.source == Source::Judge && verdict.outcome == "ask")
            .then(|| format!("This command {}, and the judge is not sure that you asked for that.", danger.what))
    }
}
