//! Tasks: the host's todo list and the files touched, kept so that another conversation can resume them.

pub mod card;
pub mod history;
pub mod likeness;
pub mod merge;
pub mod model;
pub mod naming;
pub mod rows;
pub mod steps;
pub mod touches;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use model::Task;
use rows::Row;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use throughline_base::text::masked;

use crate::store::projects::ProjectId;
use crate::store::{Conflict, Store, Worth};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub enabled: bool,
    pub sync_host_on_adopt: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { enabled: true, sync_host_on_adopt: true }
    }
}

/// The tasks of one project.
pub struct Tasks<'a> {
    pub store: &'a Store,
    pub project: ProjectId,
}

impl Tasks<'_> {
    /// Most recently active first, with those that wait for the user's trust.
    pub fn all(&self) -> Result<Vec<Row>> {
        let mut rows = self.store.read(|connection| rows::all(connection, self.project))?;
        rows.sort_by_key(|row| std::cmp::Reverse(row.task.last_active_at));
        Ok(rows)
    }

    /// Those that a model may see.
    pub fn trusted(&self) -> Result<Vec<Task>> {
        Ok(self.all()?.into_iter().filter(|row| row.trusted && !row.task.is_trashed()).map(|row| row.task).collect())
    }

    /// Those that a model may see and that are not archived.
    pub fn unarchived(&self) -> Result<Vec<Task>> {
        let mut tasks = self.store.read(|connection| rows::unarchived(connection, self.project))?;
        tasks.sort_by_key(|task| std::cmp::Reverse(task.last_active_at));
        Ok(tasks)
    }

    pub fn get(&self, id: &str) -> Result<Row> {
        self.store.read(|connection| self.existing(connection, id))
    }

    pub fn find(&self, id: &str) -> Result<Option<Row>> {
        self.store.read(|connection| rows::get(connection, self.project, id))
    }

    /// Those whose steps this conversation's model wrote last, the most recently active first.
    pub fn planned_in(&self, conversation: &str) -> Result<Vec<Task>> {
        let mut tasks = self.store.read(|connection| rows::planned_in(connection, self.project, conversation))?;
        tasks.sort_by_key(|task| std::cmp::Reverse(task.last_active_at));
        Ok(tasks)
    }

    pub fn bound(&self, conversation: &str) -> Result<Option<Task>> {
        self.store.read(|connection| rows::bound(connection, self.project, conversation))
    }

    /// The new task becomes that of `conversation`, if one is given.
    pub fn create(&self, conversation: Option<&str>, mut task: Task) -> Result<Task> {
        let now = Timestamp::now();
        task.id = format!("tsk_{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
        (task.created_at, task.updated_at, task.last_active_at) = (now, now, now);
        let row = Row { trusted: true, task: masked::copy(&task)? };
        self.store.write(Worth::Precious, |connection| {
            rows::put(connection, self.project, &row)?;
            conversation.map_or(Ok(()), |conversation| rows::bind(connection, self.project, conversation, &row.task.id))
        })?;
        Ok(row.task)
    }

    /// Makes it the conversation's task, taking it out of the archive if need be.
    pub fn bind(&self, conversation: &str, id: &str) -> Result<Task> {
        self.store.write(Worth::Precious, |connection| {
            let mut row = self.existing(connection, id)?;
            ensure!(row.trusted, "Task {id} came with the repository and waits for the user's /insight trust.");
            ensure!(
                !row.task.is_trashed(),
                "Task {id} is in the trash. The user can bring it back with /task restore."
            );
            (row.task.archived, row.task.last_active_at) = (false, Timestamp::now());
            rows::put(connection, self.project, &row)?;
            rows::bind(connection, self.project, conversation, id)?;
            Ok(row.task)
        })
    }

    pub fn unbind(&self, conversation: &str) -> Result<()> {
        self.store.write(Worth::Precious, |connection| rows::unbind(connection, self.project, conversation))
    }

    /// Applies `change` to the task as it stands in the store, so that two edits never overwrite each other.
    /// Steps that it replaces are kept as a version.
    pub fn change(&self, id: &str, worth: Worth, change: impl Fn(&mut Task) -> Result<()>) -> Result<Task> {
        self.store.write(worth, |connection| {
            let mut row = self.existing(connection, id)?;
            let before = row.task.steps.clone();
            change(&mut row.task)?;
            row.task.remember_steps(before);
            row.task = masked::copy(&row.task)?;
            row.task.last_active_at = Timestamp::now();
            if worth == Worth::Precious {
                row.task.updated_at = row.task.last_active_at;
            }
            rows::put(connection, self.project, &row)?;
            Ok(row.task)
        })
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<Task> {
        let title = checked_title(title)?;
        self.change(id, Worth::Precious, |task| {
            task.title.clone_from(&title);
            Ok(())
        })
    }

    /// An archived task is bound to no conversation.
    pub fn set_archived(&self, id: &str, archived: bool) -> Result<Task> {
        self.change(id, Worth::Precious, |task| {
            ensure!(
                task.archived != archived || task.is_trashed(),
                "Task {id} is {} archived.",
                if archived { "already" } else { "not" }
            );
            (task.archived, task.trashed_at) = (archived, None);
            Ok(())
        })
    }

    pub fn trash(&self, id: &str) -> Result<Task> {
        self.change(id, Worth::Precious, |task| {
            ensure!(!task.is_trashed(), "Task {id} is in the trash already.");
            (task.archived, task.trashed_at) = (true, Some(Timestamp::now()));
            Ok(())
        })
    }

    /// Removes a task that is in the trash for good, from the backups too.
    pub fn purge(&self, id: &str) -> Result<()> {
        if self.store.purge_unreadable::<Task>("tasks", self.project, id)? {
            return Ok(());
        }
        self.store.write(Worth::Precious, |connection| {
            ensure!(
                self.existing(connection, id)?.task.is_trashed(),
                "Task {id} is not in the trash. Delete it first."
            );
            rows::erase(connection, self.project, id)
        })?;
        self.store.scrub()
    }

    /// Approves the tasks that came with the repository, and says how many there were.
    pub fn trust(&self, only: Option<&str>) -> Result<usize> {
        self.store.write(Worth::Precious, |connection| rows::trust(connection, self.project, only))
    }

    /// Approves a task, unless it has changed since the user was shown it with this [`Task::digest`].
    pub fn trust_as_shown(&self, id: &str, digest: &str) -> Result<()> {
        self.store.write(Worth::Precious, |connection| {
            ensure!(self.existing(connection, id)?.task.digest() == digest, Conflict);
            rows::trust(connection, self.project, Some(id)).map(drop)
        })
    }

    fn existing(&self, connection: &Connection, id: &str) -> Result<Row> {
        rows::get(connection, self.project, id)?.with_context(|| format!("No task has the id {id}."))
    }
}

/// A title that someone chose.
pub fn checked_title(title: &str) -> Result<String> {
    let title = title.trim();
    ensure!(!title.is_empty(), "A task's title cannot be blank.");
    ensure!(title.chars().count() <= 500, "A task's title may have 500 characters at most.");
    masked::refuse_secrets(&serde_json::json!({ "title": title }))?;
    Ok(title.to_owned())
}
