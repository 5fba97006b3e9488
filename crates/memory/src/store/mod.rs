//! What must last, for all projects, in one SQLite file that any number of processes share.

mod backups;
pub mod checkouts;
mod database;
mod faults;
mod file;
pub mod meta;
mod network;
mod project_id;
pub mod projects;
mod read_only;
mod recognition;
mod records;
pub mod rules;
mod schema;
mod wait;
mod worth;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use backups::Backups;
pub use faults::Unwritable;
use file::StoreFile;
use project_id::ProjectId;
pub use records::{all_or_nothing, json_column, json_text, unreadable};
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};
use serde::de::DeserializeOwned;
use throughline_base::health::Health;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;
use wait::Wait;
pub use worth::Worth;

/// The store as one request uses it.
pub struct Store {
    file: Arc<StoreFile>,
    request: Mutex<Request>,
}

#[derive(Default)]
struct Request {
    purpose: Purpose,
    /// Why the file did not take a write that could not wait. Later ones of that kind do not try again.
    refusal: Option<Unwritable>,
    /// A copy in memory, with what the file did not take. The request reads this in its place.
    stand_in: Option<Connection>,
    /// The request works with a project that could not be recorded, so nothing may be saved for it.
    has_unrecorded_project: bool,
    /// The checkout that it last looked up, and its project. A save forgets it, since that may join two projects.
    found: Option<(PathBuf, ProjectId)>,
}

/// Why the request is writing, which decides what happens when the file cannot be written at once.
#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    Saving,
    CatchingUp,
    Postponable(Wait),
}

impl Store {
    pub fn new(home: &Home, health: Arc<Health>) -> Store {
        Store {
            file: Arc::new(StoreFile::new(home.data.join("memory.db"), Backups::new(&home.data), health)),
            request: Mutex::default(),
        }
    }

    pub fn of_recorded_work(home: &Home, health: Arc<Health>) -> Store {
        let folder = home.data.join("work");
        let file = StoreFile::new(folder.join(schema::WORK_FILE), Backups::daily(&folder), health);
        Store { file: Arc::new(file), request: Mutex::default() }
    }

    pub fn for_new_request(&self) -> Store {
        Store { file: self.file.clone(), request: Mutex::default() }
    }

    pub fn file(&self) -> &Path {
        &self.file.path
    }

    /// Whether anything was ever saved.
    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    /// Runs `work` on a steady view. It waits for no writer, and works where nothing can be written.
    pub fn read<T>(&self, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        if let Some(stand_in) = &lock(&self.request).stand_in {
            return work(stand_in);
        }
        let if_current = |connection: &Connection| {
            if schema::is_outdated(connection, self.file())? { Ok(None) } else { work(connection).map(Some) }
        };
        match self.file.read(if_current)? {
            Some(result) => Ok(result),
            // Any write migrates it first.
            None => self.without_waiting(|| self.write(Worth::Bookkeeping, work)),
        }
    }

    /// Runs `work` in a transaction that no other writer can enter. It may run more than once.
    pub fn write<T>(&self, worth: Worth, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        let purpose = lock(&self.request).purpose;
        let wait = match purpose {
            Purpose::Saving => return self.leave_stand_in().and_then(|()| self.file.write(worth, Wait::Long, work)),
            Purpose::CatchingUp => Wait::Moment,
            Purpose::Postponable(wait) => wait,
        };
        match self.unless_refused(|| self.file.write(worth, wait, &mut work)) {
            Err(error) if purpose == Purpose::CatchingUp && error.is::<Unwritable>() => self.write_to_stand_in(work),
            outcome => outcome,
        }
    }

    /// Runs the writes with which a read catches up: those that any later request would make again, such as taking in
    /// a shared file. What the file cannot take at once goes to a copy that lasts for this request.
    pub fn without_waiting<T>(&self, catch_up: impl FnOnce() -> T) -> T {
        self.with_purpose(Purpose::CatchingUp, catch_up)
    }

