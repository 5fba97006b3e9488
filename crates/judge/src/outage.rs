//! Stops a judge that keeps failing from costing every step its time limit.
//!
//! The count is kept in a file, because a hook's process lives for one event.

use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use throughline_base::health::Health;
use throughline_base::project::home::{Home, create_private_dir};
use xxhash_rust::xxh3::xxh3_64;

use super::provider::Provider;
use crate::failure::{Failure, FailureKind};

const FAILURES_BEFORE_PAUSE: u32 = 2;
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(15);

#[derive(Serialize, Deserialize)]
struct Streak {
    failures: u32,
    last_at: Timestamp,
}

pub struct Outage {
    file: PathBuf,
    feature: String,
    health: Health,
}

impl Outage {
    /// A new address, model or key starts afresh.
    pub fn of(judge: &Provider, home: &Home) -> Outage {
        let identity = format!("{} {:?}", judge.describe(), judge.endpoint().map(|endpoint| &endpoint.key));
        let file = home.cache.join("judge").join(format!("{:016x}.json", xxh3_64(identity.as_bytes())));
        Outage { file, feature: format!("judge {}", judge.name), health: Health::new(home) }
    }

    /// Why the judge is not to be asked at `now`.
    pub fn pause(&self, now: Timestamp) -> Option<Failure> {
        let Streak { failures, last_at } = self.streak()?;
        let doublings = failures.checked_sub(FAILURES_BEFORE_PAUSE)?.min(8);
        let pause = (FIRST_PAUSE * (1 << doublings)).min(LONGEST_PAUSE);
        // A clock that was set back ends the pause.
        let left = pause - Some(last_at.duration_until(now)).filter(|waited| !waited.is_negative())?;
        let message = format!("{failures} failures in a row; the next try is in {} s", left.as_secs() + 1);
        left.is_positive().then(|| Failure::new(FailureKind::Paused, message))
    }

    /// `asked` is when the request started and when it failed.
    pub fn failed(&self, failure: &Failure, asked: RangeInclusive<Timestamp>) {
        let (streak, now) = (self.streak(), *asked.end());
        // Requests that were under way together have met one fault.
        if failure.kind == FailureKind::Cancelled
            || streak.as_ref().is_some_and(|streak| asked.contains(&streak.last_at))
        {
            return;
        }
        let failures = streak.map_or(0, |streak| streak.failures).saturating_add(1);
        let written = self
            .file
            .parent()
            .map_or(Ok(()), create_private_dir)
            .and_then(|()| fs::write(&self.file, serde_json::to_vec(&Streak { failures, last_at: now })?));
        if failures >= FAILURES_BEFORE_PAUSE || written.is_err() {
            let more = match failure.provider_says {
                Some(_) => " `throughline smoke --yes` shows the provider's own message.",
                None => "",
            };
            self.health
                .report(&self.feature, &format!("{failure}. Until it answers again, the fallbacks apply.{more}"));
        }
    }

    pub fn answered(&self) {
        let _ = fs::remove_file(&self.file);
        self.health.clear(&self.feature);
    }

    fn streak(&self) -> Option<Streak> {
        serde_json::from_slice(&fs::read(&self.file).ok()?).ok()
    }
}
