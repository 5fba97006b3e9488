//! Asks a model what a task taught, if the task has changed since it last did.

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use throughline_base::text::clip;
use throughline_memory::insight::model::Scope;
use throughline_memory::insight::{Author, Save};
use throughline_memory::store::Worth;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::rows::Row;
use xxhash_rust::xxh3::xxh3_64;

use crate::app::call::EngineCall;
use crate::app::model::Answer;
use crate::config::switches::Switch;

/// Kept with the task, as dsh-project-memory does.
const LAST_RUN: &str = "reflection";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LastRun {
    last_at: Timestamp,
    digest: String,
}

pub fn run(call: &EngineCall, task_id: &str) -> Result<()> {
    let (settings, memory) = (&call.app.config.reflection, call.memory()?);
    let Row { task, trusted } = memory.tasks.get(task_id)?;
    let prompt = prompt(&task);
    let this_run = LastRun { last_at: Timestamp::now(), digest: format!("{:016x}", xxh3_64(prompt.as_bytes())) };
    let is_due = task.extra.get(LAST_RUN).and_then(|last| LastRun::deserialize(last).ok()).is_none_or(|last| {
        last.digest != this_run.digest
            && last.last_at.duration_until(this_run.last_at).as_millis() >= settings.cooldown_ms.into()
    });
    if !call.app.config.in_force(Switch::Reflect)
        || !trusted
        || !is_due
        || (task.steps.is_empty() && task.files.is_empty())
    {
        return Ok(());
    }
    let proposals = match call.ask_model(settings.instructions(), &prompt, 1500, 90_000)? {
        Answer::Text(reply) => settings.proposals(reply)?,
        Answer::Error(why) => bail!("{why}"),
    };
    if !proposals.is_empty() {
        memory.tasks.save(task_id)?;
    }
    for mut fields in proposals {
        fields.files =
            fields.files.map(|files| files.into_iter().filter(|file| task.paths().any(|path| path == file)).collect());
        // An empty or oversized proposal costs only itself.
        if fields.check().and_then(|()| fields.laid_over(&Default::default())).is_ok() {
            memory.insights.save(&Save {
                fields: &fields,
                author: Author::Reflection,
                scope: Scope::Task,
                task: Some(task_id),
            })?;
        }
    }
    call.app.health.clear("reflection");
    let note_the_run = |task: &mut Task| {
        task.extra.insert(LAST_RUN.into(), json!(this_run));
        Ok(())
    };
    memory.tasks.amend(task_id, Worth::Bookkeeping, note_the_run).map(drop)
}

fn prompt(task: &Task) -> String {
    let steps = task.steps.iter().map(Step::checkbox).collect::<Vec<_>>().join("\n");
    let mut files: Vec<&str> = task.paths().take(30).collect();
    // Sorted, so that reading a file again does not count as a change.
    files.sort_unstable();
    format!("Title: {}\nSteps:\n{}\nFiles: {}", task.title, clip(&steps, 2000), clip(&files.join(", "), 1000))
}
