//! A piece of work that outlives its conversation. Its JSON is what the store keeps.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use throughline_base::text::sha256_hex;

use super::history::{EarlierSteps, Rewording};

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
        Step::are_done(&self.steps)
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

    pub fn set_steps(&mut self, steps: &[Step]) {
        let trimmed = steps.iter().map(|step| Step { content: step.content.trim().into(), status: step.status });
        self.steps = trimmed.filter(|step| !step.content.is_empty()).collect();
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }
}
