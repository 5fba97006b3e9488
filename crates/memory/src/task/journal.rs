//! The recorded moments of a project's tasks. They are private: no export and no shared file holds them.

use std::cell::OnceCell;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use throughline_base::message;
use throughline_base::text::terms::Analyzer;

use super::moment::{self, Moment, MomentKind};
use super::rows;
use crate::store::projects::ProjectId;
use crate::store::{Store, Worth};

/// Of a task's moments, notes aside.
const MAX_RECORD_BYTES: usize = 96 * 1024;
const MAX_NOTE_BYTES: usize = 32 * 1024;
/// With fewer moments than this, and within the size, a record is not even read to see what could go.
const UNTRIMMED_MOMENTS: usize = 60;
const COLUMNS: &str = "key, task, conversation, at, kind, subject, text, detail";

pub struct Journal<'a> {
    memory: &'a Store,
    pub(super) store: &'a Store,
    project: ProjectId,
    space: OnceCell<ProjectId>,
}

pub struct Filed {
    key: i64,
    pub task: String,
    pub conversation: String,
    pub moment: Moment,
}

impl<'a> Journal<'a> {
    pub(super) fn new(memory: &'a Store, store: &'a Store, project: ProjectId) -> Journal<'a> {
        Journal { memory, store, project, space: OnceCell::new() }
    }

    /// The number under which this project's rows are filed, if it has any.
    ///
    /// It is random, and not the project's id, because the ids start again when the other file is lost or restored,
    /// and one project would then be shown another's conversations.
    pub(super) fn space(&self) -> Option<ProjectId> {
        if self.space.get().is_none() && self.store.exists() {
            let spaces = self.memory.read(|connection| spaces(connection, self.project)).ok()?;
            let (&first, joined) = spaces.split_first()?;
            for &other in joined {
                // If that cannot be written now, a later request tries again.
                let _ = self.memory.if_free(|| self.store.if_free(|| self.take_over(other, first)));
            }
            let _ = self.space.set(first);
        }
        self.space.get().copied()
    }

    pub fn exists(&self) -> bool {
        self.space().is_some()
    }

    pub(super) fn space_to_fill(&self) -> Result<ProjectId> {
        if let Some(space) = self.space() {
            return Ok(space);
        }
        let space = self.memory.write(Worth::Precious, |connection| {
            if spaces(connection, self.project)?.is_empty() {
                connection
                    .execute("INSERT INTO meta VALUES ('work ' || (abs(random() >> 1) + 1), ?)", [self.project])?;
            }
            Ok(spaces(connection, self.project)?[0])
        })?;
        Ok(*self.space.get_or_init(|| space))
    }

    /// Two projects that have been joined each bring a space.
    fn take_over(&self, from: ProjectId, into: ProjectId) -> Result<()> {
        self.store.write(Worth::Precious, |connection| {
            for table in ["tasks", "bindings", "moments"] {
                connection
                    .execute(&format!("UPDATE OR REPLACE {table} SET project = ? WHERE project = ?"), [into, from])?;
            }
            Ok(())
        })?;
        let forget = "DELETE FROM meta WHERE key = 'work ' || ?";
        self.memory.write(Worth::Bookkeeping, |connection| Ok(connection.execute(forget, [from]).map(drop)?))
    }

    /// Oldest first.
    pub fn of(&self, task: &str) -> Result<Vec<Moment>> {
        let Some(space) = self.space() else { return Ok(Vec::new()) };
        let filed = self.store.read(|connection| of_task(connection, space, task))?;
        Ok(filed.into_iter().map(|filed| filed.moment).collect())
    }

    pub fn add(&self, task: &str, conversation: &str, moments: &[Moment], worth: Worth) -> Result<()> {
        let space = self.space_to_fill()?;
        self.store.write(worth, |connection| {
            let mut analyzer = Analyzer::default();
            for moment in moments {
                insert(connection, space, task, conversation, moment, &mut analyzer)?;
            }
            if moments.iter().any(Moment::is_note) {
                let filed = of_task(connection, space, task)?;
                let bytes: usize = filed.iter().filter(|it| it.moment.is_note()).map(|it| it.moment.bytes()).sum();
                ensure!(
                    bytes <= MAX_NOTE_BYTES,
                    message!("The notes of a task may come to 32 KB, so this one was not saved.")
                );
            }
            trim(connection, space, task)
        })
    }

    /// What `conversation` has filed under the task `from` since `time` turns out to belong to the task `to`.
    pub fn refile(&self, conversation: &str, time: Timestamp, from: &str, to: &str) -> Result<()> {
        let Some(space) = self.space() else { return Ok(()) };
        let update = "UPDATE moments SET task = ? WHERE project = ? AND task = ? AND conversation = ? AND at >= ?";
        let values = (to, space, from, conversation, time.as_microsecond());
        self.store.write(Worth::Bookkeeping, |connection| Ok(connection.execute(update, values).map(drop)?))
    }

    /// Of the moments that hold at least `least_share` of these search terms, those that match best.
    pub fn search(&self, terms: &[&str], least_share: f32, limit: u32) -> Result<Vec<Filed>> {
        let Some(space) = self.space().filter(|_| !terms.is_empty()) else { return Ok(Vec::new()) };
        // Quoted, so that no word of a question is taken for an operator.
        let quoted: Vec<String> = terms.iter().map(|term| format!("\"{}\"", term.replace('"', ""))).collect();
        // Ranking costs ten times as much as counting, so only those that hold enough are ranked.
        let query = format!(
            "SELECT {COLUMNS} FROM moment_terms CROSS JOIN moments ON key = moment_terms.rowid
             WHERE moment_terms MATCH ? AND +moment_terms.rowid IN (SELECT value FROM json_each(?)) AND project = ?
             ORDER BY bm25(moment_terms), key LIMIT ?"
        );
        self.store.read(|connection| match holding(connection, &quoted, least_share)? {
            keys if keys.is_empty() => Ok(Vec::new()),
            keys => select(connection, &query, (quoted.join(" OR "), serde_json::to_string(&keys)?, space, limit)),
        })
    }

    /// Removes the journals of these tasks for good, and those of the tasks that are only recorded.
    /// Returns how many tasks had anything to remove.
    pub fn erase(&self, tasks: &[&str]) -> Result<usize> {
        let Some(space) = self.space().filter(|_| !tasks.is_empty()) else { return Ok(0) };
        let erased = self.store.write(Worth::Precious, |connection| {
            let mut erased = 0;
            for task in tasks {
                let moments =
                    connection.execute("DELETE FROM moments WHERE project = ? AND task = ?", (space, task))?;
                erased += usize::from(moments > 0 || rows::get(connection, space, task)?.is_some());
                rows::erase(connection, space, task)?;
            }
            // Until the index is merged, it only marks their terms as deleted.
            connection.execute("INSERT INTO moment_terms (moment_terms) VALUES ('optimize')", [])?;
            Ok(erased)
        })?;
        self.store.scrub().map(|()| erased)
    }
}

