//! Which cache holds an index, and what a failure says about the index.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use throughline_base::panics::contain;
use throughline_base::project::home::{Home, in_plain_words, why_unwritable};

use super::folder::Folder;
use super::scan::Scanner;
use super::store::layers::Layers;
use super::store::manifest;

fn folder_in(cache: &Path, scanner: &Scanner) -> PathBuf {
    Folder::locate(&cache.join("indexes"), scanner)
}

pub fn exists(home: &Home, scanner: &Scanner) -> bool {
    home.caches_to_read().any(|cache| folder_in(&cache, scanner).exists())
}

/// The index's folder in the cache, or in a spare one if the cache cannot be written.
pub fn claim(home: &Home, scanner: &Scanner) -> Result<Folder> {
    let usual = folder_in(&home.cache, scanner);
    Folder::claim(usual.clone(), &scanner.root).or_else(|error| {
        let Some(cause) = why_no_room(&usual, &error) else { return Err(error) };
        claim_spare(home, scanner)
            .with_context(|| format!("The index folder {} cannot be written: {cause}", usual.display()))
    })
}

pub fn claim_spare(home: &Home, scanner: &Scanner) -> Option<Folder> {
    let mut spares = home.caches_to_write().skip(1).filter(|spare| why_unwritable(spare).is_none());
    spares.find_map(|spare| Folder::claim(folder_in(&spare, scanner), &scanner.root).ok())
}

/// Removes the spare copies that nobody has open, once `current` has taken a write. They may be held in memory.
pub fn remove_spares(home: &Home, scanner: &Scanner, current: &Folder) {
    for spare in home.caches_to_read().skip(1).map(|cache| folder_in(&cache, scanner)) {
        let Ok(in_use) = File::open(spare.join("root")) else { continue };
        if spare != current.path && in_use.try_lock().is_ok() {
            let _ = fs::remove_dir_all(spare);
        }
    }
}

/// The cause of `error`, if it is that `folder` takes no writes.
pub fn why_no_room(folder: &Path, error: &anyhow::Error) -> Option<String> {
    // A failed write may have given its space back already.
    let was_full = |cause: &&io::Error| matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
    why_unwritable(folder).or_else(|| io_cause(error).filter(was_full).map(in_plain_words))
}

/// Reads the whole index. One that the system keeps us from reading, as when open files run out, is not damaged.
pub fn is_damaged(folder: &Folder) -> bool {
    let check =
        |data: &Path| manifest::load(data, &Layers::default())?.1.0.iter().try_for_each(|layer| layer.segment.verify());
    let Err(error) = contain(|| folder.open(check)) else { return false };
    let is_misplaced = |kind| {
        matches!(
            kind,
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists
        )
    };
    io_cause(&error).is_none_or(|cause| cause.raw_os_error().is_none() || is_misplaced(cause.kind()))
}

fn io_cause(error: &anyhow::Error) -> Option<&io::Error> {
    error.downcast_ref()
}
