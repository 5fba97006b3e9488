//! The catalogs that one process has open.

use std::num::NonZero;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use lru::LruCache;
use rusqlite::Connection;
use rustc_hash::FxHashMap;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;

use super::Catalog;
use super::card::Filer;
use super::cue::TriggerCues;
use super::index::Index;
use super::saved::SavedIndexes;
use crate::insight::shared::Folder;
use crate::store::meta::{self, Version};
use crate::store::projects::ProjectId;

const MAX_CACHED: NonZero<usize> = NonZero::new(8).unwrap();
/// An index is saved once catching up with it would take as long as reading this many rows,
const LEAST_BACKLOG: usize = 32;
/// and one more for each this many insights, since saving takes longer with them.
const INSIGHTS_PER_ROW: usize = 64;

pub struct Catalogs {
    saved: SavedIndexes,
    trigger_cues: TriggerCues,
    open: Mutex<LruCache<ProjectId, Open>>,
}

#[derive(Default)]
struct Open {
    index: Arc<Index>,
    /// By the digest of a checkout's shared folder.
    in_checkouts: FxHashMap<u64, Arc<Catalog>>,
}

impl Catalogs {
    pub fn new(home: &Home, trigger_cues: TriggerCues) -> Catalogs {
        Catalogs { saved: SavedIndexes(home.clone()), trigger_cues, open: Mutex::new(LruCache::new(MAX_CACHED)) }
    }

    /// Must be called before a transaction writes any insight, or a rollback would leave the catalog ahead.
    pub(in crate::insight) fn current(
        &self,
        connection: &Connection,
        project: ProjectId,
        folder: &Folder,
    ) -> Result<Arc<Catalog>> {
        let version = meta::version(connection)?;
        let mut all = lock(&self.open);
        let open = all.get_or_insert_mut(project, Open::default);
        if open.index.version != version {
            open.in_checkouts.clear();
            self.catch_up(&mut open.index, connection, project, version)?;
        }
        if let Some(catalog) = open.in_checkouts.get(&folder.digest) {
            return Ok(catalog.clone());
        }
        let catalog = Arc::new(Catalog::new(open.index.clone(), connection, project, folder)?);
        open.in_checkouts.insert(folder.digest, catalog.clone());
        Ok(catalog)
    }

    /// Leaves not even the hashes of a purged insight's words.
    pub(in crate::insight) fn forget_saved(&self) {
        self.saved.remove_all();
    }

    fn catch_up(
        &self,
        index: &mut Arc<Index>,
        connection: &Connection,
        project: ProjectId,
        version: Version,
    ) -> Result<()> {
        if !index.can_reach(version) {
            *index = Arc::new(self.saved.read(connection, project, version).unwrap_or_default());
        }
        let index = Arc::make_mut(index);
        if index.version != version {
            index.catch_up(connection, project, version, &mut Filer::new(self.trigger_cues))?;
        }
        // A copy in memory lasts for one request, and its index must not take the place of the file's.
        let is_the_file = connection.path() != Some("");
        if is_the_file && index.backlog >= LEAST_BACKLOG + index.cards.len() / INSIGHTS_PER_ROW {
            index.pack()?;
            index.backlog = 0;
            self.saved.write(connection, project, index)?;
        }
        Ok(())
    }
}
