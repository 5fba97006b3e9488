//! Events on macOS and Windows, where one watch covers a whole tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

pub struct Events {
    _watcher: RecommendedWatcher,
}

impl Events {
    pub fn start(root: &Path, report: impl Fn(&Path) + Send + 'static) -> Result<Events> {
        let base = root.to_owned();
        let handle = move |event: notify::Result<Event>| match event.ok().filter(|event| !event.need_rescan()) {
            Some(event) => event.paths.iter().for_each(|path| report(path)),
            None => report(&base),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handle, config)?;
        watcher.watch(root, RecursiveMode::Recursive)?;
        Ok(Events { _watcher: watcher })
    }

    pub fn cover(&self, _: &[PathBuf]) -> Result<bool> {
        Ok(false)
    }

    /// These systems cannot be asked for the events that are still on their way.
    pub fn catch_up(&self) -> bool {
        true
    }
}
