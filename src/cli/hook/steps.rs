//! Tells where a step, a request to the model, begins. A held call must not run before the next one, and must run then.
//!
//! Each agent has an event that tells: Claude Code's `PostToolBatch`, Codex's `PreModelRequest`, and a flag from our
//! plugin in OpenCode. Until one has come, it may be that none ever will, and the transcript or the calls have to tell.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::event::{Dialect, HookEvent, Kind};
use super::transcript;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Reports {
    #[default]
    Unknown,
    Come,
    /// A step has passed without one.
    DoNotCome,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Steps {
    reports: Reports,
    /// One was reported by an event whose reply cannot carry text, so it begins with the next call.
    is_due: bool,
    /// The id under which the transcript has the first call that was held in this step.
    first_held: Option<String>,
    /// The id and digest of each different call that was held in this step.
    held: Vec<(String, u64)>,
}

impl Steps {
    pub fn hear(&mut self, event: &HookEvent) {
        match event.kind {
            // The agent's settings may have changed.
            Kind::SessionStart if event.source != "compact" => self.reports = Reports::Unknown,
            Kind::PostToolBatch => self.reports = Reports::Come,
            _ if event.kind == Kind::PreModelRequest || event.is_new_step => {
                (self.reports, self.is_due) = (Reports::Come, true);
            }
            _ => {}
        }
    }

    /// Whether the model has been asked since the last step. `expects_reports` is what the hook's settings claim.
    pub fn begins_with(&mut self, event: &HookEvent, expects_reports: bool) -> bool {
        if self.reports == Reports::Come {
            // A program that runs on while the model is asked must not get past a lesson that has yet to be answered.
            return self.is_due && !(event.is_in_a_program() && self.is_with_the_held_call(event) == Some(true));
        }
        let expects_reports = expects_reports && self.reports == Reports::Unknown && !event.is_from_cursor();
        if self.first_held.is_none() {
            return !expects_reports;
        }
        let is_a_retry =
            self.held.iter().any(|(id, call)| *call == digest(event) && (id.is_empty() || *id != event.tool_use_id));
        let begins = self.is_with_the_held_call(event).map_or(!expects_reports || is_a_retry, |together| !together);
        if begins {
            self.reports = Reports::DoNotCome;
        }
        begins
    }

    pub fn begun(&mut self) {
        *self = Steps { reports: self.reports, ..Steps::default() };
    }

    pub fn note_hold(&mut self, event: &HookEvent) {
        self.first_held.get_or_insert_with(|| id_in_transcript(event).unwrap_or_default());
        if !self.has_held(event) {
            self.held.push((event.tool_use_id.clone(), digest(event)));
        }
    }

    /// The same call was held in this step.
    pub fn has_held(&self, event: &HookEvent) -> bool {
        let digest = digest(event);
        self.held.iter().any(|(_, call)| *call == digest)
    }

    /// Whether the model made this call before it could read the hold, if the transcript tells.
    fn is_with_the_held_call(&self, event: &HookEvent) -> Option<bool> {
        let (held, file) = (self.first_held.as_ref().filter(|id| !id.is_empty())?, event.transcript_path.as_ref()?);
        let id = id_in_transcript(event)?;
        match event.dialect {
            Dialect::Codex => {
                Some((event.is_in_a_program() && *held == id) || transcript::in_one_batch(file, held, &id))
            }
            // A subagent's calls are in another file.
            Dialect::ClaudeCode if event.conversation().is_subagent() => None,
            _ => transcript::in_one_message(file, held, &id),
        }
    }
}

/// A call that a program makes is known there only by that program.
fn id_in_transcript(event: &HookEvent) -> Option<String> {
    if !event.is_in_a_program() {
        return Some(event.tool_use_id.clone());
    }
    transcript::latest_call(event.transcript_path.as_ref()?)
}

/// A model words the description of a command anew each time.
fn digest(event: &HookEvent) -> u64 {
    let input = event.tool_input.get("command").unwrap_or(&event.tool_input);
    xxh3_64(format!("{} {input}", event.tool()).as_bytes())
}
