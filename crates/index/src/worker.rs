//! The thread that keeps one index current. It sleeps until it is asked, or a change has waited long enough.

use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::panics::{contain, lock};

use super::folder::{self, Turn};
use super::placement;
use super::plan::Plan;
use super::record::Stamp;
use super::scan::{self, Listing};
use super::scope::Scope;
use super::shared::{Orders, Shared};
use super::store::layers::{Layer, Layers};
use super::store::segment::{self, Contents};
use super::store::{compaction, lending};
use super::update::Update;
use super::watch::Watch;
use crate::allocator::release_free_memory;

struct Job {
    scope: Scope,
    orders: Orders,
    ticket: u64,
}

pub struct Worker {
    shared: Arc<Shared>,
    /// By repository, the root being the empty path.
    tracked_despite_ignore: FxHashMap<String, Vec<String>>,
    /// Held from a wipe or a first write until the tidying after it.
    turn: Option<Turn>,
    /// The large segments that were written and may not be on disk yet.
    unsynced: FxHashSet<u64>,
    /// The folders of the last scan of everything.
    folders: Vec<PathBuf>,
}

impl Worker {
    pub fn new(shared: Arc<Shared>) -> Worker {
        let (tracked_despite_ignore, turn, unsynced, folders) = Default::default();
        Worker { shared, tracked_despite_ignore, turn, unsynced, folders }
    }

    pub fn run(mut self) {
        while let Some(job) = self.next_job() {
            let outcome = contain(|| self.pass_or_recover(&job));
            let mut state = lock(&self.shared.state);
            state.failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
            if outcome.is_err() {
                state.dirty = Scope::everything();
            }
            state.finished = job.ticket;
            state.backlog.tend(&self.shared);
            state.behind = self.shared.progress.read_and_planned();
            drop(state);
            self.shared.wake.notify_all();
            let _ = contain(|| self.tidy(job.scope.is_everything() && outcome.is_ok()));
        }
        lock(&self.shared.watch).take();
        let thread = lock(&self.shared.state).backlog.thread.take();
        thread.into_iter().for_each(|thread| drop(thread.join()));
    }

