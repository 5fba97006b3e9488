//! Tasks and bindings as rows of the store.

use anyhow::Result;
use rusqlite::{Connection, Params};

use super::model::Task;
use crate::store::projects::ProjectId;
use crate::store::{json_column, json_text};

/// The conversation of commands that name none. With a suffix, it is that of one checkout.
pub const COMMAND_LINE: &str = "cli";

#[derive(Clone)]
pub struct Row {
    /// False for one that may have come with the repository, until the user approves it.
    pub trusted: bool,
    pub task: Task,
}

fn select(connection: &Connection, condition: &str, params: impl Params) -> Result<Vec<Row>> {
    let mut select = connection.prepare_cached(&format!("SELECT trusted, data FROM tasks WHERE {condition}"))?;
    let (mut rows, mut found) = (select.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        let trusted = row.get("trusted")?;
        found.extend(json_column(row, "data")?.map(|task| Row { trusted, task }));
    }
    Ok(found)
}

pub fn all(connection: &Connection, project: ProjectId) -> Result<Vec<Row>> {
    select(connection, "project = ?", [project])
}

fn tasks(connection: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
    Ok(select(connection, condition, params)?.into_iter().map(|row| row.task).collect())
}

/// The saved tasks that may be unfinished. The search for the text spares parsing the others.
pub fn perhaps_unfinished(connection: &Connection, project: ProjectId) -> Result<Vec<Task>> {
    let condition = r#"project = ? AND trusted AND NOT archived AND (instr(data, '"status":"pending"')
        OR instr(data, '"status":"in_progress"') OR instr(data, '"steps":[]') OR instr(data, '"reopened":true'))"#;
    tasks(connection, condition, [project])
}

/// Among the recorded tasks, by their indexes: the latest that are unfinished, on `branch` and anywhere.
pub fn latest_unfinished(
    connection: &Connection,
    project: ProjectId,
    branch: Option<&str>,
    limit: u32,
) -> Result<Vec<Task>> {
    let unfinished = r#"project = ?1 AND NOT archived AND NOT instr(data, '"committed":true')"#;
    let latest = "ORDER BY data ->> 'lastActiveAt' DESC LIMIT ?2";
    let on_branch = format!("{unfinished} AND data ->> '$.standing.branch' = ?3 {latest}");
    let mut found = tasks(connection, &on_branch, (project, limit, branch))?;
    found.extend(tasks(connection, &format!("{unfinished} {latest}"), (project, limit))?);
    Ok(found)
}

pub fn count(connection: &Connection, project: ProjectId) -> Result<usize> {
    let mut count = connection.prepare_cached("SELECT count(*) FROM tasks WHERE project = ?")?;
    Ok(count.query_row([project], |row| row.get::<_, u32>(0))? as usize)
}

pub fn planned_in(connection: &Connection, project: ProjectId, conversation: &str) -> Result<Vec<Task>> {
    // The search for the text spares parsing every task of the project.
    let quoted = serde_json::to_string(conversation)?;
    let rows = select(connection, "project = ? AND trusted AND instr(data, ?)", (project, quoted))?;
    Ok(rows.into_iter().map(|row| row.task).filter(|task| task.planned_in.as_deref() == Some(conversation)).collect())
}

pub fn erase(connection: &Connection, project: ProjectId, id: &str) -> Result<()> {
    connection.execute("DELETE FROM tasks WHERE project = ? AND id = ?", (project, id))?;
    connection.execute("DELETE FROM bindings WHERE project = ? AND task = ?", (project, id))?;
    Ok(())
}

pub fn get(connection: &Connection, project: ProjectId, id: &str) -> Result<Option<Row>> {
    Ok(select(connection, "project = ? AND id = ?", (project, id))?.pop())
}

pub fn put(connection: &Connection, project: ProjectId, row: &Row) -> Result<()> {
    let mut upsert = connection.prepare_cached(
        "INSERT INTO tasks (project, id, trusted, archived, data) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET trusted = ?3, archived = ?4, data = ?5",
    )?;
    upsert.execute((project, &row.task.id, row.trusted, row.task.archived, json_text(&row.task)?))?;
    if row.task.archived {
        connection.execute("DELETE FROM bindings WHERE project = ? AND task = ?", (project, &row.task.id))?;
    }
    Ok(())
}

pub fn trust(connection: &Connection, project: ProjectId, only: Option<&str>) -> Result<usize> {
    let update = "UPDATE tasks SET trusted = 1 WHERE project = ? AND NOT trusted AND id = coalesce(?, id)";
    Ok(connection.execute(update, (project, only))?)
}

/// Store format 1 has one binding for the command line in all checkouts. It serves those that have none of their own.
fn inherited_from(conversation: &str) -> &str {
    conversation.split_once(' ').filter(|(kind, _)| *kind == COMMAND_LINE).map_or(conversation, |(kind, _)| kind)
}

pub fn bound(connection: &Connection, project: ProjectId, conversation: &str) -> Result<Option<Task>> {
    let condition = "project = ?1 AND trusted AND id = coalesce(
        (SELECT task FROM bindings WHERE project = ?1 AND conversation = ?2),
        (SELECT task FROM bindings WHERE project = ?1 AND conversation = ?3))";
    Ok(select(connection, condition, (project, conversation, inherited_from(conversation)))?.pop().map(|row| row.task))
}

pub fn conversations_of(connection: &Connection, project: ProjectId, task: &str) -> Result<Vec<String>> {
    let mut select = connection.prepare("SELECT conversation FROM bindings WHERE project = ? AND task = ?")?;
    Ok(select.query_map((project, task), |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

/// Each conversation with its task.
pub fn bindings(connection: &Connection, project: ProjectId) -> Result<Vec<(String, String)>> {
    let mut select = connection.prepare("SELECT conversation, task FROM bindings WHERE project = ?")?;
    Ok(select.query_map([project], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<rusqlite::Result<_>>()?)
}

pub fn bind(connection: &Connection, project: ProjectId, conversation: &str, task: &str) -> Result<()> {
    connection.execute(
        "INSERT OR REPLACE INTO bindings (project, conversation, task) VALUES (?, ?, ?)",
        (project, conversation, task),
    )?;
    Ok(())
}

pub fn unbind(connection: &Connection, project: ProjectId, conversation: &str) -> Result<()> {
    let delete = "DELETE FROM bindings WHERE project = ? AND conversation IN (?, ?)";
    connection.execute(delete, (project, conversation, inherited_from(conversation)))?;
    Ok(())
}
