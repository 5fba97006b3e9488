//! Fits the insights that are due into one delivery, within the step's budget and the conversation's caps.

use throughline_base::text::secrets::mask;

use super::delivery::{Delivery, Findings};
use super::state::{Seen, Session, Waiting};
use super::wording;
use crate::layer::FOR_ERROR;
use crate::log::{Audit, Channel, Dropped, Injected, Occasion, Record};
use crate::pool::Pool;
use crate::pooled::PooledInsight;
use crate::settings::{BudgetLog, Settings};

/// With less room than this, what is left of an insight would be of no use.
const MIN_TRIGGER_CHARS: usize = 48;
const MIN_HINT_CHARS: usize = 120;
const MAX_LOGGED_DROPS: usize = 40;
/// Once the standing preferences of one step are this long, the others wait for the next.
const MAX_PREFERENCE_CHARS: usize = 4000;

/// A delivery in the making.
#[derive(Default)]
pub struct Offer {
    /// The step whose request will carry it.
    read_at: u64,
    room: usize,
    pub cooling_down: bool,
    pub items: Vec<String>,
    labels: Vec<String>,
    /// The keys of the items that are rules.
    rules: Vec<String>,
    /// The items that name an error: id, version, and whether they come for that error.
    to_watch: Vec<(String, u64, bool)>,
    pub injected: Vec<Injected>,
    pub dropped: Vec<Dropped>,
    pub silence: Option<&'static str>,
    /// Something due stayed behind, which is worth a line in the audit log even if nothing is sent.
    left_behind: bool,
}

impl Offer {
    pub fn new(read_at: u64, budget: usize) -> Self {
        Offer { read_at, room: budget.saturating_sub(wording::HEADING.len()), ..Offer::default() }
    }

    /// Whole, and outside every budget.
    pub fn add_held(&mut self, entry: &PooledInsight, why: &str) {
        self.add(entry, Channel::Hold, why, wording::item(entry, Channel::Hold, why));
    }

    pub fn add_owed(&mut self, pool: &Pool, owed: &[(String, String)]) {
        for (entry, why) in owed.iter().filter_map(|(id, why)| Some((pool.get(id)?, why))) {
            self.add_held(entry, why);
        }
    }

    fn add(&mut self, entry: &PooledInsight, channel: Channel, why: &str, text: String) {
        let insight = &entry.insight;
        let chars = text.chars().count();
        self.labels.push(if channel == Channel::Hint { channel.to_string() } else { wording::kind(entry) });
        let rule = entry.rule_key();
        self.rules.extend(rule.clone());
        self.injected.push(Injected { id: insight.id.clone(), channel, why: mask(why).into(), chars, rule });
        self.to_watch
            .extend(entry.names_an_error().then(|| (insight.id.clone(), entry.version, why.starts_with(FOR_ERROR))));
        self.items.push(text);
    }

    fn leave_behind(
        &mut self,
        entry: &PooledInsight,
        waiting: &mut Waiting,
        reason: &str,
        shortfall: Option<(usize, usize)>,
    ) {
        if waiting.reason.replace(reason.into()).is_none_or(|earlier| earlier != reason) {
            let (remaining, need) = shortfall.unzip();
            self.dropped.push(Dropped {
                id: waiting.id.clone(),
                channel: waiting.channel,
                reason: reason.into(),
                remaining,
                need,
                rule: entry.rule_key(),
            });
            self.left_behind = true;
        }
    }
}

impl Session {
    /// Adds the standing preferences that the model does not have. They are whole, and no cooldown delays them.
    pub(super) fn add_preferences(&mut self, offer: &mut Offer, pool: &Pool, settings: &Settings) {
        let mut chars = 0;
        for entry in pool.always() {
            if chars < MAX_PREFERENCE_CHARS && !self.was_sent(entry, settings) {
                let text = wording::item(entry, Channel::Trigger, "always");
                chars += text.chars().count();
                offer.add(entry, Channel::Trigger, "always", text);
                // As if cut, so that a call which breaks it is still held.
                let seen = Seen { version: entry.version, step: offer.read_at, cut: true, ..Seen::default() };
                self.seen.insert(entry.insight.id.clone(), seen);
            }
        }
    }

