//! Records as JSON in a column. One that cannot be read is passed over and kept, and costs no other.

use anyhow::{Context, Result};
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
use throughline_base::message;
use throughline_base::text::masked;

use super::faults::{is_damage, is_of_the_disk};
use super::project_id::{GLOBAL, ProjectId};

/// The JSON to store for `record`, with its secrets masked. Fails if it could not be read back.
pub fn json_text<T: Serialize + DeserializeOwned>(record: &T) -> Result<String> {
    let text = masked::to_json(record)?;
    serde_json::from_str::<T>(&text)
        .with_context(|| message!("It was not saved, because it could not have been read back"))?;
    Ok(text)
}

/// Parses the JSON in a column. `None` is a row that is spoilt, or that only a later release understands.
pub fn json_column<T: DeserializeOwned>(row: &rusqlite::Row, column: &str) -> Result<Option<T>> {
    let bytes = row.get_ref(column)?.as_bytes().unwrap_or_default();
    Ok(masked::from_json(bytes).ok())
}

/// Writes one record of many. The inner error is the record's own, and undoes only that; the outer one is the store's.
pub fn all_or_nothing<T>(connection: &Connection, write: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
    let run = |statement| connection.prepare_cached(statement)?.execute([]);
    run("SAVEPOINT record")?;
    let outcome = match write() {
        Err(error) if is_damage(&error) || is_of_the_disk(&error) => return Err(error),
        outcome => outcome,
    };
    if outcome.is_err() {
        run("ROLLBACK TO record")?;
    }
    run("RELEASE record")?;
    Ok(outcome)
}

/// The row number and id of each row of `table` that `project` would see if it could be read as a `T`.
pub fn unreadable<T: DeserializeOwned>(
    connection: &Connection,
    table: &str,
    project: ProjectId,
) -> Result<Vec<(i64, String)>> {
    let mut select = connection.prepare(&format!("SELECT rowid, id, data FROM {table} WHERE project IN (?, ?)"))?;
    let (mut rows, mut found) = (select.query([project, GLOBAL])?, Vec::new());
    while let Some(row) = rows.next()? {
        if json_column::<T>(row, "data")?.is_none() {
            let id = row.get_ref("id")?.as_bytes().unwrap_or_default();
            found.push((row.get(0)?, String::from_utf8_lossy(id).into_owned()));
        }
    }
    Ok(found)
}
