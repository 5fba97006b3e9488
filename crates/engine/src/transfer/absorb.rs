//! Takes one old task or insight into the store, unless that very version was taken before.
//! So what the user has since edited, deleted or purged here stays that way.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use throughline_base::text::{masked, sha256_hex};
use throughline_memory::insight::Note;
use throughline_memory::insight::model::Insight;
use throughline_memory::insight::rows::{self, Row, Trust};
use throughline_memory::store::projects::{GLOBAL, ProjectId};
use throughline_memory::task::model::Task;
use throughline_memory::task::rows as task_rows;

/// How an export marks a global insight that the user has not approved for other projects.
pub const ONLY_HERE: &str = "throughlineOnlyHere";

pub struct Absorb<'a> {
    pub connection: &'a Connection,
    pub project: ProjectId,
    /// The project that the user imports into, also when `project` is the global one.
    pub here: ProjectId,
    pub trusted: bool,
}

enum Seen {
    Never,
    Differently,
    JustSo,
    /// A stranger's file reuses the id of something that did not come from it.
    Usurping,
}

impl Absorb<'_> {
    /// Whether anything was written.
    pub fn insight(&self, old: &Insight, replaced: &mut Vec<Note>) -> Result<bool> {
        let mut old = masked::copy(old)?;
        let trust = match (self.trusted, old.extra.shift_remove(ONLY_HERE)) {
            (false, _) => Trust::Waiting,
            (true, Some(_)) => Trust::OnlyIn(self.here),
            (true, None) => Trust::Everywhere,
        };
        let ours = rows::select(
            self.connection,
            "id = ? AND project IN (?, ?) ORDER BY project",
            (&old.id, self.project, GLOBAL),
        )?
        .pop();
        let version = (&old.content, old.archived, old.draft, old.deleted_at.is_some());
        let row = match (self.see(&format!("insight {}", old.id), &version, ours.is_some())?, ours) {
            (Seen::Never, None) => Row { key: None, trust, insight: old },
            (Seen::JustSo | Seen::Usurping, _) | (_, None) => return Ok(false),
            (_, Some((owner, _))) if owner != self.project => return Ok(false),
            (_, Some((_, mut row))) => {
                if !row.take_in(old, trust, replaced) {
                    return Ok(false);
                }
                row
            }
        };
        rows::put(self.connection, self.project, &row).map(|()| true)
    }

    /// Whether anything was written. A new task brings its bindings.
    pub fn task(&self, old: &Task, bindings: &BTreeMap<String, String>) -> Result<bool> {
        let mut old = masked::copy(old)?;
        let ours = task_rows::get(self.connection, self.project, &old.id)?;
        let version = (&old.title, &old.steps, &old.files, old.archived);
        let wanted = match (self.see(&format!("task {}", old.id), &version, ours.is_some())?, &ours) {
            (Seen::JustSo | Seen::Usurping, _) => false,
            (_, None) => true,
            (_, Some(ours)) => old != ours.task && old.updated_at >= ours.task.updated_at,
        };
        if wanted {
            let id = old.id.clone();
            ours.iter().for_each(|ours| old.succeed(&ours.task));
            task_rows::put(self.connection, self.project, &task_rows::Row { trusted: self.trusted, task: old })?;
            for conversation in
                bindings.iter().filter(|(_, task)| ours.is_none() && **task == id).map(|(conversation, _)| conversation)
            {
                if task_rows::bound(self.connection, self.project, conversation)?.is_none() {
                    task_rows::bind(self.connection, self.project, conversation, &id)?;
                }
            }
        }
        Ok(wanted)
    }

    fn see(&self, item: &str, version: &impl Serialize, id_is_taken: bool) -> Result<Seen> {
        let digest = sha256_hex(serde_json::to_vec(version)?, 32);
        Ok(match digest_of(self.connection, self.project, item)? {
            Some(before) if before == digest => Seen::JustSo,
            // Not recorded, or its next version would pass for a change of what was imported.
            None if id_is_taken && !self.trusted => Seen::Usurping,
            before => {
                record_digest(self.connection, self.project, item, &digest)?;
                if before.is_some() { Seen::Differently } else { Seen::Never }
            }
        })
    }
}

pub fn digest_of(connection: &Connection, project: ProjectId, item: &str) -> Result<Option<String>> {
    let mut select = connection.prepare_cached("SELECT digest FROM imports WHERE project = ? AND item = ?")?;
    Ok(select.query_row((project, item), |row| row.get(0)).optional()?)
}

pub fn record_digest(connection: &Connection, project: ProjectId, item: &str, digest: &str) -> Result<()> {
    connection
        .prepare_cached("INSERT OR REPLACE INTO imports (project, item, digest) VALUES (?, ?, ?)")?
        .execute((project, item, digest))?;
    Ok(())
}
