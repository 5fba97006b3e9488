//! File-system events for one checkout.

#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "recursive.rs")]
mod events;

use std::path::{Path, PathBuf};

use anyhow::Result;
use events::Events;
use throughline_base::project::fingerprint::folder_mark;
use throughline_base::project::paths;

pub struct Watch {
    events: Events,
    root: PathBuf,
    root_mark: Option<String>,
}

impl Watch {
    /// Calls `changed` with each path that may have changed; the empty path when events were lost.
    pub fn start(root: &Path, changed: impl Fn(&str) + Send + 'static) -> Result<Watch> {
        let base = root.to_owned();
        let report = move |path: &Path| {
            paths::relative(&base, path).as_deref().and_then(affected_by).into_iter().for_each(&changed)
        };
        Ok(Watch { events: Events::start(root, report)?, root: root.to_owned(), root_mark: folder_mark(root) })
    }

    /// Makes sure that `folders` are watched. True if one was not, and may have changed unseen.
    pub fn cover(&mut self, folders: &[PathBuf]) -> Result<bool> {
        self.events.cover(folders)
    }

    /// Reports every change made before now. False when this watch no longer can.
    pub fn catch_up(&self) -> bool {
        folder_mark(&self.root) == self.root_mark && self.events.catch_up()
    }
}

/// The part of the checkout to list again after an event for `path`.
fn affected_by(path: &str) -> Option<&str> {
    let is_inside_git = path.starts_with(".git/") || path.contains("/.git/");
    // A folder that gains or loses one becomes, or stops being, a repository of its own.
    (!is_inside_git).then(|| path.strip_suffix("/.git").unwrap_or(path))
}
