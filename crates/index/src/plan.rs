//! What differs between an index and a listing.

use super::history::key;
use super::paged::Unit;
use super::record::FileRecord;
use super::role::Role;
use super::scan::{Listing, cores};
use super::scope::Scope;
use super::snapshot::Snapshot;

const FILES_PER_THREAD: usize = 16;

pub struct Plan<'a> {
    pub read: Vec<&'a str>,
    pub remove: Vec<&'a FileRecord>,
}

impl<'a> Plan<'a> {
    pub fn new(snapshot: &'a Snapshot, listing: &'a Listing, scope: &Scope) -> Plan<'a> {
        let (mut read, mut is_listed) = (Vec::new(), vec![false; snapshot.files.len()]);
        for (path, stamp) in &listing.files {
            let known = snapshot.file_with_key(key(path)).inspect(|id| is_listed[*id] = true);
            if scope.names(path) || known.is_none_or(|id| snapshot.files[id].stamp != Some(*stamp)) {
                read.push(path.as_str());
            }
        }
        let mut unseen = Scope::default();
        listing.gaps.iter().filter(|gap| !gap.intended).for_each(|gap| unseen.add(&gap.path));
        let missing = snapshot.files.iter().zip(is_listed).filter(|(file, listed)| !listed && scope.covers(&file.path));
        // A file that a listing missed stays, unless it was named: then a hit has found it changed.
        let remove = missing.map(|(file, _)| file).filter(|file| scope.names(&file.path) || !unseen.covers(&file.path));
        Plan { read, remove: remove.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.read.is_empty() && self.remove.is_empty()
    }

    /// What is most often asked for leads, and the files that need a process come last.
    pub fn put_in_order(&mut self) {
        let mut roles = rustc_hash::FxHashMap::default();
        self.read.sort_by_cached_key(|path| {
            let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
            (Unit::of(path).is_some(), *roles.entry(folders).or_insert_with(|| Role::of_folders(folders, false)), *path)
        });
    }

    /// How many threads the work can keep busy, once it is in order.
    pub fn threads(&self) -> usize {
        let quick = self.read.partition_point(|path| Unit::of(path).is_none());
        (quick.div_ceil(FILES_PER_THREAD) + self.read.len() - quick).min(cores())
    }
}
