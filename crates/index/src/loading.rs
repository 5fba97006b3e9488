//! Reads the bytes of a file, which tell whether the index has it already.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::folder_kinds::is_checkout;
use super::format::{Format, Skip};
use super::record::{FileRecord, Stamp};
use super::settings::Settings;

pub struct Loaded {
    /// Filled in as far as the path and the bytes tell.
    pub record: FileRecord,
    /// `None` if the record says why it is skipped.
    pub content: Option<(Format, Vec<u8>)>,
}

impl Loaded {
    /// Never fails: a file that cannot be read gives a record that says why.
    pub fn read(root: &Path, settings: &Settings, path: &str) -> Loaded {
        let mut record = FileRecord { path: path.to_owned(), ..FileRecord::default() };
        let outcome = read_content(root, settings, &mut record).unwrap_or_else(|error| Err(Skip::failed(&error)));
        record.skipped = outcome.as_ref().err().cloned();
        Loaded { record, content: outcome.ok() }
    }

    /// Whether indexing it would only make `known` again. What once failed may not the next time.
    pub fn is_same_as(&self, known: &FileRecord) -> bool {
        (known.hash, known.size) == (self.record.hash, self.record.size)
            && match self.content {
                Some(_) => !matches!(known.skipped, Some(Skip::Failed(_))),
                None => known.skipped == self.record.skipped,
            }
    }
}

fn read_content(root: &Path, settings: &Settings, record: &mut FileRecord) -> Result<Result<(Format, Vec<u8>), Skip>> {
    let format = match Format::of(&record.path) {
        Ok(format) => format,
        Err(skip) => {
            record.stamp = Some(Stamp::UNREAD);
            return Ok(Err(skip));
        }
    };
    record.is_document = format.is_document();
    let on_disk = root.join(&record.path);
    let metadata = fs::symlink_metadata(&on_disk)?;
    record.stamp = Stamp::settled(&on_disk, &metadata);
    if metadata.is_symlink() {
        return Ok(Err(Skip::Symlink));
    }
    // The scan lists a folder only to have it recorded as left out.
    if metadata.is_dir() {
        record.stamp = Some(Stamp::UNREAD);
        return Ok(Err(if is_checkout(&on_disk) { Skip::Worktree } else { Skip::Dependencies }));
    }
    ensure!(metadata.is_file(), "not a regular file");
    let megabytes = settings.size_limit(format.holds_images());
    ensure!(metadata.len() as f64 <= megabytes * 1024.0 * 1024.0, "larger than {megabytes} MB (maxFileSizeMb)");
    // As much as the stamp is of: what is appended meanwhile changes the stamp, and is read the next time.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let read = File::open(&on_disk).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
    // A read can fail for reasons that pass without the file changing.
    read.inspect_err(|_| record.stamp = None)?;
    (record.size, record.hash) = (bytes.len() as u64, xxh3_64(&bytes));
    Ok(Ok((format, bytes)))
}
