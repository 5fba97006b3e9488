//! Which of a project's private insights and mirrors one checkout sees.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::{Folder, SharedFile};
use crate::insight::library::{Library, StoredInsight};
use crate::insight::model::{BESIDE_OWN, Scope};

/// How the insights that have to do with shared files stand in one checkout.
#[derive(Default)]
pub struct View {
    /// Those of them that it sees, by key.
    pub entries: BTreeMap<i64, Arc<StoredInsight>>,
    /// The keys of the others.
    hidden: FxHashSet<i64>,
    /// The checkout's shared files, by the key of the entry that stands for each.
    files: BTreeMap<i64, Arc<SharedFile>>,
    /// For an entry whose shared file has changed and is not approved, the key of that file's entry.
    pub successors: BTreeMap<i64, i64>,
    /// The shared files for which there is no entry yet.
    pub unmirrored: Vec<Arc<SharedFile>>,
}

impl Library {
    pub fn file_of(&self, entry: &StoredInsight) -> Option<&SharedFile> {
        self.shared.files.get(&entry.key).map(Arc::as_ref)
    }
}

impl View {
    pub fn shows(&self, key: i64) -> bool {
        !self.hidden.contains(&key)
    }

    /// The entries that stand for the files.
    pub(super) fn of_files(&self) -> impl Iterator<Item = &StoredInsight> {
        self.files.keys().filter_map(|key| self.entries.get(key)).map(Arc::as_ref)
    }

    /// `stored` are all mirrors, and all insights that have the id of a file in `folder`.
    pub fn new(stored: &BTreeMap<i64, Arc<StoredInsight>>, folder: &Folder) -> View {
        let mut seen = View { entries: stored.clone(), ..View::default() };
        seen.entries.retain(|_, entry| entry.insight.mirrors.is_none());
        let mut by_id: FxHashMap<&str, Vec<&Arc<StoredInsight>>> =
            folder.files.iter().map(|file| (file.document.id.as_str(), Vec::new())).collect();
        for entry in stored.values() {
            if let Some(versions) = by_id.get_mut(entry.insight.id.as_str()) {
                versions.push(entry);
            }
        }
        for file in &folder.files {
            let (id, versions) = (&file.document.id, &by_id[file.document.id.as_str()]);
            let own = versions.iter().copied().rfind(|entry| entry.insight.mirrors.is_none());
            if let Some(own) = own.filter(|own| own.insight.published.contains(&file.version)) {
                seen.files.insert(own.key, file.clone());
                continue;
            }
            let mirror = versions.iter().copied().find(|entry| entry.insight.mirrors.as_ref() == Some(&file.version));
            // A file stands in only for the project's own insight, never for a task's or a global one.
            let may_replace = own.is_none_or(|own| own.insight.scope == Scope::Project);
            let in_use = match mirror {
                _ if !may_replace => own,
                Some(mirror) if mirror.trusted => Some(mirror),
                _ => last_approved(versions),
            };
            if let Some(in_use) = in_use {
                own.and_then(|own| seen.entries.remove(&own.key));
                seen.entries.insert(in_use.key, in_use.clone());
            }
            let Some(mirror) = mirror else {
                seen.unmirrored.push(file.clone());
                continue;
            };
            seen.files.insert(mirror.key, file.clone());
            if own.or(in_use).is_none() {
                seen.entries.insert(mirror.key, mirror.clone());
            } else if in_use.is_none_or(|in_use| in_use.key != mirror.key) {
                seen.entries.insert(mirror.key, Arc::new(mirror.renamed(format!("{id}{BESIDE_OWN}"))));
                if let Some(in_use) = in_use.filter(|_| may_replace) {
                    seen.successors.insert(in_use.key, mirror.key);
                }
            }
        }
        seen.hidden = stored.keys().copied().filter(|key| !seen.entries.contains_key(key)).collect();
        seen
    }
}

/// Of the private copy and the approved mirrors among the `versions` of one id, the one that was taken up last.
pub(super) fn last_approved<'a>(versions: &[&'a Arc<StoredInsight>]) -> Option<&'a Arc<StoredInsight>> {
    let is_own = |entry: &&Arc<StoredInsight>| entry.insight.mirrors.is_none() && entry.insight.scope == Scope::Project;
    let own = versions.iter().copied().find(is_own);
    let is_approved_mirror = |entry: &&Arc<StoredInsight>| {
        let Some(version) = &entry.insight.mirrors else { return false };
        // A version that the private copy was made from lives on in that copy.
        entry.trusted && own.is_none_or(|own| !own.insight.published.contains(version))
    };
    versions.iter().copied().filter(is_approved_mirror).chain(own).max_by_key(|entry| entry.insight.updated_at)
}
