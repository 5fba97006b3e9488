//! Some of a catalog's insights, such as those that one conversation is served, numbered from 0.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Catalog;
use super::card::{Card, Filer};
use super::cue::{Cue, TriggerCues};
use super::index::Index;
use crate::insight::library::StoredInsight;
use crate::insight::model::Insight;
use crate::insight::rows::Trust;
use crate::store::projects::GLOBAL;

pub struct Selection {
    catalog: Arc<Catalog>,
    /// Where each one's card is in the index.
    members: Vec<u32>,
    /// For each slot, the number of its insight.
    numbers: Vec<u32>,
}

const NOT_SELECTED: u32 = u32::MAX;

impl Selection {
    pub(super) fn new(catalog: Arc<Catalog>, members: Vec<u32>) -> Selection {
        let mut numbers = vec![NOT_SELECTED; catalog.index.slots()];
        for (at, &member) in members.iter().enumerate() {
            numbers[catalog.index.cards[member as usize].slot as usize] = at as u32;
        }
        Selection { catalog, members, numbers }
    }

    /// Of insights that are in no store. Each has its place among them as its key.
    pub fn of(insights: &[Arc<Insight>], trigger_cues: TriggerCues) -> Selection {
        let (mut index, mut filer) = (Index::default(), Filer::new(trigger_cues));
        for (key, insight) in (0..).zip(insights) {
            index.put(StoredInsight::new(key, Trust::Everywhere, GLOBAL, insight.clone()), &mut filer);
        }
        Arc::new(Catalog::unshared(Arc::new(index), GLOBAL)).select(|_| true)
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn card(&self, at: usize) -> &Card {
        &self.catalog.index.cards[self.members[at] as usize]
    }

    pub fn cards(&self) -> impl DoubleEndedIterator<Item = &Card> {
        (0..self.len()).map(|at| self.card(at))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = i64> {
        self.cards().map(|card| card.key)
    }

    /// Those for whose number and card `is_kept` is true.
    pub fn filtered(self, mut is_kept: impl FnMut(usize, &Card) -> bool) -> Selection {
        let kept = (0..self.len()).filter(|&at| is_kept(at, self.card(at)));
        let members = kept.map(|at| self.members[at]).collect();
        Selection::new(self.catalog, members)
    }

    pub fn reversed(mut self) -> Selection {
        self.members.reverse();
        Selection::new(self.catalog, self.members)
    }

    /// The project and the global scope may both have an id.
    pub fn first_of_each_id(self) -> Selection {
        let (catalog, mut seen) = (self.catalog.clone(), FxHashSet::default());
        seen.reserve(self.len());
        self.filtered(|_, card| seen.insert(catalog.id_of(card)))
    }

    /// False only if nothing is filed under it.
    pub fn may_have(&self, cue: Cue) -> bool {
        self.catalog.index.has(cue)
    }

    /// The numbers of those that are filed under any of `cues`, in order.
    pub fn filed_under(&self, cues: impl IntoIterator<Item = Cue>) -> Vec<usize> {
        let cues: FxHashSet<Cue> = cues.into_iter().filter(|cue| self.may_have(*cue)).collect();
        let mut found: Vec<usize> = cues.into_iter().flat_map(|cue| self.weighed(cue)).map(|(at, _)| at).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The number of the one that is listed under `id`.
    pub fn with_id(&self, id: &str) -> Option<usize> {
        let cards = self.catalog.with_id(id).into_iter().filter_map(|key| self.catalog.index.card(key));
        cards.filter_map(|card| self.number_of(card.slot)).min()
    }

    /// The number of each that is filed under `cue`, with the weight that it has there.
    pub(in crate::insight) fn weighed(&self, cue: Cue) -> impl Iterator<Item = (usize, u32)> {
        let postings = self.catalog.index.postings(cue).into_iter();
        postings.filter_map(|(slot, weight)| Some((self.number_of(slot)?, weight)))
    }

    /// How many terms the text of one has.
    pub(in crate::insight) fn length(&self, at: usize) -> f32 {
        self.card(at).length as f32
    }

    fn number_of(&self, slot: u32) -> Option<usize> {
        let number = self.numbers[slot as usize];
        if number == NOT_SELECTED { None } else { Some(number as usize) }
    }
}
