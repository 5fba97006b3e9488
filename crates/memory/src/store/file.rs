//! The store's file as one process uses it. Reads have a connection of their own, so none queues behind a write.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, TransactionBehavior};
use throughline_base::health::Health;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::panics::lock;

use super::backups::{self, Backups};
use super::database::{self, Database};
use super::faults::{Damaged, Unwritable, is_busy, is_damage, is_of_the_disk};
use super::read_only::{self, Stamps};
use super::schema;
use super::wait::Wait;
use super::worth::Worth;

const BACKUPS: &str = phrase("backups");

pub struct StoreFile {
    pub path: PathBuf,
    backups: Backups,
    health: Arc<Health>,
    reader: Mutex<Option<Database>>,
    writer: Mutex<Option<Database>>,
}

impl StoreFile {
    pub fn new(path: PathBuf, backups: Backups, health: Arc<Health>) -> StoreFile {
        let (reader, writer) = Default::default();
        StoreFile { path, backups, health, reader, writer }
    }

    pub fn exists(&self) -> bool {
        self.path.exists() || self.backups.exist()
    }

    /// Runs `work` on a steady view, which may be of an older format. Before the first save that is an empty store.
    pub fn read<T>(&self, work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        match try_lock(&self.reader) {
            Some(mut reader) => self.read_with(&mut reader, work),
            // Opening another connection is quicker than waiting for a long read.
            None => self.read_with(&mut None, work),
        }
    }

    /// Differs after a write. SQLite's count is exact but starts anew with each connection; the stamps bridge that.
    pub fn cursor(&self) -> Result<(i64, Stamps)> {
        self.read_with(&mut lock(&self.reader), |connection| {
            let commits = connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
            Ok((commits, read_only::stamps(&self.path)))
        })
    }

    fn read_with<T>(&self, reader: &mut Option<Database>, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        let mut in_transaction = |connection: &mut Connection| {
            let transaction = connection.transaction()?;
            schema::check_version(&transaction, &self.path)?;
            work(&transaction)
        };
        if database::is_blank(&self.path) && !self.backups.exist() {
            static EMPTY: Mutex<Option<Connection>> = Mutex::new(None);
            return in_transaction(match &mut *lock(&EMPTY) {
                Some(connection) => connection,
                none => none.insert(schema::empty()?),
            });
        }
        match self.read_once(reader, &mut in_transaction) {
            Err(error) if is_damage(&error) => match self.restore(reader.take()) {
                Ok(()) => self.read_once(reader, in_transaction),
                Err(error) => {
                    let Some((backup, _)) = self.backups.newest_good() else { return Err(error) };
                    self.health.report(
                        "store",
                        &message!("{error}. Until then, the newest backup is read.", error).to_string(),
                    );
                    in_transaction(&mut backups::open(&backup)?)
                }
            },
            outcome => outcome,
        }
    }

    fn read_once<T>(
        &self,
        reader: &mut Option<Database>,
        mut work: impl FnMut(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        // Where the lock cannot be made, the store cannot be replaced either.
        let _in_use = database::lock_shared(&self.path).ok();
        match self.connection(reader, || Database::open_to_read(&self.path)).and_then(&mut work) {
            Err(error) if is_of_the_disk(&error) => {
                *reader = None;
                read_only::read(&self.path, work).with_context(|| message!("{file} cannot be read", file = self.path))
            }
            outcome => outcome,
        }
    }

    /// Runs `work` in a transaction that no other writer can enter. It may run twice, if the store is restored.
    pub fn write<T>(&self, worth: Worth, wait: Wait, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        self.with_writer(wait, |connection| {
            connection.pragma_update(None, "synchronous", if worth == Worth::Precious { "FULL" } else { "NORMAL" })?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            let backs_up = self.backups.is_due(worth);
            if backs_up {
                self.backups.outrank(&transaction)?;
            }
            transaction.commit()?;
            if backs_up {
                self.back_up(connection, wait)?;
            }
            Ok(result)
        })
    }

    /// Fails only on damage, which undoes the write before it too, so that this is made again after the repair.
    fn back_up(&self, connection: &Connection, wait: Wait) -> Result<()> {
        match self.backups.take(connection, wait) {
            Ok(()) => self.health.clear(BACKUPS),
            Err(error) if is_damage(&error) => return Err(error),
            // Another process is making one.
            Err(error) if is_busy(&error) => {}
            Err(error) => self
                .health
                .report(BACKUPS, &message!("No backup was made: {error}", error = self.explained(error)).to_string()),
        }
        Ok(())
    }

    /// Takes `work` as far as the disk, and then undoes it.
    pub fn rehearse(&self, wait: Wait, mut work: impl FnMut(&Connection) -> Result<()>) -> Result<()> {
        self.with_writer(wait, |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            work(&transaction)?;
            Ok(transaction.cache_flush()?)
        })
    }

