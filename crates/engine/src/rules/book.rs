//! The rules of one checkout, as the user has steered them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::project::paths;
use throughline_gate::{self as gate, ParsedCall, Rules};
use throughline_memory::store::Worth;
use throughline_memory::store::rules::{self, Steering};

use super::file::overrides_in;
use super::files::Found;
use crate::app::App;
use crate::config::switches::Switch;

const FEATURE: &str = phrase("rules files");

pub struct Rulebook<'a> {
    pub app: &'a App,
    pub root: &'a Path,
}

impl Rulebook<'_> {
    /// The rules that may bear on `call`, in a conversation that has changed files in `folders`.
    pub fn for_call(&self, call: &ParsedCall, folders: &BTreeSet<String>) -> Vec<Rules> {
        let mut folders = folders.clone();
        add_folders(&mut folders, gate::places(call));
        self.in_force(&folders)
    }

    /// The rules that may bear on a change of `paths`.
    pub fn for_paths(&self, paths: &BTreeSet<&str>) -> Vec<Rules> {
        let mut folders = BTreeSet::new();
        add_folders(&mut folders, paths.iter().map(|path| path.to_string()));
        self.in_force(&folders)
    }

    /// Those of the root and of `folders`.
    pub fn in_force(&self, folders: &BTreeSet<String>) -> Vec<Rules> {
        if !self.app.config.in_force(Switch::Rules) {
            return Vec::new();
        }
        let Found { files, unread } = self.app.rule_files.of(self.root, folders, &self.app.policy);
        match unread.first() {
            Some((path, problem)) => {
                self.app.health.report(FEATURE, &message!("{path} is not read: {problem}.", path, problem).to_string())
            }
            None if files.is_empty() => return Vec::new(),
            None => self.app.health.clear(FEATURE),
        }
        // Rules need no store, and one that fails is reported by whatever else uses it.
        let overrides = overrides_in(self.steering().unwrap_or_default());
        files.iter().map(|file| file.compiled(&overrides)).collect()
    }

    /// Changes with the rules files of the root, and of the folders that were last listed.
    pub fn digest(&self) -> Vec<u64> {
        let Found { files, .. } =
            self.app.rule_files.of(self.root, &self.app.rule_files.folders_read(self.root), &self.app.policy);
        files.iter().map(|file| file.digest).collect()
    }

    pub(super) fn steering(&self) -> Result<BTreeMap<String, Steering>> {
        let store = &self.app.store;
        let project = store.without_waiting(|| store.find_project(self.root))?;
        store.read(|connection| rules::all(connection, project))
    }

    pub(super) fn steer(&self, keys: &[String], worth: Worth, change: impl Fn(&mut Steering)) -> Result<()> {
        let project = self.app.store.project(self.root)?;
        self.app
            .store
            .write(worth, |connection| keys.iter().try_for_each(|key| rules::change(connection, project, key, &change)))
    }

    pub fn count_firings(&self, keys: &[String]) -> Result<()> {
        self.steer(keys, Worth::Bookkeeping, |steering| {
            steering.fired += 1;
            steering.last_fired_at = Some(Timestamp::now());
        })
    }
}

/// Adds each of `places` that lies in the checkout, and the folders above it. Whether it is a folder is not yet known.
pub(super) fn add_folders(folders: &mut BTreeSet<String>, places: impl Iterator<Item = String>) {
    for place in places.filter(|place| paths::stays_inside(place) && place != "." && !place.starts_with(['~', '…'])) {
        let ends = place.match_indices('/').map(|(at, _)| at).chain([place.len()]);
        folders.extend(ends.take(16).map(|end| place[..end].to_owned()).filter(|folder| folder != ".claude"));
    }
}
