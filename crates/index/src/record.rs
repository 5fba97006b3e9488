//! What the index knows about one file.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::format::Skip;
use super::role::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    /// Relative to the root with `/`; absolute for a document added from outside it.
    pub path: String,
    /// `None` when the next scan must read the file again.
    pub stamp: Option<Stamp>,
    pub size: u64,
    /// Of the bytes on disk.
    pub hash: u64,
    pub is_document: bool,
    pub role: Role,
    /// Whether its text has to be masked again before it is shown.
    pub has_secrets: bool,
    pub chunks: u32,
    pub symbols: u32,
    /// Seconds since 1970.
    pub indexed_at: i64,
    pub skipped: Option<Skip>,
    /// What was left out of a file that is indexed.
    pub cut: Option<String>,
}

impl FileRecord {
    /// What the user should be told about this file.
    pub fn trouble(&self) -> Option<&str> {
        match &self.skipped {
            Some(Skip::Failed(reason)) => Some(reason),
            _ => self.cut.as_deref(),
        }
    }
}

/// Changes whenever a file does, even one put back with its old size and modification time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64);

impl Stamp {
    /// For a file that is skipped whatever it holds.
    pub const UNREAD: Stamp = Stamp(0);

    pub fn of(metadata: &Metadata) -> Stamp {
        let nanos = |time: std::io::Result<SystemTime>| {
            time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |since| since.as_nanos() as u64)
        };
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            [metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
        };
        #[cfg(not(unix))]
        let identity = [nanos(metadata.created()), 0, 0];
        let parts = [metadata.len(), nanos(metadata.modified()), identity[0], identity[1], identity[2]];
        Stamp(xxh3_64(parts.map(u64::to_le_bytes).as_flattened()))
    }

    /// `None` for a file so fresh that another write could fall in the same tick of the file system's clock.
    pub fn settled(metadata: &Metadata) -> Option<Stamp> {
        let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
        age.is_none_or(|age| age > Duration::from_millis(20)).then(|| Stamp::of(metadata))
    }
}
