//! What the gate has put into replies that are still on their way to the model.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use throughline_base::panics::lock;
use throughline_gate::Delivery;

/// Each is settled within moments, so this bounds only what a host never answers.
const MAX_UNSETTLED: NonZero<usize> = NonZero::new(1024).unwrap();

pub struct Sent {
    pub conversation: String,
    pub root: PathBuf,
    pub delivery: Delivery,
    /// The reply also tells of a task.
    pub has_news: bool,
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

impl Unsettled {
    /// Keeps what a reply carries, and returns the receipt for it.
    pub fn keep(&self, outbox: Vec<Sent>) -> u64 {
        let receipt = self.last_receipt.fetch_add(1, Ordering::Relaxed) + 1;
        lock(&self.by_receipt).put(receipt, outbox);
        receipt
    }

    /// Empty for a receipt that has been settled already.
    pub fn take(&self, receipt: u64) -> Vec<Sent> {
        lock(&self.by_receipt).pop(&receipt).unwrap_or_default()
    }
}
