//! The Tasks view.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_base::text::hidden;
use throughline_engine::app::call::EngineCall;
use throughline_memory::insight::library::{State, StoredInsight};
use throughline_memory::insight::model::{Kind, Scope};
use throughline_memory::store::{Conflict, Worth};
use throughline_memory::task::checked_title;
use throughline_memory::task::model::EarlierSteps;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::moment::{Moment, MomentKind};
use throughline_memory::task::rows::Row;
use throughline_memory::task::steps::StepEdit;

use super::endpoint::Endpoint;
use super::short_id::short_id;

const MAX_INSIGHTS: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct ListTasks {
    archived: bool,
    /// With `archived`: those in the trash.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    trashed: bool,
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct TaskList {
    /// The conversation's own first, then the most recently active.
    tasks: Vec<TaskCard>,
    open: usize,
    archived: usize,
    trashed: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TaskCard {
    id: String,
    /// As much of the id as tells it from every other task's.
    short_id: String,
    title: String,
    steps: Vec<Step>,
    /// How many earlier versions of the steps there are.
    versions: usize,
    /// Hottest first.
    files: Vec<HotFile>,
    insights: Vec<TaskInsight>,
    insight_count: usize,
    branch: Option<String>,
    done: bool,
    bound: bool,
    archived: bool,
    trashed: bool,
    trusted: bool,
    /// Of what `trust` would approve.
    digest: String,
    #[schemars(with = "String")]
    last_active_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
struct HotFile {
    path: String,
    edited: bool,
}

#[derive(Serialize, JsonSchema)]
struct TaskInsight {
    id: String,
    kind: Kind,
    title: String,
    draft: bool,
}

impl Endpoint for ListTasks {
    const NAME: &str = "tasks";
    type Reply = TaskList;

    fn answer(self, call: &EngineCall) -> Result<TaskList> {
        let memory = call.memory()?;
        let mut rows = memory.tasks.all()?;
        let library = memory.insights.some(|catalog| catalog.keys(|card| card.scope == Scope::Task))?;
        let bound = memory.bound_task()?.map(|task| task.id);
        let is_bound = |row: &Row| bound.as_ref() == Some(&row.task.id);
        let open = rows.iter().filter(|row| !row.task.archived).count();
        let trashed = rows.iter().filter(|row| row.task.is_trashed()).count();
        let archived = rows.len() - open - trashed;
        let ids: Vec<String> = rows.iter().map(|row| row.task.id.clone()).collect();
        rows.retain(|row| (row.task.archived, row.task.is_trashed()) == (self.archived, self.trashed));
        rows.sort_by_key(|row| !is_bound(row));
        let is_kept = |entry: &&StoredInsight| !matches!(entry.state(), State::Archived | State::Trashed);
        let of_tasks: Vec<&StoredInsight> = library.entries().rev().filter(is_kept).collect();
        let shown =
            rows.into_iter().take(self.limit).map(|row| Row { task: memory.brought_up_to_date(row.task), ..row });
        let tasks = shown.map(|row| card(is_bound(&row), row, &of_tasks, &ids)).collect();
        Ok(TaskList { tasks, open, archived, trashed })
    }
}

fn card(bound: bool, Row { task, trusted }: Row, of_tasks: &[&StoredInsight], ids: &[String]) -> TaskCard {
    let (digest, trashed, versions) = (task.digest(), task.is_trashed(), task.earlier_steps.len());
    let (branch, done) = (task.standing.branch.clone(), task.is_finished());
    let Task { id, title, steps, files, archived, last_active_at, .. } =
        if trusted { task } else { hidden::revealed(&task) };
    let own: Vec<_> = of_tasks.iter().filter(|entry| entry.belongs_to(&id)).map(|entry| &entry.insight).collect();
    let insights = own.iter().take(MAX_INSIGHTS).map(|insight| TaskInsight {
        id: insight.id.clone(),
        kind: insight.content.kind,
        title: insight.content.title.clone(),
        draft: insight.draft,
    });
    TaskCard {
        files: files.into_iter().map(|file| HotFile { edited: file.writes > 0, path: file.path }).collect(),
        insights: insights.collect(),
        insight_count: own.len(),
        short_id: short_id(&id, |_| ids),
        id,
        title,
        steps,
        versions,
        branch,
        done,
        bound,
        archived,
        trashed,
        digest,
        trusted,
        last_active_at,
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetEarlierSteps {
    id: String,
}

impl Endpoint for GetEarlierSteps {
    const NAME: &str = "earlierSteps";
    /// Oldest first.
    type Reply = Vec<EarlierSteps>;

    fn answer(self, call: &EngineCall) -> Result<Vec<EarlierSteps>> {
        let Row { task, trusted } = call.memory()?.tasks.get(&self.id)?;
        Ok(if trusted { task } else { hidden::revealed(&task) }.earlier_steps)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetTimeline {
    id: String,
}

impl Endpoint for GetTimeline {
    const NAME: &str = "timeline";
    /// Oldest first.
    type Reply = Vec<Moment>;

    fn answer(self, call: &EngineCall) -> Result<Vec<Moment>> {
        call.memory()?.tasks.journal.of(&self.id)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum ChangeTask {
    Start { title: String },
    Resume { id: String },
    Unbind { id: String },
    Rename { id: String, from: String, to: String },
    Archive { id: String },
    Restore { id: String },
    Reopen { id: String },
    Note { id: String, text: String },
    Delete { id: String },
    Purge { id: String },
    Trust { id: String, digest: String },
    Steps { id: String, edit: StepEdit },
}

impl Endpoint for ChangeTask {
    const NAME: &str = "changeTask";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        let binds = matches!(self, ChangeTask::Start { .. } | ChangeTask::Resume { .. });
        ensure!(!binds || !call.conversation.id.is_empty(), message!("Open a conversation to take up a task."));
        let memory = if matches!(self, ChangeTask::Start { .. }) { call.memory_to_fill()? } else { call.memory()? };
        match self {
            ChangeTask::Start { title } => memory.start_named_task(&title).map(drop),
            ChangeTask::Resume { id } => memory.resume(&id).map(drop),
            ChangeTask::Reopen { id } => memory.reopen_task(&id).map(drop),
            ChangeTask::Note { id, text } => memory.add_note(Some(&id), MomentKind::PersonNote, &text).map(drop),
            ChangeTask::Unbind { id } => {
                ensure!(memory.bound_task()?.is_none_or(|bound| bound.id == id), Conflict);
                memory.unbind().map(drop)
            }
            ChangeTask::Rename { id, from, to } => {
                let to = checked_title(&to)?;
                let rename = |task: &mut Task| {
                    ensure!(task.title == from || task.title == to, Conflict);
                    task.title.clone_from(&to);
                    Ok(())
                };
                memory.tasks.change(&id, Worth::Precious, rename).map(drop)
            }
            ChangeTask::Archive { id } => memory.archive_task(&id).map(drop),
            ChangeTask::Restore { id } => memory.tasks.set_archived(&id, false).map(drop),
            ChangeTask::Delete { id } => memory.delete_task(&id).map(drop),
            ChangeTask::Purge { id } => memory.purge_task(&id),
            ChangeTask::Trust { id, digest } => memory.tasks.trust_as_shown(&id, &digest),
            ChangeTask::Steps { id, edit } => memory.edit_steps(&id, &edit).map(drop),
        }
    }
}
