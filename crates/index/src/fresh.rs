//! Answers a question from an index that has caught up with its files.

use std::time::Instant;

use anyhow::Result;
use throughline_base::cancel::Cancel;
use throughline_base::panics::contain;

use crate::live::{Freshness, Index};
use crate::snapshot::Snapshot;

/// How often a question catches up with files that changed under it before it leaves them out.
const ATTEMPTS: usize = 3;

/// What one look at a snapshot gave.
pub(crate) struct Attempt<T> {
    pub answer: T,
    pub finding: Finding,
    /// The files that turned out to differ from the index.
    pub stale: Vec<String>,
}

/// How much of what was asked for is there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finding {
    Nothing,
    Part,
    All,
}

pub struct Fresh<T> {
    pub answer: T,
    pub caveats: Caveats,
}

/// Why an answer may lack something.
pub struct Caveats {
    pub freshness: Freshness,
    /// Matching files that were left out because they kept changing.
    pub unchecked: Vec<String>,
    /// Large files whose latest changes were not searched.
    pub behind: Vec<String>,
    /// Why the index could not be brought up to date.
    pub failure: Option<String>,
}

impl Caveats {
    /// Whether indexing that is still to be done may add to the answer.
    pub fn is_partial(&self) -> bool {
        self.freshness == Freshness::Partial || !self.behind.is_empty()
    }
}

impl<T> Attempt<T> {
    fn settled(mut self, freshness: Freshness, behind: Vec<String>, failure: Option<String>) -> Fresh<T> {
        self.stale.retain(|path| !behind.contains(path));
        Fresh { answer: self.answer, caveats: Caveats { freshness, unchecked: self.stale, behind, failure } }
    }
}

impl Index {
    /// Runs `look` until what it read agrees with the files. After `deadline` it answers from what the index has.
    pub(crate) fn answer<T>(
        &self,
        deadline: Option<Instant>,
        cancel: &Cancel,
        look: impl Fn(&Snapshot) -> Result<Attempt<T>>,
    ) -> Result<Fresh<T>> {
        let look = || contain(|| look(&*self.snapshot()?));
        let (asked_at, mut attempt) = (Instant::now(), 0);
        loop {
            attempt += 1;
            let freshness = match self.refresh(deadline, cancel) {
                Ok(freshness) => freshness,
                // An index that cannot be updated still gives true answers, since each is checked against its file.
                Err(failure) => {
                    cancel.check()?;
                    let Some(seen) = look().ok().filter(|seen| seen.finding != Finding::Nothing) else {
                        return Err(failure);
                    };
                    return Ok(seen.settled(Freshness::Partial, self.backlog(), Some(format!("{failure:#}"))));
                }
            };
            // Events can fail in silence, as for a hard link or on a network drive.
            let relies_on_events = freshness == Freshness::Complete && self.scanned_at() < asked_at;
            let last = attempt == ATTEMPTS || freshness == Freshness::Partial;
            let behind = self.backlog();
            match look() {
                // Another process rebuilds the index, so what was looked at may have been a part of it.
                Ok(_) if freshness == Freshness::Complete && self.was_wiped() => attempt -= 1,
                // So "not there" is said only after a look at every file. What is found needs no such proof.
                Ok(seen) if (relies_on_events || !behind.is_empty()) && !last && seen.finding != Finding::All => {
                    self.insist();
                    self.suspect("");
                }
                Ok(seen) if last || seen.stale.iter().all(|path| behind.contains(path)) => {
                    return Ok(seen.settled(freshness, behind, None));
                }
                // No event announced these, so others may have gone unannounced too.
                Ok(seen) => seen.stale.iter().map(String::as_str).chain([""]).for_each(|path| self.suspect(path)),
                Err(error) if last || cancel.is_cancelled() => return Err(error),
                Err(_) => self.doubt(),
            }
        }
    }
}
