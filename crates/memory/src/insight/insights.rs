//! The insights that one project sees. The files beside this one add what can be done with them.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use super::catalog::{Catalog, Catalogs, Cue};
use super::library::Library;
use super::rows;
use super::settings::Settings;
use super::shared::Folder;
use crate::store::projects::ProjectId;
use crate::store::{Store, Worth};

/// The insights that one project can see: its own and the global ones.
pub struct Insights<'a> {
    pub store: &'a Store,
    pub catalogs: &'a Catalogs,
    pub settings: &'a Settings,
    pub project: ProjectId,
    /// The shared files of the checkout that it is seen from.
    pub folder: Arc<Folder>,
}

impl Insights<'_> {
    pub fn catalog(&self) -> Result<Arc<Catalog>> {
        self.store.read(|connection| self.catalog_in(connection))
    }

    /// The insights of `catalog` that have these keys.
    pub fn read(&self, catalog: &Catalog, keys: &[i64]) -> Result<Library> {
        match catalog.at_hand(keys) {
            Some(library) => Ok(library),
            None => self.store.read(|connection| catalog.read(connection, keys)),
        }
    }

    /// The insights whose keys `pick` gives.
    pub fn some(&self, pick: impl FnOnce(&Arc<Catalog>) -> Vec<i64>) -> Result<Library> {
        let catalog = self.catalog()?;
        self.read(&catalog, &pick(&catalog))
    }

    /// Every insight. That takes time in a large store, so the agent's loop must not ask for it.
    pub fn library(&self) -> Result<Library> {
        self.some(|catalog| catalog.keys(|_| true))
    }

    pub fn with_ids<'i>(&self, ids: impl IntoIterator<Item = &'i str>) -> Result<Library> {
        self.some(|catalog| ids.into_iter().flat_map(|id| catalog.with_id(id)).collect())
    }

    /// Of the store and of the shared files, without reading any insight.
    pub fn ids_starting_with(&self, start: &str) -> Result<Vec<String>> {
        let mut ids = self.store.read(|connection| rows::ids_starting_with(connection, self.project, start))?;
        ids.extend(self.folder.files.iter().map(|file| &file.document.id).filter(|id| id.starts_with(start)).cloned());
        Ok(ids)
    }

    pub fn filed_under(&self, cue: Cue) -> Result<Library> {
        self.some(|catalog| catalog.filed_under([cue]))
    }

    /// Runs `work` with the insights that `pick` gives, as they stand once no other process can write.
    pub(super) fn write<T>(
        &self,
        worth: Worth,
        pick: impl Fn(&Arc<Catalog>) -> Vec<i64>,
        mut work: impl FnMut(&Connection, &Library) -> Result<T>,
    ) -> Result<T> {
        // Read first, so that a first load does not keep other writers waiting.
        self.some(&pick)?;
        self.store.write(worth, |connection| {
            let catalog = self.catalog_in(connection)?;
            work(connection, &catalog.read(connection, &pick(&catalog))?)
        })
    }

    /// As [`Insights::write`], with those that have this id.
    pub(super) fn write_one<T>(&self, id: &str, work: impl FnMut(&Connection, &Library) -> Result<T>) -> Result<T> {
        self.write(Worth::Precious, |catalog| catalog.with_id(id), work)
    }

    pub(super) fn catalog_in(&self, connection: &Connection) -> Result<Arc<Catalog>> {
        self.catalogs.current(connection, self.project, &self.folder)
    }
}
