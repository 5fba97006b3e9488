//! What an insight is filed under.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::insight::model::Insight;

/// The hash of something that an insight can be looked up by, such as a word of its text or a program that triggers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cue(#[serde(with = "postcard::fixint::le")] u64);

/// The cues that whoever matches triggers wants an insight filed under. They may depend on nothing but its content.
pub type TriggerCues = fn(&Insight) -> Vec<Cue>;

impl Cue {
    pub fn new(kind: &str, word: impl AsRef<[u8]>) -> Cue {
        Cue(xxh3_64_with_seed(word.as_ref(), xxh3_64(kind.as_bytes())))
    }

    pub fn id(id: &str) -> Cue {
        Cue::new("id", id)
    }

    /// The insights that belong to this task.
    pub fn task(id: &str) -> Cue {
        Cue::new("task", id)
    }

    /// The insights that name this file or folder, or are anchored in it.
    pub fn file(path: &str) -> Cue {
        Cue::new("file", path)
    }

    pub fn anchored() -> Cue {
        Cue::new("anchored", "")
    }

    pub(in crate::insight) fn mirror() -> Cue {
        Cue::new("mirror", "")
    }
}
