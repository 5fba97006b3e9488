//! What failures add to the store: drafts, and a record of whether each lesson kept its error away.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::library::{Library, State, StoredInsight};
use super::model::{Content, Insight, Scope};
use super::rows;
use super::{Author, Insights, Save, fields::Fields};
use crate::store::Worth;

/// Counted in conversations, since its text last changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcomes {
    pub shown: u32,
    pub came_back: u32,
}

impl Outcomes {
    pub fn is_empty(&self) -> bool {
        *self == Outcomes::default()
    }

    /// Whether its error came back at least half the times that it was shown.
    pub fn does_not_work(&self) -> bool {
        self.came_back > 0 && self.came_back * 2 >= self.shown
    }
}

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
        self.write(Worth::Bookkeeping, |connection, library| {
            let ids: BTreeSet<&String> = shown.iter().chain(came_back).collect();
            ids.into_iter().filter_map(|id| library.find(id)).try_for_each(|entry| {
                let mut row = entry.to_row();
                let Insight { id, outcomes, .. } = &mut row.insight;
                outcomes.shown += u32::from(shown.contains(id));
                outcomes.came_back += u32::from(came_back.contains(id));
                rows::put(connection, self.project, &row)
            })
        })
    }

    /// Saves a draft, unless an insight `covers` its error. If that is a draft, the failure has recurred; if the user
    /// has put it away, it is not proposed again.
    pub fn propose(&self, fields: &Fields, covers: impl Fn(&Content) -> bool) -> Result<()> {
        fields.check()?;
        let content = fields.laid_over(&Content::default())?;
        self.write(Worth::Bookkeeping, |connection, library| {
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
        })
    }
}
