//! The `/task` verbs.

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{Timestamp, ZonedDateTime};
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::text::{ago, count, one_line};
use throughline_memory::insight::library::State;
use throughline_memory::task::handoff::{MAX_CARD_CHARS, timeline};
use throughline_memory::task::model::{Step, StepStatus, Task};
use throughline_memory::task::moment::MomentKind;
use throughline_memory::task::rows::Row;
use throughline_memory::task::steps::{StepEdit, StepRef};
use throughline_memory::task::{card, period};

use super::reply::{Reply, Usage};
use super::words::{Words, missing};
use crate::app::call::EngineCall;
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;
use crate::tools::list_tasks::{line, recent_lines};

pub const HELP: &str =
    "Verbs: list [--all] [--since <when>], show [id], card [id], switch <id>, new <title>, unbind, note [id] <text>,
  rename <id> <title>, reopen <id>, revert <id> [version], archive <id>, delete <id>, trash, restore <id>,
  purge <id>, purge --older-than <when>
For the current task, with steps counted from 0:
  todos <json array>    step <i> <pending|in_progress|completed>    step-text <i> <text>    step-move <from> <to>";
/// How many tasks are put before a person at once.
const MAX_LINES: usize = 50;
const ID: &str = "a task's id";

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply> {
    let verb = words.keyword().unwrap_or_else(|| "list".into());
    let memory = if matches!(&*verb, "new" | "note") { call.memory_to_fill()? } else { call.memory()? };
    let named = |did: &str, task: Task| {
        format!("{did} \"{}\" ({}, {}).", one_line(&task.title), task.id, task.state_in_words())
    };
    let done = match verb.as_str() {
        "list" => {
            let with_archived = words.flag("--all") || words.take_word("all");
            let since = words.value("--since")?;
            words.end()?;
            return since.map_or_else(|| list(call, &memory, with_archived), |since| recent(&memory, since));
        }
        "show" | "card" => {
            let row = match words.next() {
                Some(id) => memory.tasks.get(id)?,
                None => Row { trusted: true, task: bound(&memory)? },
            };
            words.end()?;
            return if verb == "card" { handoff(call, &memory, &row.task) } else { show(&memory, &row) };
        }
        "trash" => return words.end().and_then(|()| trash(&memory)),
        "help" => return Ok(Reply { text: HELP.into(), json: json!({ "help": HELP }) }),
        "switch" | "select" | "resume" => named("Switched to", memory.resume(words.last(ID)?)?),
        "new" => named("Started", memory.start_named_task(&words.text("a title")?)?),
        "note" => {
            let id = words.take::<TaskId>().map_or_else(|| bound(&memory).map(|task| task.id), |id| Ok(id.0))?;
            named("Added a note to", memory.add_note(Some(&id), MomentKind::PersonNote, &words.text("the note")?)?)
        }
        "reopen" => named("Reopened", memory.reopen_task(words.last(ID)?)?),
        "unbind" => {
            words.end()?;
            memory.unbind()?.map_or("This conversation has no task.".into(), |task| named("Left", task))
        }
        "rename" => named("Renamed to", memory.tasks.rename(words.expect(ID)?, &words.text("a title")?)?),
        "archive" => named("Archived", memory.archive_task(words.last(ID)?)?),
        "delete" => named("Moved to the trash:", memory.delete_task(words.last(ID)?)?),
        "purge" => match words.value("--older-than")? {
            Some(age) => {
                words.end()?;
                let time = period::start(age, &ZonedDateTime::now())?;
                ensure!(time > Timestamp::UNIX_EPOCH, Usage("Give an age such as 90d, or a date.".into()));
                let purged = count(memory.purge_records_before(time)?, "task");
                format!("Deleted for good the record of {purged}, idle since {}.", period::written(time))
            }
            None => {
                let id = words.last(ID)?;
                memory.purge_task(id).map(|()| format!("Deleted {id} for good."))?
            }
        },
        "revert" | "undo" => {
            let (id, version) = (words.expect(ID)?, words.take());
            words.end()?;
            named("Brought back the earlier steps of", memory.edit_steps(id, &StepEdit::Revert { version })?)
        }
        "restore" => named("Restored", memory.tasks.set_archived(words.last(ID)?, false)?),
        "todos" | "step" | "step-text" | "step-move" => {
            let edit = step_edit(&verb, &mut words)?;
            words.end()?;
            named("Updated", memory.edit_steps(&bound(&memory)?.id, &edit)?)
        }
        _ => bail!(Usage(format!("`{verb}` is not a task verb.\n{HELP}"))),
    };
    let Reply { text, json } = list(call, &memory, false)?;
    Ok(Reply { text: format!("{done}\n{text}"), json })
}

