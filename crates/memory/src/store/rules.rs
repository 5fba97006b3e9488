//! What the user has made of a repository's rules, and how often each has fired.
//!
//! A rule is known here only by a hash of its text, since the file stays the truth. The rows are in `meta`, so that an
//! earlier release can go on using the store.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::project_id::ProjectId;
use crate::insight::trigger::Trigger;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Steering {
    pub muted: bool,
    /// Takes the place of what was understood.
    pub correction: Option<Trigger>,
    pub fired: u64,
    pub last_fired_at: Option<Timestamp>,
}

fn prefix(project: ProjectId) -> String {
    format!("rule {project} ")
}

/// By the rules' keys. A row that cannot be read is left out.
pub fn all(connection: &Connection, project: ProjectId) -> Result<BTreeMap<String, Steering>> {
    let prefix = prefix(project);
    let mut select = connection.prepare_cached("SELECT key, value FROM meta WHERE key > ?1 AND key < ?1 || '~'")?;
    let rows = select.query_map([&prefix], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?;
    let read =
        |(key, value): (String, String)| Some((key[prefix.len()..].to_owned(), serde_json::from_str(&value).ok()?));
    Ok(rows.flatten().filter_map(read).collect())
}

pub fn change(
    connection: &Connection,
    project: ProjectId,
    key: &str,
    change: impl FnOnce(&mut Steering),
) -> Result<()> {
    let key = prefix(project) + key;
    let mut select = connection.prepare_cached("SELECT CAST(value AS BLOB) FROM meta WHERE key = ?")?;
    let stored: Option<Vec<u8>> = select.query_row([&key], |row| row.get(0)).optional()?;
    let mut steering = stored.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    change(&mut steering);
    let row = (key, serde_json::to_string(&steering)?);
    connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", row)?;
    Ok(())
}

/// Gives the rows of `from` to `into`. Where both have one, that of `into` stays.
pub(super) fn merge(connection: &Connection, from: ProjectId, into: ProjectId) -> Result<()> {
    let rename = "UPDATE OR IGNORE meta SET key = ?2 || substr(key, length(?1) + 1) WHERE key > ?1 AND key < ?1 || '~'";
    connection.execute(rename, [prefix(from), prefix(into)])?;
    Ok(())
}
