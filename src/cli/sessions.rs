//! What is remembered of another agent's conversation, whose hooks and MCP server are separate processes.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::project::home::{SESSIONS, create_private_dir, in_plain_words, private_file};
use throughline_base::text::masked;
use throughline_engine::app::App;
use throughline_engine::app::conversation::{Conversation, Memo};
use xxhash_rust::xxh3::xxh3_128;

/// A conversation that is resumed after this is only told its task and lessons again.
const KEPT_FOR: Duration = Duration::from_hours(14 * 24);
/// The hooks of parallel calls take turns, each for a few milliseconds. One that takes longer than this is saving
/// to a busy store, and the others go past it.
const LOCK_WAIT: Duration = Duration::from_secs(2);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Rises with each save. Of the copies that a full or read-only disk has left, the highest counts.
    serial: u64,
    memo: Memo,
    notes: Value,
}

/// A conversation's state, locked, with its memo handed to the app.
pub struct Session<'a> {
    app: &'a App,
    id: String,
    /// `None` where no file can be made, or another hook keeps it too long.
    lock: Option<File>,
    serial: u64,
    as_read: Vec<u8>,
    /// What the hooks keep for themselves.
    pub notes: Value,
}

impl<'a> Session<'a> {
    /// A file that is new or damaged gives a conversation that has been told nothing.
    pub fn open(app: &'a App, id: &str) -> Result<Session<'a>> {
        let lock = take_turn(app, id);
        let (Record { serial, memo, notes }, as_read) = latest(app, id);
        app.memos.with(id, |ours| *ours = memo);
        Ok(Session { app, id: id.to_owned(), lock, serial, as_read, notes })
    }

    /// Runs `work` without keeping the hooks waiting. If one of them writes meanwhile, its version stands.
    pub fn beside<T>(mut self, work: impl FnOnce() -> T) -> T {
        self.lock = None;
        let outcome = work();
        self.lock = take_turn(self.app, &self.id);
        if latest(self.app, &self.id).1 == self.as_read {
            let _ = self.save();
        }
        outcome
    }

    /// A hook gives its reply once this has succeeded, so the lessons in it then count as delivered.
    pub fn save(mut self) -> Result<()> {
        let (on_disk, _) = latest(self.app, &self.id);
        let changed = self.app.memos.with(&self.id, |memo| {
            // Another hook went past this one, and what that has held must not be held again.
            if on_disk.serial > self.serial {
                (memo.gate, self.serial) = (on_disk.memo.gate, on_disk.serial);
            }
            let mut record = Record { serial: self.serial, memo: std::mem::take(memo), notes: self.notes.take() };
            let is_unchanged = masked::to_json(&record).is_ok_and(|text| text.as_bytes() == self.as_read);
            record.serial += 1;
            let text = if is_unchanged { Ok(None) } else { masked::to_json(&record).map(Some) };
            *memo = record.memo;
            text
        })?;
        if let Some(text) = changed {
            write(self.app, &name(&self.id, "json"), text.as_bytes())?;
        }
        drop(self.lock);
        self.app.confirm_reply();
        Ok(())
    }
}

/// Locks a file of the conversation's in the first folder that has one or takes one.
fn take_turn(app: &App, id: &str) -> Option<File> {
    let name = name(id, "lock");
    let open = |folder: PathBuf| create(&folder, &name).or_else(|_| File::open(folder.join(&name))).ok();
    let file = folders_to_write(app).find_map(open)?;
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Ok(()) => return Some(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
            Err(_) => return None,
        }
    }
}

fn latest(app: &App, id: &str) -> (Record, Vec<u8>) {
    let copies = app.home.sessions_to_read().filter_map(|folder| {
        let bytes = fs::read(folder.join(name(id, "json"))).ok()?;
        Some((serde_json::from_slice::<Record>(&bytes).ok()?, bytes))
    });
    copies.min_by_key(|(record, _)| Reverse(record.serial)).unwrap_or_default()
}

/// Writes in the first folder that takes it. In place, because a full disk has no room for a second copy.
fn write(app: &App, name: &str, bytes: &[u8]) -> Result<()> {
    let mut first_failure = None;
    for folder in folders_to_write(app) {
        let written = create(&folder, name)
            .and_then(|mut file| file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64)));
        match written {
            Ok(()) => return Ok(()),
            Err(error) => drop(first_failure.get_or_insert_with(|| in_plain_words(&error))),
        }
    }
    bail!("{} cannot be written: {}", app.home.sessions().display(), first_failure.unwrap_or_default())
}

/// Tells the MCP server whose call is coming: the protocol gives it the call's id, but no conversation.
pub fn announce_call(app: &App, call_id: &str, conversation: &Conversation) -> Result<()> {
    write(app, &name(call_id, "call"), &serde_json::to_vec(conversation)?)
}

/// For a client that does not tell the server a call's id.
pub fn stand_in_id(tool: &str, arguments: &Value) -> String {
    let mut arguments = arguments.clone();
    arguments.sort_all_objects();
    format!("{tool} {arguments}")
}

/// The conversation that a hook announced for this call.
pub fn caller(app: &App, call_id: &str) -> Option<Conversation> {
    app.home.sessions_to_read().find_map(|folder| {
        let file = folder.join(name(call_id, "call"));
        let bytes = fs::read(&file).ok()?;
        let _ = fs::remove_file(file);
        serde_json::from_slice(&bytes).ok()
    })
}

pub fn remove_unused(app: &App) {
    for entry in app.home.sessions_to_read().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten() {
        let idle = entry.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
        if idle.is_some_and(|idle| idle > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn create(folder: &Path, name: &str) -> io::Result<File> {
    create_private_dir(folder).and_then(|()| private_file().open(folder.join(name)))
}

/// Ids are the client's, and need not be fit for a file name.
fn name(id: &str, extension: &str) -> String {
    format!("{:032x}.{extension}", xxh3_128(id.as_bytes()))
}

fn folders_to_write(app: &App) -> impl Iterator<Item = PathBuf> {
    app.home.caches_to_write().chain([app.home.data.clone()]).map(|home| home.join(SESSIONS))
}
