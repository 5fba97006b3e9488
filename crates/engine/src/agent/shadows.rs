//! Questions to the judge whose answers are only recorded, and which therefore keep no agent waiting.

use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use throughline_base::cancel::Cancel;
use throughline_base::panics::lock;

#[derive(Default)]
pub struct Shadows {
    threads: Mutex<Vec<JoinHandle<()>>>,
    closing: Cancel,
}

impl Shadows {
    /// `work` outlives the request that starts it, so it gets a `Cancel` of its own.
    pub(super) fn start(&self, work: impl FnOnce(Cancel) + Send + 'static) {
        let (mut threads, closing) = (lock(&self.threads), self.closing.clone());
        threads.retain(|thread| !thread.is_finished());
        threads.extend(thread::Builder::new().spawn(move || work(closing)));
    }

    /// Gives those that are under way `patience` to reach the ledger, and then stops them.
    pub fn finish(&self, patience: Duration) {
        let (threads, deadline) = (std::mem::take(&mut *lock(&self.threads)), Instant::now() + patience);
        while threads.iter().any(|thread| !thread.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        self.closing.cancel();
        for thread in threads {
            let _ = thread.join();
        }
    }
}
