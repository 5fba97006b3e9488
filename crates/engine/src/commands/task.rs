//! The `/task` verbs.

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{Timestamp, ZonedDateTime};
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, Usage, ago, counted};
use throughline_base::text::one_line;
use throughline_memory::insight::Author;
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::library::State;
use throughline_memory::task::handoff::{MAX_CARD_CHARS, timeline};
use throughline_memory::task::model::{Step, StepStatus, Task};
use throughline_memory::task::moment::MomentKind;
use throughline_memory::task::rows::Row;
use throughline_memory::task::steps::{StepEdit, StepRef};
use throughline_memory::task::{card, period};

use super::reply::Reply;
use super::words::{Words, missing};
use crate::app::call::EngineCall;
use crate::app::ids::OF_A_TASK;
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;
use crate::config::switches::Switch;
use crate::tools::list_tasks::{line, recent_lines};

/// How many tasks are put before a person at once.
const MAX_LINES: usize = 50;

pub fn help() -> Message {
    let verbs = "list [--all] [--since <when>], show [id], card [id], switch <id>, new <title>,
  unbind, note [id] <text>, rename <id> <title>, reopen <id>, revert <id> [version],
  archive <id>, delete <id>, trash, restore <id>, purge <id>, purge --older-than <when>";
    Message::lines([
        message!("Verbs: {verbs}", verbs),
        message!("For the current task, with steps counted from 0:"),
        "  todos <json array>, step <i> <pending|in_progress|completed>,".to_message(),
        "  step-text <i> <text>, step-move <from> <to>".to_message(),
        message!("An id may be shortened to any start that no other id has."),
    ])
}

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply<Message>> {
    let verb = words.keyword().unwrap_or_else(|| "list".into());
    let memory = if matches!(&*verb, "new" | "note") { call.memory_to_fill()? } else { call.memory()? };
    let done = match verb.as_str() {
        "list" => {
            let with_archived = words.flag("--all") || words.take_word("all");
            let since = words.value("--since")?;
            words.end()?;
            return since.map_or_else(|| list(call, &memory, with_archived), |since| recent(&memory, since));
        }
        "show" | "card" => {
            let row = match words.next() {
                Some(id) => memory.tasks.get(&memory.task_id(id, Author::User)?)?,
                None => Row { trusted: true, task: bound(&memory)? },
            };
            words.end()?;
            return if verb == "card" { handoff(call, &memory, &row.task) } else { show(&memory, &row) };
        }
        "trash" => return words.end().and_then(|()| trash(&memory)),
        "help" => return Ok(Reply::help(help())),
        "purge" => purge(&memory, &mut words)?,
        _ => change(&memory, &verb, &mut words)?,
    };
    let Reply { text, json } = list(call, &memory, false)?;
    Ok(Reply { text: Message::lines([done, text]), json })
}

/// Carries out a verb that changes one task, and says what it did.
fn change(memory: &Memory, verb: &str, words: &mut Words) -> Result<Message> {
    let named = |task: Task| {
        message!(
            "\"{title}\" ({id}, {state})",
            title = one_line(&task.title),
            id = task.id,
            state = task.state_in_words()
        )
    };
    Ok(match verb {
        "switch" | "select" | "resume" => {
            message!("Switched to {task}.", task = named(memory.resume(&last_id(memory, words)?)?))
        }
        "new" => message!("Started {task}.", task = named(memory.start_named_task(&words.text(message!("a title"))?)?)),
        "note" => {
            let id = match words.take() {
                Some(TaskId(typed)) => memory.task_id(&typed, Author::User)?,
                None => bound(memory)?.id,
            };
            let task = memory.add_note(Some(&id), MomentKind::PersonNote, &words.text(message!("the note"))?)?;
            message!("Added a note to {task}.", task = named(task))
        }
        "reopen" => message!("Reopened {task}.", task = named(memory.reopen_task(&last_id(memory, words)?)?)),
        "unbind" => {
            words.end()?;
            match memory.unbind()? {
                Some(task) => message!("Left {task}.", task = named(task)),
                None => message!("This conversation has no task."),
            }
        }
        "rename" => {
            let task = memory.tasks.rename(&next_id(memory, words)?, &words.text(message!("a title"))?)?;
            message!("Renamed to {task}.", task = named(task))
        }
        "archive" => message!("Archived {task}.", task = named(memory.archive_task(&last_id(memory, words)?)?)),
        "delete" => {
            message!("Moved to the trash: {task}.", task = named(memory.delete_task(&last_id(memory, words)?)?))
        }
        "revert" | "undo" => {
            let (id, version) = (next_id(memory, words)?, words.take());
            words.end()?;
            let task = memory.edit_steps(&id, &StepEdit::Revert { version })?;
            message!("Brought back the earlier steps of {task}.", task = named(task))
        }
        "restore" => {
            message!("Restored {task}.", task = named(memory.tasks.set_archived(&last_id(memory, words)?, false)?))
        }
        "todos" | "step" | "step-text" | "step-move" => {
            let edit = step_edit(verb, words)?;
            words.end()?;
            message!("Updated {task}.", task = named(memory.edit_steps(&bound(memory)?.id, &edit)?))
        }
        _ => bail!(Usage(Message::lines([message!("`{verb}` is not a task verb.", verb), help()]))),
    })
}