    /// Leaves no copy of deleted text in the write-ahead log or in any backup.
    pub fn scrub(&self) -> Result<()> {
        self.with_writer(Wait::Long, |connection| {
            self.backups.replace_all(connection)?;
            let busy: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            ensure!(
                !busy,
                message!("Another process is reading the store, so its log still holds the text. Try again.")
            );
            Ok(())
        })
    }

    pub fn close(&self) {
        lock(&self.reader).take();
        lock(&self.writer).take();
    }

    fn with_writer<T>(&self, wait: Wait, mut work: impl FnMut(&mut Connection) -> Result<T>) -> Result<T> {
        let mut writer = match wait {
            Wait::Long => lock(&self.writer),
            _ => wait.until(|| try_lock(&self.writer)).map_err(|_| Unwritable::Busy.for_write_to(&self.path))?,
        };
        let open = || {
            // It would keep the journal from being changed, and pass on a log index that it could only read.
            close_if_idle(&self.reader);
            Database::open(&self.path, wait)
        };
        let mut attempt = |writer: &mut Option<Database>| {
            let _in_use = database::lock_shared(&self.path)?;
            let connection = self.connection(writer, open)?;
            connection.busy_timeout(wait.duration())?;
            schema::check_version(connection, &self.path)?;
            work(connection)
        };
        let outcome = match attempt(&mut writer) {
            Err(error) if is_damage(&error) => self.restore(writer.take()).and_then(|()| attempt(&mut writer)),
            outcome => outcome,
        };
        outcome.map_err(|error| {
            // A connection that was opened on a read-only disk would stay read-only after that is mended.
            writer.take_if(|_| is_of_the_disk(&error));
            match Unwritable::behind(&error, &self.path) {
                Some(cause) => cause.for_write_to(&self.path),
                None if error.is::<rusqlite::Error>() => {
                    error.context(message!("Nothing was written to {file}", file = self.path))
                }
                None => error,
            }
        })
    }

    fn connection<'a>(
        &self,
        kept: &'a mut Option<Database>,
        open: impl FnOnce() -> Result<Database>,
    ) -> Result<&'a mut Connection> {
        // Another process may have set the file aside.
        kept.take_if(|database| !database.is_current(&self.path));
        match kept {
            Some(database) => Ok(&mut database.connection),
            None if database::is_blank(&self.path) && self.backups.exist() => Err(anyhow!(Damaged)),
            None => Ok(&mut kept.insert(open()?).connection),
        }
    }

    fn restore(&self, failed: Option<Database>) -> Result<()> {
        // Windows does not let an open file be moved.
        for other in [&self.reader, &self.writer] {
            if let Some(database) = try_lock(other).and_then(|mut idle| idle.take()) {
                database.abandon()?;
            }
        }
        let outcome = database::restore(&self.path, &self.backups, failed).map_err(|error| self.explained(error));
        if let Some(notice) =
            outcome.with_context(|| message!("The memory store is damaged and could not be restored"))?
        {
            self.health.report("store", &notice);
        }
        Ok(())
    }

    fn explained(&self, error: anyhow::Error) -> anyhow::Error {
        Unwritable::behind(&error, &self.path).map_or(error, |cause| anyhow!(cause))
    }
}

fn close_if_idle(connection: &Mutex<Option<Database>>) {
    if let Some(mut idle) = try_lock(connection) {
        *idle = None;
    }
}

/// As [`lock`], but `None` while another thread has it.
fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}
