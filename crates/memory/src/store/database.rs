//! Opening the store's file, and replacing it when it is damaged.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::backup::Progress;
use rusqlite::{Connection, MAIN_DB, OpenFlags, config::DbConfig};
use throughline_base::in_use;
use throughline_base::message;
use throughline_base::project::home::{create_private_dir, private_file};

use super::backups::Backups;
use super::faults::{is_busy, is_damage};
use super::wait::Wait;
use super::{meta, network, schema};

/// More than one request uses, or each would push out those of the next.
const CACHED_STATEMENTS: usize = 64;

pub struct Database {
    pub connection: Connection,
    identity: Option<u64>,
}

impl Database {
    /// Opens it for writing, making or migrating it if need be.
    pub fn open(file: &Path, wait: Wait) -> Result<Database> {
        // First openings take turns, so that none sees the file half made.
        let turn = private_file().open(sibling(file, "-open.lock"))?;
        wait.for_lock(&turn)?;
        // Made here for its mode, which SQLite gives its side files too. An existing one must not be opened:
        // closing it would drop this process's locks on it.
        let _ = private_file().create_new(true).open(file);
        let mut connection = connect(file, wait)?;
        choose_journal(&connection, file, wait)?;
        connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;")?;
        schema::migrate(&mut connection, file)?;
        Database::found_sound(connection, file)
    }

    /// Opens it as it is, with no lock that a writer could be holding.
    pub fn open_to_read(file: &Path) -> Result<Database> {
        // A reader is kept out only for the instant in which a log is recovered or folded in.
        let connection = connect(file, Wait::Long)?;
        // Loads the schema, which shows most damage.
        connection.prepare("SELECT 1 FROM sqlite_schema")?;
        Database::found_sound(connection, file)
    }

    fn found_sound(connection: Connection, file: &Path) -> Result<Database> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(Database { connection, identity: identity(file) })
    }

    pub fn is_current(&self, file: &Path) -> bool {
        identity(file) == self.identity
    }

    /// Closes it without folding its log into a file that may be damaged.
    pub fn abandon(self) -> Result<()> {
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(())
    }
}

