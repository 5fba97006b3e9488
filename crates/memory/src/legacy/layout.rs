//! The files of an old store, and what they hold together.

use std::collections::BTreeMap;

use crate::insight::model::Insight;
use crate::task::model::Task;

pub(super) const TASKS: &str = "tasks.json";
pub(super) const BINDINGS: &str = "binding.json";
pub(super) const INSIGHTS: &str = "insights.json";
pub(super) const NOTES: &str = "experience.json";
pub(super) const MIGRATED_NOTES: &str = "experience.json.migrated";
pub(super) const TRASH: &str = "deleted.json";
pub(super) const GLOBAL: &str = "global.json";

#[derive(Debug, Default, PartialEq)]
pub struct OldStore {
    pub tasks: Vec<Task>,
    /// Of every scope, the trashed ones included.
    pub insights: Vec<Insight>,
    /// From conversation id to the id of an open task.
    pub bindings: BTreeMap<String, String>,
    /// What the user asked to index, relative to the project root.
    pub documents: Vec<String>,
    /// Each thing that could not be read: the file, the item and why.
    pub problems: Vec<String>,
}
