//! What the gate has said, until it is known whether the model got it. Only then is it logged and counted.

use std::mem;

use jiff::Timestamp;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::panics::lock;
use throughline_base::project::home::in_plain_words;
use throughline_gate::log::{self, Origin};

use super::App;
use super::books::LateWrite;
use super::outbox::Sent;

const LOG: &str = phrase("gate log");

impl App {
    /// Adds to what this request's reply carries. What has no text has nothing to wait for.
    pub(super) fn send(&self, sent: Sent) {
        if sent.delivery.text.is_empty() && !sent.has_news {
            self.account_for(sent)
        } else {
            lock(&self.outbox).push(sent)
        }
    }

    /// This request's reply is sure to reach the model.
    pub fn confirm_reply(&self) {
        let outbox = mem::take(&mut *lock(&self.outbox));
        for sent in outbox {
            self.account_for(sent);
        }
    }

    /// The number with which the host will [`settle`](App::settle) this request's reply, if that carries a lesson.
    pub fn receipt_for_reply(&self) -> Option<u64> {
        let outbox = mem::take(&mut *lock(&self.outbox));
        if outbox.is_empty() {
            return None;
        }
        Some(self.unsettled.keep(outbox))
    }

    pub fn settle(&self, receipt: u64, delivered: bool) {
        for sent in self.unsettled.take(receipt) {
            if delivered {
                self.account_for(sent);
            } else {
                self.memos.with(&sent.conversation, |memo| memo.gate.take_back(&sent.delivery));
            }
        }
    }

    fn account_for(&self, Sent { conversation, root, delivery, .. }: Sent) {
        // With nothing ever saved and no rule to count there is nothing to account for, and no folder is made.
        if !self.store.exists() && delivery.rules.is_empty() {
            return;
        }
        let origin = Origin { at: Timestamp::now(), session: conversation, root: root.display().to_string() };
        let logs = self.home.logs();
        match log::append(&logs, &origin, &delivery.records, &self.config.auto_context.gate) {
            Ok(()) if delivery.records.is_empty() => {}
            Ok(()) => self.health.clear(LOG),
            Err(error) => self.health.report(
                LOG,
                &message!("{file} cannot be written: {cause}", file = logs, cause = in_plain_words(&error)).to_string(),
            ),
        }
        if delivery.ids.is_empty() {
            return;
        }
        if let Ok(memory) = self.call_in(root).memory() {
            if !delivery.rules.is_empty() {
                memory.keep(LateWrite::RulesFired { keys: delivery.rules });
            }
            memory.keep(LateWrite::Hits { ids: delivery.ids });
            memory.keep(LateWrite::Outcomes { shown: delivery.findings.first_shown, came_back: Vec::new() });
        }
    }
}
