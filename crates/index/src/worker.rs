//! The thread that keeps one index current. It sleeps until it is asked, or a change has waited long enough.

use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tantivy::IndexWriter;
use throughline_base::cancel::Cancel;
use throughline_base::panics::{contain, lock};
use throughline_base::project::home::Home;

use super::folder::{self, Folder, Turn};
use super::placement;
use super::record::Stamp;
use super::scan::{self, Gap, Listing, Scanner};
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::update::{self, Plan, Progress, Update};
use super::watch::Watch;
use crate::allocator::release_free_memory;

pub struct Shared {
    pub scanner: Scanner,
    home: Home,
    first_folder: Folder,
    /// Where the index has moved, if the first folder ran out of room.
    spare_folder: OnceLock<Folder>,
    pub state: Mutex<State>,
    /// Signals any change of `state`, in both directions.
    pub wake: Condvar,
    pub progress: Progress,
    pub stop: Cancel,
    /// Present only while it has seen every change that `state.dirty` does not already hold.
    pub watch: Mutex<Option<Watch>>,
    loaded: Mutex<Option<(Stamp, Arc<Snapshot>)>>,
}

pub struct State {
    pub dirty: Scope,
    dirty_since: Option<Instant>,
    pub discard: bool,
    /// A search has failed, so the index is to be checked for damage.
    pub doubt: bool,
    /// Asks for a scan that nobody waits for, in case events fail in silence, as on network drives.
    pub recheck: bool,
    /// Callers wait until `finished` reaches the value that `requested` had when they came.
    pub requested: u64,
    pub finished: u64,
    /// The files read and planned by the passes that have finished.
    pub behind: (usize, usize),
    pub scanned_at: Instant,
    /// That of the index which the last scan of everything filled.
    pub generation: Option<Vec<u8>>,
    pub failure: Option<String>,
    pub gaps: Vec<Gap>,
    pub documents: Vec<String>,
    pub wants_watch: bool,
    pub watch_failure: Option<String>,
}

impl Shared {
    pub fn new(home: &Home, scanner: Scanner) -> Result<Shared> {
        let state = State {
            dirty: Scope::default(),
            dirty_since: None,
            discard: false,
            doubt: false,
            recheck: false,
            requested: 0,
            finished: 0,
            behind: (0, 0),
            scanned_at: Instant::now(),
            generation: None,
            failure: None,
            gaps: Vec::new(),
            documents: Vec::new(),
            wants_watch: scanner.settings.watch,
            watch_failure: None,
        };
        let (wake, progress, stop, watch, loaded, spare_folder) = Default::default();
        let (first_folder, home, state) = (placement::claim(home, &scanner)?, home.clone(), Mutex::new(state));
        Ok(Shared { scanner, home, first_folder, spare_folder, state, wake, progress, stop, watch, loaded })
    }

    pub fn folder(&self) -> &Folder {
        self.spare_folder.get().unwrap_or(&self.first_folder)
    }

    pub fn suspect(&self, path: &str) {
        let mut state = lock(&self.state);
        state.dirty.add(path);
        if state.wants_watch && state.dirty_since.is_none() {
            state.dirty_since = Some(Instant::now());
            self.wake.notify_all();
        }
    }

    /// Whether `dirty` now holds every change. A watch that cannot promise so is dropped, to be made anew.
    pub fn events_caught_up(&self) -> bool {
        let mut watch = lock(&self.watch);
        watch.take_if(|watch| !watch.catch_up());
        watch.is_some()
    }

    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut loaded = lock(&self.loaded);
        let stamp = self.folder().commit_stamp();
        if let Some((_, snapshot)) = loaded.as_ref().filter(|(known, _)| Some(*known) == stamp) {
            return Ok(snapshot.clone());
        }
        let snapshot = Arc::new(contain(|| self.folder().open(Snapshot::load))?);
        *loaded = stamp.map(|stamp| (stamp, snapshot.clone()));
        Ok(snapshot)
    }

    pub fn shut_down(&self) {
        self.stop.cancel();
        let _state = lock(&self.state);
        self.wake.notify_all();
    }
}

