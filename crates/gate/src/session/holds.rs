//! Stops a call once, so that its lesson is read before it takes effect.

use throughline_shell::call::ParsedCall;

use super::delivery::Delivery;
use super::offers::Offer;
use super::state::{Seen, Session};
use super::wording;
use crate::conditions::Situation;
use crate::pool::Pool;
use crate::pooled::Match;
use crate::settings::Settings;

/// A lesson read this many steps ago no longer counts as known.
const REARM_STEPS: u64 = 100;
/// Only a program that retries without end repeats one call this often with no step between. Then it goes on.
const MAX_HOLDS_OF_ONE_CALL: u32 = 20;
/// Edits that were refused never end, and so must not pile up.
const MAX_ADDING: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum GateDecision {
    /// The gate has no objection. That approves nothing.
    Go,
    /// Do not run the call, and give the model the text in place of a result.
    Hold(Box<Delivery>),
}

impl Session {
    /// Call before every tool call. Neither the cooldown nor any budget applies here.
    pub fn before_call(&mut self, pool: &Pool, settings: &Settings, call: &ParsedCall) -> GateDecision {
        if !settings.enabled {
            return GateDecision::Go;
        }
        self.note_for_shadow_log(call);
        self.note_added_text(pool, call);
        if !settings.hold {
            return GateDecision::Go;
        }
        let mut unread = self.due_for(pool, call);
        unread.retain(|found| !self.has_read(found));
        let follows_a_hold = call.changes && !self.batch.held.is_empty();
        if !follows_a_hold && !unread.iter().any(stops_the_call) {
            return GateDecision::Go;
        }
        let times_held = self.batch.held.entry(call.fingerprint.to_string()).or_default();
        if *times_held == MAX_HOLDS_OF_ONE_CALL {
            return GateDecision::Go;
        }
        *times_held += 1;

        // A lesson that an earlier hold of this batch spelled out is not repeated.
        unread.retain(|found| !self.seen(found.entry).is_some_and(|seen| seen.held && seen.step > self.step));
        let mut offer = Offer::new(self.step + 1, 0);
        for Match { entry, why, .. } in unread {
            offer.add_held(entry, &why);
            let seen = Seen {
                version: entry.version,
                step: self.step + 1,
                held: true,
                clock: self.progress.clock,
                ..Seen::default()
            };
            self.seen.insert(entry.insight.id.clone(), seen);
            self.batch.owed.extend(call.nested.then(|| (entry.insight.id.clone(), why)));
        }
        let hold = self.deliver_as(wording::hold(&offer.items), offer, settings);
        GateDecision::Hold(Box::new(Delivery { held_call: Some(call.fingerprint.to_string()), ..hold }))
    }

    /// What `call` triggers, less what the person has asked for.
    pub(super) fn due_for<'a>(&mut self, pool: &'a Pool, call: &ParsedCall) -> Vec<Match<'a>> {
        self.folders.extend(pool.rules.iter().map(|rules| rules.folder.clone()).filter(|folder| !folder.is_empty()));
        let mut due = pool.match_call(&Situation::new(call, &self.progress, &self.asked), &self.guarded);
        self.asked.is_used |= due.iter().any(|found| found.is_asked_for);
        due.retain(|found| !found.is_asked_for);
        due
    }

    /// Now, because a file that is replaced whole can no longer be compared afterwards.
    fn note_added_text(&mut self, pool: &Pool, call: &ParsedCall) {
        let added = pool.match_edits(call).into_iter();
        self.adding
            .extend(added.map(|found| (call.fingerprint.to_string(), found.entry.insight.id.clone(), found.why)));
        self.adding.drain(..self.adding.len().saturating_sub(MAX_ADDING));
    }

    fn has_read(&self, found: &Match) -> bool {
        let seen = self.seen(found.entry).filter(|seen| !seen.cut && seen.clock >= found.since);
        seen.and_then(|seen| self.step.checked_sub(seen.step)).is_some_and(|steps| steps < REARM_STEPS)
    }
}

fn stops_the_call(found: &Match) -> bool {
    found.holds && found.entry.insight.content.trigger.as_ref().is_some_and(|trigger| trigger.hold != Some(false))
}
