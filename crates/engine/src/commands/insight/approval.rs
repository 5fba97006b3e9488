//! `/insight waiting` and `/insight trust`: reading what waits for the user, and approving it.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use throughline_base::text::{count, one_line};
use throughline_memory::insight::library::{Library, StoredInsight};
use throughline_memory::insight::model::Scope;
use throughline_memory::store::{Worth, projects};
use throughline_memory::task::model::Step;

use crate::app::memory::Memory;
use crate::commands::insight_view::{PAGE, View};
use crate::commands::reply::{Reply, Usage};
use crate::commands::words::Words;

fn is_due_in(scope: Option<Scope>, entry: &StoredInsight) -> bool {
    entry.is_due_for_approval() && scope.is_none_or(|scope| entry.insight.scope == scope)
}

/// Tasks are approved with the insights that belong to tasks.
fn covers_tasks(scope: Option<Scope>) -> bool {
    matches!(scope, None | Some(Scope::Task))
}

/// All that `trust` with the same scope would approve, in full.
pub(super) fn waiting(memory: &Memory, scope: Option<Scope>) -> Result<Reply> {
    let view = View::of(memory)?;
    let entries: Vec<&StoredInsight> = view.library.entries().rev().filter(|entry| is_due_in(scope, entry)).collect();
    let mut tasks = memory.tasks.all()?;
    tasks.retain(|row| !row.trusted && covers_tasks(scope));
    let mut lines =
        vec![format!("Waiting for `trust`: {} and {}.", count(entries.len(), "insight"), count(tasks.len(), "task"))];
    lines.extend(entries.iter().map(|entry| view.without_history(entry)));
    for row in &tasks {
        lines.push(format!("{} [task] {}", row.task.id, one_line(&row.task.title)));
        lines.extend(row.task.steps.iter().map(|step| format!("  {}", Step::checkbox(step))));
        lines.extend(row.task.paths().map(|path| format!("  file: {path}")));
    }
    let items: Vec<Value> = entries.iter().map(|entry| view.json(entry)).collect();
    let tasks: Vec<_> = tasks.iter().map(|row| &row.task).collect();
    Ok(Reply { text: lines.join("\n"), json: json!({"items": items, "total": items.len(), "tasks": tasks}) })
}

pub(super) fn trust(memory: &Memory, scope: Option<Scope>, mut words: Words) -> Result<Reply> {
    let (always, ask) = (words.flag("--always"), words.flag("--ask"));
    ensure!(!(always && ask), Usage("Give `--always` or `--ask`, not both.".into()));
    if let (Some(scope @ (Scope::Task | Scope::Global)), true) = (scope, always || ask) {
        bail!(Usage(format!("`--always` and `--ask` are about this repository, and do not go with `{scope}`.")));
    }
    if ask {
        words.end()?;
        set_always(memory, false)?;
        let text = "New memory from this repository waits for approval again.".into();
        return Ok(Reply { text, json: json!({"always": false}) });
    }
    let only = words.next();
    words.end()?;
    if let Some(id) = only {
        check_id(memory, scope, id)?;
    }
    if always {
        set_always(memory, true)?;
    }
    let is_chosen = |library: &Library, entry: &StoredInsight| {
        let Some(id) = only else { return is_due_in(scope, entry) };
        // A changed shared file is listed beside the text in use, and the id of either names it.
        let is_its_change = entry.stored().id == id && library.predecessor_of(entry).is_some() && !entry.is_put_away();
        let is_named = entry.insight.id == id || is_its_change;
        is_named && scope.is_none_or(|scope| entry.insight.scope == scope)
    };
    let tasks = if covers_tasks(scope) { memory.tasks.trust(only)? } else { 0 };
    let approved = memory.insights.trust(is_chosen)?;

    let later = if always {
        "So will whatever this repository brings later; `trust --ask` undoes that."
    } else {
        "New or changed text waits again."
    };
    let mut lines = vec![format!("Trusted {} and {}. {later}", count(approved.len(), "insight"), count(tasks, "task"))];
    for outcome in approved.iter().take(PAGE) {
        let insight = &outcome.insight;
        let trashed = if insight.deleted_at.is_some() { ", now in the trash" } else { "" };
        lines.push(format!("{} [{}{trashed}] {}", insight.id, insight.scope, one_line(&insight.content.title)));
        lines.extend(outcome.sentences().iter().map(|sentence| format!("  {sentence}")));
    }
    let insights_wait = memory.insights.library()?.entries().any(StoredInsight::is_due_for_approval);
    if insights_wait || memory.tasks.all()?.iter().any(|row| !row.trusted) {
        lines.push("More is waiting: `waiting` shows it.".into());
    }
    Ok(Reply { text: lines.join("\n"), json: json!({"insights": approved.len(), "tasks": tasks, "always": always}) })
}

fn check_id(memory: &Memory, scope: Option<Scope>, id: &str) -> Result<()> {
    let actual = match memory.insights.library()?.find(id) {
        Some(entry) => entry.insight.scope,
        None if memory.tasks.get(id).is_ok() => Scope::Task,
        None => bail!("No insight or task has the id {id}, and it is no scope. Nothing was approved."),
    };
    ensure!(scope.is_none_or(|scope| scope == actual), "The scope of {id} is {actual}. Nothing was approved.");
    Ok(())
}

fn set_always(memory: &Memory, always: bool) -> Result<()> {
    let store = memory.insights.store;
    store.write(Worth::Precious, |connection| projects::set_trusts_always(connection, memory.project, always))
}
