//! Which of a project's private insights and mirrors one checkout sees.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BESIDE_OWN, Folder, SharedFile};
use crate::insight::library::{Entry, Library};
use crate::insight::model::{Insight, Scope};

impl Library {
    pub fn file_of(&self, entry: &Entry) -> Option<&SharedFile> {
        self.files.get(&entry.key).map(Arc::as_ref)
    }

    pub(super) fn shared(&self) -> impl Iterator<Item = &Entry> {
        self.files.keys().filter_map(|key| self.entries.get(key)).map(Arc::as_ref)
    }

    pub(in crate::insight) fn seen_with(&self, folder: &Folder) -> Library {
        let mut seen = self.clone();
        seen.edition.epoch ^= folder.digest as i64;
        seen.entries.retain(|_, entry| entry.insight.mirrors.is_none());
        let (mut private, mut mirrors) = (FxHashMap::default(), FxHashMap::default());
        for entry in self.entries.values() {
            match &entry.insight.mirrors {
                Some(version) => mirrors.insert(version, entry),
                None => private.insert(&entry.insight.id, entry),
            };
        }
        for file in &folder.files {
            let (id, own) = (&file.document.id, private.get(&file.document.id));
            if let Some(own) = own.filter(|own| own.insight.published.contains(&file.version)) {
                seen.files.insert(own.key, file.clone());
            } else if let Some(&mirror) = mirrors.get(&file.version) {
                // Until it is approved, a file cannot even hide what the user has under its id.
                let is_in_use = mirror.trusted && mirror.insight.deleted_at.is_none();
                let replaced = own.filter(|own| is_in_use && own.insight.scope == Scope::Project);
                replaced.and_then(|own| seen.entries.remove(&own.key));
                let ending = if own.is_some() && replaced.is_none() { BESIDE_OWN } else { "" };
                seen.entries.insert(mirror.key, named(mirror, format!("{id}{ending}")));
                seen.files.insert(mirror.key, file.clone());
            } else {
                seen.unmirrored.push(file.clone());
            }
        }
        seen
    }
}

fn named(entry: &Arc<Entry>, id: String) -> Arc<Entry> {
    if entry.insight.id == id {
        return entry.clone();
    }
    let insight = Insight { id, ..Insight::clone(&entry.insight) };
    Arc::new(Entry::new(entry.key, entry.trust, entry.trusted, insight))
}
