//! One insight as the gate holds it.

use std::sync::Arc;

use throughline_memory::insight::model::{Content, Insight};
use xxhash_rust::xxh3::Xxh3;

use crate::trigger::Compiled;

pub(super) struct PooledInsight {
    pub insight: Arc<Insight>,
    /// Changes with the text that the model would read.
    pub version: u64,
    pub(crate) trigger: Compiled,
    pub(crate) may_hint: bool,
}

impl PooledInsight {
    pub fn names_an_error(&self) -> bool {
        !self.trigger.errors.is_empty()
    }
}

pub(super) fn version(content: &Content) -> u64 {
    let mut hasher = Xxh3::new();
    let details = content.details().map(|(_, text)| text).chain(content.steps.iter().map(String::as_str));
    for text in std::iter::once(content.title.as_str()).chain(details) {
        hasher.update(text.as_bytes());
        hasher.update(b"\n");
    }
    // JSON numbers keep 53 bits when a session's state passes through JavaScript.
    hasher.digest() >> 11
}
