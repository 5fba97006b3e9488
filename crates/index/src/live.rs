//! An open index as its callers see it: they say what may have changed, and wait for the worker to catch up.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use throughline_base::cancel::Cancel;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;

use super::history::{History, Log};
use super::scan::{Gap, Scanner};
use super::scope::Scope;
use super::shared::Shared;
use super::snapshot::Snapshot;
use super::worker::Worker;

/// How often a waiting caller looks whether it was cancelled.
const CANCEL_CHECK: Duration = Duration::from_millis(25);

pub struct Index {
    shared: Arc<Shared>,
    worker: Mutex<Option<JoinHandle<()>>>,
    history: History,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freshness {
    Complete,
    /// The wait ran out; the work goes on.
    Partial,
}

/// Files planned, read, changed and removed since the index was opened.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub planned: usize,
    pub read: usize,
    pub changed: usize,
    pub removed: usize,
}

impl Index {
    pub(super) fn start(home: &Home, scanner: Scanner) -> Result<Index> {
        let shared = Arc::new(Shared::new(home, scanner)?);
        let worker = Worker::new(shared.clone());
        let worker = thread::Builder::new().name("throughline-index".into()).spawn(|| worker.run())?;
        Ok(Index { shared, worker: Mutex::new(Some(worker)), history: History::default() })
    }

    pub fn root(&self) -> &Path {
        &self.shared.scanner.root
    }

    pub fn folder(&self) -> &Path {
        &self.shared.folder().path
    }

    /// Sets whether to watch, if not as configured, and the documents to index although no scan would list them.
    pub fn wish(&self, watch: Option<bool>, documents: Vec<String>) {
        let mut state = lock(&self.shared.state);
        if state.documents != documents {
            state.documents = documents;
            state.dirty = Scope::everything();
        }
        let wanted = watch.unwrap_or(self.shared.scanner.settings.watch);
        state.wants_watch = wanted;
        drop(state);
        if !wanted {
            lock(&self.shared.watch).take();
        }
    }

    /// Has `path` read again by the next refresh. The empty path asks for a scan of everything.
    pub fn suspect(&self, path: &str) {
        self.shared.suspect(path);
    }

    /// Has the next refresh wait for the large files too.
    pub fn insist(&self) {
        let state = &mut *lock(&self.shared.state);
        state.orders.is_thorough = true;
        state.backlog.waiting.iter().for_each(|path| state.dirty.add(path));
    }

    /// The large files whose latest changes are not indexed yet.
    pub fn backlog(&self) -> Vec<String> {
        lock(&self.shared.state).backlog.waiting.iter().cloned().collect()
    }

    /// Has the next refresh start from nothing.
    pub fn discard(&self) {
        lock(&self.shared.state).orders.discard = true;
        self.suspect("");
    }

    /// Has the next refresh start from nothing if the index turns out to be damaged.
    pub fn doubt(&self) {
        lock(&self.shared.state).orders.doubt = true;
        self.suspect("");
    }

    /// When the latest scan of everything began to look.
    pub fn scanned_at(&self) -> Instant {
        lock(&self.shared.state).scanned_at
    }

    /// Starts the first scan, if nothing has yet, and does not wait for it.
    pub fn warm(&self) {
        let mut state = lock(&self.shared.state);
        if state.requested == 0 {
            state.dirty = Scope::everything();
            state.requested = 1;
            self.shared.wake.notify_all();
        }
    }

    /// Brings in every change made before now, waiting until `deadline` at most.
    pub fn refresh(&self, deadline: Option<Instant>, cancel: &Cancel) -> Result<Freshness> {
        let knows_every_change =
            self.shared.events_caught_up() && !self.was_wiped() && !self.shared.scanner.rules_changed();
        let mut state = lock(&self.shared.state);
        if !knows_every_change {
            state.dirty = Scope::everything();
        }
        if !state.dirty.is_empty() {
            state.requested += 1;
            self.shared.wake.notify_all();
        } else if state.scanned_at.elapsed() > self.shared.scanner.settings.interval() {
            state.recheck = true;
            self.shared.wake.notify_all();
        }
        state.backlog.tend(&self.shared);
        let ticket = state.requested;
        while state.finished < ticket {
            cancel.check()?;
            self.shared.stop.check()?;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Freshness::Partial);
            }
            state = self.shared.wake.wait_timeout(state, CANCEL_CHECK).unwrap_or_else(PoisonError::into_inner).0;
        }
        if let Some(failure) = &state.failure {
            bail!("The index of {} cannot be updated: {failure}", self.root().display());
        }
        Ok(Freshness::Complete)
    }

    /// Whether a process has started the index anew since the last scan of everything.
    pub fn was_wiped(&self) -> bool {
        lock(&self.shared.state).generation != self.shared.folder().generation()
    }

    /// What has been committed, by any process.
    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        self.shared.snapshot()
    }

    /// Starts to read the commits that are new, and does not wait for it.
    pub(super) fn follow_commits(&self) {
        self.history.follow(self.root(), self.folder(), &self.shared.stop);
    }

    /// The recent commits, as far as they have been read.
    pub(super) fn commits(&self) -> Arc<Log> {
        self.history.so_far()
    }

    /// Reads the recent commits while `work` runs, and then waits for the rest of them.
    pub fn with_commits<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.follow_commits();
        let done = work()?;
        // A reader that was still busy with an earlier commit has kept the one for this commit from starting.
        self.history.wait();
        self.follow_commits();
        self.history.wait();
        Ok(done)
    }

    pub fn counts(&self) -> Counts {
        let progress = &self.shared.progress;
        let [planned, read, changed, removed] =
            [&progress.planned, &progress.read, &progress.changed, &progress.removed]
                .map(|count| count.load(Ordering::Relaxed));
        Counts { planned, read, changed, removed }
    }

    /// The files read and planned by the pass under way, if there is one. Fails if the last pass did.
    pub fn scan_progress(&self) -> Result<Option<(usize, usize)>> {
        let state = lock(&self.shared.state);
        if state.finished >= state.requested {
            return state.failure.as_ref().map_or(Ok(None), |failure| bail!("The index cannot be updated: {failure}"));
        }
        let (read, planned) = self.shared.progress.read_and_planned();
        Ok(Some((read - state.behind.0, planned - state.behind.1)))
    }

    /// What the scans of this process have left out.
    pub fn gaps(&self) -> Vec<Gap> {
        lock(&self.shared.state).gaps.clone()
    }

    /// Why file-system events cannot be used, if they were wanted.
    pub fn watch_failure(&self) -> Option<String> {
        lock(&self.shared.state).watch_failure.clone()
    }

    pub(super) fn close(&self) {
        self.shared.shut_down();
        if let Some(worker) = lock(&self.worker).take() {
            let _ = worker.join();
        }
        self.history.wait();
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        self.shared.shut_down();
    }
}