fn purge(memory: &Memory, words: &mut Words) -> Result<Message> {
    let Some(age) = words.value("--older-than")? else {
        let id = last_id(memory, words)?;
        memory.purge_task(&id)?;
        return Ok(message!("Deleted {id} for good.", id));
    };
    words.end()?;
    let time = period::start(age, &ZonedDateTime::now())?;
    ensure!(time > Timestamp::UNIX_EPOCH, Usage(message!("Give an age such as 90d, or a date.")));
    let tasks = counted(memory.purge_records_before(time)?, "task");
    Ok(message!("Deleted for good the record of {tasks}, idle since {time}.", tasks, time = period::written(time)))
}

fn next_id(memory: &Memory, words: &mut Words) -> Result<String> {
    memory.task_id(words.expect(message!("a task's id"))?, Author::User)
}

fn last_id(memory: &Memory, words: &mut Words) -> Result<String> {
    memory.task_id(words.last(message!("a task's id"))?, Author::User)
}

/// Tells an id from the first word of a text.
struct TaskId(String);

impl std::str::FromStr for TaskId {
    type Err = ();

    fn from_str(word: &str) -> Result<TaskId, ()> {
        if word.starts_with(OF_A_TASK) { Ok(TaskId(word.into())) } else { Err(()) }
    }
}

fn bound(memory: &Memory) -> Result<Task> {
    memory.bound_task()?.with_context(|| message!("This conversation has no task. Choose one with `switch <id>`."))
}

fn step_edit(verb: &str, words: &mut Words) -> Result<StepEdit> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Typed {
        Text(String),
        Step(Step),
    }
    let position = |words: &mut Words| {
        words.take().map(|at| StepRef { at, content: None }).ok_or_else(|| missing(message!("a step's number")))
    };
    Ok(match verb {
        "todos" => {
            let typed: Vec<Typed> =
                serde_json::from_str(&words.text(message!("a JSON array of steps"))?).map_err(|_| {
                    let example = r#"[{"content": "Test it", "status": "pending"}]"#;
                    anyhow!(Usage(message!("Give a JSON array of steps, such as {example}.", example)))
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
                _ => return Err(missing(message!("a status: pending, in_progress or completed"))),
            },
        },
        "step-text" => StepEdit::Text { step: position(words)?, text: words.text(message!("the step's text"))? },
        _ => StepEdit::Move { step: position(words)?, to: position(words)? },
    })
}

fn list(call: &EngineCall, memory: &Memory, with_archived: bool) -> Result<Reply<Message>> {
    let (mut rows, bound) = (memory.tasks.all()?, memory.bound_task()?);
    rows.retain(|row| !row.task.is_trashed());
    for row in rows.iter_mut().take(MAX_LINES) {
        row.task = memory.brought_up_to_date(std::mem::take(&mut row.task));
    }
    let archived = rows.iter().filter(|row| row.task.archived).count();
    let tasks = counted(rows.len() - archived, "task");
    rows.retain(|row| with_archived || !row.task.archived);
    let mut head = vec![match archived {
        0 => message!("{tasks}.", tasks),
        _ => message!("{tasks}, {archived} archived.", tasks, archived),
    }];
    let untracked = call.app.config.caveat(Switch::Tasks);
    match (&bound, rows.first()) {
        (Some(task), _) => head.push(message!("Current: {task}.", task = in_brief(task))),
        (None, Some(Row { task, .. })) => {
            head.push(message!("Latest: {task}; /task switch {id} resumes it.", task = in_brief(task), id = task.id));
        }
        (None, None) if untracked.is_some() => {}
        (None, None) => head.push(message!("A conversation becomes one when it changes a file or writes a todo list.")),
    }
    let mut lines = vec![Message::sentences(head.into_iter().chain(untracked))];
    let shown = if with_archived { rows.len() } else { rows.len().min(MAX_LINES) };
    for Row { task, trusted } in &rows[..shown] {
        let line = line(task, bound.as_ref());
        lines.push(if *trusted { line } else { Message::joined([line, State::Untrusted.to_message()], " · ") });
        if bound.as_ref().is_some_and(|bound| bound.id == task.id) {
            lines.extend(step_lines(task));
        }
    }
    if shown < rows.len() {
        lines.push(message!("… and {number} older; `list --all` has them.", number = rows.len() - shown));
    }
    let waiting = call.memory_status()?.untrusted;
    lines.extend((waiting > 0).then(|| message!("Waiting for /insight trust: {waiting}.", waiting)));
    let tasks: Vec<Value> = rows.iter().map(task_json).collect();
    let json = json!({"tasks": tasks, "boundId": bound.map(|task| task.id), "archived": archived, "root": memory.root});
    Ok(Reply { text: Message::lines(lines), json })
}

