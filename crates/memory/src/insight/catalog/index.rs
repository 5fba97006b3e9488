//! The cards and cues of one project's insights, kept level with the store by reading only the rows that changed.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::card::{Card, Filer};
use super::cue::Cue;
use super::lists::{Lists, Posting};
use crate::insight::library::StoredInsight;
use crate::insight::rows;
use crate::store::meta::Version;
use crate::store::projects::{GLOBAL, ProjectId};

/// Filing an insight takes about this many times as long as reading it.
const COST_OF_FILING: usize = 4;
/// Beyond this backlog, what was read in catching up is not kept, since little of it will be asked for.
const MAX_BACKLOG_KEPT: usize = 1000;

#[derive(Clone, Default)]
pub struct Index {
    pub version: Version,
    /// In the order of their keys.
    pub cards: Vec<Card>,
    /// For each slot, the key of its card. An insight whose text changes leaves its slot and takes a new one.
    keys: Vec<Option<i64>>,
    pub packed: Arc<Lists>,
    /// What has been filed since the lists were packed.
    fresh: FxHashMap<Cue, Vec<Posting>>,
    /// The work that a new process would have in catching up from the saved index, in rows read.
    pub backlog: usize,
}

impl Index {
    /// The cards have the slots from 0 on, as [`Index::pack`] leaves them.
    pub fn of_packed(version: Version, cards: Vec<Card>, lists: Lists) -> Index {
        let keys = cards.iter().map(|card| Some(card.key)).collect();
        Index { version, cards, keys, packed: Arc::new(lists), ..Index::default() }
    }

    pub fn card(&self, key: i64) -> Option<&Card> {
        self.place_of(key).ok().map(|at| &self.cards[at])
    }

    pub fn slots(&self) -> usize {
        self.keys.len()
    }

    pub fn key_of(&self, slot: u32) -> Option<i64> {
        self.keys[slot as usize]
    }

    /// It may be true of a cue whose insights have all gone.
    pub fn has(&self, cue: Cue) -> bool {
        self.packed.has(cue) || self.fresh.contains_key(&cue)
    }

    /// With the slots that have been left.
    pub fn postings(&self, cue: Cue) -> Vec<Posting> {
        let mut list = self.packed.get(cue);
        list.extend(self.fresh.get(&cue).into_iter().flatten());
        list
    }

    /// Whether the rows that have changed since are all that it lacks.
    pub fn can_reach(&self, version: Version) -> bool {
        self.version.epoch == version.epoch && self.version.revision <= version.revision
    }

    pub(super) fn catch_up(
        &mut self,
        connection: &Connection,
        project: ProjectId,
        version: Version,
        filer: &mut Filer,
    ) -> Result<()> {
        let (condition, values) = if self.can_reach(version) {
            // Of every project, because a global insight that moves to one of them is gone from here.
            ("revision > ?", vec![self.version.revision])
        } else {
            *self = Index::default();
            ("key IN (SELECT key FROM insights WHERE project IN (?, ?)) ORDER BY key", vec![project, GLOBAL])
        };
        rows::each_seen_by(connection, project, condition, rusqlite::params_from_iter(values), |key, entry| {
            self.backlog += 1;
            match entry {
                Some(entry) => self.put(entry, filer),
                None => self.remove(key),
            }
        })?;
        self.version = version;
        Ok(())
    }

    pub(super) fn put(&mut self, entry: StoredInsight, filer: &mut Filer) {
        let mut card = Card::of(&entry);
        if let Some(same) = self.card(card.key).filter(|known| known.digest == card.digest) {
            (card.slot, card.length) = (same.slot, same.length);
        } else {
            let cues;
            (card.slot, (cues, card.length)) = (self.keys.len() as u32, filer.cues_of(&entry.insight));
            self.keys.push(Some(card.key));
            for (cue, weight) in cues {
                self.fresh.entry(cue).or_default().push((card.slot, weight));
            }
            self.backlog += COST_OF_FILING;
        }
        if self.backlog <= MAX_BACKLOG_KEPT {
            card.entry = Arc::new(entry).into();
        }
        match self.place_of(card.key) {
            Ok(at) => {
                let earlier = std::mem::replace(&mut self.cards[at], card);
                if earlier.slot != self.cards[at].slot {
                    self.keys[earlier.slot as usize] = None;
                }
            }
            Err(at) => self.cards.insert(at, card),
        }
    }

    fn remove(&mut self, key: i64) {
        if let Ok(at) = self.place_of(key) {
            self.keys[self.cards.remove(at).slot as usize] = None;
        }
    }

    /// Takes the fresh lists into the packed ones, and numbers the slots as the cards stand.
    pub fn pack(&mut self) -> Result<()> {
        if self.fresh.is_empty() && self.keys.len() == self.cards.len() {
            return Ok(());
        }
        let mut new_slots = vec![None; self.keys.len()];
        for (at, card) in self.cards.iter().enumerate() {
            new_slots[card.slot as usize] = Some(at as u32);
        }
        let mut cues: Vec<Cue> = self.packed.cues().chain(self.fresh.keys().copied()).collect();
        cues.sort();
        cues.dedup();
        let mut lists = Lists::default();
        for cue in cues {
            let moved = |(slot, weight): Posting| Some((new_slots[slot as usize]?, weight));
            let list: Vec<Posting> = self.postings(cue).into_iter().filter_map(moved).collect();
            if !list.is_empty() {
                lists.add(cue, list)?;
            }
        }
        let mut cards = std::mem::take(&mut self.cards);
        for (at, card) in cards.iter_mut().enumerate() {
            card.slot = at as u32;
        }
        *self = Index::of_packed(self.version, cards, lists);
        Ok(())
    }

    fn place_of(&self, key: i64) -> Result<usize, usize> {
        self.cards.binary_search_by_key(&key, |card| card.key)
    }
}
