//! What one conversation has been told, and so what it is told next.

mod delivery;
mod errors;
mod holds;
mod offers;
mod state;
mod wording;

pub use delivery::{Delivery, Findings};
pub use holds::GateDecision;
use offers::Offer;
use state::Seen;
pub use state::Session;
use throughline_base::text::secrets::mask;
use throughline_memory::insight::model::Insight;
use throughline_shell::call::ParsedCall;
pub use wording::not_held;

use super::log::{Audit, Channel, Decision, Dropped, Occasion, Record, Shadow, Spent};
use super::pool::Pool;
use super::pooled::{self, Match};
use crate::human;
use crate::settings::Settings;

/// How long an insight that did not fit goes on waiting for room.
const WAIT_STEPS: u64 = 8;

impl Session {
    /// Call before every request to the model. `human_text` is what a person wrote since the last one, and
    /// `chars_used` is how much of the step's budget the task card has taken.
    pub fn step(&mut self, pool: &Pool, settings: &Settings, human_text: Option<&str>, chars_used: usize) -> Delivery {
        self.step += 1;
        let batch = std::mem::take(&mut self.batch);
        if !settings.enabled {
            return Delivery::default();
        }
        self.waiting.retain(|waiting| self.step.saturating_sub(waiting.since) <= WAIT_STEPS);
        let mut shadow =
            Shadow { step: self.step, ops: Vec::from_iter(batch.ops), writes: batch.writes, ..Shadow::default() };
        let mut offer = Offer::new(self.step, settings.step_chars().saturating_sub(chars_used));
        offer.add_owed(pool, &batch.owed);
        self.add_preferences(&mut offer, pool, settings);
        if let Some(text) = human_text {
            self.asked.hear(text);
            offer.dropped = self.hear(pool, settings, text, &mut shadow);
        }
        let since_last = self.spent.last_step.map(|last| self.step.saturating_sub(last));
        offer.cooling_down = since_last.is_some_and(|steps| steps < settings.gate_cooldown_steps);
        self.fill(&mut offer, pool, settings, |_| true);
        if offer.injected.iter().any(|item| item.channel != Channel::Hold) {
            self.spent.last_step = Some(self.step);
        }
        (shadow.injected, shadow.silence) = (offer.injected.clone(), offer.silence.map(String::from));
        let mut delivery = self.deliver(offer, settings);
        delivery.findings.preference = human_text.filter(|_| settings.propose_drafts).and_then(human::preference);
        delivery.records.extend(settings.shadow_log.then_some(Record::Shadow(shadow)));
        delivery
    }

    /// Call with every result, that of a held call included. It gives the lessons that do not stop a call.
    pub fn after_call(&mut self, pool: &Pool, settings: &Settings, call: &ParsedCall) -> Delivery {
        if !settings.enabled || self.batch.held.contains_key(&call.fingerprint.to_string()) {
            return Delivery::default();
        }
        let findings = self.meet_errors(pool, settings, call);
        let fingerprint = call.fingerprint.to_string();
        let added: Vec<_> =
            self.adding.extract_if(.., |(own, ..)| *own == fingerprint).filter(|_| !call.failed).collect();
        let added = added.into_iter().filter_map(|(_, id, why)| Some(Match::new(pool.get(&id)?, why, false)));
        for found in self.due_for(pool, call).into_iter().chain(added) {
            self.queue(found, Channel::Trigger, settings, true);
        }
        self.progress.note(call);
        if call.nested {
            return Delivery { findings, ..Delivery::default() };
        }
        let mut offer = Offer::new(self.step + 1, settings.step_chars());
        offer.add_owed(pool, &std::mem::take(&mut self.batch.owed));
        self.fill(&mut offer, pool, settings, |waiting| waiting.from_call);
        let mut delivery = self.deliver(offer, settings);
        delivery.findings = Findings { first_shown: delivery.findings.first_shown, ..findings };
        delivery
    }

    /// Says in the audit log where `delivery` belongs. A held call and news of a task get a record even with no lesson.
    pub fn note_occasion(&self, delivery: &mut Delivery, occasion: Occasion) {
        let audit = delivery.records.iter_mut().find_map(|record| match record {
            Record::Audit(audit) => Some(audit),
            Record::Shadow(_) => None,
        });
        match audit {
            Some(audit) => audit.occasion = occasion,
            None if occasion.news.is_some() || delivery.held_call.is_some() => {
                let (step, chars) = (self.step, delivery.text.chars().count());
                delivery.records.push(Record::Audit(Audit {
                    step,
                    chars,
                    budget: self.spent,
                    occasion,
                    ..Audit::default()
                }))
            }
            None => {}
        }
    }

