//! Insights that have been read from the store.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::likeness::Subject;
use super::model::{Insight, Scope};
use super::rows::{Row, Trust};
use super::shared::View;
use crate::store::projects::ProjectId;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};

/// Whether an insight is served, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Untrusted,
    Draft,
    Archived,
    Trashed,
}

impl ToMessage for State {
    fn to_message(&self) -> Message {
        match self {
            State::Active => message!("active"),
            State::Untrusted => message!("untrusted"),
            State::Draft => message!("draft"),
            State::Archived => message!("archived"),
            State::Trashed => message!("trashed"),
        }
    }
}

serde_plain::derive_display_from_serialize!(State);

pub struct StoredInsight {
    pub key: i64,
    pub trust: Trust,
    /// Whether its trust reaches the library's project.
    pub trusted: bool,
    /// As the library's project is served it.
    pub insight: Arc<Insight>,
    /// As the store has it. It differs while a change by this project's model waits, and for a renamed mirror.
    stored: Arc<Insight>,
    /// Worked out when first needed, which in a hook's process is never.
    subject: OnceLock<Subject>,
}

impl StoredInsight {
    pub(super) fn new(key: i64, trust: Trust, project: ProjectId, stored: Arc<Insight>) -> StoredInsight {
        let trusted = [Trust::Everywhere, Trust::OnlyIn(project)].contains(&trust);
        let insight = stored.as_changed_in(project).map_or_else(|| stored.clone(), Arc::new);
        StoredInsight { key, trust, trusted, insight, stored, subject: OnceLock::new() }
    }

    /// The same row, listed under another id.
    pub(super) fn renamed(&self, id: String) -> StoredInsight {
        let (insight, stored) = (Arc::new(Insight { id, ..Insight::clone(&self.insight) }), self.stored.clone());
        StoredInsight { insight, stored, subject: OnceLock::new(), ..*self }
    }

    /// Without any change that waits for approval.
    pub fn stored(&self) -> &Insight {
        &self.stored
    }

    pub(super) fn subject(&self) -> &Subject {
        self.subject.get_or_init(|| Subject::of(&self.insight.content))
    }

    pub fn state(&self) -> State {
        match &*self.insight {
            Insight { deleted_at: Some(_), .. } => State::Trashed,
            Insight { archived: true, .. } => State::Archived,
            Insight { draft: true, .. } => State::Draft,
            _ if !self.trusted => State::Untrusted,
            _ => State::Active,
        }
    }

    /// Whether a model may see it in a conversation that is bound to `task`.
    pub fn is_served(&self, task: Option<&str>) -> bool {
        self.state() == State::Active
            && (self.insight.scope != Scope::Task || task.is_some_and(|task| self.belongs_to(task)))
    }

    pub fn belongs_to(&self, task: &str) -> bool {
        let insight = &self.insight;
        insight.scope == Scope::Task && insight.task_id.iter().chain(&insight.source_task_ids).any(|id| id == task)
    }

    pub fn to_row(&self) -> Row {
        Row { key: Some(self.key), trust: self.trust, insight: self.stored().clone() }
    }
}

/// Those of a project's insights that a request has asked for, which may be all.
#[derive(Clone, Default)]
pub struct Library {
    pub(super) entries: BTreeMap<i64, Arc<StoredInsight>>,
    pub(super) shared: Arc<View>,
}

impl Library {
    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &StoredInsight> {
        self.entries.values().map(Arc::as_ref)
    }

    pub fn served(&self, task: Option<&str>) -> impl DoubleEndedIterator<Item = &StoredInsight> {
        self.entries().filter(move |entry| entry.is_served(task))
    }

    /// If the project and the global scope both have this id, the project's.
    pub fn find(&self, id: &str) -> Option<&StoredInsight> {
        self.entries().filter(|entry| entry.insight.id == id).min_by_key(|entry| entry.insight.scope)
    }

    pub fn get(&self, id: &str) -> Result<&StoredInsight> {
        self.find(id).with_context(|| message!("No insight has the id {id}.", id))
    }

    /// In the order of `keys`.
    pub fn at<'a>(&'a self, keys: &[i64]) -> impl Iterator<Item = &'a StoredInsight> {
        keys.iter().filter_map(|key| self.entries.get(key)).map(Arc::as_ref)
    }
}
