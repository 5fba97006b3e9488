//! Answers a failed command with the lessons that name its error, and follows whether they helped.

use throughline_shell::call::ParsedCall;

use super::delivery::Findings;
use super::state::{Session, Watched};
use crate::failure;
use crate::log::Channel;
use crate::pool::Pool;
use crate::settings::Settings;

impl Session {
    /// Queues the lessons for the error that `call` ended with, if any.
    pub(super) fn meet_errors(&mut self, pool: &Pool, settings: &Settings, call: &ParsedCall) -> Findings {
        let mut findings = Findings::default();
        let failed = call.exit.as_ref().filter(|_| failure::may_have_failed(call));
        for found in failed.map(|exit| pool.match_failure(call, exit)).unwrap_or_default() {
            let id = &found.entry.insight.id;
            let watched = self.watched.get_mut(id).filter(|watched| watched.version == found.entry.version);
            let was_answered = watched.is_some_and(|watched| {
                if watched.read_at <= self.step && !std::mem::replace(&mut watched.came_back, true) {
                    findings.came_back.push(id.clone());
                }
                std::mem::replace(&mut watched.answered, true)
            });
            // However the model met it before, it did not sink in, unless it is on its way just now.
            if !was_answered && self.seen(found.entry).is_none_or(|seen| seen.step <= self.step) {
                self.seen.remove(id);
            }
            self.queue(found, Channel::Trigger, settings, true);
        }
        if settings.propose_drafts {
            findings.correction = self.attempts.observe(call).map(Box::new);
        }
        findings
    }

    /// Whether this is the first time.
    pub(super) fn watch(&mut self, id: &str, version: u64, read_at: u64, answered: bool) -> bool {
        let is_new = self.watched.get(id).is_none_or(|watched| watched.version != version);
        if is_new {
            self.watched.insert(id.into(), Watched { version, read_at, answered, came_back: false });
        }
        is_new
    }
}
