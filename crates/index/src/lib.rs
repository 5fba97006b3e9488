//! The search index of each checkout. It holds hashes of terms and positions, never file bodies, and can always be rebuilt.

mod allocator;
mod backlog;
mod chunks;
mod extract;
mod folder;
mod folder_kinds;
pub mod format;
pub mod fresh;
mod headings;
mod history;
mod ignore;
mod live;
mod loading;
mod mentions;
pub mod notebook;
pub mod outline;
pub mod paged;
mod placement;
mod plan;
mod postings;
pub mod record;
pub mod role;
mod scan;
mod scope;
pub mod search;
mod settings;
mod shared;
pub mod snapshot;
mod source;
mod store;
pub mod symbols;
#[cfg(test)]
mod tests;
mod unsearched;
mod update;
pub mod usages;
mod watch;
mod worker;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use self::ignore::IgnoreLookup;
use anyhow::Result;
pub use live::{Freshness, Index};
use lru::LruCache;
use scan::Scanner;
pub use settings::Settings;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;
use throughline_base::project::paths;

/// One host process can serve any number of workspaces; each open index costs a thread, memory and watches.
const MAX_OPEN: NonZero<usize> = NonZero::new(8).unwrap();

/// The indexes that this process has open.
pub struct Indexes {
    home: Home,
    settings: Settings,
    excluded: Vec<PathBuf>,
    open: Mutex<LruCache<PathBuf, Arc<Index>>>,
}

impl Indexes {
    pub fn new(home: &Home, settings: &Settings, excluded: &[PathBuf]) -> Indexes {
        let ours = [home.data.clone(), home.cache.clone()].into_iter().chain(home.spare_caches());
        let ours = ours.map(|folder| paths::resolved(&folder));
        let excluded = excluded.iter().cloned().chain(ours).collect();
        Indexes { home: home.clone(), settings: settings.clone(), excluded, open: Mutex::new(LruCache::new(MAX_OPEN)) }
    }

    /// The index of `root`, which is empty until it is first refreshed.
    pub fn open(&self, root: &Path) -> Result<Arc<Index>> {
        let start = || Index::start(&self.home, self.scanner(root)).map(Arc::new);
        lock(&self.open).try_get_or_insert(root.to_owned(), start).cloned()
    }

    /// The index of `root` if there is one. Creates nothing.
    pub fn existing(&self, root: &Path) -> Result<Option<Arc<Index>>> {
        placement::exists(&self.home, &self.scanner(root)).then(|| self.open(root)).transpose()
    }

    /// Tells the open indexes that hold `path` that it may have changed.
    pub fn observe(&self, path: &Path) {
        for (root, index) in lock(&self.open).iter() {
            if let Some(relative) = paths::relative(root, path).filter(|relative| !relative.is_empty()) {
                index.suspect(&relative);
            }
        }
    }

    /// Stops all background work and waits for it.
    pub fn close(&self) {
        while let Some((_, index)) = { lock(&self.open).pop_lru() } {
            index.close();
        }
    }

    fn scanner(&self, root: &Path) -> Scanner {
        Scanner::new(root.to_owned(), self.settings.clone(), &self.excluded)
    }
}
