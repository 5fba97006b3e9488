//! `/insight waiting` and `/insight trust`: reading what waits for the user, and approving it.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, Usage, counted};
use throughline_base::text::one_line;
use throughline_memory::insight::library::{Library, StoredInsight};
use throughline_memory::insight::model::Scope;
use throughline_memory::store::{Worth, projects};

use crate::app::memory::Memory;
use crate::commands::insight_view::{PAGE, View, listed};
use crate::commands::reply::Reply;
use crate::commands::words::Words;

fn is_due_in(scope: Option<Scope>, entry: &StoredInsight) -> bool {
    entry.is_due_for_approval() && scope.is_none_or(|scope| entry.insight.scope == scope)
}

/// Tasks are approved with the insights that belong to tasks.
fn covers_tasks(scope: Option<Scope>) -> bool {
    matches!(scope, None | Some(Scope::Task))
}

/// All that `trust` with the same scope would approve, in full.
pub(super) fn waiting(memory: &Memory, scope: Option<Scope>) -> Result<Reply<Message>> {
    let view = View::of(memory, memory.insights.awaiting_approval()?);
    let entries: Vec<&StoredInsight> = view.library.entries().rev().filter(|entry| is_due_in(scope, entry)).collect();
    let mut tasks = memory.tasks.all()?;
    tasks.retain(|row| !row.trusted && covers_tasks(scope));
    let mut lines = vec![message!(
        "Waiting for `trust`: {insights} and {tasks}.",
        insights = counted(entries.len(), "insight"),
        tasks = counted(tasks.len(), "task")
    )];
    lines.extend(entries.iter().map(|entry| view.without_history(entry)));
    for row in &tasks {
        lines.push(listed(&row.task.id, Scope::Task.to_message(), &one_line(&row.task.title)));
        lines.extend(row.task.steps.iter().map(|step| step.checkbox().to_message().indented()));
        lines.extend(row.task.paths().map(|path| message!("file: {path}", path).indented()));
    }
    let items: Vec<Value> = entries.iter().map(|entry| view.json(entry)).collect();
    let tasks: Vec<_> = tasks.iter().map(|row| &row.task).collect();
    Ok(Reply { text: Message::lines(lines), json: json!({"items": items, "total": items.len(), "tasks": tasks}) })
}

pub(super) fn trust(memory: &Memory, scope: Option<Scope>, mut words: Words) -> Result<Reply<Message>> {
    let (always, ask) = (words.flag("--always"), words.flag("--ask"));
    ensure!(!(always && ask), Usage(message!("Give `--always` or `--ask`, not both.")));
    if let (Some(scope @ (Scope::Task | Scope::Global)), true) = (scope, always || ask) {
        bail!(Usage(message!(
            "`--always` and `--ask` are about this repository, and do not go with `{word}`.",
            word = scope.to_string()
        )));
    }
    if ask {
        words.end()?;
        set_always(memory, false)?;
        let text = message!("New memory from this repository waits for approval again.");
        return Ok(Reply { text, json: json!({"always": false}) });
    }
    let only = words.next().map(|typed| memory.any_id(typed)).transpose()?;
    let only = only.as_deref();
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
        message!("So will whatever this repository brings later; `trust --ask` undoes that.")
    } else {
        message!("New or changed text waits again.")
    };
    let mut lines = vec![message!(
        "Trusted {insights} and {tasks}. {later}",
        insights = counted(approved.len(), "insight"),
        tasks = counted(tasks, "task"),
        later
    )];
    for outcome in approved.iter().take(PAGE) {
        let insight = &outcome.insight;
        let marks =
            [insight.scope.to_message()].into_iter().chain(insight.deleted_at.map(|_| message!("now in the trash")));
        lines.push(listed(&insight.id, Message::list(marks), &one_line(&insight.content.title)));
        lines.extend(outcome.notes.iter().map(|note| note.to_message().indented()));
    }
    let insights_wait = memory.insights.awaiting_approval()?.entries().any(StoredInsight::is_due_for_approval);
    if insights_wait || memory.tasks.all()?.iter().any(|row| !row.trusted) {
        lines.push(message!("More is waiting: `waiting` shows it."));
    }
    Ok(Reply {
        text: Message::lines(lines),
        json: json!({"insights": approved.len(), "tasks": tasks, "always": always}),
    })
}

fn check_id(memory: &Memory, scope: Option<Scope>, id: &str) -> Result<()> {
    let actual = match memory.insights.with_ids([id])?.find(id) {
        Some(entry) => entry.insight.scope,
        None if memory.tasks.get(id).is_ok() => Scope::Task,
        None => bail!(message!("No insight or task has the id {id}, and it is no scope. Nothing was approved.", id)),
    };
    ensure!(
        scope.is_none_or(|scope| scope == actual),
        message!("The scope of {id} is {actual}. Nothing was approved.", id, actual)
    );
    Ok(())
}

fn set_always(memory: &Memory, always: bool) -> Result<()> {
    let store = memory.insights.store;
    store.write(Worth::Precious, |connection| projects::set_trusts_always(connection, memory.project, always))
}
