//! What the gate has said, until it is known whether the model got it. Only then is it logged and counted.

use std::mem;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use lru::LruCache;
use throughline_base::panics::lock;
use throughline_base::project::home::in_plain_words;
use throughline_gate::Delivery;
use throughline_gate::log::{self, Origin};

use super::App;
use super::books::LateWrite;

const LOG: &str = "gate log";
/// Each is settled within moments, so this bounds only what a host never answers.
const MAX_UNSETTLED: NonZero<usize> = NonZero::new(1024).unwrap();

pub struct Sent {
    pub conversation: String,
    pub root: PathBuf,
    pub delivery: Delivery,
}

/// The replies for which the host has yet to answer, by receipt.
pub struct Unsettled {
    by_receipt: Mutex<LruCache<u64, Vec<Sent>>>,
    last_receipt: AtomicU64,
}

impl Default for Unsettled {
    fn default() -> Unsettled {
        Unsettled { by_receipt: Mutex::new(LruCache::new(MAX_UNSETTLED)), last_receipt: AtomicU64::new(0) }
    }
}

impl App {
    /// Adds to what this request's reply carries. What has no text has nothing to wait for.
    pub(super) fn send(&self, sent: Sent) {
        if sent.delivery.text.is_empty() { self.account_for(sent) } else { lock(&self.outbox).push(sent) }
    }

    /// This request's reply is sure to reach the model.
    pub fn confirm_reply(&self) {
        let outbox = mem::take(&mut *lock(&self.outbox));
        outbox.into_iter().for_each(|sent| self.account_for(sent));
    }

    /// The number with which the host will [`settle`](App::settle) this request's reply, if that carries a lesson.
    pub fn receipt_for_reply(&self) -> Option<u64> {
        let outbox = mem::take(&mut *lock(&self.outbox));
        if outbox.is_empty() {
            return None;
        }
        let receipt = self.unsettled.last_receipt.fetch_add(1, Ordering::Relaxed) + 1;
        lock(&self.unsettled.by_receipt).put(receipt, outbox);
        Some(receipt)
    }

    pub fn settle(&self, receipt: u64, delivered: bool) {
        let outbox = lock(&self.unsettled.by_receipt).pop(&receipt);
        for sent in outbox.into_iter().flatten() {
            if delivered {
                self.account_for(sent);
            } else {
                self.memos.with(&sent.conversation, |memo| memo.gate.take_back(&sent.delivery));
            }
        }
    }

    fn account_for(&self, Sent { conversation, root, delivery }: Sent) {
        // With nothing ever saved there is nothing to account for, and no folder is made.
        if !self.store.exists() {
            return;
        }
        let origin = Origin { at: Timestamp::now(), session: conversation, root: root.display().to_string() };
        let logs = self.home.logs();
        match log::append(&logs, &origin, &delivery.records, &self.config.auto_context.gate) {
            Ok(()) if delivery.records.is_empty() => {}
            Ok(()) => self.health.clear(LOG),
            Err(error) => {
                self.health.report(LOG, &format!("{} cannot be written: {}", logs.display(), in_plain_words(&error)))
            }
        }
        if delivery.ids.is_empty() {
            return;
        }
        if let Ok(memory) = self.call_in(root).memory() {
            memory.keep(LateWrite::Hits { ids: delivery.ids });
            memory.keep(LateWrite::Outcomes { shown: delivery.findings.first_shown, came_back: Vec::new() });
        }
    }
}