    /// Runs writes that fail with [`Unwritable`] unless they can be made at once.
    pub fn if_free<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_purpose(Purpose::Postponable(Wait::Never), work)
    }

    /// Whether a write would now go to the copy, so that a costly one is better left to a later request.
    pub fn would_use_stand_in(&self) -> bool {
        let try_writing = || self.file.rehearse(Wait::Moment, meta::new_epoch);
        let is_catching_up = lock(&self.request).purpose == Purpose::CatchingUp;
        is_catching_up && self.unless_refused(try_writing).is_err()
    }

    /// Fails as saving `work` would, and keeps none of it.
    pub fn rehearse(&self, work: impl FnMut(&Connection) -> Result<()>) -> Result<()> {
        self.file.rehearse(Wait::Short, work)
    }

    /// Leaves no copy of deleted text in the write-ahead log or in any backup.
    pub fn scrub(&self) -> Result<()> {
        self.file.scrub()
    }

    /// Removes the record `id` for good if it is one that cannot be read, and says whether it was.
    pub fn purge_unreadable<T: DeserializeOwned>(&self, table: &str, project: ProjectId, id: &str) -> Result<bool> {
        let found = self.read(|connection| unreadable::<T>(connection, table, project))?;
        let Some((row, _)) = found.iter().find(|(_, unreadable)| unreadable == id) else { return Ok(false) };
        let delete = format!("DELETE FROM {table} WHERE rowid = ? AND id = ?");
        self.write(Worth::Precious, |connection| Ok(connection.execute(&delete, (row, id))?))?;
        self.scrub().map(|()| true)
    }

    /// Reads the whole store, and restores it if it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.read(schema::verify)
    }

    /// Differs after a write by any process.
    pub fn cursor(&self) -> Result<impl serde::Serialize + use<>> {
        self.file.cursor()
    }

    /// What happened to the store unasked. Each notice is given once, so it waits while that cannot be written down.
    pub fn take_notices(&self) -> Vec<String> {
        if !self.file.read(meta::has_notices).unwrap_or(false) {
            return Vec::new();
        }
        self.file.write(Worth::Bookkeeping, Wait::Moment, meta::take_notices).unwrap_or_default()
    }

    pub fn close(&self) {
        self.file.close();
    }

    fn with_purpose<T>(&self, purpose: Purpose, work: impl FnOnce() -> T) -> T {
        /// Also after a panic, or a later save could go to the copy.
        struct Restore<'a>(&'a Store, Purpose);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                lock(&self.0.request).purpose = self.1;
            }
        }
        let outer = std::mem::replace(&mut lock(&self.request).purpose, purpose);
        let _restore = Restore(self, outer);
        work()
    }

    fn unless_refused<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(refusal) = lock(&self.request).refusal.clone() {
            return Err(refusal.for_write_to(self.file()));
        }
        write().inspect_err(|error| lock(&self.request).refusal = error.downcast_ref().cloned())
    }

    fn write_to_stand_in<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let transaction_in = |stand_in: &mut Connection| {
            let transaction = stand_in.transaction()?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        match &mut lock(&self.request).stand_in {
            Some(stand_in) => transaction_in(stand_in),
            none => transaction_in(none.insert(self.file.read(|connection| copy_in_memory(connection, self.file()))?)),
        }
    }

    fn leave_stand_in(&self) -> Result<()> {
        let mut request = lock(&self.request);
        if let (true, Some(refusal)) = (request.has_unrecorded_project, &request.refusal) {
            return Err(refusal.clone().for_write_to(self.file()));
        }
        (request.stand_in, request.refusal, request.found) = (None, None, None);
        Ok(())
    }
}

fn copy_in_memory(connection: &Connection, file: &Path) -> Result<Connection> {
    let mut copy = Connection::open_in_memory()?;
    let copied = Backup::new(connection, &mut copy)?.step(-1)?;
    ensure!(copied == StepResult::Done, message!("The memory store could not be copied."));
    schema::migrate(&mut copy, file)?;
    // So that no cache takes its rows for those of the file.
    meta::new_epoch(&copy)?;
    Ok(copy)
}

/// An edit was based on something that another writer has changed since.
#[derive(Debug)]
pub struct Conflict;

impl std::fmt::Display for Conflict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(phrase("It was changed elsewhere in the meantime, so nothing was written."))
    }
}
