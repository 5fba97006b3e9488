//! The one entity behind lessons, decisions, procedures and notes. Its JSON is what the store keeps.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};
use throughline_base::text::{clip, one_line};

use super::trigger::Trigger;
use crate::anchor::Anchor;
use crate::store::projects::ProjectId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Lesson,
    Decision,
    Procedure,
    Experience,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Task,
    #[default]
    Project,
    Global,
}

impl ToMessage for Kind {
    fn to_message(&self) -> Message {
        match self {
            Kind::Lesson => message!("lesson"),
            Kind::Decision => message!("decision"),
            Kind::Procedure => message!("procedure"),
            Kind::Experience => message!("experience"),
        }
    }
}

impl ToMessage for Scope {
    fn to_message(&self) -> Message {
        match self {
            Scope::Task => message!("task"),
            Scope::Project => message!("project"),
            Scope::Global => message!("global"),
        }
    }
}

serde_plain::derive_display_from_serialize!(Kind);
serde_plain::derive_display_from_serialize!(Scope);
serde_plain::derive_fromstr_from_deserialize!(Scope);

/// What an insight says: everything that can reach a model. An empty field is an absent one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    pub kind: Kind,
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub pattern: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub topic: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub choice: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub problem: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub solution: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
}

impl Content {
    /// The title of an insight that was given none.
    pub fn default_title(&self) -> String {
        let subjects = [&self.pattern, &self.problem, &self.topic, &self.choice];
        let others = [&self.fix, &self.solution, &self.reason, &self.body];
        let first = subjects.into_iter().chain(others).chain(&self.steps).find(|text| !text.is_empty());
        first.map(|text| clip(&one_line(text), 200).into_owned()).unwrap_or_default()
    }

    pub fn clear_text_of_kind(&mut self) {
        match self.kind {
            Kind::Lesson => (self.pattern, self.fix) = Default::default(),
            Kind::Decision => (self.topic, self.choice, self.reason) = Default::default(),
            Kind::Procedure => self.steps.clear(),
            Kind::Experience => (self.problem, self.solution) = Default::default(),
        }
    }

    /// The filled prose fields with their names, less any that only repeats the title.
    pub fn details(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [
            ("pattern", &self.pattern),
            ("problem", &self.problem),
            ("topic", &self.topic),
            ("fix", &self.fix),
            ("solution", &self.solution),
            ("choice", &self.choice),
            ("reason", &self.reason),
            ("body", &self.body),
        ]
        .into_iter()
        .filter(|(_, text)| !text.is_empty() && **text != self.title)
        .map(|(name, text)| (name, text.as_str()))
    }

    /// One `name: text` line per detail, then the numbered steps.
    pub fn detail_lines(&self) -> impl Iterator<Item = String> {
        let steps = self.steps.iter().enumerate().map(|(at, step)| format!("{}. {step}", at + 1));
        self.details().map(|(name, text)| format!("{name}: {text}")).chain(steps)
    }
}

/// What an insight said until `replaced_at`, and the code that it said it of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub replaced_at: Timestamp,
    #[serde(flatten)]
    pub content: Content,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchored_in: Option<ProjectId>,
}

impl Revision {
    pub fn unanchored(content: Content, replaced_at: Timestamp) -> Revision {
        Revision { replaced_at, content, anchors: Vec::new(), anchored_in: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Insight {
    pub id: String,
    pub scope: Scope,
    /// The owning task; set exactly when the scope is `task`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    #[serde(flatten)]
    pub content: Content,
    /// Who wrote it: `agent`, `user`, `reflect`, `failure`, `shared`, `api`, or whatever an imported store says.
    pub source: String,
    pub confidence: f64,
    pub draft: bool,
    pub archived: bool,
    /// Why it was archived, when no person asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived_because: Option<String>,
    /// Set while it lies in the trash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
    pub hit_count: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_hit_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source_task_ids: Vec<String>,
    /// For a draft made from a failure, how often that failure was met and corrected.
    #[serde(skip_serializing_if = "is_zero")]
    pub occurrences: u32,
    #[serde(skip_serializing_if = "Outcomes::is_empty")]
    pub outcomes: Outcomes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchored_in: Option<ProjectId>,
    /// The version of a shared file that this is the mirror of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirrors: Option<String>,
    /// The versions of its shared file that it was written as or made from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub published: Vec<String>,
    /// Earlier wordings, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Revision>,
    /// Changes that wait for the user's approval, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<Proposal>,
    /// Fields of an imported store or a later release, carried along unread.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// A change to an approved insight that the user has not approved yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The project whose model made it, where it works at once. One that was imported works nowhere.
    pub works_in: Option<ProjectId>,
    pub made_at: Timestamp,
    /// It asks for the insight to go to the trash.
    pub forgets: bool,
    pub content: Content,
    pub anchors: Vec<Anchor>,
    pub anchored_in: Option<ProjectId>,
}

impl Insight {
    /// Serves `content` from now on, and keeps what it replaces. False if there is no difference.
    pub fn revise(&mut self, content: Content, now: Timestamp) -> bool {
        let changed = content != self.content;
        if changed {
            self.history.push(self.as_revision(now));
            (self.content, self.updated_at, self.outcomes) = (content, now, Outcomes::default());
        }
        changed
    }

    pub fn as_revision(&self, replaced_at: Timestamp) -> Revision {
        Revision {
            replaced_at,
            content: self.content.clone(),
            anchors: self.anchors.clone(),
            anchored_in: self.anchored_in,
        }
    }

    pub fn count_hit(&mut self, now: Timestamp) {
        self.hit_count += 1;
        self.last_hit_at = Some(now);
    }

    pub fn last_active(&self) -> Timestamp {
        self.last_hit_at.unwrap_or_default().max(self.updated_at).max(self.created_at)
    }

    /// Moves it to a scope above `task`.
    pub fn lift_to(&mut self, scope: Scope) {
        self.scope = scope;
        if let Some(task) = self.task_id.take() {
            self.add_source_task(&task);
        }
    }

    pub fn add_source_task(&mut self, task: &str) {
        if !self.source_task_ids.iter().any(|known| known == task) {
            self.source_task_ids.push(task.to_owned());
        }
    }
}

/// Counted in conversations, since its text last changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcomes {
    pub shown: u32,
    pub came_back: u32,
}

impl Outcomes {
    pub fn is_empty(&self) -> bool {
        *self == Outcomes::default()
    }

    /// Whether its error came back at least half the times that it was shown.
    pub fn does_not_work(&self) -> bool {
        self.came_back > 0 && self.came_back * 2 >= self.shown
    }
}

/// Ends the id of a shared file's insight while it is listed beside the insight that is in use under that id.
pub const BESIDE_OWN: &str = ".shared";
