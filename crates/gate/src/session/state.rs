//! What a conversation has been told and is still owed. A hook keeps it in a file between events.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use throughline_base::text::secrets::mask;
use throughline_shell::Op;
use throughline_shell::call::ParsedCall;

use crate::failure::Attempts;
use crate::log::{Channel, Spent};
use crate::pooled::{Match, PooledInsight};
use crate::progress::Progress;
use crate::rules::Asked;
use crate::settings::Settings;

const MAX_LOGGED_WRITES: usize = 16;

/// A lesson that names an error, and that this conversation has been given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Watched {
    pub(super) version: u64,
    /// The step whose request first carried it.
    pub(super) read_at: u64,
    /// It has come with its error since the last compaction.
    pub answered: bool,
    pub(super) came_back: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Seen {
    pub(super) version: u64,
    /// The step whose request carries it. Until that step begins, the model has not read it.
    pub(super) step: u64,
    /// What it took from the conversation's caps.
    pub(super) chars: usize,
    /// Shortened to fit, so a matching call is still held.
    pub(super) cut: bool,
    pub(super) held: bool,
    /// Kept through a compaction only so that the retry runs.
    pub(super) compacted: bool,
    /// The [`Progress::clock`] when it was sent.
    pub(super) clock: u64,
}

/// An insight that is due, and goes out as soon as there is room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waiting {
    pub(super) id: String,
    pub(super) channel: Channel,
    pub(super) why: String,
    pub(super) since: u64,
    pub(super) from_call: bool,
    /// Why it last stayed behind, so that the log says so once.
    pub(super) reason: Option<String>,
}

/// The calls since the last step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Batch {
    /// How often each call was held, by its fingerprint.
    pub(super) held: BTreeMap<String, u32>,
    /// Lessons (id and reason) whose hold went to a program, which may have swallowed it.
    pub(super) owed: Vec<(String, String)>,
    pub(super) ops: BTreeSet<Op>,
    pub(super) writes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Session {
    pub(super) step: u64,
    pub(super) seen: BTreeMap<String, Seen>,
    pub(super) waiting: Vec<Waiting>,
    /// Intents (id and reason) of the latest message whose guard waits for a call to satisfy it.
    pub(super) guarded: Vec<(String, String)>,
    pub(super) batch: Batch,
    pub(super) spent: Spent,
    pub(super) last_notice: Option<String>,
    pub(super) watched: BTreeMap<String, Watched>,
    pub(super) attempts: Attempts,
    pub(super) progress: Progress,
    pub(super) asked: Asked,
    /// The folders with rules of their own that calls have had to do with.
    pub(super) folders: BTreeSet<String>,
    /// What the edits that are under way will bring once they have succeeded: fingerprint, id and reason.
    pub(super) adding: Vec<(String, String, String)>,
}

impl Session {
    /// Whether a lesson or rule is due and has yet to be delivered.
    pub fn owes_something(&self) -> bool {
        !self.waiting.is_empty() || !self.batch.owed.is_empty()
    }

    /// The folders whose rules stay in force for calls that do not name them, such as a commit.
    pub fn folders(&self) -> &BTreeSet<String> {
        &self.folders
    }

    pub(super) fn queue(&mut self, found: Match, channel: Channel, settings: &Settings, from_call: bool) {
        let id = &found.entry.insight.id;
        if self.was_sent(found.entry, settings) {
            return;
        }
        match self.waiting.iter_mut().find(|waiting| waiting.id == *id) {
            Some(waiting) => waiting.from_call |= from_call,
            None => {
                let (id, why, since) = (id.clone(), found.why, self.step);
                self.waiting.push(Waiting { id, channel, why, since, from_call, reason: None });
            }
        }
    }

    /// What is known of the insight as it reads now.
    pub(super) fn seen(&self, entry: &PooledInsight) -> Option<&Seen> {
        self.seen.get(&entry.insight.id).filter(|seen| seen.version == entry.version)
    }

    pub(super) fn was_sent(&self, entry: &PooledInsight, settings: &Settings) -> bool {
        let again_after = settings.reinject_items_after;
        self.seen(entry).is_some_and(|seen| again_after == 0 || self.step.saturating_sub(seen.step) < again_after)
    }

    pub(super) fn note_for_shadow_log(&mut self, call: &ParsedCall) {
        self.batch.ops.extend(&call.ops);
        let room = MAX_LOGGED_WRITES.saturating_sub(self.batch.writes.len());
        self.batch.writes.extend(call.writes.iter().take(room).map(|write| mask(&write.path).into()));
    }
}
