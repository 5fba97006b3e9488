//! The tables, and the steps that lead an older file to them.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, TransactionBehavior};

use super::faults::Damaged;
use super::meta;

/// Step `n` turns version `n` into `n + 1`. Steps only add, so that older releases can go on using the file;
/// one that cannot must also raise `oldest_reader`.
const STEPS: [&str; 1] = ["
    CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL);
    INSERT INTO meta VALUES ('oldest_reader', 1), ('revision', 0), ('epoch', random());
    CREATE TABLE notices (text TEXT NOT NULL);
    CREATE TABLE projects (id INTEGER PRIMARY KEY AUTOINCREMENT, trusts_always INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE places (
        key INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, path TEXT NOT NULL, data TEXT NOT NULL);
    CREATE INDEX places_by_path ON places (path);
    CREATE TABLE checkouts (root TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE tasks (
        project INTEGER NOT NULL, id TEXT NOT NULL, trusted INTEGER NOT NULL, archived INTEGER NOT NULL,
        data TEXT NOT NULL, PRIMARY KEY (project, id));
    CREATE TABLE bindings (
        project INTEGER NOT NULL, conversation TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (project, conversation));
    CREATE TABLE insights (
        key INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, id TEXT NOT NULL, revision INTEGER NOT NULL,
        gist INTEGER NOT NULL, trust TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (project, id));
    CREATE INDEX insights_by_revision ON insights (revision);
    CREATE INDEX insights_by_gist ON insights (gist);
    CREATE TABLE imports (
        project INTEGER NOT NULL, item TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (project, item));
"];

fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get::<_, u32>(0))? as usize)
}

/// Refuses a file that a later release has changed in a way this one would misread.
pub fn check_version(connection: &Connection, file: &Path) -> Result<()> {
    let version = version(connection)?;
    if version > STEPS.len() {
        let oldest_reader = meta::number(connection, "oldest_reader").map_or(version, |oldest| oldest as usize);
        ensure!(
            oldest_reader <= STEPS.len(),
            "{} needs a newer release of Throughline (store format {oldest_reader}; this release reads {}). \
             It was left untouched: upgrade dsh-throughline here to use it.",
            file.display(),
            STEPS.len()
        );
    }
    Ok(())
}

pub fn is_outdated(connection: &Connection) -> Result<bool> {
    Ok(version(connection)? < STEPS.len())
}

pub fn migrate(connection: &mut Connection) -> Result<()> {
    if is_outdated(connection)? {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (done, step) in STEPS.iter().enumerate().skip(version(&transaction)?) {
            transaction.execute_batch(step)?;
            transaction.pragma_update(None, "user_version", done as u32 + 1)?;
        }
        transaction.commit()?;
    }
    Ok(())
}

pub fn empty() -> Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection)?;
    Ok(connection)
}

/// Reads every page. What a record holds is not judged: a bad one is no damage to the file.
pub fn verify(connection: &Connection) -> Result<()> {
    let pages: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(pages == "ok" && version(connection)? > 0, Damaged);
    Ok(())
}
