//! A conversation, and what this process remembers of it.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use lru::LruCache;
use serde::{Deserialize, Serialize};
use throughline_base::panics::lock;
use throughline_base::project::fingerprint::folder_mark;
use throughline_base::project::policy::Policy;
use throughline_base::project::root;
use throughline_base::text::sha256_hex;
use throughline_gate as gate;
use throughline_memory::task::model::Step;
use throughline_memory::task::rows::COMMAND_LINE;

use super::planning_memo::Planning;
use super::recording_memo::Recording;

/// One that is dropped is only told its task and lessons again.
const MAX_REMEMBERED: NonZero<usize> = NonZero::new(512).unwrap();

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Conversation {
    pub id: String,
    pub cwd: PathBuf,
    /// For a subagent, the user's conversation that it works for.
    pub parent_id: Option<String>,
}

impl Conversation {
    /// Each checkout has its own, so that work in two worktrees does not share a current task. It survives a move.
    pub fn of_command_line(cwd: PathBuf, policy: &Policy) -> Conversation {
        let checkout = root::checkout_of(&cwd, policy).unwrap_or_else(|_| cwd.clone());
        let mark = folder_mark(&checkout).unwrap_or_else(|| sha256_hex(checkout.to_string_lossy().as_bytes(), 16));
        Conversation { id: format!("{COMMAND_LINE} {mark}"), cwd, ..Conversation::default() }
    }

    /// The conversation whose task applies.
    pub fn owner(&self) -> &str {
        self.parent_id.as_deref().unwrap_or(&self.id)
    }

    pub fn is_the_command_line(&self) -> bool {
        self.id.starts_with(COMMAND_LINE)
    }

    pub fn is_subagent(&self) -> bool {
        self.parent_id.is_some()
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memo {
    pub planning: Planning,
    pub recording: Recording,
    /// The todo list that the host shows.
    pub host_steps: Vec<Step>,
    /// Whether that list is a task's. Unknown after a restart.
    pub lists_a_task: Option<bool>,
    pub shown: Shown,
    /// When the model last called `show_task_panel`.
    #[serde(skip)]
    pub panel_asked_at: Option<Instant>,
    /// A page hears which command ran, but not whether it had arguments.
    pub last_command_was_bare: bool,
    pub gate: gate::Session,
    /// The host's number for the latest turn.
    pub turn: Option<u32>,
    /// The insights that the latest step was given.
    pub last_delivered: Vec<String>,
    /// The project's tags, read once a turn.
    pub tags: Option<Vec<String>>,
    /// For a subagent, the user's conversation, however many subagents lie between.
    owner: Option<String>,
}

/// What the model's context holds. A compaction empties it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    /// The moment for naming the open tasks has passed.
    pub open_tasks: bool,
    /// The id, title and steps of the task.
    pub plan: Option<(String, String, Vec<Step>)>,
    /// The task whose record it holds, having been given it or having lived through it.
    #[serde(default)]
    pub record_of: Option<String>,
    /// It has been asked for a note, because a compaction is near.
    #[serde(default)]
    pub asked_for_a_note: bool,
    /// A digest of the task's insights; 0 for none.
    pub insights: u64,
}

pub struct Memos(Mutex<LruCache<String, Arc<Mutex<Memo>>>>);

impl Default for Memos {
    fn default() -> Memos {
        Memos(Mutex::new(LruCache::new(MAX_REMEMBERED)))
    }
}

impl Memos {
    /// Turns the parent that the host names, which may itself be a subagent, into the user's conversation.
    pub fn trace_owner(&self, conversation: &mut Conversation) {
        if let Some(parent) = conversation.parent_id.take() {
            conversation.parent_id = self.with(&parent, |memo| memo.owner.clone()).or(Some(parent));
            self.with(&conversation.id, |memo| memo.owner.clone_from(&conversation.parent_id));
        }
    }

    pub fn with<T>(&self, conversation: &str, work: impl FnOnce(&mut Memo) -> T) -> T {
        let memo = lock(&self.0).get_or_insert_ref(conversation, Arc::default).clone();
        work(&mut lock(&memo))
    }
}
