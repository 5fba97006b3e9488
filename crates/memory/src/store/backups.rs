//! Rolling copies of the store: the latest of each of the last days on which it changed.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};
use throughline_base::in_use;
use throughline_base::project::home::{create_private_dir, private_file};

use super::wait::Wait;
use super::worth::Worth;
use super::{meta, schema};

const DAYS_KEPT: usize = 7;
/// Up to this size a copy costs about as much as the save itself, so every save gets one.
const ALWAYS_COPIED_BYTES: u64 = 512 * 1024;
/// A larger store waits a second for each this many bytes, which keeps the cost of copying constant.
const BYTES_PER_SECOND: u64 = 256 * 1024;
const BOOKKEEPING_WAITS: Duration = Duration::from_secs(60);

pub struct Backups {
    folder: PathBuf,
    is_daily: bool,
}

impl Backups {
    pub fn new(data: &Path) -> Backups {
        Backups { folder: data.join("backups"), is_daily: false }
    }

    /// For a file that is large and changes all the time: one copy, renewed once a day and never during a call.
    pub fn daily(data: &Path) -> Backups {
        Backups { is_daily: true, ..Backups::new(data) }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|path| path.extension().is_some_and(|extension| extension == "db"))
    }

    pub fn exist(&self) -> bool {
        self.files().next().is_some()
    }

    /// By the revision inside each, since names and times are only as right as the clock was.
    fn newest_first(&self) -> Vec<PathBuf> {
        let mut backups: Vec<PathBuf> = self.files().collect();
        backups.sort_by_cached_key(|backup| Reverse((revision(backup), taken_at(backup))));
        backups
    }

    pub fn newest_good(&self) -> Option<(PathBuf, Timestamp)> {
        let good = self.newest_first().into_iter().find(|backup| verify(backup).is_ok())?;
        let taken = Timestamp::try_from(taken_at(&good)?).ok()?;
        Some((good, taken))
    }

    pub fn is_due(&self, worth: Worth) -> bool {
        if self.is_daily {
            let age = |backup: PathBuf| taken_at(&backup)?.elapsed().ok();
            return worth == Worth::Precious && !self.files().filter_map(age).any(|age| age < Duration::from_hours(24));
        }
        let is_recent = |backup: PathBuf| {
            let bytes = fs::metadata(&backup).map_or(0, |file| file.len());
            let for_size = Duration::from_secs(bytes.saturating_sub(ALWAYS_COPIED_BYTES).div_ceil(BYTES_PER_SECOND));
            let wait = if worth == Worth::Precious { for_size } else { for_size.max(BOOKKEEPING_WAITS) };
            taken_at(&backup).and_then(|taken| taken.elapsed().ok()).is_some_and(|age| age < wait)
        };
        !self.files().any(is_recent)
    }

    /// Call in the transaction before a backup. It then outranks every earlier one, even if no insight has changed
    /// or the store has been put back to an older state.
    pub fn outrank(&self, connection: &Connection) -> Result<()> {
        meta::raise_revision_past(connection, self.files().filter_map(|backup| revision(&backup)).max().unwrap_or(0))
    }

    pub fn take(&self, connection: &Connection, wait: Wait) -> Result<()> {
        self.take_keeping(connection, wait, if self.is_daily { 0 } else { DAYS_KEPT - 1 })
    }

    pub fn replace_all(&self, connection: &Connection) -> Result<()> {
        self.take_keeping(connection, Wait::Long, 0)
    }

    fn take_keeping(&self, connection: &Connection, wait: Wait, others: usize) -> Result<()> {
        create_private_dir(&self.folder)?;
        // One at a time, so that an older copy never lands on a newer one.
        let turn = private_file().open(self.folder.join("lock"))?;
        wait.for_lock(&turn)?;
        let taken = self.folder.join(format!("memory-{}.db", Timestamp::now().strftime("%Y-%m-%d")));
        let staged = self.folder.join("staged");
        let copy = || -> Result<()> {
            private_file().truncate(true).open(&staged)?;
            connection.execute("VACUUM INTO ?", [staged.to_string_lossy()])?;
            // A copy of damage must not replace a good backup.
            verify(&staged)?;
            private_file().open(&staged)?.sync_all()?;
            Ok(in_use::rename(&staged, &taken)?)
        };
        copy().inspect_err(|_| drop(fs::remove_file(&staged)))?;
        if self.files().count() > others + 1 {
            self.newest_first().iter().filter(|backup| **backup != taken).skip(others).try_for_each(fs::remove_file)?;
        }
        Ok(())
    }
}

pub fn open(backup: &Path) -> Result<Connection> {
    Ok(Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY)?)
}

fn verify(backup: &Path) -> Result<()> {
    schema::verify(&open(backup)?)
}

fn revision(backup: &Path) -> Option<i64> {
    meta::number(&open(backup).ok()?, "revision").ok()
}

fn taken_at(backup: &Path) -> Option<SystemTime> {
    fs::metadata(backup).ok()?.modified().ok()
}