    fn next_job(&self) -> Option<Job> {
        let Shared { state, wake, stop, scanner, .. } = &*self.shared;
        let mut state = lock(state);
        while !stop.is_cancelled() {
            let due_in = state.dirty_since.map(|since| scanner.settings.interval().saturating_sub(since.elapsed()));
            if due_in.is_some_and(|due_in| due_in.is_zero()) {
                state.requested += 1;
            }
            if state.requested > state.finished {
                state.dirty_since = None;
                let (scope, orders) = (mem::take(&mut state.dirty), mem::take(&mut state.orders));
                return Some(Job { scope, orders, ticket: state.requested });
            }
            let unawaited = Job { scope: Scope::default(), orders: Orders::default(), ticket: state.finished };
            if state.backlog.ready.is_some() {
                return Some(unawaited);
            }
            if mem::take(&mut state.recheck) {
                state.scanned_at = Instant::now();
                return Some(Job { scope: Scope::everything(), ..unawaited });
            }
            state = match due_in {
                Some(due_in) => wake.wait_timeout(state, due_in).unwrap_or_else(PoisonError::into_inner).0,
                None => wake.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        None
    }

    /// Other processes share the index, so it is wiped only for damage, never for what one of them lacks.
    fn pass_or_recover(&mut self, job: &Job) -> Result<()> {
        let shared = self.shared.clone();
        let Orders { discard, doubt, is_thorough } = job.orders;
        let discard = discard || (doubt && self.finds_damage()?);
        let Err(error) = contain(|| self.pass(&job.scope, discard, is_thorough)) else { return Ok(()) };
        shared.stop.check()?;
        let no_room = placement::why_no_room(&shared.folder().path, &error);
        self.remove_leftovers();
        let Some(cause) = no_room else {
            let is_damaged = self.finds_damage()?;
            return self.pass(&Scope::everything(), is_damaged, is_thorough);
        };
        if !shared.move_to_spare_folder() {
            bail!("{} cannot be written: {cause}", shared.folder().path.display());
        }
        self.turn = None;
        lock(&shared.watch).take();
        self.pass_or_recover(&Job { scope: Scope::everything(), ..*job })
    }

    /// Looks in its turn, because a file that another writer removes meanwhile would seem lost.
    fn finds_damage(&mut self) -> Result<bool> {
        self.turn()?;
        Ok(placement::is_damaged(self.shared.folder()))
    }

    /// Gives back the space that a failed write took.
    fn remove_leftovers(&mut self) {
        if let Some(turn) = &self.turn {
            let _ = self.shared.folder().sweep(turn);
        }
    }

    fn pass(&mut self, scope: &Scope, discard: bool, is_thorough: bool) -> Result<()> {
        let (shared, started) = (self.shared.clone(), Instant::now());
        let ready = lock(&shared.state).backlog.ready.take();
        if discard {
            shared.wipe(self.turn()?)?;
        } else if let Some(large) = ready {
            self.commit_large_file(large)?;
        }
        if scope.is_empty() {
            return Ok(());
        }
        let mut listing = self.list(scope);
        if self.watch_new_folders(&listing) {
            listing = self.list(scope);
        }
        let mut state = lock(&shared.state);
        state.gaps.retain(|gap| !scope.covers(&gap.path));
        state.gaps.extend(listing.gaps.iter().filter(|gap| scope.covers(&gap.path)).cloned());
        if scope.is_everything() {
            (state.scanned_at, state.generation) = (started, shared.folder().generation());
            self.folders = mem::take(&mut listing.folders);
        }
        drop(state);

        let deferred = self.update(&listing, scope, !discard, is_thorough)?;
        let waiting = &mut lock(&shared.state).backlog.waiting;
        waiting.retain(|path| !scope.covers(path));
        waiting.extend(deferred);
        Ok(())
    }

    /// Returns the large files that were left for later.
    fn update(&mut self, listing: &Listing, scope: &Scope, may_borrow: bool, is_thorough: bool) -> Result<Vec<String>> {
        let shared = self.shared.clone();
        let (Shared { scanner, progress, stop, .. }, folder) = (&*shared, &shared.folder().data());
        let before = shared.snapshot()?;
        let mut plan = Plan::new(&before, listing, scope);
        if plan.is_empty() {
            return Ok(Vec::new());
        }
        self.turn()?;
        let snapshot = shared.snapshot()?;
        // Another process may have done the work meanwhile.
        if !Arc::ptr_eq(&snapshot, &before) {
            plan = Plan::new(&snapshot, listing, scope);
        }
        plan.put_in_order();
        let is_new = snapshot.files.layers.0.is_empty();
        let lender = (is_new && may_borrow)
            .then(|| lending::most_alike(&scanner.root, &plan.read, shared.folder().peers(scanner)));
        let borrowed = lender.flatten().map(|lender| lending::borrow(&lender, folder));
        let layers = borrowed.as_ref().unwrap_or(&snapshot.files.layers);
        let update = Update { scanner, folder, layers, defers_large_files: !is_thorough && !is_new, progress, stop };
        update.apply(&plan, |layers| self.commit(layers))
    }

    fn commit_large_file(&mut self, contents: Contents) -> Result<()> {
        let shared = self.shared.clone();
        let Some((path, stamp)) = contents.records.first().map(|file| (file.path.clone(), file.stamp)) else {
            return Ok(());
        };
        // Else a pass has since removed it, or indexed a later version.
        if !lock(&shared.state).backlog.waiting.contains(&path) {
            return Ok(());
        }
        self.turn()?;
        let mut layers = shared.snapshot()?.files.layers.clone();
        layers.push(Layer::write(&shared.folder().data(), contents)?);
        self.commit(&layers)?;
        let mut state = lock(&shared.state);
        if stamp.is_some() && stamp == Stamp::at(&shared.scanner.root.join(&path)) {
            state.backlog.waiting.remove(&path);
        } else {
            state.dirty.add(&path);
        }
        Ok(())
    }

    fn commit(&mut self, layers: &Layers) -> Result<()> {
        let (shared, before) = (self.shared.clone(), self.shared.snapshot()?);
        let is_new = |id| before.files.layers.0.iter().all(|known| known.segment.id != id);
        let large = layers.0.iter().filter(|layer| layer.segment.needs_sync()).map(|layer| layer.segment.id);
        self.unsynced.extend(large.filter(|id| is_new(*id)));
        shared.commit(layers, self.turn()?)
    }

    fn turn(&mut self) -> Result<&Turn> {
        let turn = self.turn.take().map_or_else(|| self.shared.folder().take_turn(&self.shared.stop), Ok)?;
        Ok(self.turn.insert(turn))
    }

    fn list(&mut self, scope: &Scope) -> Listing {
        let (shared, tracked) = (&*self.shared, &mut self.tracked_despite_ignore);
        let ask_git = |top: &String| (top.clone(), shared.scanner.tracked_despite_ignore(top));
        tracked.retain(|top, _| !scope.covers(top));
        let mut listing = std::thread::scope(|threads| {
            if scope.is_everything() {
                threads.spawn(|| tracked.extend([ask_git(&String::new())]));
                threads.spawn(|| drop(shared.snapshot()));
            }
            shared.scanner.list(scope)
        });
        // What a repository tracks may be a submodule, which is then one more to ask.
        let mut tops = vec![String::new()];
        while !tops.is_empty() {
            tops.append(&mut listing.repositories);
            let unknown: Vec<&String> = tops.iter().filter(|top| !tracked.contains_key(*top)).collect();
            let answers: Vec<_> = match (unknown.len() > 1).then(scan::threads).flatten() {
                Some(threads) => threads.install(|| unknown.into_par_iter().map(ask_git).collect()),
                None => unknown.into_iter().map(ask_git).collect(),
            };
            tracked.extend(answers);
            for path in tops.iter().flat_map(|top| &tracked[top]).filter(|path| scope.touches(path)) {
                shared.scanner.add(path, scope, &mut listing);
            }
            tops = mem::take(&mut listing.repositories);
        }
        let documents = lock(&shared.state).documents.clone();
        for path in documents.iter().filter(|path| scope.covers(path)) {
            shared.scanner.add(path, scope, &mut listing);
        }
        listing
    }

    /// True if a folder was not yet watched, so that it may have changed since it was listed.
    fn watch_new_folders(&self, listing: &Listing) -> bool {
        let mut watch = lock(&self.shared.watch);
        watch.as_mut().map_or(Ok(false), |watch| watch.cover(&listing.folders)).unwrap_or_else(|error| {
            *watch = None;
            lock(&self.shared.state).watch_failure = Some(error.to_string());
            false
        })
    }

    /// The work that can wait until the callers have their answer.
    fn tidy(&mut self, scanned_everything: bool) -> Result<()> {
        let wrote = self.turn.is_some();
        if wrote {
            // Whatever comes of it, the turn goes to the next process.
            let _ = contain(|| self.compact());
            self.turn = None;
            if scanned_everything {
                self.shared.folder().path.parent().into_iter().for_each(folder::remove_unused);
                placement::remove_spares(&self.shared.home, &self.shared.scanner, self.shared.folder());
            }
        }
        let is_large_write = !self.unsynced.is_empty();
        for id in mem::take(&mut self.unsynced) {
            segment::sync(&self.shared.folder().data(), id);
        }
        let folders = mem::take(&mut self.folders);
        let state = lock(&self.shared.state);
        let wanted = scanned_everything
            && state.wants_watch
            && state.watch_failure.is_none()
            && !self.shared.scanner.settings.one_shot;
        drop(state);
        if wanted && lock(&self.shared.watch).is_none() && !self.shared.stop.is_cancelled() {
            let started = self.start_watch(&folders);
            lock(&self.shared.state).watch_failure = started.err().map(|error| error.to_string());
        }
        if is_large_write || wanted {
            release_free_memory();
        }
        Ok(())
    }

    fn compact(&mut self) -> Result<()> {
        let shared = self.shared.clone();
        let mut layers = shared.snapshot()?.files.layers.clone();
        if compaction::compact(&shared.folder().data(), &mut layers)? {
            self.commit(&layers)?;
        }
        shared.folder().sweep(self.turn()?)
    }

    fn start_watch(&self, folders: &[PathBuf]) -> Result<()> {
        let shared = Arc::downgrade(&self.shared);
        let changed = move |path: &str| shared.upgrade().into_iter().for_each(|shared| shared.suspect(path));
        let mut watch = Watch::start(&self.shared.scanner.root, changed)?;
        watch.cover(folders)?;
        // One more scan, for what changed between the last one and the watch.
        let mut state = lock(&self.shared.state);
        state.dirty = Scope::everything();
        state.requested += 1;
        drop(state);
        *lock(&self.shared.watch) = Some(watch);
        Ok(())
    }
}
