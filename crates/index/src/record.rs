//! What the index knows about one file.

use std::fs::Metadata;
use std::path::Path;
use std::time::Duration;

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
    /// Whether it is a document that was added from outside the root.
    pub fn is_outside(&self) -> bool {
        Path::new(&self.path).is_absolute()
    }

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

    /// Of the file that `path` leads to, if there is one.
    pub fn at(path: &Path) -> Option<Stamp> {
        Some(Stamp::of(path, &path.metadata().ok()?))
    }

    /// `metadata` is that of `path`.
    pub fn of(path: &Path, metadata: &Metadata) -> Stamp {
        Stamp(xxh3_64(traits_of(path, metadata).map(u64::to_le_bytes).as_flattened()))
    }

    /// `None` for a file so fresh that another write could fall in the same tick of the file system's clock.
    pub fn settled(path: &Path, metadata: &Metadata) -> Option<Stamp> {
        let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
        age.is_none_or(|age| age > Duration::from_millis(20)).then(|| Stamp::of(path, metadata))
    }
}

#[cfg(unix)]
fn traits_of(_: &Path, metadata: &Metadata) -> [u64; 5] {
    use std::os::unix::fs::MetadataExt;
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    let modified = modified.map_or(0, |since| since.as_nanos() as u64);
    [metadata.len(), modified, metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
}

/// Windows tells when a file last changed only to one who opens it, and a folder's listing may lag behind its files.
#[cfg(windows)]
fn traits_of(path: &Path, metadata: &Metadata) -> [u64; 4] {
    use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandleEx,
    };

    let listed =
        |metadata: &Metadata, changed| [metadata.len(), metadata.last_write_time(), metadata.creation_time(), changed];
    let opened = || {
        let flags = if metadata.is_symlink() { FILE_FLAG_OPEN_REPARSE_POINT } else { 0 };
        // Without the right to read, no virus scanner is woken and no file is fetched from a cloud drive.
        let file = std::fs::File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(path).ok()?;
        let (mut times, size) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
        // SAFETY: the handle is open, and `times` has the type and size that `FileBasicInfo` fills.
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size) };
        Some(listed(&file.metadata().ok()?, times.ChangeTime as u64))
    };
    opened().unwrap_or_else(|| listed(metadata, 0))
}
