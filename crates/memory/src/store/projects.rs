//! The projects, and the places where each has been seen.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params};
use serde::Serialize;
use throughline_base::panics::lock;
use throughline_base::project::fingerprint::Fingerprint;

use super::faults::Unwritable;
pub use super::project_id::{GLOBAL, ProjectId};
use super::recognition::{Place, clone_of, is_still_there, recognise};
use super::records::json_column;
use super::wait::Wait;
use super::worth::Worth;
use super::{Purpose, Request, Store, meta};

/// Stands for any project that is not on record yet; it owns nothing.
const UNSAVED: ProjectId = -1;

#[derive(Serialize)]
pub struct Summary {
    pub id: ProjectId,
    /// Where it was seen, the latest first.
    pub paths: Vec<PathBuf>,
    pub remote: Option<String>,
    pub tasks: u32,
    pub insights: u32,
}

impl Store {
    /// The project of the checkout at `root`, for reading. Makes no store where there is none.
    pub fn find_project(&self, root: &Path) -> Result<ProjectId> {
        if self.exists() { self.project(root) } else { Ok(UNSAVED) }
    }

    /// The project of the checkout at `root`, recorded if it is new.
    pub fn project(&self, root: &Path) -> Result<ProjectId> {
        let is_catching_up = self.start_afresh_unless_catching_up();
        if let Some((_, project)) = lock(&self.request).found.as_ref().filter(|(known, _)| known == root) {
            return Ok(*project);
        }
        let project = self.look_up(root, is_catching_up)?;
        if project != UNSAVED {
            lock(&self.request).found = Some((root.to_owned(), project));
        }
        Ok(project)
    }

    fn look_up(&self, root: &Path, is_catching_up: bool) -> Result<ProjectId> {
        let mut here = Fingerprint::glance(root);
        let last = self.read(|connection| unchanged(connection, &here))?;
        if let Some(last) = last.filter(|last| last.fingerprint.first_commit().is_some() || !here.may_have_commits()) {
            return Ok(last.project);
        }
        // git is asked outside the transaction, which would keep every other process waiting.
        here.ask_git(root);
        let places = self.read(|connection| places(connection, "", []))?;
        let known = recognise(&here, root, &places);
        if let Some(known) = known.filter(|known| !is_news(&here, &known.fingerprint)) {
            return Ok(known.project);
        }
        let twin = known.and_then(|known| twin_of(known, &here, root, &places));
        let record = || self.write(Worth::Bookkeeping, |connection| record(connection, &here, known, twin));
        let recorded =
            if is_catching_up { self.with_purpose(Purpose::Postponable(Wait::Moment), record) } else { record() };
        // A store that cannot be written can still be read.
        match (recorded, known) {
            (Ok(project), _) => Ok(project),
            (Err(_), Some(known)) => Ok(known.project),
            (Err(error), None) if is_catching_up && error.is::<Unwritable>() => {
                lock(&self.request).has_unrecorded_project = true;
                Ok(UNSAVED)
            }
            (Err(error), None) => Err(error),
        }
    }

    /// Whether it is catching up. A project that is to be saved to must be the file's, whatever an earlier read met.
    fn start_afresh_unless_catching_up(&self) -> bool {
        let mut request = lock(&self.request);
        if request.purpose == Purpose::Saving {
            *request = Request::default();
        }
        request.purpose == Purpose::CatchingUp
    }
}

/// False also when git has just failed to tell what is on record already.
fn is_news(here: &Fingerprint, known: &Fingerprint) -> bool {
    let is_same_place = here.path == known.path && here.mark() == known.mark();
    let knows_less = here.may_have_commits() && here.first_commit().is_none() && known.first_commit().is_some();
    !is_same_place || (here != known && !knows_less)
}

/// The project that `known` turns out to be a clone of, now that its history is known for the first time.
fn twin_of(known: &Place, here: &Fingerprint, root: &Path, places: &[Place]) -> Option<ProjectId> {
    let (own, others): (Vec<Place>, Vec<Place>) =
        places.iter().cloned().partition(|place| place.project == known.project);
    if here.first_commit().is_none() || own.iter().any(|place| place.fingerprint.first_commit().is_some()) {
        return None;
    }
    clone_of(here, root, &others).map(|place| place.project)
}

fn record(
    connection: &Connection,
    here: &Fingerprint,
    known: Option<&Place>,
    twin: Option<ProjectId>,
) -> Result<ProjectId> {
    // Another process may have got here first.
    if let Some(last) = unchanged(connection, here)?.filter(|last| known.is_none_or(|known| known.key != last.key)) {
        return Ok(last.project);
    }
    let Some(known) = known else {
        let project = connection.query_row("INSERT INTO projects DEFAULT VALUES RETURNING id", [], |row| row.get(0))?;
        return add_place(connection, project, here).map(|()| project);
    };
    let there = &known.fingerprint;
    // The first commit of a repository whose git folder is gone stays on record, for a fresh clone.
    if (there.path == here.path || !is_still_there(there))
        && (there.first_commit().is_none() || here.first_commit().is_some())
    {
        connection.execute("DELETE FROM places WHERE key = ?", [known.key])?;
    }
    add_place(connection, known.project, here)?;
    match twin {
        Some(twin) if connection.prepare("SELECT 1 FROM projects WHERE id = ?")?.exists([twin])? => {
            merge(connection, known.project, twin).map(|()| twin)
        }
        _ => Ok(known.project),
    }
}