fn connect(file: &Path, wait: Wait) -> Result<Connection> {
    let connection = Connection::open_with_flags(file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.busy_timeout(wait.duration())?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Until the file is known to be sound and ours, closing must not fold the log into it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    schema::check_version(&connection, file)?;
    Ok(connection)
}

/// A write-ahead log needs memory that all users of the file share, which a network file system does not give.
fn choose_journal(connection: &Connection, file: &Path, wait: Wait) -> Result<()> {
    let switch_to = |mode: &str| match connection.pragma_update(None, "journal_mode", mode).map_err(Into::into) {
        Err(error) if is_busy(&error) => None,
        outcome => Some(outcome),
    };
    if !network::holds(file) {
        // SQLite itself does not wait for a busy file here.
        return wait.until(|| switch_to("WAL"))?;
    }
    // Spilling a large transaction would lock readers out until it ends.
    connection.pragma_update(None, "cache_spill", false)?;
    // While another process has the log open it has to stay, until an opening that finds the file free.
    switch_to("DELETE").unwrap_or(Ok(()))
}

/// `None` for a missing or emptied file. Windows does not let an open file be replaced.
fn identity(file: &Path) -> Option<u64> {
    let metadata = fs::metadata(file).ok().filter(|metadata| metadata.len() > 0)?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    Some(u64::from(metadata.is_file()))
}

pub fn is_blank(file: &Path) -> bool {
    identity(file).is_none()
}

pub fn sibling(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn lock_file(file: &Path) -> Result<File> {
    let path = sibling(file, "-use.lock");
    let made = || create_private_dir(file.parent().unwrap_or(file)).and_then(|()| private_file().open(&path));
    File::open(&path).or_else(|_| made()).with_context(|| message!("{path} cannot be opened", path))
}

/// Held during every use of the store, so that it is never replaced under one. The system releases it after a crash.
pub fn lock_shared(file: &Path) -> Result<File> {
    let lock = lock_file(file)?;
    lock.lock_shared()?;
    Ok(lock)
}

/// Sets a damaged file aside and puts the newest good backup in its place. Returns what to tell the user,
/// or `None` if another process has done it already.
pub fn restore(file: &Path, backups: &Backups, failed: Option<Database>) -> Result<Option<String>> {
    let alone = lock_file(file)?;
    alone.lock()?;
    // On Windows a file keeps its identity through a repair, so only a look at it tells.
    let failed_on_this_file = cfg!(unix) && failed.as_ref().is_some_and(|database| database.is_current(file));
    if let Some(database) = failed {
        database.abandon()?;
    }
    if !failed_on_this_file && !is_blank(file) {
        match Database::open(file, Wait::Long).and_then(|database| schema::verify(&database.connection)) {
            Err(error) if is_damage(&error) => {}
            sound => return sound.map(|()| None),
        }
    }
    // Copied before anything moves, so that a full disk leaves things as they were.
    let backup = backups.newest_good();
    let staged = sibling(file, ".restoring");
    if let Some((backup, _)) = &backup {
        fs::copy(backup, &staged).inspect_err(|_| drop(fs::remove_file(&staged)))?;
        private_file().open(&staged)?.sync_all()?;
    }
    let aside = sibling(file, &format!(".damaged-{}", Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ")));
    let mut notice = match file.exists() {
        true => {
            message!("Throughline's memory store was damaged and has been set aside as {aside}.", aside).to_string()
        }
        false => message!("Throughline's memory store, {file}, was missing.", file).to_string(),
    };
    let replacement = backup.is_some().then_some(&*staged);
    match swap(file, &aside, replacement) {
        Err(error) if in_use::explains(&error) => overwrite(file, &aside, replacement)?,
        outcome => outcome?,
    }
    if let Some((_, taken)) = backup {
        let taken = format!("{taken:.0}");
        notice += &format!(
            " {}",
            message!("It was restored from the backup of {taken}; anything saved after that may be missing.", taken)
        );
    } else {
        notice += &format!(
            " {}",
            message!("No good backup was found, so it starts empty: everything saved before is missing.")
        );
    }
    let database = Database::open(file, Wait::Long)?;
    meta::new_epoch(&database.connection)?;
    meta::add_notice(&database.connection, &notice)?;
    Ok(Some(notice))
}

fn swap(file: &Path, aside: &Path, replacement: Option<&Path>) -> std::io::Result<()> {
    for suffix in ["-wal", "-shm", ""].into_iter().filter(|suffix| sibling(file, suffix).exists()) {
        fs::rename(sibling(file, suffix), sibling(aside, suffix))?;
    }
    replacement.map_or(Ok(()), |replacement| in_use::rename(replacement, file))
}

/// Windows does not move a file that another process has open. So it is copied aside, and then emptied and filled
/// through SQLite, which that process notices as it would any write.
fn overwrite(file: &Path, aside: &Path, replacement: Option<&Path>) -> Result<()> {
    for suffix in ["-wal", ""].into_iter().filter(|suffix| sibling(file, suffix).exists()) {
        fs::copy(sibling(file, suffix), sibling(aside, suffix))?;
    }
    // With no sound first page SQLite would not use the write-ahead log, and would wait for the others to leave.
    let blank = sibling(file, ".blank");
    Connection::open(&blank)?.pragma_update(None, "journal_mode", "WAL")?;
    std::io::Write::write_all(&mut private_file().open(file)?, &fs::read(&blank)?)?;
    fs::remove_file(blank)?;
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(Wait::Long.duration())?;
    // It may well fail, but it makes the reset keep the write-ahead log that the others are using.
    let _ = connection.prepare("SELECT 1 FROM sqlite_schema");
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    connection.execute_batch("VACUUM")?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    if let Some(replacement) = replacement {
        connection.restore(MAIN_DB, replacement, None::<fn(Progress)>)?;
        fs::remove_file(replacement)?;
    }
    Ok(())
}
