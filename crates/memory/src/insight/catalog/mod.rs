//! Finds, counts and ranks a project's insights without reading them, so that a request reads only those it needs.
//!
//! Each insight has a [`Card`], and is filed under [`Cue`]s. Both are worked out from its row, and saved in the cache.

mod card;
mod catalogs;
mod cue;
mod index;
mod lists;
mod saved;
mod selection;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
pub use card::Card;
pub use catalogs::Catalogs;
pub use cue::{Cue, TriggerCues};
use index::Index;
use rusqlite::Connection;
use rustc_hash::FxHashSet;
pub use selection::Selection;

use super::library::{Library, State, StoredInsight};
use super::model::{BESIDE_OWN, Scope};
use super::rows;
use super::shared::{Folder, View};
use crate::store::projects::ProjectId;

/// As one checkout sees the insights, at one moment.
pub struct Catalog {
    index: Arc<Index>,
    project: ProjectId,
    pub(super) shared: Arc<View>,
}

impl Catalog {
    fn unshared(index: Arc<Index>, project: ProjectId) -> Catalog {
        Catalog { index, project, shared: Arc::default() }
    }

    fn new(index: Arc<Index>, connection: &Connection, project: ProjectId, folder: &Folder) -> Result<Catalog> {
        let all = Catalog::unshared(index, project);
        let ids = folder.files.iter().map(|file| Cue::id(&file.document.id));
        let versions = all.read(connection, &all.filed_under(ids.chain([Cue::mirror()])))?;
        Ok(Catalog { shared: Arc::new(View::new(&versions.entries, folder)), ..all })
    }

    /// Oldest first.
    pub fn cards(&self) -> impl DoubleEndedIterator<Item = &Card> {
        self.index.cards.iter().filter(|card| self.shared.shows(card.key))
    }

    pub fn card(&self, key: i64) -> Option<&Card> {
        self.index.card(key)
    }

    /// The keys of those whose card passes `test`, oldest first.
    pub fn keys(&self, test: impl Fn(&Card) -> bool) -> Vec<i64> {
        self.cards().filter(|card| test(card)).map(|card| card.key).collect()
    }

    /// The keys of those that are filed under any of `cues`, oldest first.
    pub fn filed_under(&self, cues: impl IntoIterator<Item = Cue>) -> Vec<i64> {
        let postings = cues.into_iter().flat_map(|cue| self.index.postings(cue));
        let mut keys: Vec<i64> = postings.filter_map(|(slot, _)| self.index.key_of(slot)).collect();
        keys.retain(|key| self.shared.shows(*key));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The keys of those that are listed under `id`.
    pub fn with_id(&self, id: &str) -> Vec<i64> {
        let mut keys = self.filed_under([id, id.strip_suffix(BESIDE_OWN).unwrap_or(id)].map(Cue::id));
        keys.retain(|key| self.index.card(*key).is_some_and(|card| self.id_of(card) == Cue::id(id)));
        keys
    }

    /// Oldest first.
    pub fn select(self: &Arc<Self>, test: impl Fn(&Card) -> bool) -> Selection {
        let cards = (0..).zip(&self.index.cards).filter(|(_, card)| test(card) && self.shared.shows(card.key));
        Selection::new(self.clone(), cards.map(|(at, _)| at).collect())
    }

    /// Those that a model may see in a conversation that is bound to `task`, oldest first.
    pub fn served(self: &Arc<Self>, task: Option<&str>) -> Selection {
        let of_task: FxHashSet<i64> = self.filed_under(task.map(Cue::task)).into_iter().collect();
        self.select(|card| card.state == State::Active && (card.scope != Scope::Task || of_task.contains(&card.key)))
    }

    /// Every row with this id, also those that the checkout does not see.
    pub(super) fn versions_of(&self, connection: &Connection, id: &str) -> Result<Library> {
        let all = Catalog::unshared(self.index.clone(), self.project);
        all.read(connection, &all.with_id(id))
    }

    /// The insights with these keys, if the process has read them all before.
    pub(super) fn at_hand(&self, keys: &[i64]) -> Option<Library> {
        let entries = keys.iter().map(|&key| Some((key, self.entry(key)?.clone())));
        Some(Library { entries: entries.collect::<Option<_>>()?, shared: self.shared.clone() })
    }

    /// The insights with these keys, less any that has gone or cannot be read.
    pub(super) fn read(&self, connection: &Connection, keys: &[i64]) -> Result<Library> {
        for card in keys.iter().filter_map(|key| self.index.card(*key)).filter(|card| card.entry.get().is_none()) {
            rows::each_seen_by(connection, self.project, "key = ?", [card.key], |_, entry| {
                if let Some(entry) = entry {
                    card.entry.get_or_init(|| Arc::new(entry));
                }
            })?;
        }
        let entries: BTreeMap<_, _> = keys.iter().filter_map(|&key| Some((key, self.entry(key)?.clone()))).collect();
        Ok(Library { entries, shared: self.shared.clone() })
    }

    fn entry(&self, key: i64) -> Option<&Arc<StoredInsight>> {
        self.shared.entries.get(&key).or_else(|| self.index.card(key)?.entry.get())
    }

    /// A shared file's insight may be listed under another id than its row has.
    fn id_of(&self, card: &Card) -> Cue {
        self.shared.entries.get(&card.key).map_or(card.id, |entry| Cue::id(&entry.insight.id))
    }
}