/// Tells an id from the first word of a text.
struct TaskId(String);

impl std::str::FromStr for TaskId {
    type Err = ();

    fn from_str(word: &str) -> Result<TaskId, ()> {
        if word.starts_with("tsk_") { Ok(TaskId(word.into())) } else { Err(()) }
    }
}

fn bound(memory: &Memory) -> Result<Task> {
    memory.bound_task()?.context("This conversation has no task. Choose one with `switch <id>`.")
}

fn step_edit(verb: &str, words: &mut Words) -> Result<StepEdit> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Typed {
        Text(String),
        Step(Step),
    }
    let position = |words: &mut Words| {
        words.take().map(|at| StepRef { at, content: None }).ok_or_else(|| missing("a step's number"))
    };
    Ok(match verb {
        "todos" => {
            let typed: Vec<Typed> = serde_json::from_str(&words.text("a JSON array of steps")?).map_err(|_| {
                anyhow!(Usage(
                    r#"Give a JSON array of steps, such as [{"content": "Test it", "status": "pending"}]."#.into()
                ))
            })?;
            let step = |typed| match typed {
                Typed::Text(content) => Step::pending(&content),
                Typed::Step(step) => step,
            };
            StepEdit::All(typed.into_iter().map(step).collect())
        }
        "step" => StepEdit::Status {
            step: position(words)?,
            status: match words.keyword().as_deref() {
                Some("pending") => StepStatus::Pending,
                Some("in_progress") => StepStatus::InProgress,
                Some("completed" | "done") => StepStatus::Completed,
                _ => return Err(missing("a status: pending, in_progress or completed")),
            },
        },
        "step-text" => StepEdit::Text { step: position(words)?, text: words.text("the step's text")? },
        _ => StepEdit::Move { step: position(words)?, to: position(words)? },
    })
}

fn list(call: &EngineCall, memory: &Memory, with_archived: bool) -> Result<Reply> {
    let (mut rows, bound) = (memory.tasks.all()?, memory.bound_task()?);
    rows.retain(|row| !row.task.is_trashed());
    for row in rows.iter_mut().take(MAX_LINES) {
        row.task = memory.brought_up_to_date(std::mem::take(&mut row.task));
    }
    let archived = rows.iter().filter(|row| row.task.archived).count();
    let mut head = count(rows.len() - archived, "task");
    rows.retain(|row| with_archived || !row.task.archived);
    if archived > 0 {
        head += &format!(", {archived} archived");
    }
    match (&bound, rows.first()) {
        (Some(task), _) => head += &format!(". Current: \"{}\" ({})", one_line(&task.title), brief_state(task)),
        (None, Some(Row { task, .. })) => {
            head += &format!(
                ". Latest: \"{}\" ({}); /task switch {} resumes it",
                one_line(&task.title),
                brief_state(task),
                task.id
            )
        }
        (None, None) => head += ". A conversation becomes one when it changes a file or writes a todo list",
    }
    let mut lines = vec![format!("{head}.")];
    let shown = if with_archived { rows.len() } else { rows.len().min(MAX_LINES) };
    for Row { task, trusted } in &rows[..shown] {
        lines.push(format!("{}{}", line(task, bound.as_ref()), if *trusted { "" } else { " · untrusted" }));
        if bound.as_ref().is_some_and(|bound| bound.id == task.id) {
            lines.extend(task.steps.iter().enumerate().map(|(at, step)| format!("  {at} {}", step.checkbox())));
        }
    }
    if shown < rows.len() {
        lines.push(format!("… and {} older; `list --all` has them.", rows.len() - shown));
    }
    let waiting = call.memory_status()?.untrusted;
    lines.extend((waiting > 0).then(|| format!("Waiting for /insight trust: {waiting}.")));
    let tasks: Vec<Value> = rows.iter().map(task_json).collect();
    let json = json!({"tasks": tasks, "boundId": bound.map(|task| task.id), "archived": archived, "root": memory.root});
    Ok(Reply { text: lines.join("\n"), json })
}

