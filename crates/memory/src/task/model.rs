//! A piece of work that outlives its conversation. Its JSON is what the store keeps.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use throughline_base::message;
use throughline_base::message::{Message, counted};
use throughline_base::text::sha256_hex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    InProgress,
    Completed,
    #[default]
    #[serde(other)]
    Pending,
}

/// One entry of the host's todo list, in the host's shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub content: String,
    #[serde(default)]
    pub status: StepStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TouchedFile {
    /// Relative to the checkout, with `/`.
    pub path: String,
    pub reads: u64,
    pub writes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_read_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_write_at: Option<Timestamp>,
    /// Of its content when it was last touched, to tell whether someone else has changed it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EarlierSteps {
    pub steps: Vec<Step>,
    #[schemars(with = "String")]
    pub replaced_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewording {
    pub(super) from: String,
    pub(super) to: String,
}

/// Where a task's changes were made, and what has become of them. It means nothing on another machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Standing {
    pub checkout: PathBuf,
    pub branch: Option<String>,
    /// The commit on which the changes that are not yet committed began.
    pub base: Option<String>,
    /// The commits that the checkout and the branch were on when `committed` was last worked out.
    pub seen: String,
    /// Everything that the task has changed is in a commit.
    pub committed: bool,
    /// The user has said that there is more to do, although every step is ticked off.
    pub reopened: bool,
}

impl Standing {
    fn is_unknown(&self) -> bool {
        *self == Standing::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub steps: Vec<Step>,
    /// Hottest first: written files by last write, then the rest by last read.
    pub files: Vec<TouchedFile>,
    /// Also true in the trash, so that a release which knows no trash keeps it out of the way too.
    pub archived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trashed_at: Option<Timestamp>,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_steps: Vec<EarlierSteps>,
    /// The latest changes that people made to a step's text, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rewordings: Vec<Rewording>,
    /// The conversation whose model last wrote the steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned_in: Option<String>,
    #[serde(skip_serializing_if = "Standing::is_unknown")]
    pub standing: Standing,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub last_active_at: Timestamp,
    /// Fields of an imported store or a later release, carried along unread.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Step {
    pub fn pending(content: &str) -> Step {
        Step { content: content.into(), status: StepStatus::Pending }
    }

    /// Whether there are steps, and all of them are completed.
    pub fn are_done(steps: &[Step]) -> bool {
        !steps.is_empty() && steps.iter().all(|step| step.status == StepStatus::Completed)
    }

    /// `[x] Write the tests`
    pub fn checkbox(&self) -> String {
        let mark = match self.status {
            StepStatus::Completed => 'x',
            StepStatus::InProgress => '*',
            StepStatus::Pending => ' ',
        };
        format!("[{mark}] {}", self.content)
    }
}

impl Task {
    pub fn done(&self) -> usize {
        self.steps.iter().filter(|step| step.status == StepStatus::Completed).count()
    }

    pub fn is_finished(&self) -> bool {
        if self.steps.is_empty() {
            self.standing.committed
        } else {
            Step::are_done(&self.steps) && !self.standing.reopened
        }
    }

    pub fn is_trashed(&self) -> bool {
        self.archived && self.trashed_at.is_some()
    }

    /// Changes with anything that a model would be given.
    pub fn digest(&self) -> String {
        let shown = json!([self.title, self.steps, self.paths().collect::<Vec<_>>()]);
        sha256_hex(shown.to_string(), 16)
    }

    /// `1/3`
    pub fn progress(&self) -> String {
        format!("{}/{}", self.done(), self.steps.len())
    }

    /// `1/3 steps done`, or for a task without steps how its changes stand.
    pub fn state_in_words(&self) -> Message {
        let progress = self.progress();
        match self.edited().count() {
            _ if !self.steps.is_empty() && self.standing.reopened => {
                message!("{progress} steps done, reopened", progress)
            }
            _ if !self.steps.is_empty() => message!("{progress} steps done", progress),
            _ if self.standing.committed => message!("done, committed"),
            0 => message!("no steps yet"),
            edited => message!("unfinished, {files} edited", files = counted(edited, "file")),
        }
    }

    pub fn edited(&self) -> impl Iterator<Item = &TouchedFile> {
        self.files.iter().filter(|file| file.writes > 0)
    }

    pub fn set_steps(&mut self, steps: &[Step]) {
        let trimmed = steps.iter().map(|step| Step { content: step.content.trim().into(), status: step.status });
        self.steps = trimmed.filter(|step| !step.content.is_empty()).collect();
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }
}
