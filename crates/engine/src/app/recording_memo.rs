//! What a conversation remembers of its record: what waits for a task, and what has gone to one.

use std::mem::take;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_memory::task::model::TouchedFile;
use throughline_memory::task::moment::{self, Moment};
use throughline_memory::task::naming;
use throughline_memory::task::touches::Touch;

/// The hooks write the memo after every call, so what waits in it has to stay small.
const MAX_WAITING_BYTES: usize = 48 * 1024;
pub(super) const MAX_TOUCHES: usize = 300;
const MAX_COMMANDS: usize = 100;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    pub(super) waiting: Vec<Moment>,
    pub(super) waiting_touches: Vec<Touch>,
    /// What has gone to a task since the latest request. A list may yet show that it belongs to another.
    pub(super) filed: Option<Filed>,
    pub(super) request_at: Timestamp,
    /// The task that goes on getting the record even once it is finished, until the next request.
    pub(super) in_hand: Option<String>,
    /// The person has chosen that task since the last request, so the next one is about it too.
    was_resumed: bool,
    /// A digest of the agent's latest words.
    pub last_words: u64,
    pub command_started: Option<Timestamp>,
    /// When the commands of this turn that may have changed files ran.
    pub commands: Vec<(Timestamp, Timestamp)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Filed {
    pub(super) task: String,
    pub(super) touches: Vec<Touch>,
}

impl Recording {
    pub fn hear(&mut self, human_text: &str) {
        self.last_words = 0;
        if naming::is_small_talk(human_text) {
            return;
        }
        (self.request_at, self.filed) = (Timestamp::now(), None);
        if !take(&mut self.was_resumed) {
            self.in_hand = None;
        }
    }

    pub fn request_at(&self) -> Option<Timestamp> {
        Some(self.request_at).filter(|at| *at != Timestamp::default())
    }

    /// Whether the task in hand got this file only after the latest request.
    pub fn is_new_since_the_request(&self, file: &TouchedFile) -> bool {
        let touches = self.filed.iter().flat_map(|filed| &filed.touches);
        touches.filter(|touch| touch.path == file.path).count() as u64 >= file.reads + file.writes
    }

    pub fn note_command(&mut self, started: Timestamp) {
        self.commands.push((started, Timestamp::now()));
        keep_last(&mut self.commands, MAX_COMMANDS);
    }

    /// The person has chosen a task. What was said before that was about something else.
    pub fn resume(&mut self, task: &str) {
        *self = Recording { in_hand: Some(task.into()), was_resumed: true, ..Recording::default() };
    }

    pub(super) fn wait(&mut self, moments: Vec<Moment>, touches: Vec<Touch>) {
        self.waiting.extend(moments);
        let (dropped, mut at) = (moment::to_drop(&self.waiting, MAX_WAITING_BYTES), 0..);
        self.waiting.retain(|_| at.next().is_some_and(|at| !dropped.contains(&at)));
        self.waiting_touches.extend(touches);
        keep_last(&mut self.waiting_touches, MAX_TOUCHES);
    }
}

pub(super) fn keep_last<T>(items: &mut Vec<T>, most: usize) {
    items.drain(..items.len().saturating_sub(most));
}