fn brief_state(task: &Task) -> String {
    if task.steps.is_empty() { task.state_in_words() } else { task.progress() }
}

fn recent(memory: &Memory, since: &str) -> Result<Reply> {
    let recent = memory.recent(period::start(since, &ZonedDateTime::now())?)?;
    let tasks = recent.tasks.iter().map(|(task, _)| task_json(&Row { trusted: true, task: task.clone() }));
    let decisions = recent.decisions.iter().map(|decision| json!({"id": decision.id, "title": decision.content.title}));
    let (tasks, decisions) = (Vec::from_iter(tasks), Vec::from_iter(decisions));
    let json = json!({"tasks": tasks, "more": recent.more, "decisions": decisions, "commits": recent.commits});
    Ok(Reply { text: recent_lines(&recent, memory.bound_task()?.as_ref()).join("\n"), json })
}

/// What a model would be given on resuming the task.
fn handoff(call: &EngineCall, memory: &Memory, task: &Task) -> Result<Reply> {
    let (library, settings) = (memory.insights.library()?, &call.app.config.auto_context.card);
    let insights = insights_of(task, &library);
    let handoff = memory.handoff_in_full(task, &insights, MAX_CARD_CHARS)?;
    let text = handoff.unwrap_or_else(|| card::card(task, &insights, settings));
    Ok(Reply { json: json!({ "card": text }), text })
}

fn trash(memory: &Memory) -> Result<Reply> {
    let mut rows = memory.tasks.all()?;
    rows.retain(|row| row.task.is_trashed());
    let mut lines = vec![format!("{} in the trash.", count(rows.len(), "task"))];
    lines.extend(rows.iter().map(|row| line(&row.task, None)));
    Ok(Reply { text: lines.join("\n"), json: json!({"tasks": rows.iter().map(task_json).collect::<Vec<_>>()}) })
}

fn show(memory: &Memory, row: &Row) -> Result<Reply> {
    let (task, view) = (&row.task, super::insight_view::View::of(memory)?);
    let mut lines = vec![line(task, memory.bound_task()?.as_ref())];
    lines.extend(task.steps.iter().enumerate().map(|(at, step)| format!("  {at} {}", step.checkbox())));
    lines.extend(
        task.files.iter().map(|file| format!("  {} {}", if file.writes > 0 { "edited" } else { "read" }, file.path)),
    );
    let insights = view.library.entries().filter(|entry| entry.belongs_to(&task.id) && entry.state() != State::Trashed);
    lines.extend(insights.map(|entry| format!("  {}", view.line(entry))));
    for (at, earlier) in task.earlier_steps.iter().enumerate().rev() {
        let (version, replaced) = (at + 1, ago(earlier.replaced_at));
        lines.push(format!("Version {version}, replaced {replaced} (revert {} {version}):", task.id));
        lines.extend(earlier.steps.iter().map(|step| format!("  {}", step.checkbox())));
    }
    let record = memory.tasks.journal.of(&task.id)?;
    lines.extend(timeline(&record).lines().map(String::from));
    let mut json = task_json(row);
    json["record"] = json!(record);
    json["history"] = json!(task.earlier_steps);
    Ok(Reply { text: lines.join("\n"), json })
}

fn task_json(Row { task, trusted }: &Row) -> Value {
    json!({
        "id": task.id,
        "title": task.title,
        "steps": task.steps,
        "files": task.paths().collect::<Vec<_>>(),
        "archived": task.archived,
        "done": task.is_finished(),
        "branch": task.standing.branch,
        "trashed": task.is_trashed(),
        "trusted": trusted,
        "createdAt": task.created_at,
        "updatedAt": task.updated_at,
        "lastActiveAt": task.last_active_at,
    })
}