    /// The history was summarised, so what it held may be gone and the caps start afresh.
    pub fn compacted(&mut self) {
        // A lesson that has just stopped a call is kept, or a compaction at every step would hold the retry for ever.
        self.seen.retain(|_, seen| seen.step > self.step || (seen.held && seen.step == self.step));
        self.seen.values_mut().for_each(|seen| (seen.compacted, seen.chars) = (true, 0));
        self.watched.values_mut().for_each(|watched| watched.answered = false);
        self.spent = Spent::default();
    }

    /// A delivery or hold with these `ids` never reached the model, as when its step was aborted.
    pub fn undelivered(&mut self, ids: &[String]) {
        for seen in ids.iter().filter_map(|id| self.seen.remove(id)).filter(|seen| seen.chars > 0) {
            self.spent.items = self.spent.items.saturating_sub(1);
            self.spent.chars = self.spent.chars.saturating_sub(seen.chars);
            self.spent.last_step.take_if(|last| *last == seen.step);
        }
    }

    /// Undoes `delivery`, which the host gave up on. If it was a hold, the call has run.
    pub fn take_back(&mut self, delivery: &Delivery) {
        self.undelivered(&delivery.ids);
        self.watched.retain(|id, _| !delivery.findings.first_shown.contains(id));
        for (_, watched) in self.watched.iter_mut().filter(|(id, _)| delivery.ids.contains(id)) {
            watched.answered = false;
        }
        if let Some(call) = &delivery.held_call {
            self.batch.held.remove(call);
            self.batch.owed.retain(|(id, _)| !delivery.ids.contains(id));
        }
    }

    /// The model gets the whole of `insight` with its next request by other means: it saved or recalled it.
    pub fn saw(&mut self, insight: &Insight) {
        let version = pooled::version(&insight.content);
        let was_read = |seen: &Seen| seen.version == version && !seen.cut && seen.step <= self.step;
        // Seeing it again must not make it unread for the rest of this batch.
        let step = self.step + u64::from(!self.seen.get(&insight.id).is_some_and(was_read));
        self.seen.insert(insight.id.clone(), Seen { version, step, clock: self.progress.clock, ..Seen::default() });
    }

    /// Queues what a new message calls for, and returns the hints that came close.
    fn hear(&mut self, pool: &Pool, settings: &Settings, text: &str, shadow: &mut Shadow) -> Vec<Dropped> {
        self.waiting.retain(|waiting| waiting.from_call);
        self.seen.retain(|_, seen| !seen.compacted || seen.step >= self.step);
        let reading = pool.match_message(text, settings);
        self.guarded = reading.guarded.into_iter().map(|found| (found.entry.insight.id.clone(), found.why)).collect();
        for found in reading.triggered {
            self.queue(found, Channel::Trigger, settings, false);
        }
        let mut near_misses = Vec::new();
        for (entry, hint) in &reading.hints.candidates {
            let reason = match hint.decision {
                Decision::Cand => {
                    let why = format!("relative:{:.2} cov:{:.2}/{}", hint.rel, hint.coverage, hint.matched);
                    self.queue(Match::new(entry, why, false), Channel::Hint, settings, false);
                    continue;
                }
                _ if hint.rel < settings.signal_min_ratio => continue,
                Decision::Relative => continue,
                Decision::Support => format!("support:{:.2}", hint.support as f64 / hint.terms as f64),
                Decision::Coverage => format!("coverage:{:.2}", hint.coverage),
                Decision::Thin => format!("thin:{}", hint.matched),
            };
            near_misses.push(Dropped {
                id: hint.id.clone(),
                channel: Channel::Hint,
                reason,
                remaining: None,
                need: None,
                rule: None,
            });
        }
        shadow.query = mask(&reading.hints.matched_terms.join(" ")).into();
        shadow.candidates_total = reading.hints.total;
        shadow.candidates = reading.hints.candidates.into_iter().map(|(_, hint)| hint).collect();
        near_misses
    }
}

#[cfg(test)]
mod tests;
