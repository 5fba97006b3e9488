//! Decay and caps. Both only archive, and say so.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;

use super::catalog::{Card, Catalog};
use super::insights::Insights;
use super::library::{Library, State, StoredInsight};
use super::model::Scope;
use super::note::Note;
use super::rows::{self, Row, Trust};
use super::save::Author;
use throughline_base::message;

const SECONDS_A_DAY: f64 = 86_400.0;

impl Insights<'_> {
    /// The keys of the insights that [`Insights::keep_up`] has to be given.
    pub(super) fn may_make_way(&self, catalog: &Catalog) -> Vec<i64> {
        // A day early, so that none is missed that decays while the save waits.
        let (days, now) = (self.settings.decay_days, Timestamp::now().as_second());
        let may_decay = |card: &Card| {
            days > 0.0 && !card.has_trigger && (now - card.last_active) as f64 / SECONDS_A_DAY > days - 1.0
        };
        catalog.keys(|card| match card.scope {
            _ if card.state != State::Active => false,
            Scope::Task => false,
            Scope::Project => self.settings.max_project > 0 || may_decay(card),
            Scope::Global => self.settings.max_global_procedures > 0,
        })
    }

    /// Archives what has to make way now that `written` is stored, which `library` does not yet show.
    pub(super) fn keep_up(
        &self,
        connection: &Connection,
        library: &Library,
        written: &Row,
        author: Author,
    ) -> Result<Vec<Note>> {
        let scope = written.insight.scope;
        let (cap, cap_key) = match scope {
            Scope::Task => return Ok(Vec::new()),
            Scope::Project => (self.settings.max_project, "insight.maxProject"),
            Scope::Global => (self.settings.max_global_procedures, "insight.maxGlobalProcedures"),
        };
        let (days, now) = (self.settings.decay_days, Timestamp::now());
        let has_decayed = |entry: &&StoredInsight| {
            let idle_days = entry.insight.last_active().duration_until(now).as_secs_f64() / SECONDS_A_DAY;
            scope == Scope::Project && days > 0.0 && idle_days > days && entry.insight.content.trigger.is_none()
        };
        let others = library.entries().filter(|entry| entry.insight.scope == scope && Some(entry.key) != written.key);
        // What the team shares is the team's to retire.
        let others = others.filter(|entry| {
            library.file_of(entry).is_none() && entry.insight.mirrors.is_none() && library.successor_of(entry).is_none()
        });
        let (decayed, mut live): (Vec<&StoredInsight>, Vec<&StoredInsight>) =
            others.filter(|entry| entry.state() == State::Active).partition(has_decayed);
        let excess = if cap == 0 { 0 } else { (live.len() + 1).saturating_sub(cap) };
        if scope == Scope::Global && author != Author::User {
            // Other projects rely on what the user has approved, so a model can displace only what it saved here.
            live.retain(|entry| entry.trust == Trust::OnlyIn(self.project));
        }
        let excess = excess.min(live.len());
        if excess > 0 {
            live.sort_by_key(|entry| (entry.insight.content.trigger.is_some(), entry.insight.last_active()));
        }
        let reasons = [
            (&decayed[..], message!("unused for {days} days (insight.decayDays)", days).to_string()),
            (&live[..excess], message!("over the cap of {cap} ({cap_key})", cap, cap_key).to_string()),
        ];
        let mut told = Vec::new();
        for (entries, reason) in reasons.into_iter().filter(|(entries, _)| !entries.is_empty()) {
            for entry in entries {
                let mut row = entry.to_row();
                (row.insight.archived, row.insight.archived_because) = (true, Some(reason.clone()));
                rows::put(connection, self.project, &row)?;
            }
            let ids = entries.iter().take(5).map(|entry| entry.insight.id.clone()).collect();
            told.push(Note::Retired { count: entries.len(), ids, reason });
        }
        Ok(told)
    }
}
