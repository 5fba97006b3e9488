//! The store's own state: how far it has changed, and what the user has yet to be told.

use anyhow::Result;
use rusqlite::Connection;

/// Lets a cache catch up with the store, or know that it cannot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Version {
    /// Changes when rows vanish without a trace: on a restore or a purge.
    pub epoch: i64,
    /// Rises with every insight written, and with every backup.
    pub revision: i64,
}

pub(super) fn number(connection: &Connection, key: &str) -> Result<i64> {
    Ok(connection.prepare_cached("SELECT value FROM meta WHERE key = ?")?.query_row([key], |row| row.get(0))?)
}

pub fn version(connection: &Connection) -> Result<Version> {
    Ok(Version { epoch: number(connection, "epoch")?, revision: number(connection, "revision")? })
}

pub fn next_revision(connection: &Connection) -> Result<i64> {
    let mut raise =
        connection.prepare_cached("UPDATE meta SET value = value + 1 WHERE key = 'revision' RETURNING value")?;
    Ok(raise.query_row([], |row| row.get(0))?)
}

/// Raises the revision above its own value and above `other`.
pub(super) fn raise_revision_past(connection: &Connection, other: i64) -> Result<()> {
    connection.execute("UPDATE meta SET value = max(value, ?) + 1 WHERE key = 'revision'", [other])?;
    Ok(())
}

pub fn new_epoch(connection: &Connection) -> Result<()> {
    connection.execute("UPDATE meta SET value = random() WHERE key = 'epoch'", [])?;
    Ok(())
}

pub fn add_notice(connection: &Connection, text: &str) -> Result<()> {
    connection.execute("INSERT INTO notices VALUES (?)", [text])?;
    Ok(())
}

pub(super) fn has_notices(connection: &Connection) -> Result<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM notices")?.exists([])?)
}

pub(super) fn take_notices(connection: &Connection) -> Result<Vec<String>> {
    let mut delete = connection.prepare("DELETE FROM notices RETURNING text")?;
    Ok(delete.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}