/// The place last seen at this path, if nothing about it has changed.
fn unchanged(connection: &Connection, here: &Fingerprint) -> Result<Option<Place>> {
    let stamp = |fingerprint: &Fingerprint| fingerprint.repository.as_ref().map(|repository| repository.stamp.clone());
    let latest = places(connection, "WHERE path = ?", [here.path.to_string_lossy()])?.into_iter().next();
    Ok(latest.filter(|place| place.fingerprint.mark() == here.mark() && stamp(&place.fingerprint) == stamp(here)))
}

fn places(connection: &Connection, filter: &str, params: impl Params) -> Result<Vec<Place>> {
    let mut select =
        connection.prepare_cached(&format!("SELECT key, project, data FROM places {filter} ORDER BY key DESC"))?;
    let (mut rows, mut places) = (select.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        if let Some(fingerprint) = json_column(row, "data")? {
            places.push(Place { key: row.get("key")?, project: row.get("project")?, fingerprint });
        }
    }
    Ok(places)
}

fn add_place(connection: &Connection, project: ProjectId, here: &Fingerprint) -> Result<()> {
    let values = (project, here.path.to_string_lossy(), serde_json::to_string(here)?);
    connection.execute("INSERT INTO places (project, path, data) VALUES (?, ?, ?)", values)?;
    Ok(())
}

pub fn list(connection: &Connection) -> Result<Vec<Summary>> {
    let places = places(connection, "", [])?;
    let mut select = connection.prepare(
        "SELECT id, (SELECT count(*) FROM tasks WHERE project = projects.id),
                (SELECT count(*) FROM insights WHERE project = projects.id AND id NOT LIKE 'mirror %')
         FROM projects ORDER BY id",
    )?;
    let summaries = select.query_map([], |row| {
        let id = row.get(0)?;
        let own = || places.iter().filter(|place| place.project == id).map(|place| &place.fingerprint);
        let mut paths: Vec<PathBuf> = own().map(|place| place.path.clone()).collect();
        paths.dedup();
        let remote = own().find_map(Fingerprint::remote).map(String::from);
        Ok(Summary { id, paths, remote, tasks: row.get(1)?, insights: row.get(2)? })
    })?;
    Ok(summaries.collect::<rusqlite::Result<_>>()?)
}

/// Makes `from` a part of `into`, with all that it holds. An id that both have is kept twice, one with a suffix.
pub fn merge(connection: &Connection, from: ProjectId, into: ProjectId) -> Result<()> {
    ensure!(from != into, "This folder already belongs to project {into}.");
    for table in ["insights", "tasks"] {
        connection.execute_batch(&format!(
            "DELETE FROM {table} AS mine WHERE project = {from}
                AND EXISTS (SELECT 1 FROM {table} WHERE project = {into} AND id = mine.id AND data = mine.data);
             UPDATE OR IGNORE {table} SET project = {into} WHERE project = {from};
             UPDATE {table} SET project = {into}, id = id || '_{from}',
                data = iif(json_valid(data), json_set(data, '$.id', id || '_{from}'), data)
                WHERE project = {from};"
        ))?;
    }
    for table in ["places", "bindings", "imports"] {
        connection.execute(&format!("UPDATE OR REPLACE {table} SET project = ? WHERE project = ?"), [into, from])?;
    }
    rename_inside_insights(connection, from, into)?;
    super::rules::merge(connection, from, into)?;
    connection.execute("UPDATE meta SET value = ? WHERE key GLOB 'work *' AND value = ?", [into, from])?;
    connection.execute("DELETE FROM projects WHERE id = ?", [from])?;
    meta::new_epoch(connection)
}

/// An insight names the projects in which it works until it is approved, and those in which its versions are anchored.
fn rename_inside_insights(connection: &Connection, from: ProjectId, into: ProjectId) -> Result<()> {
    for (column, member) in [("trust", "onlyIn"), ("data", "worksIn"), ("data", "anchoredIn")] {
        let update = format!("UPDATE insights SET {column} = replace({column}, ?1, ?2) WHERE instr({column}, ?1)");
        for end in [',', '}'] {
            // Quotes inside a text are escaped, so this matches only members, at any depth.
            connection.execute(&update, [from, into].map(|project| format!("\"{member}\":{project}{end}")))?;
        }
    }
    Ok(())
}

/// Whether the user has approved whatever memory this project's repository brings.
pub fn trusts_always(connection: &Connection, project: ProjectId) -> Result<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM projects WHERE id = ? AND trusts_always")?.exists([project])?)
}

pub fn set_trusts_always(connection: &Connection, project: ProjectId, always: bool) -> Result<()> {
    connection.execute("UPDATE projects SET trusts_always = ? WHERE id = ?", (always, project))?;
    Ok(())
}
