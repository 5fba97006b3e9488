//! A panic costs one request or one file, never the host.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Result, anyhow};

use crate::message;

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, turning a panic into an error and keeping it off the host's terminal.
pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CONTAINED.get() {
                print(info);
            }
        }));
    });
    let outer = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINED.set(outer);
    outcome.unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(anyhow!(Panicked(message.unwrap_or("no message").to_owned())))
    })
}

#[derive(Debug)]
pub struct Panicked(String);

impl std::fmt::Display for Panicked {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        message!("internal error: {error}", error = self.0).fmt(out)
    }
}

/// Locks `mutex` even if a contained panic poisoned it: one failed request must not fail all later ones.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_leaves_locks_usable() {
        let shared = Mutex::new(1);
        let error = contain::<()>(|| panic!("at {}", lock(&shared))).unwrap_err();
        assert_eq!(error.to_string(), "internal error: at 1");
        assert!(error.is::<Panicked>());
        assert_eq!(*lock(&shared), 1);
    }
}
