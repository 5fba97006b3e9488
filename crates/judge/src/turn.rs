//! What the points need to know of the turn so far.

use std::collections::VecDeque;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::{clip, one_line, secrets};
use throughline_shell::call::{ParsedCall, command_line};

pub(super) const MAX_MESSAGE_CHARS: usize = 4000;
const MAX_ACTIONS: usize = 40;
const MAX_ACTION_CHARS: usize = 300;

/// It holds no secrets, so it may be kept in a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Turn {
    /// What the user asked for.
    pub(super) request: String,
    /// Their latest words, until `memory.capture` has seen them.
    pub(super) unexamined: Option<String>,
    /// The latest commands and edits, in order.
    pub(super) actions: VecDeque<String>,
    pub(super) completion_nudges: u8,
    pub(super) continuation_nudges: u8,
}

#[derive(Clone, Copy)]
pub struct ToolCall<'a> {
    pub name: &'a str,
    pub arguments: &'a Value,
    pub cwd: &'a Path,
}

impl Turn {
    pub fn new(request: &str) -> Turn {
        let mut turn = Turn::default();
        turn.add_request(request);
        turn
    }

    /// The user has spoken again before the turn was over.
    pub fn add_request(&mut self, words: &str) {
        let words = clip(secrets::mask(words).trim(), MAX_MESSAGE_CHARS).into_owned();
        if !words.is_empty() {
            let earlier = clip(&self.request, (MAX_MESSAGE_CHARS - words.chars().count()).saturating_sub(1));
            self.request = format!("{earlier}\n{words}").trim_start_matches(['…', '\n']).to_owned();
            self.unexamined = Some(words);
        }
    }

    /// Notes a call that has run. Edits count too, because a check matters only if it came after them.
    pub fn note(&mut self, call: ToolCall) {
        let read = call.read();
        let action = match read.writes.first() {
            _ if !read.commands.is_empty() => call.command(),
            Some(write) => format!("[edited] {}", write.path),
            None => return,
        };
        self.actions.push_back(clip(&one_line(&secrets::mask(&action)), MAX_ACTION_CHARS).into_owned());
        if self.actions.len() > MAX_ACTIONS {
            self.actions.pop_front();
        }
    }
}

impl ToolCall<'_> {
    pub(super) fn read(self) -> ParsedCall {
        ParsedCall::read(self.name, self.arguments, self.cwd, self.cwd)
    }

    /// The command line of a shell call.
    pub(super) fn command(self) -> String {
        command_line(self.arguments)
    }
}