    /// Moves the waiting insights that `is_due` picks into `offer`, triggers before hints.
    pub(super) fn fill(
        &mut self,
        offer: &mut Offer,
        pool: &Pool,
        settings: &Settings,
        is_due: impl Fn(&Waiting) -> bool,
    ) {
        let mut queue = std::mem::take(&mut self.waiting);
        queue.sort_by_key(|waiting| waiting.channel == Channel::Hint);
        queue.retain_mut(|waiting| match pool.get(&waiting.id) {
            Some(entry) if !self.was_sent(entry, settings) => {
                !is_due(waiting) || !self.place(offer, waiting, entry, settings)
            }
            _ => false,
        });
        self.waiting = queue;
    }

    /// Whether it went in.
    fn place(&mut self, offer: &mut Offer, waiting: &mut Waiting, entry: &PooledInsight, settings: &Settings) -> bool {
        let least = if waiting.channel == Channel::Hint { MIN_HINT_CHARS } else { MIN_TRIGGER_CHARS };
        let allowance = settings.max_item_chars_per_session.saturating_sub(self.spent.chars);
        let silence = match () {
            _ if self.spent.items >= settings.max_items_per_session => Some("session-items"),
            _ if allowance < least => Some("session-chars"),
            _ => offer.cooling_down.then_some("cooldown"),
        };
        if let Some(reason) = silence {
            offer.silence = silence.filter(|_| offer.items.is_empty());
            offer.leave_behind(
                entry,
                waiting,
                if offer.items.is_empty() || offer.cooling_down { reason } else { "quota" },
                None,
            );
            return false;
        }
        let whole = wording::item(entry, waiting.channel, &waiting.why);
        let (need, room) = (whole.chars().count(), offer.room.min(allowance).saturating_sub(1));
        // The room must hold that much of the insight itself, after the label that introduces it.
        let label = wording::label(entry, waiting.channel, &waiting.why).chars().count();
        if need > room && room < label + least {
            offer.leave_behind(entry, waiting, "budget", Some((room, need)));
            return false;
        }
        let (cut, chars) = (need > room, need.min(room));
        offer.add(entry, waiting.channel, &waiting.why, if cut { wording::cut(&whole, room) } else { whole });
        offer.room -= chars + 1;
        self.spent.items += 1;
        self.spent.chars += chars;
        let seen = Seen {
            version: entry.version,
            step: offer.read_at,
            chars,
            cut,
            clock: self.progress.clock,
            ..Seen::default()
        };
        self.seen.insert(waiting.id.clone(), seen);
        true
    }

    pub(super) fn deliver(&mut self, offer: Offer, settings: &Settings) -> Delivery {
        let repeats_a_hold = offer.injected.iter().any(|item| item.channel == Channel::Hold);
        self.deliver_as(wording::delivery(&offer.items, repeats_a_hold), offer, settings)
    }

    pub(super) fn deliver_as(&mut self, text: String, mut offer: Offer, settings: &Settings) -> Delivery {
        let ids = offer.injected.iter().map(|item| item.id.clone()).collect();
        offer.to_watch.retain(|(id, version, answered)| self.watch(id, *version, offer.read_at, *answered));
        let findings =
            Findings { first_shown: offer.to_watch.into_iter().map(|(id, ..)| id).collect(), ..Findings::default() };
        let notice = self.notice(&offer.dropped, settings.budget_log);
        let dropped_total = offer.dropped.len();
        // Near misses come first in the list and matter least.
        offer.dropped.drain(..dropped_total.saturating_sub(MAX_LOGGED_DROPS));
        let is_news = settings.audit_log && (!offer.items.is_empty() || offer.left_behind);
        let audit = is_news.then(|| Audit {
            step: self.step,
            chars: text.chars().count(),
            labels: offer.labels,
            injected: offer.injected,
            dropped: offer.dropped,
            dropped_total,
            budget: self.spent,
            silence: offer.silence.map(String::from),
            occasion: Occasion::default(),
        });
        Delivery {
            text,
            ids,
            rules: offer.rules,
            records: Vec::from_iter(audit.map(Record::Audit)),
            notice,
            findings,
            held_call: None,
        }
    }

    fn notice(&mut self, dropped: &[Dropped], mode: BudgetLog) -> Option<String> {
        let ids: Vec<&str> = dropped.iter().filter(|item| item.reason == "budget").map(|item| &*item.id).collect();
        if ids.is_empty() || mode == BudgetLog::Off || (mode == BudgetLog::Once && self.last_notice.is_some()) {
            return None;
        }
        let notice = format!("No room within autoContext.maxTokens for {}.", ids.join(", "));
        (self.last_notice.replace(notice.clone()).as_ref() != Some(&notice)).then_some(notice)
    }
}
