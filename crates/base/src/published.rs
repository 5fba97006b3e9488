//! Lets one row of a process find what another has opened, for as long as that row is loaded.

use std::sync::{Arc, Mutex, Weak};

use crate::panics::lock;

pub struct Published<T>(Mutex<Weak<T>>);

impl<T> Published<T> {
    pub const fn nothing() -> Published<T> {
        Published(Mutex::new(Weak::new()))
    }

    pub fn set(&self, value: &Arc<T>) {
        *lock(&self.0) = Arc::downgrade(value);
    }

    pub fn withdraw(&self, value: &Arc<T>) {
        let mut current = lock(&self.0);
        // A reloaded row may have opened before this one closes.
        if current.ptr_eq(&Arc::downgrade(value)) {
            *current = Weak::new();
        }
    }

    pub fn get(&self) -> Option<Arc<T>> {
        lock(&self.0).upgrade()
    }
}
