//! File-system events for one checkout.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tempfile::NamedTempFile;
use throughline_base::panics::lock;
use throughline_base::project::fingerprint::folder_mark;
use throughline_base::project::paths;

/// inotify spends a watch on each folder, so there we pick the folders and leave out ignored ones.
/// It also reports in order, which [`Watch::catch_up`] relies on.
const INOTIFY: bool = cfg!(any(target_os = "linux", target_os = "android"));
const MARKER_PREFIX: &str = "watch-";

pub struct Watch {
    watcher: RecommendedWatcher,
    root: PathBuf,
    root_mark: Option<String>,
    /// A folder leaves this set with any event that names it, since it may then be another folder.
    watched: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// A file of ours under the same watcher: once its event is in, so are all earlier ones.
    marker: NamedTempFile,
    marker_seen: Receiver<()>,
}

impl Watch {
    /// Calls `changed` with each path that may have changed; the empty path when events were lost.
    pub fn start(root: &Path, scratch: &Path, changed: impl Fn(&str) + Send + 'static) -> Result<Watch> {
        let marker = new_marker(scratch)?;
        let (saw_marker, marker_seen) = sync_channel(1);
        let watched: Arc<Mutex<BTreeSet<PathBuf>>> = Arc::default();
        let (base, marker_path, folders) = (root.to_owned(), marker.path().to_owned(), watched.clone());
        let handle = move |event: notify::Result<Event>| {
            let named = event.ok().filter(|event| !event.need_rescan()).map(|event| event.paths);
            for path in named.unwrap_or_else(|| vec![base.clone()]) {
                if path == marker_path {
                    let _ = saw_marker.try_send(());
                } else if let Some(relative) = paths::relative(&base, &path) {
                    forget_under(&mut lock(&folders), &path);
                    affected_by(&relative).into_iter().for_each(&changed);
                }
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handle, config)?;
        if INOTIFY {
            watcher.watch(marker.path(), RecursiveMode::NonRecursive)?;
            let _ = watcher.watch(&root.join(".git/info"), RecursiveMode::NonRecursive);
        } else {
            watcher.watch(root, RecursiveMode::Recursive)?;
        }
        Ok(Watch { watcher, root: root.to_owned(), root_mark: folder_mark(root), watched, marker, marker_seen })
    }

    /// Makes sure that `folders` are watched. True if one was not, and may have changed unseen.
    pub fn cover(&mut self, folders: &[PathBuf]) -> Result<bool> {
        let mut added = false;
        for folder in folders.iter().filter(|folder| INOTIFY && lock(&self.watched).insert(folder.to_path_buf())) {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => added = true,
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(error.into()),
                // A folder that is gone or closed to us has nothing to report.
                Err(_) => drop(lock(&self.watched).remove(folder)),
            }
        }
        Ok(added)
    }

    /// Waits until every change made before now has been reported. False when this watch no longer can.
    pub fn catch_up(&self) -> bool {
        let in_order = || {
            let _ = self.marker_seen.try_recv();
            self.marker.as_file().set_len(0).is_ok()
                && self.marker_seen.recv_timeout(Duration::from_millis(250)).is_ok()
                && lock(&self.watched).contains(&self.root)
        };
        folder_mark(&self.root) == self.root_mark && (!INOTIFY || in_order())
    }
}

/// Each is locked while it is in use, so that the next watch can remove those of processes that were killed.
fn new_marker(folder: &Path) -> Result<NamedTempFile> {
    for entry in fs::read_dir(folder)?.flatten() {
        let is_marker = entry.file_name().to_string_lossy().starts_with(MARKER_PREFIX);
        // A new one may be just about to be locked.
        let is_new = || Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()?.as_secs() < 10);
        if is_marker && is_new() == Some(false) && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let marker = tempfile::Builder::new().prefix(MARKER_PREFIX).tempfile_in(folder)?;
    marker.as_file().lock()?;
    Ok(marker)
}

fn forget_under(folders: &mut BTreeSet<PathBuf>, top: &Path) {
    let under: Vec<PathBuf> =
        folders.range(top.to_owned()..).take_while(|folder| folder.starts_with(top)).cloned().collect();
    for folder in under {
        folders.remove(&folder);
    }
}

/// The part of the checkout to list again after an event for `path`.
fn affected_by(path: &str) -> Option<&str> {
    match path {
        ".git/info/exclude" => Some(""),
        _ if path.starts_with(".git/") || path.contains("/.git/") => None,
        // A folder that gains or loses one becomes, or stops being, a repository of its own.
        _ => Some(path.strip_suffix("/.git").unwrap_or(path)),
    }
}
