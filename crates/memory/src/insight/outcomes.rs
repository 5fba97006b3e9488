//! What failures add to the store: drafts, and a record of whether each lesson kept its error away.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::catalog::{Catalog, Cue};
use super::fields::Fields;
use super::insights::Insights;
use super::library::{Library, State, StoredInsight};
use super::model::{Content, Insight, Scope};
use super::rows;
use super::save::{Author, Save};
use crate::store::Worth;

impl Library {
    /// Those that recur first, then the latest.
    pub fn drafts(&self) -> Vec<&StoredInsight> {
        let mut drafts: Vec<&StoredInsight> =
            self.entries().rev().filter(|entry| entry.state() == State::Draft).collect();
        drafts.sort_by_key(|entry| Reverse(entry.insight.occurrences.max(1)));
        drafts
    }

    /// The lessons in use that do not work, the worst first.
    pub fn failing(&self) -> Vec<&StoredInsight> {
        let fails = |entry: &&StoredInsight| entry.state() == State::Active && entry.insight.outcomes.does_not_work();
        let mut failing: Vec<&StoredInsight> = self.entries().rev().filter(fails).collect();
        failing.sort_by_key(|entry| Reverse(entry.insight.outcomes.came_back));
        failing
    }
}

impl Insights<'_> {
    pub fn record_outcomes(&self, shown: &[String], came_back: &[String]) -> Result<()> {
        if shown.is_empty() && came_back.is_empty() {
            return Ok(());
        }
        let ids: BTreeSet<&String> = shown.iter().chain(came_back).collect();
        let pick = |catalog: &Arc<Catalog>| ids.iter().flat_map(|id| catalog.with_id(id)).collect();
        self.write(Worth::Bookkeeping, pick, |connection, library| {
            ids.iter().filter_map(|id| library.find(id)).try_for_each(|entry| {
                let mut row = entry.to_row();
                let Insight { id, outcomes, .. } = &mut row.insight;
                outcomes.shown += u32::from(shown.contains(id));
                outcomes.came_back += u32::from(came_back.contains(id));
                rows::put(connection, self.project, &row)
            })
        })
    }

    /// Saves a draft, unless an insight `covers` its error. If that is a draft, the failure has recurred; if the user
    /// has put it away, it is not proposed again. Whatever covers it is filed under one of `cues`.
    pub fn propose(&self, fields: &Fields, cues: &[Cue], covers: impl Fn(&Content) -> bool) -> Result<()> {
        fields.check()?;
        let content = fields.laid_over(&Content::default())?;
        self.write(
            Worth::Bookkeeping,
            |catalog| catalog.filed_under(cues.iter().copied()),
            |connection, library| {
                let mut known = library.entries().filter(|entry| entry.trusted && covers(&entry.insight.content));
                let mut row = match known.next_back() {
                    Some(draft) if draft.state() == State::Draft => draft.to_row(),
                    Some(_) => return Ok(()),
                    None => {
                        let save = Save { fields, author: Author::Failure, scope: Scope::Project, task: None };
                        self.create(content.clone(), &save, Timestamp::now())
                    }
                };
                row.insight.occurrences += 1;
                rows::put(connection, self.project, &row)
            },
        )
    }
}
