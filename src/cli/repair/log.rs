//! A conversation's log file, and which of the files in its folder that is.

use std::fs;
use std::path::{Path, PathBuf};

use super::contents::Encoding;

const FIRST_SAFE_FORMAT: u32 = 3;

pub struct Log {
    pub file: PathBuf,
    pub(super) encoding: Encoding,
}

pub(super) fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// dsh keeps a conversation's earlier formats beside the latest, and reads only the latest.
pub(super) fn unmigrated_log(folder: &Path) -> Option<Log> {
    let logs = entries_of(folder).filter_map(|file| {
        let (format, encoding) = parse_name(file.file_name()?.to_str()?)?;
        Some((format, Log { file, encoding }))
    });
    let (format, latest) = logs.max_by_key(|(format, _)| *format)?;
    if format < FIRST_SAFE_FORMAT { Some(latest) } else { None }
}

/// A log is called `session.jsonl` in format 0 and `session.v2.jsonl` in format 2, each with or without `.zstd`.
fn parse_name(name: &str) -> Option<(u32, Encoding)> {
    let (name, encoding) = match name.strip_suffix(".zstd") {
        Some(name) => (name, Encoding::Zstd),
        None => (name, Encoding::Plain),
    };
    match name.strip_prefix("session")?.strip_suffix(".jsonl")? {
        "" => Some((0, encoding)),
        format => Some((format.strip_prefix(".v")?.parse().ok()?, encoding)),
    }
}

impl Log {
    /// Another file in the conversation's folder. dsh passes over the names that it does not know.
    pub(super) fn beside(&self, suffix: &str) -> PathBuf {
        self.file.with_added_extension(suffix)
    }
}