/// The keys of the moments, in any project, that hold at least `least_share` of the `quoted` terms.
fn holding(connection: &Connection, quoted: &[String], least_share: f32) -> Result<Vec<i64>> {
    let mut select = connection.prepare_cached("SELECT rowid FROM moment_terms WHERE moment_terms MATCH ?")?;
    let mut keys: Vec<i64> = Vec::new();
    for term in quoted {
        for key in select.query_map([term], |row| row.get(0))? {
            keys.push(key?);
        }
    }
    // Each term's keys are in order already, which a stable sort makes use of.
    keys.sort();
    let enough = keys.chunk_by(i64::eq).filter(|held| held.len() as f32 / quoted.len() as f32 >= least_share);
    Ok(enough.map(|held| held[0]).collect())
}

fn spaces(connection: &Connection, project: ProjectId) -> Result<Vec<ProjectId>> {
    let query = "SELECT CAST(substr(key, 6) AS INTEGER) FROM meta WHERE key GLOB 'work *' AND value = ? ORDER BY 1";
    Ok(connection.prepare_cached(query)?.query_map([project], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

fn select(connection: &Connection, query: &str, params: impl rusqlite::Params) -> Result<Vec<Filed>> {
    let mut select = connection.prepare_cached(query)?;
    let (mut rows, mut found) = (select.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        // A row that cannot be read, such as one of a kind that a later release added, is passed over.
        found.extend(filed(row).ok());
    }
    Ok(found)
}

fn filed(row: &rusqlite::Row) -> Result<Filed> {
    let moment = Moment {
        at: Timestamp::from_microsecond(row.get("at")?)?,
        kind: serde_plain::from_str::<MomentKind>(&row.get::<_, String>("kind")?)?,
        text: row.get("text")?,
        detail: row.get("detail")?,
        subject: row.get("subject")?,
    };
    Ok(Filed { key: row.get("key")?, task: row.get("task")?, conversation: row.get("conversation")?, moment })
}

fn of_task(connection: &Connection, space: ProjectId, task: &str) -> Result<Vec<Filed>> {
    select(
        connection,
        &format!("SELECT {COLUMNS} FROM moments WHERE project = ? AND task = ? ORDER BY at, key"),
        (space, task),
    )
}

fn insert(
    connection: &Connection,
    space: ProjectId,
    task: &str,
    conversation: &str,
    moment: &Moment,
    analyzer: &mut Analyzer,
) -> Result<()> {
    let Moment { at, kind, text, detail, subject } = moment;
    if !subject.is_empty() {
        let mut delete =
            connection.prepare_cached("DELETE FROM moments WHERE project = ? AND task = ? AND subject = ?")?;
        delete.execute((space, task, subject))?;
    }
    let (at, kind, bytes) = (at.as_microsecond(), serde_plain::to_string(kind)?, moment.bytes() as i64);
    connection.prepare_cached("INSERT INTO moments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute((
        space,
        task,
        conversation,
        at,
        kind,
        subject,
        bytes,
        text,
        detail,
    ))?;
    let mut terms = String::new();
    analyzer.append(text, &mut terms);
    analyzer.append(detail, &mut terms);
    let mut index = connection.prepare_cached("INSERT INTO moment_terms (rowid, terms) VALUES (?, ?)")?;
    index.execute((connection.last_insert_rowid(), terms))?;
    Ok(())
}

fn trim(connection: &Connection, space: ProjectId, task: &str) -> Result<()> {
    let mut measure =
        connection.prepare_cached("SELECT count(*), total(bytes) FROM moments WHERE project = ? AND task = ?")?;
    let (count, bytes): (i64, f64) = measure.query_row((space, task), |row| Ok((row.get(0)?, row.get(1)?)))?;
    if count as usize <= UNTRIMMED_MOMENTS && bytes as usize <= MAX_RECORD_BYTES {
        return Ok(());
    }
    let (keys, moments): (Vec<i64>, Vec<Moment>) =
        of_task(connection, space, task)?.into_iter().map(|filed| (filed.key, filed.moment)).unzip();
    for at in moment::to_drop(&moments, MAX_RECORD_BYTES) {
        connection.prepare_cached("DELETE FROM moments WHERE key = ?")?.execute([keys[at]])?;
    }
    Ok(())
}
