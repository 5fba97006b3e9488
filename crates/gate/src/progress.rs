//! What a conversation has changed, and what it has run since.

use serde::{Deserialize, Serialize};
use throughline_base::text::secrets::mask;
use throughline_shell::call::{ParsedCall, Write};
use throughline_shell::{Command, listed};

use crate::failure::has_failed;
use crate::trigger::{Gist, Guards, Target};

/// The oldest are forgotten.
const MAX_CHANGES: usize = 200;
const MAX_COMMANDS: usize = 100;
/// No test or linter is run again for the sake of one of these.
const PROSE: &str = "md mdx rst adoc txt log out";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Counts the calls that have ended.
    pub clock: u64,
    /// Files of the project, the latest last.
    changed: Vec<(String, u64)>,
    succeeded: Vec<(Gist, u64)>,
}

/// The steps of `guard.unless_ran` that a call still waits for.
pub struct Outstanding<'a> {
    pub steps: Vec<&'a str>,
    /// When the change was made that calls for them.
    pub since: u64,
}

impl Progress {
    pub fn note(&mut self, call: &ParsedCall) {
        if call.failed {
            return;
        }
        self.clock += 1;
        let is_running = call.exit.as_ref().is_some_and(|exit| exit.running);
        for path in changes_of(call).take(MAX_CHANGES) {
            remember(&mut self.changed, mask(path).into(), self.clock, MAX_CHANGES);
        }
        if !is_running && !call.commands.is_empty() && !has_failed(call) {
            for gist in call.commands.iter().take(MAX_COMMANDS).filter_map(Gist::of) {
                remember(&mut self.succeeded, gist, self.clock, MAX_COMMANDS);
            }
        }
    }

    pub fn has_changed_in(&self, folder: &str) -> bool {
        self.changed.iter().any(|(path, _)| is_in(folder, path))
    }

    /// Each changed file and when it was changed, the latest last. Those that `call` is about to change are included.
    pub fn changed_with(&self, call: &ParsedCall) -> Vec<(Target, u64)> {
        let recorded = self.changed.iter().map(|(path, when)| (path.as_str(), *when));
        let all = recorded.chain(changes_of(call).take(MAX_CHANGES).map(|path| (path, self.clock + 1)));
        all.map(|(path, when)| (Target::new(&call.root, &Write { path: path.into(), recursive: false }), when))
            .collect()
    }

    /// `earlier` are the commands of the call before the one that has to wait. A rule has a `folder`, and a lesson none.
    pub fn outstanding<'a>(
        &self,
        guard: &'a Guards,
        folder: Option<&str>,
        changed: &[(Target, u64)],
        earlier: &[Command],
    ) -> Option<Outstanding<'a>> {
        let takes_any =
            guard.after_changing.is_empty() || guard.after_changing.iter().any(|pattern| pattern.source == "*");
        let matters = |target: &Target| {
            let is_named = guard.after_changing.iter().any(|pattern| pattern.source != "*" && pattern.covers(target));
            is_in(folder.unwrap_or_default(), &target.given) && (is_named || (takes_any && !is_prose(&target.given)))
        };
        let latest = changed.iter().rfind(|(target, _)| matters(target)).map(|(_, when)| *when);
        // With no change at all, the work may have been done elsewhere, and is still unchecked.
        let needs_a_change = !guard.after_changing.is_empty() || (folder.is_some() && !changed.is_empty());
        if latest.is_none() && needs_a_change {
            return None;
        }
        let since = latest.unwrap_or_default();
        let in_this_call: Vec<Gist> = earlier.iter().take(MAX_COMMANDS).filter_map(Gist::of).collect();
        let before = self.succeeded.iter().filter(|(_, when)| *when >= since).map(|(gist, _)| gist);
        let done: Vec<&Gist> = before.chain(&in_this_call).collect();
        let missing =
            guard.unless_ran.iter().filter(|step| !done.iter().any(|gist| step.is_done_by(gist, &guard.unless_ran)));
        let steps: Vec<&str> = missing.map(|step| step.source.as_str()).collect();
        (!steps.is_empty()).then_some(Outstanding { steps, since: since.min(self.clock) })
    }
}

/// The project's files whose text `call` changes. Removing, restoring or formatting one calls for no new check.
fn changes_of(call: &ParsedCall) -> impl Iterator<Item = &str> {
    let is_formatting = !call.writes.is_empty()
        && call.commands.iter().take(MAX_COMMANDS).filter_map(Gist::of).any(|gist| gist.is_formatting());
    let edited = call.writes.iter().filter(move |write| !write.recursive && !is_formatting);
    edited.map(|write| write.path.as_str()).filter(|path| is_in("", path) && !path.starts_with(".git/"))
}

/// Whether a path as calls give it lies in `folder`, which is relative to the root and empty for the root itself.
pub fn is_in(folder: &str, path: &str) -> bool {
    let is_outside = path.starts_with(['/', '~', '…']) || throughline_shell::paths::has_drive(path);
    !is_outside
        && (folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
}

pub fn is_prose(path: &str) -> bool {
    let is_a_manifest = path.contains("requirements") || path.ends_with("CMakeLists.txt");
    path.rsplit_once('.').is_some_and(|(_, extension)| listed(PROSE, extension)) && !is_a_manifest
}

fn remember<T: PartialEq>(list: &mut Vec<(T, u64)>, item: T, clock: u64, most: usize) {
    list.retain(|(known, _)| *known != item);
    list.drain(..(list.len() + 1).saturating_sub(most));
    list.push((item, clock));
}
