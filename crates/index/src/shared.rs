//! What the callers of an open index and its worker both hold.

use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Instant;

use anyhow::Result;
use throughline_base::cancel::Cancel;
use throughline_base::panics::{contain, lock};
use throughline_base::project::home::Home;

use super::backlog::Backlog;
use super::folder::{Folder, Turn};
use super::placement;
use super::scan::{Gap, Scanner};
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::store::layers::Layers;
use super::store::manifest::{self, CommitId};
use super::update::Progress;
use super::watch::Watch;

pub struct Shared {
    pub scanner: Scanner,
    pub home: Home,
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
    loaded: Mutex<Option<(CommitId, Arc<Snapshot>)>>,
}

pub struct State {
    pub dirty: Scope,
    pub dirty_since: Option<Instant>,
    pub orders: Orders,
    pub backlog: Backlog,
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

/// What is asked of the next pass, besides reading what has changed.
#[derive(Clone, Copy, Default)]
pub struct Orders {
    /// To start from nothing.
    pub discard: bool,
    /// To check the index for damage, since a search has failed.
    pub doubt: bool,
    /// To leave no large file for later.
    pub is_thorough: bool,
}

impl Shared {
    pub fn new(home: &Home, scanner: Scanner) -> Result<Shared> {
        let state = State {
            dirty: Scope::default(),
            dirty_since: None,
            orders: Orders::default(),
            backlog: Backlog::default(),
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

    /// False if there is no spare folder, or the index is in it already.
    pub fn move_to_spare_folder(&self) -> bool {
        let spare = placement::claim_spare(&self.home, &self.scanner).filter(|spare| spare.path != self.folder().path);
        spare.is_some_and(|spare| self.spare_folder.set(spare).is_ok())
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
        let current = manifest::commit_id(&self.folder().data());
        if let Some((_, snapshot)) = loaded.as_ref().filter(|(known, _)| Some(*known) == current) {
            return Ok(snapshot.clone());
        }
        let known = loaded.take().map(|(_, snapshot)| snapshot.files.layers.clone()).unwrap_or_default();
        let (id, layers) = contain(|| self.folder().open(|data| manifest::load(data, &known)))?;
        Ok(loaded.insert((id, Arc::new(Snapshot::of(layers)))).1.clone())
    }

    pub fn wipe(&self, turn: &Turn) -> Result<()> {
        lock(&self.loaded).take();
        self.folder().wipe(turn)
    }

    pub fn commit(&self, layers: &Layers, _: &Turn) -> Result<()> {
        let snapshot = Arc::new(Snapshot::of(layers.clone()));
        let mut loaded = lock(&self.loaded);
        *loaded = Some((manifest::commit(&self.folder().data(), layers)?, snapshot));
        Ok(())
    }

    pub fn shut_down(&self) {
        self.stop.cancel();
        let _state = lock(&self.state);
        self.wake.notify_all();
    }
}
