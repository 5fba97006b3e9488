//! How long a write waits for other writers.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::faults::Unwritable;

const RETRY_AFTER: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// For what can be written later just as well.
    Never,
    /// Enough for another's ordinary save to end, and too short to notice.
    Moment,
    /// For a trial, which must not take a row of ordinary saves for a fault.
    Short,
    /// For a save, which outlasts a large import.
    Long,
}

impl Wait {
    pub fn duration(self) -> Duration {
        match self {
            Wait::Never => Duration::ZERO,
            Wait::Moment => Duration::from_millis(50),
            Wait::Short => Duration::from_millis(500),
            Wait::Long => Duration::from_secs(20),
        }
    }

    /// Repeats `attempt` while it finds things busy, which it says with `None`.
    pub fn until<T>(self, mut attempt: impl FnMut() -> Option<T>) -> Result<T> {
        let deadline = Instant::now() + self.duration();
        loop {
            match attempt() {
                Some(outcome) => return Ok(outcome),
                None if Instant::now() >= deadline => bail!(Unwritable::Busy),
                None => thread::sleep(RETRY_AFTER),
            }
        }
    }

    pub fn for_lock(self, file: &File) -> Result<()> {
        let attempt = || match file.try_lock() {
            Ok(()) => Some(Ok(())),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(error)) => Some(Err(error)),
        };
        Ok(self.until(attempt)??)
    }
}
