//! The insights that one project sees. The files beside this one add what can be done with them.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use super::library::{Libraries, Library};
use super::settings::Settings;
use super::shared::Folder;
use crate::store::projects::ProjectId;
use crate::store::{Store, Worth};

/// The insights that one project can see: its own and the global ones.
pub struct Insights<'a> {
    pub store: &'a Store,
    pub libraries: &'a Libraries,
    pub settings: &'a Settings,
    pub project: ProjectId,
    /// The shared files of the checkout that it is seen from.
    pub folder: Arc<Folder>,
}

impl Insights<'_> {
    pub fn library(&self) -> Result<Arc<Library>> {
        self.store.read(|connection| self.libraries.in_checkout(connection, self.project, &self.folder))
    }

    /// Runs `work` with the library as it stands once no other process can write.
    pub fn write<T>(&self, worth: Worth, mut work: impl FnMut(&Connection, &Library) -> Result<T>) -> Result<T> {
        // Caught up first, so that a first load does not keep other writers waiting.
        self.library()?;
        self.store.write(worth, |connection| {
            work(connection, &*self.libraries.in_checkout(connection, self.project, &self.folder)?)
        })
    }
}
