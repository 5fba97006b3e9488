//! The tables, and the steps that lead an older file to them.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, TransactionBehavior};

use super::faults::Damaged;
use super::meta;
use throughline_base::message;

/// The file of recorded work. It is apart from `memory.db`, so that its size slows no save and no backup of that.
pub const WORK_FILE: &str = "work.db";

/// Step `n` turns version `n` into `n + 1`. Steps only add, so that older releases can go on using the file;
/// one that cannot must also raise `oldest_reader`.
const MEMORY_STEPS: &[&[&str]] = &[&[FIRST_TABLES]];
/// Both files hold tasks, and the same code reads them, so a step that changes those tables belongs in both lists.
const WORK_STEPS: &[&[&str]] = &[&[FIRST_TABLES, WORK_TABLES]];

const FIRST_TABLES: &str = "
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
";

/// `moment_terms` holds no text, only the search terms of the moment with the same row number.
const WORK_TABLES: &str = r#"
    CREATE TABLE moments (
        key INTEGER PRIMARY KEY, project INTEGER NOT NULL, task TEXT NOT NULL, conversation TEXT NOT NULL,
        at INTEGER NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, bytes INTEGER NOT NULL,
        text TEXT NOT NULL, detail TEXT NOT NULL);
    CREATE INDEX moments_by_task ON moments (project, task, bytes);
    CREATE VIRTUAL TABLE moment_terms USING fts5(terms, content='', contentless_delete=1, tokenize='ascii');
    CREATE TRIGGER terms_follow AFTER DELETE ON moments BEGIN DELETE FROM moment_terms WHERE rowid = old.key; END;
    CREATE INDEX tasks_by_activity ON tasks (project, data ->> 'lastActiveAt');
    CREATE INDEX unfinished_by_activity ON tasks (project, data ->> 'lastActiveAt')
        WHERE NOT archived AND NOT instr(data, '"committed":true');
    CREATE INDEX unfinished_by_branch ON tasks (project, data ->> '$.standing.branch', data ->> 'lastActiveAt')
        WHERE NOT archived AND NOT instr(data, '"committed":true');
    CREATE INDEX archived_tasks ON tasks (project) WHERE archived;
    CREATE INDEX bindings_by_task ON bindings (project, task);
"#;

fn steps(file: &Path) -> &'static [&'static [&'static str]] {
    if file.ends_with(WORK_FILE) { WORK_STEPS } else { MEMORY_STEPS }
}

fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get::<_, u32>(0))? as usize)
}

/// Refuses a file that a later release has changed in a way this one would misread.
pub fn check_version(connection: &Connection, file: &Path) -> Result<()> {
    let version = version(connection)?;
    if version > steps(file).len() {
        let oldest_reader = meta::number(connection, "oldest_reader").map_or(version, |oldest| oldest as usize);
        ensure!(
            oldest_reader <= steps(file).len(),
            message!(
                "{file} needs a newer release of Throughline (store format {oldest_reader}; this release reads {known}). \
             It was left untouched: upgrade dsh-throughline here to use it.",
                file,
                oldest_reader,
                known = steps(file).len()
            )
        );
    }
    Ok(())
}

pub fn is_outdated(connection: &Connection, file: &Path) -> Result<bool> {
    Ok(version(connection)? < steps(file).len())
}

pub fn migrate(connection: &mut Connection, file: &Path) -> Result<()> {
    if is_outdated(connection, file)? {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (done, step) in steps(file).iter().enumerate().skip(version(&transaction)?) {
            transaction.execute_batch(&step.concat())?;
            transaction.pragma_update(None, "user_version", done as u32 + 1)?;
        }
        transaction.commit()?;
    }
    Ok(())
}

/// It has the tables of either file.
pub fn empty() -> Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection, Path::new(WORK_FILE))?;
    Ok(connection)
}

/// Reads every page. What a record holds is not judged: a bad one is no damage to the file.
pub fn verify(connection: &Connection) -> Result<()> {
    let pages: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(pages == "ok" && version(connection)? > 0, Damaged);
    Ok(())
}
