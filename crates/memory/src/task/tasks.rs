//! The tasks of one project, in two files.
//!
//! Nearly every conversation makes a task, and those are *recorded*, beside their journals. A task is *saved*, among
//! the insights and in their frequent backups, once it has steps or insights, or if someone made it by name.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::masked;

use super::journal::Journal;
use super::listed::{self, ListedTask};
use super::model::Task;
use super::rows::{self, Row};
use crate::store::projects::ProjectId;
use crate::store::{Conflict, Store, Worth};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub enabled: bool,
    /// Whether what is said and done is recorded.
    pub record: bool,
    pub sync_host_on_adopt: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { enabled: true, record: true, sync_host_on_adopt: true }
    }
}

/// Among the recorded tasks, by their index.
const LATEST_FIRST: &str = "ORDER BY data ->> 'lastActiveAt' DESC LIMIT ?";

pub struct Tasks<'a> {
    saved: Shelf<'a>,
    pub journal: Journal<'a>,
}

/// One of the two files, with the number that the project has there.
#[derive(Clone, Copy)]
struct Shelf<'a> {
    store: &'a Store,
    project: ProjectId,
}

impl Shelf<'_> {
    fn read<T>(self, work: impl Fn(&Connection, ProjectId) -> Result<T>) -> Result<T> {
        self.store.read(|connection| work(connection, self.project))
    }

    fn write<T>(self, worth: Worth, work: impl Fn(&Connection, ProjectId) -> Result<T>) -> Result<T> {
        self.store.write(worth, |connection| work(connection, self.project))
    }

    fn unbind(self, worth: Worth, conversation: &str) -> Result<()> {
        if self.read(|connection, project| rows::bound(connection, project, conversation))?.is_some() {
            self.write(worth, |connection, project| rows::unbind(connection, project, conversation))?;
        }
        Ok(())
    }
}

