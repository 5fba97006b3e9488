//! Whether tests, builds and linters have run since the last edit, by the record of work.

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::{clip, one_line};
use throughline_memory::task::moment::MomentKind;

use super::Change;
use crate::agent::shell_work::modified_at;
use crate::app::memory::Memory;

const MAX_RUNS: usize = 5;
/// Of the recorded tasks, among which this checkout's is looked for.
const LATEST_TASKS: u32 = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Checks {
    since_last_edit: bool,
    /// Each command as it last ended, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct Run {
    command: String,
    outcome: MomentKind,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stale: bool,
}

impl Memory<'_> {
    /// `None` where no work is being recorded, so that nothing is known.
    pub(super) fn checks_since(&self, change: &Change) -> Result<Option<Checks>> {
        // An agent's hooks keep the record under another conversation than the one that its MCP calls belong to.
        let task = match self.bound_task()? {
            Some(task) => Some(task),
            None => {
                let latest = self.tasks.latest(LATEST_TASKS)?;
                latest.iter().map(|listed| &listed.task).find(|task| task.standing.checkout == self.root).cloned()
            }
        };
        let mut moments = task.as_ref().map(|task| self.moments_of(task)).transpose()?.unwrap_or_default();
        moments.extend(self.recording(|recording| recording.waiting.clone()));
        if moments.is_empty() {
            return Ok(None);
        }
        // The files tell of edits made with any tool, and a folder of a deletion. The task tells of those undone since.
        let on_disk = change.paths.iter().filter_map(|path| self.root.join(path).ancestors().find_map(modified_at));
        let recorded = task.iter().flat_map(|task| &task.files).filter_map(|file| file.last_write_at);
        let last_edit = on_disk.chain(recorded).max();

        moments.retain(|moment| matches!(moment.kind, MomentKind::Passed | MomentKind::Failed | MomentKind::Ran));
        moments.sort_by_key(|moment| Reverse(moment.at));
        let mut runs: Vec<Run> = Vec::new();
        for moment in moments {
            let command = clip(&one_line(&moment.subject), 100).into_owned();
            if runs.len() < MAX_RUNS && runs.iter().all(|run| run.command != command) {
                runs.push(Run { command, outcome: moment.kind, stale: Some(moment.at) < last_edit });
            }
        }
        Ok(Some(Checks { since_last_edit: runs.iter().any(|run| !run.stale), runs }))
    }
}
