//! Taking up, editing and leaving a conversation's task, and what the host and the model are shown of it.

use anyhow::{Result, ensure};
use throughline_base::message;
use throughline_memory::insight::library::Library;
use throughline_memory::insight::model::Insight;
use throughline_memory::store::Worth;
use throughline_memory::task::checked_title;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::steps::StepEdit;
use xxhash_rust::xxh3::xxh3_64;

use super::call::Reflect;
use super::memory::Memory;
use crate::config::switches::Switch;

impl Memory<'_> {
    /// The host's todo list follows, if it is the conversation's task.
    pub fn edit_steps(&self, id: &str, edit: &StepEdit) -> Result<Task> {
        let task = self.tasks.change(id, Worth::Precious, |task| edit.apply(task))?;
        if self.bound_task()?.is_some_and(|bound| bound.id == id) {
            self.show_steps(&task.steps);
        }
        Ok(task)
    }

    /// Makes task `id` the conversation's, and has the host show its steps.
    pub fn switch_to(&self, id: &str) -> Result<Task> {
        let left = self.bound_task()?.filter(|left| left.id != id);
        let task = self.tasks.bind(self.own_conversation()?, id)?;
        self.took_up(&task, left);
        Ok(task)
    }

    /// As `switch_to`, when it is the person who chooses.
    pub fn resume(&self, id: &str) -> Result<Task> {
        self.switch_to(id).inspect(|task| self.call.memo(|memo| memo.recording.resume(&task.id)))
    }

    /// A task that the person has named.
    pub fn start_named_task(&self, title: &str) -> Result<Task> {
        let task = self.start_task(Task { title: checked_title(title)?, ..Task::default() })?;
        self.call.memo(|memo| memo.recording.resume(&task.id));
        Ok(task)
    }

    pub fn start_task(&self, task: Task) -> Result<Task> {
        let left = self.bound_task()?;
        let task = self.tasks.create(Some(self.own_conversation()?), task)?;
        self.took_up(&task, left);
        Ok(task)
    }

    pub fn unbind(&self) -> Result<Option<Task>> {
        let left = self.bound_task()?;
        if let Some(left) = &left {
            self.tasks.unbind(self.own_conversation()?)?;
            self.show_steps(&[]);
            self.reflect_on(left, 0);
        }
        Ok(left)
    }

    pub fn archive_task(&self, id: &str) -> Result<Task> {
        let task = self.put_away(id, || self.tasks.set_archived(id, true))?;
        self.reflect_on(&task, 0);
        Ok(task)
    }

    pub fn delete_task(&self, id: &str) -> Result<Task> {
        self.put_away(id, || self.tasks.trash(id))
    }

    fn put_away(&self, id: &str, change: impl FnOnce() -> Result<Task>) -> Result<Task> {
        let was_bound = self.bound_task()?.is_some_and(|bound| bound.id == id);
        let task = change()?;
        if was_bound {
            self.show_steps(&[]);
        }
        Ok(task)
    }

    fn own_conversation(&self) -> Result<&str> {
        ensure!(
            !self.call.conversation.is_subagent(),
            message!("A subagent works within its parent's task, and cannot choose another.")
        );
        Ok(&self.call.conversation.id)
    }

    fn took_up(&self, task: &Task, left: Option<Task>) {
        self.call.memo(|memo| memo.planning.cleared = false);
        self.show_steps(&task.steps);
        left.iter().for_each(|left| self.reflect_on(left, 0));
    }

    pub fn reflect_on(&self, task: &Task, after_ms: u64) {
        if self.call.app.config.in_force(Switch::Reflect) {
            self.call.effects.borrow_mut().reflect = Some(Reflect { task_id: task.id.clone(), after_ms });
        }
    }

    /// Notes that the model has been given this task, and says whether any of it is news.
    pub fn mark_shown(&self, task: &Task, insights: &[&Insight]) -> bool {
        let contents: Vec<_> = insights.iter().map(|insight| &insight.content).collect();
        let digest = if contents.is_empty() { 0 } else { xxh3_64(serde_json::json!(contents).to_string().as_bytes()) };
        self.call.memo(|memo| {
            let before = memo.shown.clone();
            (memo.shown.plan, memo.shown.insights) = (Some(plan_of(task)), digest);
            memo.shown != before
        })
    }
}

pub fn plan_of(task: &Task) -> (String, String, Vec<Step>) {
    (task.id.clone(), task.title.clone(), task.steps.clone())
}

/// The confirmed insights of a task, the latest first.
pub fn insights_of<'a>(task: &Task, library: &'a Library) -> Vec<&'a Insight> {
    library
        .served(Some(&task.id))
        .rev()
        .filter(|entry| entry.belongs_to(&task.id))
        .map(|entry| &*entry.insight)
        .collect()
}