struct Job {
    scope: Scope,
    discard: bool,
    ticket: u64,
}

pub struct Worker {
    shared: Arc<Shared>,
    /// By repository, the root being the empty path.
    tracked_despite_ignore: FxHashMap<String, Vec<String>>,
    /// Kept past the commit, so that nobody waits for its merges.
    writer: Option<IndexWriter>,
    /// Held from a wipe or a first write until the writer has gone.
    turn: Option<Turn>,
    /// The folders of the last scan of everything.
    folders: Vec<PathBuf>,
}

impl Worker {
    pub fn new(shared: Arc<Shared>) -> Worker {
        Worker { shared, tracked_despite_ignore: FxHashMap::default(), writer: None, turn: None, folders: Vec::new() }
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
            state.behind = self.shared.progress.read_and_planned();
            drop(state);
            self.shared.wake.notify_all();
            let _ = contain(|| self.tidy(job.scope.is_everything() && outcome.is_ok()));
        }
        lock(&self.shared.watch).take();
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
                let (scope, discard) = (mem::take(&mut state.dirty), mem::take(&mut state.discard));
                return Some(Job { scope, discard, ticket: state.requested });
            }
            if mem::take(&mut state.recheck) {
                state.scanned_at = Instant::now();
                return Some(Job { scope: Scope::everything(), discard: false, ticket: state.finished });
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
        let is_doubted = mem::take(&mut lock(&shared.state).doubt);
        let discard = job.discard || (is_doubted && self.finds_damage()?);
        let Err(error) = contain(|| self.pass(&job.scope, discard)) else { return Ok(()) };
        shared.stop.check()?;
        let no_room = placement::why_no_room(&shared.folder().path, &error);
        self.remove_leftovers();
        let Some(cause) = no_room else {
            let is_damaged = self.finds_damage()?;
            return self.pass(&Scope::everything(), is_damaged);
        };
        let full = shared.folder().path.clone();
        let spare = placement::claim_spare(&shared.home, &shared.scanner).filter(|spare| spare.path != full);
        if spare.is_none_or(|spare| shared.spare_folder.set(spare).is_err()) {
            bail!("{} cannot be written: {cause}", full.display());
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
        if let (Some(writer), Some(turn)) = (self.writer.take(), &self.turn) {
            drop(writer);
            let _ = contain(|| Ok(update::writer(self.shared.folder(), 1, turn)?.garbage_collect_files().wait()?));
        }
    }

    fn pass(&mut self, scope: &Scope, discard: bool) -> Result<()> {
        let (shared, started) = (self.shared.clone(), Instant::now());
        if discard {
            self.writer = None;
            lock(&shared.loaded).take();
            shared.folder().wipe(self.turn()?)?;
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

        let Some(threads) = Plan::new(&*shared.snapshot()?, &listing, scope).threads() else { return Ok(()) };
        let writer = update::writer(shared.folder(), threads, self.turn()?)?;
        let writer = self.writer.insert(writer);
        // Planned again under the lock: another process may have done the work meanwhile.
        let snapshot = shared.snapshot()?;
        let update = Update { scanner: &shared.scanner, progress: &shared.progress, stop: &shared.stop };
        update.apply(&Plan::new(&snapshot, &listing, scope), writer)?;
        shared.snapshot().map(drop)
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
        let turn = self.turn.take();
        let wrote = self.writer.take().map(IndexWriter::wait_merging_threads).transpose()?.is_some();
        drop(turn);
        if wrote {
            self.shared.folder().sync();
            if scanned_everything {
                self.shared.folder().path.parent().into_iter().for_each(folder::remove_unused);
                placement::remove_spares(&self.shared.home, &self.shared.scanner, self.shared.folder());
            }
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
        if wrote || wanted {
            release_free_memory();
        }
        Ok(())
    }

    fn start_watch(&self, folders: &[PathBuf]) -> Result<()> {
        let shared = Arc::downgrade(&self.shared);
        let changed = move |path: &str| shared.upgrade().into_iter().for_each(|shared| shared.suspect(path));
        let mut watch = Watch::start(&self.shared.scanner.root, &self.shared.folder().path, changed)?;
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