impl<'a> Tasks<'a> {
    pub fn new(store: &'a Store, work: &'a Store, project: ProjectId) -> Tasks<'a> {
        Tasks { saved: Shelf { store, project }, journal: Journal::new(store, work, project) }
    }

    /// Most recently active first, with those that wait for the user's trust.
    pub fn all(&self) -> Result<Vec<Row>> {
        let mut rows = self.saved.read(rows::all)?;
        rows.extend(self.read_recorded(rows::all));
        let mut seen = FxHashSet::default();
        rows.retain(|row| seen.insert(row.task.id.clone()));
        rows.sort_by_key(|row| Reverse(row.task.last_active_at));
        Ok(rows)
    }

    /// Those that a model may see.
    pub fn trusted(&self) -> Result<Vec<Task>> {
        Ok(self.all()?.into_iter().filter(|row| row.trusted && !row.task.is_trashed()).map(|row| row.task).collect())
    }

    /// The first `limit` of those that a model may see, the archived ones last, and how many there are in all.
    pub fn first(&self, limit: u32) -> Result<(Vec<Task>, usize)> {
        let mut tasks = self.saved.read(|connection, project| listed::select(connection, "project = ?", [project]))?;
        let (recorded, unread) = self.read_recorded(|connection, project| {
            let mut found = listed::select(connection, "project = ? AND archived", [project])?;
            let unarchived = format!("project = ? AND NOT archived {LATEST_FIRST}");
            found.extend(listed::select(connection, &unarchived, (project, limit))?);
            let unread = rows::count(connection, project)?.saturating_sub(found.len());
            Ok((found, unread))
        });
        tasks.extend(recorded);
        let mut tasks = latest_first(tasks, |listed| &listed.task);
        tasks.retain(|listed| !listed.task.is_trashed());
        tasks.sort_by_key(|listed| listed.task.archived);
        Ok((tasks.iter().take(limit as usize).map(|listed| listed.task.clone()).collect(), tasks.len() + unread))
    }

    /// Those that a model may see and that have been active since then, the latest first.
    pub fn active_since(&self, since: Timestamp) -> Result<Vec<Arc<ListedTask>>> {
        let mut tasks = self.saved.read(|connection, project| listed::select(connection, "project = ?", [project]))?;
        // Whole seconds sort before any time within them, however many digits that has.
        let second = since.strftime("%Y-%m-%dT%H:%M:%S").to_string();
        tasks.extend(self.read_recorded(|connection, project| {
            listed::select(connection, "project = ? AND data ->> 'lastActiveAt' >= ?", (project, &second))
        }));
        let mut tasks = latest_first(tasks, |listed| &listed.task);
        tasks.retain(|listed| !listed.task.is_trashed() && listed.task.last_active_at >= since);
        Ok(tasks)
    }

    /// Those that a model may see and that are not archived: all saved ones, and at most `recorded` of the others.
    pub fn latest(&self, recorded: u32) -> Result<Vec<Arc<ListedTask>>> {
        let unarchived =
            |connection: &Connection, project| listed::select(connection, "project = ? AND NOT archived", [project]);
        let mut tasks = self.saved.read(unarchived)?;
        tasks.extend(self.read_recorded(|connection, project| {
            listed::select(connection, &format!("project = ? {LATEST_FIRST}"), (project, recorded))
        }));
        tasks.retain(|listed| !listed.task.archived);
        Ok(latest_first(tasks, |listed| &listed.task))
    }

    /// Those on `branch` first, then the latest. The cost does not grow with the number of recorded tasks.
    pub fn unfinished(&self, branch: Option<&str>, limit: u32) -> Result<Vec<Task>> {
        let mut tasks = self.saved.read(rows::perhaps_unfinished)?;
        tasks.extend(
            self.read_recorded(|connection, project| rows::latest_unfinished(connection, project, branch, limit)),
        );
        tasks.retain(|task| !task.is_finished());
        let mut tasks = latest_first(tasks, |task| task);
        tasks.sort_by_key(|task| branch.is_none() || task.standing.branch.as_deref() != branch);
        tasks.truncate(limit as usize);
        Ok(tasks)
    }

    pub fn get(&self, id: &str) -> Result<Row> {
        self.find(id)?.with_context(|| no_task(id))
    }

    pub fn find(&self, id: &str) -> Result<Option<Row>> {
        Ok(self.locate(id)?.map(|(_, row)| row))
    }

    /// Those whose steps this conversation's model wrote last, the most recently active first.
    pub fn planned_in(&self, conversation: &str) -> Result<Vec<Task>> {
        Ok(latest_first(
            self.saved.read(|connection, project| rows::planned_in(connection, project, conversation))?,
            |task| task,
        ))
    }

    pub fn bound(&self, conversation: &str) -> Result<Option<Task>> {
        let bound = |connection: &Connection, project| rows::bound(connection, project, conversation);
        Ok(self.saved.read(bound)?.or_else(|| self.read_recorded(bound)))
    }

    /// The new task becomes that of `conversation`, if one is given.
    pub fn create(&self, conversation: Option<&str>, task: Task) -> Result<Task> {
        let row = new_row(task)?;
        self.saved.write(Worth::Precious, |connection, project| {
            rows::put(connection, project, &row)?;
            conversation.map_or(Ok(()), |conversation| rows::bind(connection, project, conversation, &row.task.id))
        })?;
        if let (Some(conversation), Some(recorded)) = (conversation, self.recorded()) {
            // The saved binding is found first, so one that is left behind does no harm for now.
            let _ = recorded.store.if_free(|| recorded.unbind(Worth::Bookkeeping, conversation));
        }
        Ok(row.task)
    }

    /// Gives `conversation` a recorded task in place of the one with the id `left`.
    pub fn begin(&self, conversation: &str, left: Option<&str>, task: Task) -> Result<Task> {
        let recorded = Shelf { store: self.journal.store, project: self.journal.space_to_fill()? };
        let row = new_row(task)?;
        self.saved.unbind(Worth::Bookkeeping, conversation)?;
        recorded.write(Worth::Bookkeeping, |connection, project| {
            // Calls that run side by side must not begin a task each.
            let bound = rows::bound(connection, project, conversation)?;
            if let Some(begun) = bound.filter(|bound| Some(&*bound.id) != left && !bound.is_finished()) {
                return Ok(begun);
            }
            rows::put(connection, project, &row)?;
            rows::bind(connection, project, conversation, &row.task.id)?;
            Ok(row.task.clone())
        })
    }

    /// Makes it the conversation's task, taking it out of the archive if need be.
    pub fn bind(&self, conversation: &str, id: &str) -> Result<Task> {
        let shelf = self.shelf_of(id)?;
        let task = shelf.write(Worth::Precious, |connection, project| {
            let mut row = existing(connection, project, id)?;
            ensure!(
                row.trusted,
                message!("Task {id} came with the repository and waits for the user's /insight trust.", id)
            );
            ensure!(
                !row.task.is_trashed(),
                message!("Task {id} is in the trash. The user can bring it back with /task restore.", id)
            );
            (row.task.archived, row.task.last_active_at) = (false, Timestamp::now());
            rows::put(connection, project, &row)?;
            rows::bind(connection, project, conversation, id)?;
            Ok(row.task)
        })?;
        for other in self.shelves().filter(|other| !std::ptr::eq(other.store, shelf.store)) {
            other.unbind(Worth::Precious, conversation)?;
        }
        Ok(task)
    }

    pub fn unbind(&self, conversation: &str) -> Result<()> {
        self.shelves().try_for_each(|shelf| shelf.unbind(Worth::Precious, conversation))
    }

    /// Applies `change` to the task as it stands in the store, so that two edits never overwrite each other.
    /// Steps that it replaces are kept as a version.
    pub fn change(&self, id: &str, worth: Worth, change: impl Fn(&mut Task) -> Result<()>) -> Result<Task> {
        let task = self.amend(id, worth, |task| {
            let before = task.steps.clone();
            change(task)?;
            task.standing.reopened &= task.steps == before;
            task.remember_steps(before);
            task.last_active_at = Timestamp::now();
            if worth == Worth::Precious {
                task.updated_at = task.last_active_at;
            }
            Ok(())
        })?;
        if !task.steps.is_empty() && worth == Worth::Precious {
            self.save(id)?;
        }
        Ok(task)
    }

    /// As [`Tasks::change`], for what is only learnt about a task and so is no activity on it.
    pub fn amend(&self, id: &str, worth: Worth, change: impl Fn(&mut Task) -> Result<()>) -> Result<Task> {
        self.shelf_of(id)?.write(worth, |connection, project| {
            let mut row = existing(connection, project, id)?;
            change(&mut row.task)?;
            row.task = masked::copy(&row.task)?;
            rows::put(connection, project, &row)?;
            Ok(row.task)
        })
    }

    /// Moves a recorded task among the saved ones. It is written there first, so a crash leaves two and never none.
    pub fn save(&self, id: &str) -> Result<()> {
        let Some((shelf, row)) = self.locate(id)?.filter(|(shelf, _)| !std::ptr::eq(shelf.store, self.saved.store))
        else {
            return Ok(());
        };
        let conversations = shelf.read(|connection, project| rows::conversations_of(connection, project, id))?;
        self.saved.write(Worth::Precious, |connection, project| {
            rows::put(connection, project, &row)?;
            for conversation in &conversations {
                if rows::bound(connection, project, conversation)?.is_none() {
                    rows::bind(connection, project, conversation, id)?;
                }
            }
            Ok(())
        })?;
        shelf.write(Worth::Bookkeeping, |connection, project| rows::erase(connection, project, id))
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<Task> {
        let title = super::naming::checked_title(title)?;
        self.change(id, Worth::Precious, |task| {
            task.title.clone_from(&title);
            Ok(())
        })
    }

    /// An archived task is bound to no conversation.
    pub fn set_archived(&self, id: &str, archived: bool) -> Result<Task> {
        self.change(id, Worth::Precious, |task| {
            let refusal = match archived {
                true => message!("Task {id} is already archived.", id),
                false => message!("Task {id} is not archived.", id),
            };
            ensure!(task.archived != archived || task.is_trashed(), refusal);
            (task.archived, task.trashed_at) = (archived, None);
            Ok(())
        })
    }

    pub fn trash(&self, id: &str) -> Result<Task> {
        self.change(id, Worth::Precious, |task| {
            ensure!(!task.is_trashed(), message!("Task {id} is in the trash already.", id));
            (task.archived, task.trashed_at) = (true, Some(Timestamp::now()));
            Ok(())
        })
    }

    /// Removes a task that is in the trash for good, with its journal and from the backups too.
    pub fn purge(&self, id: &str) -> Result<()> {
        if !self.saved.store.purge_unreadable::<Task>("tasks", self.saved.project, id)? {
            ensure!(self.get(id)?.task.is_trashed(), message!("Task {id} is not in the trash. Delete it first.", id));
        }
        // The journal goes first, so that an interrupted purge leaves a task to purge again.
        self.journal.erase(&[id])?;
        if self.find(id)?.is_some() {
            self.saved.write(Worth::Precious, |connection, project| rows::erase(connection, project, id))?;
            self.saved.store.scrub()?;
        }
        Ok(())
    }

    /// Approves the tasks that came with the repository, and says how many there were.
    pub fn trust(&self, only: Option<&str>) -> Result<usize> {
        self.saved.write(Worth::Precious, |connection, project| rows::trust(connection, project, only))
    }

    /// Approves a task, unless it has changed since the user was shown it with this [`Task::digest`].
    pub fn trust_as_shown(&self, id: &str, digest: &str) -> Result<()> {
        self.saved.write(Worth::Precious, |connection, project| {
            ensure!(existing(connection, project, id)?.task.digest() == digest, Conflict);
            rows::trust(connection, project, Some(id)).map(drop)
        })
    }

    fn recorded(&self) -> Option<Shelf<'a>> {
        Some(Shelf { store: self.journal.store, project: self.journal.space()? })
    }

    fn shelves(&self) -> impl Iterator<Item = Shelf<'a>> {
        [self.saved].into_iter().chain(self.recorded())
    }

    /// Holds and saved tasks go on working when the other file cannot be read. `doctor` checks that file itself.
    fn read_recorded<T: Default>(&self, work: impl Fn(&Connection, ProjectId) -> Result<T>) -> T {
        self.recorded().and_then(|shelf| shelf.read(work).ok()).unwrap_or_default()
    }

    fn locate(&self, id: &str) -> Result<Option<(Shelf<'a>, Row)>> {
        for shelf in self.shelves() {
            if let Some(row) = shelf.read(|connection, project| rows::get(connection, project, id))? {
                return Ok(Some((shelf, row)));
            }
        }
        Ok(None)
    }

    fn shelf_of(&self, id: &str) -> Result<Shelf<'a>> {
        Ok(self.locate(id)?.with_context(|| no_task(id))?.0)
    }
}

fn new_row(mut task: Task) -> Result<Row> {
    let now = Timestamp::now();
    task.id = format!("tsk_{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
    (task.created_at, task.updated_at, task.last_active_at) = (now, now, now);
    Ok(Row { trusted: true, task: masked::copy(&task)? })
}

fn existing(connection: &Connection, project: ProjectId, id: &str) -> Result<Row> {
    rows::get(connection, project, id)?.with_context(|| no_task(id))
}

fn no_task(id: &str) -> Message {
    message!("No task has the id {id}.", id)
}

/// Without repeats, of which the first stays.
fn latest_first<T>(mut items: Vec<T>, task_of: impl Fn(&T) -> &Task) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(task_of(item).id.clone()));
    items.sort_by_key(|item| Reverse(task_of(item).last_active_at));
    items
}
