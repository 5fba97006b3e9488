//! Insights as rows of the store. Every write of their text passes through [`put`].

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};

use super::library::StoredInsight;
use super::likeness::gist;
use super::model::{BESIDE_OWN, Insight, Scope};
use crate::store::projects::{GLOBAL, ProjectId};
use crate::store::{json_column, json_text, meta};

/// Where the user lets an insight reach a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trust {
    Everywhere,
    /// A global insight that a model wrote, which works in that project until the user approves it.
    OnlyIn(ProjectId),
    /// It may have come with a repository.
    Waiting,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// `None` until it is stored. It stays the same when the insight changes scope.
    pub key: Option<i64>,
    pub trust: Trust,
    pub insight: Insight,
}

/// Stores `row` for `project`, or for everyone if its scope is global.
pub fn put(connection: &Connection, project: ProjectId, row: &Row) -> Result<()> {
    let insight = &row.insight;
    let owner = if insight.scope == Scope::Global { GLOBAL } else { project };
    // An insight can have a private row and any number of mirrors.
    let id = insight.mirrors.as_ref().map_or_else(|| insight.id.clone(), |version| format!("mirror {version}"));
    let (trust, data) = (serde_json::to_string(&row.trust)?, json_text(insight)?);
    let mut upsert = connection.prepare_cached(
        "INSERT INTO insights (key, project, id, revision, gist, trust, data) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (key) DO UPDATE SET project = ?2, id = ?3, revision = ?4, gist = ?5, trust = ?6, data = ?7",
    )?;
    upsert.execute((row.key, owner, id, meta::next_revision(connection)?, gist(&insight.content), trust, data))?;
    Ok(())
}

/// As [`put`] after [`Insight::count_hit`], without the cost of writing the rest anew, which a search would wait for.
pub(super) fn count_hit(connection: &Connection, entry: &StoredInsight, now: Timestamp) -> Result<()> {
    let mut update = connection.prepare_cached(
        "UPDATE insights SET revision = ?, data = json_set(data, '$.hitCount', json(?), '$.lastHitAt', ?) WHERE key = ?",
    )?;
    // As text, because an imported count may be past SQLite's integers.
    let hits = entry.stored().hit_count.saturating_add(1).to_string();
    update.execute((meta::next_revision(connection)?, hits, now.to_string(), entry.key))?;
    Ok(())
}

/// The rows that match an SQL condition, each with the project that owns it.
pub fn select(connection: &Connection, condition: &str, params: impl Params) -> Result<Vec<(ProjectId, Row)>> {
    let mut found = Vec::new();
    each(connection, condition, params, |row| {
        let owner = row.get("project")?;
        found.extend(parsed(row)?.map(|row| (owner, row)));
        Ok(())
    })?;
    Ok(found)
}

/// Gives `take` the key of each row that matches, and its insight unless `project` has no sight of it.
pub(super) fn each_seen_by(
    connection: &Connection,
    project: ProjectId,
    condition: &str,
    params: impl Params,
    mut take: impl FnMut(i64, Option<StoredInsight>),
) -> Result<()> {
    each(connection, condition, params, |row| {
        let key = row.get("key")?;
        let seen = if [project, GLOBAL].contains(&row.get("project")?) { parsed(row)? } else { None };
        let entry = seen.map(|Row { trust, mut insight, .. }| {
            if insight.mirrors.is_some() {
                // The first release stored a mirror under the id that it was listed by.
                insight.id.truncate(insight.id.trim_end_matches(BESIDE_OWN).len());
            }
            StoredInsight::new(key, trust, project, insight.into())
        });
        take(key, entry);
        Ok(())
    })
}

fn each(
    connection: &Connection,
    condition: &str,
    params: impl Params,
    mut take: impl FnMut(&rusqlite::Row) -> Result<()>,
) -> Result<()> {
    let mut select =
        connection.prepare_cached(&format!("SELECT key, project, trust, data FROM insights WHERE {condition}"))?;
    let mut rows = select.query(params)?;
    while let Some(row) = rows.next()? {
        take(row)?;
    }
    Ok(())
}

fn parsed(row: &rusqlite::Row) -> Result<Option<Row>> {
    let (Some(trust), Some(insight)) = (json_column(row, "trust")?, json_column(row, "data")?) else { return Ok(None) };
    Ok(Some(Row { key: row.get("key")?, trust, insight }))
}

pub fn ids_starting_with(connection: &Connection, project: ProjectId, start: &str) -> Result<Vec<String>> {
    let mut select =
        connection.prepare_cached("SELECT id FROM insights WHERE project IN (?, ?) AND id BETWEEN ? AND ?")?;
    let ids = select.query_map((project, GLOBAL, start, format!("{start}{}", char::MAX)), |row| row.get(0))?;
    Ok(ids.collect::<rusqlite::Result<_>>()?)
}

pub fn erase(connection: &Connection, key: i64) -> Result<()> {
    connection.execute("DELETE FROM insights WHERE key = ?", [key])?;
    meta::new_epoch(connection)
}
