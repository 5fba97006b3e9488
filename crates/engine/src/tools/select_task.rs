use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::text::clip;
use throughline_memory::insight::model::Insight;
use throughline_memory::task::checked_title;
use throughline_memory::task::model::Task;

use super::arguments::given;
use super::tool::Tool;
use crate::app::anchoring::Checker;
use crate::app::call::EngineCall;
use crate::app::memory::Memory;
use crate::app::tasks::insights_of;

const MAX_FILES: usize = 20;
const MAX_INSIGHTS: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectTask {
    task_id: Option<String>,
    /// Finds or creates by title; with taskId, renames
    title: Option<String>,
    root: Option<String>,
}

impl Tool for SelectTask {
    const NAME: &str = "select_task";
    const DESCRIPTION: &str = "Resume a task in this conversation; returns its steps, files and insights.";
    const FAILS_AS_JSON: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory_to_fill()?;
        let title = given(&self.title).map(checked_title).transpose()?;
        let task = match (given(&self.task_id), title) {
            (Some(id), None) => memory.switch_to(id)?,
            (Some(id), Some(title)) => memory.switch_to(id).and_then(|_| memory.tasks.rename(id, &title))?,
            (None, Some(title)) => by_title(&memory, title)?,
            (None, None) => bail!("Give a `taskId` or a `title`."),
        };
        let library = memory.insights.library()?;
        let insights = insights_of(&task, &library);
        memory.mark_shown(&task, &insights);
        call.memo(|memo| memo.planning.chose(&task));
        let mut hint = vec!["This conversation now works on this task; todo_write updates its steps.".to_owned()];
        if task.files.len() > MAX_FILES || insights.len() > MAX_INSIGHTS {
            hint.push(format!(
                "It has {} files and {} insights in all; query_memory finds the rest.",
                task.files.len(),
                insights.len()
            ));
        }
        hint.extend(memory.note_on_root(given(&self.root)));
        let checker = memory.checker();
        let reply = json!({
            "taskId": task.id,
            "title": task.title,
            "steps": task.steps,
            "files": task.paths().take(MAX_FILES).collect::<Vec<_>>(),
            "insights": insights.into_iter().take(MAX_INSIGHTS).map(|insight| brief(insight, &checker)).collect::<Vec<_>>(),
            "hint": hint.join(" "),
        });
        Ok(reply.to_string())
    }
}

fn by_title(memory: &Memory, title: String) -> Result<Task> {
    let mut same = memory.tasks.trusted()?;
    same.retain(|task| task.title.to_lowercase() == title.to_lowercase());
    match same.as_slice() {
        [] => memory.start_task(Task { title, ..Task::default() }),
        [only] => memory.switch_to(&only.id),
        several => {
            let candidate = |task: &Task| json!({"taskId": task.id, "title": task.title, "updatedAt": task.updated_at, "archived": task.archived});
            let candidates: Vec<Value> = several.iter().map(candidate).collect();
            bail!(
                json!({"success": false, "error": "Several tasks have this title; give a taskId.", "candidates": candidates})
            )
        }
    }
}

fn brief(insight @ Insight { id, content, .. }: &Insight, checker: &Checker) -> Value {
    let body = content.detail_lines().collect::<Vec<_>>().join("; ");
    json!({"id": id, "kind": content.kind, "title": clip(&content.title, 200), "body": clip(&body, 400), "status": checker.check(insight).status})
}
