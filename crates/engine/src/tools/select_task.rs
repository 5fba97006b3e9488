use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::text::clip;
use throughline_base::text::terms::fold;
use throughline_memory::insight::Author;
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::model::Insight;
use throughline_memory::task::handoff::MAX_CARD_CHARS;
use throughline_memory::task::model::Task;
use throughline_memory::task::moment::MomentKind;
use throughline_memory::task::{checked_title, naming};

use super::arguments::given;
use super::tool::Tool;
use crate::app::anchoring::Checker;
use crate::app::call::EngineCall;
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;
use crate::config::switches::Switch;

const MAX_FILES: usize = 20;
/// Beside a card, which names the files itself.
const MAX_FILES_WITH_A_CARD: usize = 3;
const MAX_INSIGHTS: usize = 12;
/// What the card gets even where the steps and insights leave less.
const LEAST_CARD_CHARS: usize = 2400;
const MAX_CANDIDATES: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectTask {
    task_id: Option<String>,
    title: Option<String>,
    note: Option<String>,
    // The replies that call for these two explain them, so the table of tools need not.
    #[schemars(with = "Option<i64>")]
    page: Option<usize>,
    create: Option<bool>,
    root: Option<String>,
}

impl Tool for SelectTask {
    const NAME: &str = "select_task";
    const DESCRIPTION: &str = "Resume a task, start one by title, or add a note.";
    const FAILS_AS_JSON: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory_to_fill()?;
        let id = given(&self.task_id).map(|typed| memory.task_id(typed, Author::Model)).transpose()?;
        let (id, title) = (id.as_deref(), given(&self.title).map(checked_title).transpose()?);
        if let (Some(page @ 1..), None) = (self.page, given(&self.note)) {
            return memory.record_page(&readable(&memory, id)?, page);
        }
        if let (Some(note), None) = (given(&self.note), &title) {
            let task = memory.add_note(id, MomentKind::AgentNote, note)?;
            return Ok(json!({"success": true, "taskId": task.id, "hint": "The note is saved."}).to_string());
        }
        let task = match (id, title) {
            (Some(id), None) => memory.switch_to(id)?,
            (Some(id), Some(title)) => memory.switch_to(id).and_then(|_| memory.tasks.rename(id, &title))?,
            (None, Some(title)) => by_title(&memory, title, self.create == Some(true))?,
            (None, None) => bail!("Give a `taskId`, a `title` or a `note`."),
        };
        // Before the present request joins the record, since the model has just read that.
        let reply = resumed(&memory, &task, given(&self.root))?;
        memory.record_choice_of(&task)?;
        if let Some(note) = given(&self.note) {
            memory.add_note(Some(&task.id), MomentKind::AgentNote, note)?;
        }
        Ok(reply)
    }
}

fn readable(memory: &Memory, id: Option<&str>) -> Result<Task> {
    let Some(id) = id else { return memory.bound_task()?.context("Give the `taskId` whose record to read.") };
    let row = memory.tasks.get(id)?;
    ensure!(
        row.trusted && !row.task.is_trashed(),
        "Task {id} is in the trash, or waits for the user's /insight trust."
    );
    Ok(row.task)
}

fn resumed(memory: &Memory, task: &Task, root: Option<&str>) -> Result<String> {
    let library = memory.insights.filed_under(Cue::task(&task.id))?;
    let insights = insights_of(task, &library);
    memory.mark_shown(task, &insights);
    memory.call.memo(|memo| memo.shown.record_of = Some(task.id.clone()));
    let mut hint = vec![match memory.call.app.config.caveat(Switch::Tasks) {
        Some(caveat) => format!("This conversation now works on this task. {caveat}"),
        None => "This conversation now works on this task; todo_write updates its steps.".to_owned(),
    }];
    if insights.len() > MAX_INSIGHTS {
        hint.push(format!("It has {} insights in all; query_memory finds the rest.", insights.len()));
    }
    hint.extend(memory.note_on_root(root));
    let checker = memory.checker();
    let files = |most| json!(task.paths().take(most).collect::<Vec<_>>());
    let mut reply = json!({
        "taskId": task.id,
        "title": task.title,
        "steps": task.steps,
        "files": files(MAX_FILES_WITH_A_CARD),
        "insights": insights.into_iter().take(MAX_INSIGHTS).map(|insight| brief(insight, &checker)).collect::<Vec<_>>(),
        "hint": hint.join(" "),
        "card": "",
    });
    let size = |reply: &Value| reply.to_string().chars().count();
    let room = MAX_CARD_CHARS.saturating_sub(size(&reply)).max(LEAST_CARD_CHARS);
    // In JSON, each line break and quotation mark takes two characters.
    let in_json = |card: &str| json!(card).to_string().chars().count() - 2;
    match memory.handoff(task, Vec::new(), Vec::new(), room, in_json)? {
        Some(card) => reply["card"] = card.into(),
        None => (reply["card"], reply["files"]) = (Value::Null, files(MAX_FILES)),
    }
    Ok(reply.to_string())
}

fn by_title(memory: &Memory, title: String, is_meant_as_new: bool) -> Result<Task> {
    let tasks = memory.tasks.trusted()?;
    let plain = |title: &str| fold(title).to_lowercase();
    let same: Vec<&Task> = tasks.iter().filter(|task| plain(&task.title) == plain(&title)).collect();
    let is_open_and_near = |task: &&Task| !task.archived && !task.is_finished() && naming::is_near(&title, &task.title);
    let (candidates, error) = match same[..] {
        _ if is_meant_as_new => (Vec::new(), ""),
        [only] => return memory.switch_to(&only.id),
        [] => (
            tasks.iter().filter(is_open_and_near).take(MAX_CANDIDATES).collect(),
            "No task has this title, but these are close. Give a taskId, or add create: true for a new task.",
        ),
        _ => (same, "Several tasks have this title; give a taskId."),
    };
    if candidates.is_empty() {
        return memory.start_task(Task { title, ..Task::default() });
    }
    let described = |task: &Task| json!({"taskId": task.id, "title": task.title, "updatedAt": task.updated_at, "archived": task.archived});
    bail!(
        json!({"success": false, "error": error, "candidates": Vec::from_iter(candidates.into_iter().map(described))})
    )
}

fn brief(insight @ Insight { id, content, .. }: &Insight, checker: &Checker) -> Value {
    let body = content.detail_lines().collect::<Vec<_>>().join("; ");
    json!({"id": id, "kind": content.kind, "title": clip(&content.title, 200), "body": clip(&body, 400), "status": checker.check(insight).status})
}
