//! Asks the ignore rules about single paths, with no scan.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lru::LruCache;
use throughline_base::panics::lock;

use super::outside::Outside;

const MAX_CACHED: NonZero<usize> = NonZero::new(8).unwrap();

/// Git is started only when a checkout is first asked about, and when its config has changed.
pub struct IgnoreLookup(Mutex<LruCache<PathBuf, Arc<Outside>>>);

impl Default for IgnoreLookup {
    fn default() -> IgnoreLookup {
        IgnoreLookup(Mutex::new(LruCache::new(MAX_CACHED)))
    }
}

impl IgnoreLookup {
    /// Whether a rule covers `path`, which is relative to `root`. Git itself does not ignore a file that it tracks.
    pub fn covers(&self, root: &Path, path: &str) -> bool {
        let known = lock(&self.0).get(root).cloned().filter(|outside| !outside.has_changed());
        let outside = known.unwrap_or_else(|| Arc::new(Outside::of(root)));
        lock(&self.0).put(root.to_owned(), outside.clone());
        let (mut rules, mut on_disk) = (outside.rules.clone(), root.to_owned());
        for name in path.split('/') {
            rules.add_own_file(&on_disk);
            on_disk.push(name);
            if rules.ignores(name.as_bytes(), on_disk.is_dir()) {
                return true;
            }
            rules = rules.inside(name.as_bytes());
        }
        false
    }
}
