//! A private log of JSON lines with a cap on its size, which several processes may add to.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

/// A log that would pass `max_bytes` first moves to `<name>.1`.
pub fn append(path: &Path, mut line: String, max_bytes: u64) -> io::Result<()> {
    line.push('\n');
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if path.metadata().is_ok_and(|file| file.len() > 0 && file.len() + line.len() as u64 > max_bytes) {
        match fs::rename(path, rotated(path)) {
            // Another process got there first.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => result?,
        }
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).read(true).append(true).open(path)?;
    // A line torn by a crash must not take this one with it.
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() && file.read(&mut last)? == 1 && last != [b'\n'] {
        line.insert(0, '\n');
    }
    // One write, so that lines from several processes do not mix.
    file.write_all(line.as_bytes())
}

/// Oldest first, without the lines that cannot be read.
pub fn read<T: DeserializeOwned>(current: &Path) -> io::Result<Vec<T>> {
    let mut lines = Vec::new();
    for path in [&rotated(current), current] {
        match fs::read(path) {
            Ok(bytes) => {
                lines.extend(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(lines)
}

/// Differs once a line has been added.
pub type Stamp = (u64, std::time::SystemTime);

pub fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

fn rotated(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}
