//! Brings an index into line with a listing of its checkout.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy, UserOperation};
use tantivy::{IndexWriter, Term};
use throughline_base::cancel::Cancel;
use throughline_base::panics::lock;
use throughline_base::text::terms::Analyzer;

use super::extract::Extractor;
use super::folder::{Folder, Turn};
use super::paged::Unit;
use super::record::FileRecord;
use super::role::Role;
use super::scan::{Listing, Scanner};
use super::schema::{self, FIELDS};
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::symbols;
use crate::scan::cores;

/// How often a long run publishes what it has, for the queries that cannot wait for all of it.
const COMMIT_EVERY: Duration = Duration::from_secs(4);
const FILES_PER_ROUND: usize = 2048;
const SLOW_FILES_PER_ROUND: usize = 32;
const FILES_PER_THREAD: usize = 16;

/// What differs between an index and a listing.
pub struct Plan<'a> {
    /// The most useful first, each with what is known of it.
    read: Vec<(&'a str, Option<&'a FileRecord>)>,
    remove: Vec<&'a FileRecord>,
}

/// Counts of files, added up over the life of an open index.
#[derive(Default)]
pub struct Progress {
    pub planned: AtomicUsize,
    pub read: AtomicUsize,
    /// Of those read, the ones indexed with new content.
    pub changed: AtomicUsize,
    pub removed: AtomicUsize,
}

impl Progress {
    pub fn read_and_planned(&self) -> (usize, usize) {
        (self.read.load(Ordering::Relaxed), self.planned.load(Ordering::Relaxed))
    }
}

impl<'a> Plan<'a> {
    pub fn new(snapshot: &'a Snapshot, listing: &'a Listing, scope: &Scope) -> Plan<'a> {
        let in_scope = snapshot.files.iter().filter(|file| scope.covers(&file.path));
        let mut known: FxHashMap<&str, &FileRecord> = in_scope.map(|file| (file.path.as_str(), file)).collect();
        let mut read = Vec::new();
        for (path, stamp) in &listing.files {
            let record = known.remove(path.as_str());
            if scope.names(path) || record.is_none_or(|record| record.stamp != Some(*stamp)) {
                read.push((path.as_str(), record));
            }
        }
        // What is most often asked for leads, and is not kept waiting for files that each need a process.
        read.sort_by_cached_key(|(path, _)| (Unit::of(path).is_some(), Role::of(path, false), *path));
        let mut unseen = Scope::default();
        listing.gaps.iter().filter(|gap| !gap.intended).for_each(|gap| unseen.add(&gap.path));
        // A file that a listing missed stays, unless it was named: then a hit has found it changed.
        let remove = known.into_values().filter(|file| scope.names(&file.path) || !unseen.covers(&file.path)).collect();
        Plan { read, remove }
    }

    /// How many threads the work can keep busy; `None` when there is none.
    pub fn threads(&self) -> Option<usize> {
        let idle = self.read.is_empty() && self.remove.is_empty();
        let slow = self.read.len() - self.quick();
        (!idle).then(|| (self.quick().div_ceil(FILES_PER_THREAD) + slow).clamp(1, cores()))
    }

    /// How many of the files to read come before the PDF and Office files.
    fn quick(&self) -> usize {
        self.read.partition_point(|(path, _)| Unit::of(path).is_none())
    }
}

pub fn writer(folder: &Folder, threads: usize, _: &Turn) -> Result<IndexWriter> {
    // tantivy clears a table in proportion to this, which a single edit should not wait for.
    let budget = if threads == 1 { 15 << 20 } else { 64 << 20 };
    let options = IndexWriterOptions::builder().num_worker_threads(threads.min(4)).num_merge_threads(1);
    let writer =
        folder.open(|index| Ok(index.writer_with_options(options.memory_budget_per_thread(budget).build())?))?;
    let mut merging = LogMergePolicy::default();
    // Small, so that the segments of single edits merge among themselves and not into the big one.
    merging.set_min_layer_size(500);
    merging.set_del_docs_ratio_before_merge(0.3);
    writer.set_merge_policy(Box::new(merging));
    Ok(writer)
}

pub struct Update<'a> {
    pub scanner: &'a Scanner,
    pub progress: &'a Progress,
    pub stop: &'a Cancel,
}

impl Update<'_> {
    pub fn apply(&self, plan: &Plan, writer: &mut IndexWriter) -> Result<()> {
        let Some(threads) = plan.threads() else { return Ok(()) };
        for file in &plan.remove {
            writer.delete_term(Term::from_field_text(FIELDS.key, &file.path));
        }
        self.progress
            .removed
            .fetch_add(plan.remove.iter().filter(|file| file.skipped.is_none()).count(), Ordering::Relaxed);
        self.progress.planned.fetch_add(plan.read.len(), Ordering::Relaxed);
        // A pool of its own, so that its large stacks and word caches go when the work is done.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(symbols::STACK_BYTES).build()?;
        let analyzers: Vec<Mutex<Analyzer>> = (0..threads).map(|_| Mutex::default()).collect();
        let (mut unpublished, mut published_at) = (plan.remove.len(), Instant::now());
        let (quick, slow) = plan.read.split_at(plan.quick());
        let quick_rounds = quick.len().div_ceil(FILES_PER_ROUND);
        for (done, round) in (1..).zip(quick.chunks(FILES_PER_ROUND).chain(slow.chunks(SLOW_FILES_PER_ROUND))) {
            let write = |(path, known): &(&str, Option<&FileRecord>)| {
                let mut analyzer = lock(&analyzers[rayon::current_thread_index().unwrap_or(0)]);
                self.write_file(path, *known, &mut analyzer, writer).map(usize::from)
            };
            unpublished += pool.install(|| round.iter().par_bridge().map(write).sum::<Result<usize>>())?;
            if published_at.elapsed() > COMMIT_EVERY || (done == quick_rounds && !slow.is_empty()) {
                writer.commit()?;
                (unpublished, published_at) = (0, Instant::now());
            }
        }
        if unpublished > 0 {
            writer.commit()?;
        }
        Ok(())
    }

    /// Whether anything had to be written.
    fn write_file(
        &self,
        path: &str,
        known: Option<&FileRecord>,
        analyzer: &mut Analyzer,
        writer: &IndexWriter,
    ) -> Result<bool> {
        self.stop.check()?;
        let file = Extractor { root: &self.scanner.root, settings: &self.scanner.settings, analyzer }.extract(path);
        self.progress.read.fetch_add(1, Ordering::Relaxed);
        let same = known.filter(|known| (known.hash, &known.skipped) == (file.record.hash, &file.record.skipped));
        if same.is_some_and(|known| known.stamp == file.record.stamp) {
            return Ok(false);
        }
        if same.is_none() && file.record.skipped.is_none() {
            self.progress.changed.fetch_add(1, Ordering::Relaxed);
        }
        // One batch, which tantivy keeps together and in order in one segment.
        let delete = known.map(|_| UserOperation::Delete(Term::from_field_text(FIELDS.key, path)));
        let operations: Vec<_> =
            delete.into_iter().chain(schema::documents(&file)?.into_iter().map(UserOperation::Add)).collect();
        writer.run(operations)?;
        Ok(true)
    }
}
