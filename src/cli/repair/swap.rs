//! Puts a mended log in the place of the original, while a dsh may be using it.
//!
//! The log is replaced by one rename, after a copy of the original is on disk, so an interruption leaves one whole log
//! or the other. Later hosts lock a conversation while they write to it. The earlier ones do not, but they open the log
//! by name for each batch of events, and only append. So they simply go on in the new file, and the one danger is a batch
//! for which the old file was opened just before the rename. We wait for a pause in the writing to make that unlikely,
//! and afterwards carry over whatever did reach the old file.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use throughline_base::in_use;
use throughline_base::project::home;
use xxhash_rust::xxh3::xxh3_64;

use super::contents;
use super::log::Log;

/// dsh's own name for the lock. It is released when its holder ends, and the file is never removed.
const LOCK_FILE: &str = "session.lock";
/// During a turn, dsh writes a batch every 200 ms.
const PAUSE: Duration = Duration::from_secs(1);
const ATTEMPTS: usize = 4;
const IN_USE: &str = "dsh is writing to this conversation; repeat the repair when it has stopped";

/// A log that has been replaced, and whose old file is still watched.
pub struct Swap<'a> {
    log: &'a Log,
    original: PathBuf,
    /// Open at the end of what went into the new file.
    old: File,
    /// How much of the new file we wrote. dsh has appended anything beyond that.
    written: usize,
    at: Instant,
    _lock: File,
}

/// `None` if the log needs no repair after all, as when another process has just made it.
pub fn begin(log: &Log) -> Result<Option<Swap<'_>>> {
    let lock = home::private_file().open(log.file.with_file_name(LOCK_FILE)).context("its folder cannot be written")?;
    // A file system that has no locks gives another error, and dsh holds none there either.
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        bail!(IN_USE);
    }
    for _ in 0..ATTEMPTS {
        let (old, bytes) = open_and_read(&log.file)?;
        let metadata = old.metadata()?;
        let mended = contents::mended(&bytes, log.encoding)?;
        if mended == bytes {
            return Ok(None);
        }
        let staged = stage(log, &bytes, &metadata)?;
        sleep(PAUSE.saturating_sub(metadata.modified()?.elapsed().unwrap_or(PAUSE)));
        if old.metadata()?.len() != bytes.len() as u64 {
            fs::remove_file(staged)?;
            continue;
        }
        // Named by its content, so that a repeat neither adds a copy nor writes over a different one.
        let original = log.beside(&format!("original-{:08x}", xxh3_64(&bytes) as u32));
        publish(&staged, &original)?;
        publish(&stage(log, &mended, &metadata)?, &log.file)?;
        return Ok(Some(Swap { log, original, old, written: mended.len(), at: Instant::now(), _lock: lock }));
    }
    bail!(IN_USE)
}

impl Swap<'_> {
    /// Carries over what dsh has written to the old file since, and returns the copy of the original.
    pub fn finish(mut self) -> Result<PathBuf> {
        loop {
            sleep(PAUSE.saturating_sub(self.at.elapsed()));
            let mut late = Vec::new();
            if self.old.read_to_end(&mut late)? == 0 {
                return Ok(self.original);
            }
            let (current, bytes) = open_and_read(&self.log.file)?;
            let (ours, later) = bytes.split_at_checked(self.written).context("the log was cut during the repair")?;
            let whole = [ours, &late, later].concat();
            publish(&stage(self.log, &whole, &current.metadata()?)?, &self.log.file)?;
            (self.old, self.written, self.at) = (current, whole.len(), Instant::now());
        }
    }
}

fn open_and_read(path: &Path) -> Result<(File, Vec<u8>)> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.read_to_end(&mut bytes)?;
    Ok((file, bytes))
}

/// Writes `bytes` to disk beside the log, with the owner, mode and time of `like`. The lock makes the name ours, and
/// whatever an interrupted repair left under it is written over.
fn stage(log: &Log, bytes: &[u8], like: &Metadata) -> Result<PathBuf> {
    let path = log.beside("repairing");
    let write = || {
        let mut file = home::private_file().truncate(true).open(&path)?;
        file.write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may, and only root needs to.
            let _ = fchown(&file, Some(like.uid()), Some(like.gid()));
        }
        file.set_permissions(like.permissions())?;
        file.set_modified(like.modified()?)?;
        file.sync_all()
    };
    if let Err(error) = write() {
        let _ = fs::remove_file(&path);
        return Err(error).with_context(|| format!("{} cannot be written", path.display()));
    }
    Ok(path)
}

fn publish(staged: &Path, name: &Path) -> Result<()> {
    in_use::rename(staged, name).with_context(|| format!("{} cannot be replaced", name.display()))?;
    // So that after a power cut the mended log is never there without the original. Windows cannot open a folder.
    if let Some(folder) = name.parent().and_then(|folder| File::open(folder).ok()) {
        let _ = folder.sync_all();
    }
    Ok(())
}
