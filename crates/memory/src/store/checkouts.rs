//! What the user asked of a checkout's index. Kept here because the index may be thrown away.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::records::json_column;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Wishes {
    /// Overrides the `watch` key.
    pub watch: Option<bool>,
    /// Documents to index although no scan would list them.
    pub documents: Vec<String>,
}

pub fn wishes(connection: &Connection, root: &Path) -> Result<Wishes> {
    let mut select = connection.prepare_cached("SELECT data FROM checkouts WHERE root = ?")?;
    let mut rows = select.query([root.to_string_lossy()])?;
    Ok(rows.next()?.map(|row| json_column(row, "data")).transpose()?.flatten().unwrap_or_default())
}

pub fn change_wishes(connection: &Connection, root: &Path, change: impl FnOnce(&mut Wishes)) -> Result<()> {
    let mut wishes = wishes(connection, root)?;
    change(&mut wishes);
    wishes.documents.sort();
    wishes.documents.dedup();
    connection.execute(
        "INSERT OR REPLACE INTO checkouts VALUES (?, ?)",
        (root.to_string_lossy(), serde_json::to_string(&wishes)?),
    )?;
    Ok(())
}
