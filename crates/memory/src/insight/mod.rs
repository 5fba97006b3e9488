//! Lessons, decisions, procedures and notes: saving, recalling and looking after them.

mod approval;
pub mod fields;
mod imported;
pub mod library;
mod lifecycle;
mod likeness;
pub mod model;
mod note;
pub mod outcomes;
pub mod proposal;
pub mod ranking;
pub mod recall;
pub mod reflection;
pub mod rows;
mod save;
pub mod shared;
pub mod trigger;
mod upkeep;
mod versions;
mod wording;

use std::sync::Arc;

use anyhow::Result;
use library::{Libraries, Library};
pub use note::Note;
use rusqlite::Connection;
pub use save::{Author, Outcome, Save};
use serde::{Deserialize, Serialize};

use crate::store::projects::ProjectId;
use crate::store::{Store, Worth};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub dedup_overlap: f32,
    pub reinforce_band: f32,
    pub max_project: usize,
    pub max_global_procedures: usize,
    pub promote_confidence: f64,
    pub global_promote_tasks: usize,
    pub decay_days: f64,
    pub global_file: Option<String>,
    pub max_forget_matches: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            dedup_overlap: 0.7,
            reinforce_band: 0.65,
            max_project: 0,
            max_global_procedures: 0,
            promote_confidence: 0.7,
            global_promote_tasks: 3,
            decay_days: 90.0,
            global_file: None,
            max_forget_matches: 10,
        }
    }
}

/// The insights that one project can see: its own and the global ones.
pub struct Insights<'a> {
    pub store: &'a Store,
    pub libraries: &'a Libraries,
    pub settings: &'a Settings,
    pub project: ProjectId,
    /// The shared files of the checkout that it is seen from.
    pub folder: Arc<shared::Folder>,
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
