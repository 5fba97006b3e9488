//! Reads the store where not a byte can be written.
//!
//! Even a reader normally writes: it sets up `memory.db-shm`, the index of the write-ahead log that processes share.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::database::sibling;
use throughline_base::message;

const ATTEMPTS: usize = 5;

/// The size and time of the file and of its log.
pub type Stamps = [Option<(u64, SystemTime)>; 2];

pub fn stamps(file: &Path) -> Stamps {
    ["", "-wal"].map(|suffix| {
        let metadata = fs::metadata(sibling(file, suffix)).ok().filter(|metadata| metadata.len() > 0)?;
        Some((metadata.len(), metadata.modified().ok()?))
    })
}

/// No lock keeps out a process that can write, so what was read counts only if the files stayed as they were.
pub fn read<T>(file: &Path, mut work: impl FnMut(&mut Connection) -> Result<T>) -> Result<T> {
    for _ in 0..ATTEMPTS {
        let before = stamps(file);
        let outcome = connect(file, before[1].is_some()).and_then(|mut connection| work(&mut connection));
        if stamps(file) == before {
            return outcome;
        }
    }
    bail!(message!("{file} kept changing while it was read, and cannot be locked from here. Try again.", file))
}

fn connect(file: &Path, has_log: bool) -> Result<Connection> {
    let open = |options: &str| {
        let path = file.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("file:{path}?{options}"), flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(connection)
    };
    if !has_log {
        return open("immutable=1");
    }
    if sibling(file, "-shm").exists() {
        return open("readonly_shm=1");
    }
    // Nobody has the store open. Told that it is alone, SQLite keeps the log's index in its own memory.
    let connection = open(if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" })?;
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(connection)
}