fn in_brief(task: &Task) -> Message {
    let state = if task.steps.is_empty() { task.state_in_words() } else { task.progress().to_message() };
    message!("\"{title}\" ({state})", title = one_line(&task.title), state)
}

fn step_lines(task: &Task) -> impl Iterator<Item = Message> {
    task.steps.iter().enumerate().map(|(at, step)| Message::Verbatim(format!("  {at} {}", step.checkbox())))
}

fn recent(memory: &Memory, since: &str) -> Result<Reply<Message>> {
    let recent = memory.recent(period::start(since, &ZonedDateTime::now())?)?;
    let tasks = recent.tasks.iter().map(|(task, _)| task_json(&Row { trusted: true, task: task.clone() }));
    let decisions = recent.decisions.iter().map(|decision| json!({"id": decision.id, "title": decision.content.title}));
    let (tasks, decisions) = (Vec::from_iter(tasks), Vec::from_iter(decisions));
    let json = json!({"tasks": tasks, "more": recent.more, "decisions": decisions, "commits": recent.commits});
    Ok(Reply { text: Message::lines(recent_lines(&recent, memory.bound_task()?.as_ref())), json })
}

/// What a model would be given on resuming the task.
fn handoff(call: &EngineCall, memory: &Memory, task: &Task) -> Result<Reply<Message>> {
    let (library, settings) = (memory.insights.filed_under(Cue::task(&task.id))?, &call.app.config.auto_context.card);
    let insights = insights_of(task, &library);
    let handoff = memory.handoff_in_full(task, &insights, MAX_CARD_CHARS)?;
    let text = handoff.unwrap_or_else(|| card::card(task, &insights, settings));
    Ok(Reply { json: json!({ "card": text }), text: Message::Verbatim(text) })
}

fn trash(memory: &Memory) -> Result<Reply<Message>> {
    let mut rows = memory.tasks.all()?;
    rows.retain(|row| row.task.is_trashed());
    let mut lines = vec![message!("{items} in the trash.", items = counted(rows.len(), "task"))];
    lines.extend(rows.iter().map(|row| line(&row.task, None)));
    Ok(Reply { text: Message::lines(lines), json: json!({"tasks": rows.iter().map(task_json).collect::<Vec<_>>()}) })
}

fn show(memory: &Memory, row: &Row) -> Result<Reply<Message>> {
    let task = &row.task;
    let view = super::insight_view::View::of(memory, memory.insights.filed_under(Cue::task(&task.id))?);
    let mut lines = vec![line(task, memory.bound_task()?.as_ref())];
    lines.extend(step_lines(task));
    lines.extend(task.files.iter().map(|file| match file.writes {
        0 => message!("read {path}", path = file.path).indented(),
        _ => message!("edited {path}", path = file.path).indented(),
    }));
    let insights = view.library.entries().filter(|entry| entry.belongs_to(&task.id) && entry.state() != State::Trashed);
    lines.extend(insights.map(|entry| view.line(entry).indented()));
    for (at, earlier) in task.earlier_steps.iter().enumerate().rev() {
        let (version, when) = (at + 1, ago(earlier.replaced_at));
        lines.push(message!(
            "Version {version}, replaced {when} (revert {id} {version}):",
            version,
            when,
            id = task.id
        ));
        lines.extend(earlier.steps.iter().map(|step| step.checkbox().to_message().indented()));
    }
    let record = memory.tasks.journal.of(&task.id)?;
    if !record.is_empty() {
        lines.push(timeline(&record));
    }
    lines.extend(memory.call.app.config.caveat(Switch::Record));
    let mut json = task_json(row);
    json["record"] = json!(record);
    json["history"] = json!(task.earlier_steps);
    Ok(Reply { text: Message::lines(lines), json })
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
