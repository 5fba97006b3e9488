//! Brings an index into line with a listing of its checkout.

use std::mem;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use throughline_base::cancel::Cancel;
use throughline_base::panics::contain;

use super::backlog;
use super::extract::Extractor;
use super::history::key;
use super::loading::Loaded;
use super::paged::Unit;
use super::plan::Plan;
use super::record::Stamp;
use super::scan::Scanner;
use super::store::builder::Builder;
use super::store::layers::{Layer, Layers, Slot};
use super::symbols;

/// How often a long run publishes what it has, for the queries that cannot wait for all of it.
const COMMIT_EVERY: Duration = Duration::from_secs(2);
/// What one thread gathers before it writes a segment.
const MAX_BUILDER_BYTES: usize = 40 << 20;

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

pub struct Update<'a> {
    pub scanner: &'a Scanner,
    /// Where the segments are.
    pub folder: &'a Path,
    /// As they were when the plan was made.
    pub layers: &'a Layers,
    pub defers_large_files: bool,
    pub progress: &'a Progress,
    pub stop: &'a Cancel,
}

/// What one thread has found since it last reported.
#[derive(Default)]
struct Batch {
    written: Option<Layer>,
    /// Versions that the index holds already, with the stamps that they have now.
    revived: Vec<(Slot, Option<Stamp>)>,
    deferred: Vec<String>,
}

impl Update<'_> {
    /// Calls `commit` with each new state of the index. Returns the large files that were left for later.
    pub fn apply(&self, plan: &Plan, mut commit: impl FnMut(&Layers) -> Result<()>) -> Result<Vec<String>> {
        let (mut layers, mut deferred) = (self.layers.clone(), Vec::new());
        plan.remove.iter().for_each(|file| layers.retire(key(&file.path)));
        let removed = plan.remove.iter().filter(|file| file.skipped.is_none()).count();
        self.progress.removed.fetch_add(removed, Ordering::Relaxed);
        self.progress.planned.fetch_add(plan.read.len(), Ordering::Relaxed);
        let (next, mut is_committed) = (AtomicUsize::new(0), plan.remove.is_empty());
        thread::scope(|threads| {
            let (sender, batches) = mpsc::channel();
            for _ in 0..plan.threads() {
                let (sender, paths) = (sender.clone(), || plan.read.get(next.fetch_add(1, Ordering::Relaxed)).copied());
                let work = move || {
                    let report = |batch| drop(sender.send(Ok(batch)));
                    if let Err(error) = contain(|| self.read_all(std::iter::from_fn(paths), report)) {
                        let _ = sender.send(Err(error));
                    }
                };
                // Threads of its own, so that their large stacks go when the work is done.
                thread::Builder::new().stack_size(symbols::STACK_BYTES).spawn_scoped(threads, work)?;
            }
            drop(sender);
            let outcome = batches.iter().try_for_each(|batch| {
                let Batch { written, revived, deferred: left } = batch?;
                deferred.extend(left);
                if written.is_none() && revived.is_empty() {
                    return Ok(());
                }
                revived.into_iter().for_each(|(slot, stamp)| layers.revive(slot, stamp));
                written.into_iter().for_each(|layer| layers.push(layer));
                is_committed = true;
                commit(&layers)
            });
            next.store(plan.read.len(), Ordering::Relaxed);
            outcome
        })?;
        if !is_committed {
            commit(&layers)?;
        }
        Ok(deferred)
    }

    fn read_all<'p>(&self, paths: impl Iterator<Item = &'p str>, report: impl Fn(Batch)) -> Result<()> {
        let (mut builder, mut batch) = (Builder::default(), Batch::default());
        let flush = |builder: &mut Builder, batch: &mut Batch| {
            let full = Some(mem::take(builder)).filter(|builder| !builder.is_empty());
            batch.written = full.map(|builder| Layer::write(self.folder, builder.finish())).transpose()?;
            report(mem::take(batch));
            anyhow::Ok(Instant::now())
        };
        let (mut flushed_at, mut was_slow) = (Instant::now(), false);
        // What has been read is kept even so, and a process that lives briefly gets further than the one before.
        for path in paths.take_while(|_| !self.stop.is_cancelled()) {
            // Code is not kept waiting for the files that need a process.
            let is_first_slow = !mem::replace(&mut was_slow, Unit::of(path).is_some()) && was_slow;
            if is_first_slow || builder.memory() > MAX_BUILDER_BYTES || flushed_at.elapsed() > COMMIT_EVERY {
                flushed_at = flush(&mut builder, &mut batch)?;
            }
            self.read(path, &mut builder, &mut batch)?;
            self.progress.read.fetch_add(1, Ordering::Relaxed);
        }
        flush(&mut builder, &mut batch)?;
        self.stop.check()
    }

    fn read(&self, path: &str, builder: &mut Builder, batch: &mut Batch) -> Result<()> {
        let (Scanner { root, settings, .. }, layers) = (self.scanner, self.layers);
        let versions = || layers.versions(key(path));
        let live = layers.live_version(key(path));
        let large = self.defers_large_files.then(|| backlog::size_if_deferred(self.scanner, path, live.is_some()));
        let large = large.flatten();
        // Of another size it cannot be a known version, so it need not even be read.
        let may_be_known = large.is_none_or(|size| versions().any(|slot| layers.record(slot).size == size));
        let loaded = may_be_known.then(|| Loaded::read(root, settings, path));
        let is_same = |slot: &Slot| loaded.as_ref().is_some_and(|loaded| loaded.is_same_as(layers.record(*slot)));
        let same = live.filter(is_same).or_else(|| versions().find(is_same));
        let Some(loaded) = loaded.filter(|_| same.is_some() || large.is_none()) else {
            batch.deferred.push(path.to_owned());
            return Ok(());
        };
        let is_indexed = if let Some(slot) = same {
            if same != live || layers.record(slot).stamp != loaded.record.stamp {
                batch.revived.push((slot, loaded.record.stamp));
            }
            same != live && layers.record(slot).skipped.is_none()
        } else {
            let file = Extractor { settings, analyzer: &mut builder.analyzer }.extract(loaded);
            let is_indexed = file.record.skipped.is_none();
            builder.add(file)?;
            is_indexed
        };
        self.progress.changed.fetch_add(usize::from(is_indexed), Ordering::Relaxed);
        Ok(())
    }
}
