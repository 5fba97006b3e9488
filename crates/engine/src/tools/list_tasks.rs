use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::text::{ago, count, one_line};
use throughline_memory::task::model::Task;

use super::arguments::given;
use super::tool::Tool;
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
pub struct ListTasks {
    root: Option<String>,
}

impl Tool for ListTasks {
    const NAME: &str = "list_tasks";
    const DESCRIPTION: &str = "List this project's tasks, latest first. Todo lists become tasks.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory()?;
        let (mut tasks, bound) = (memory.tasks.trusted()?, memory.bound_task()?);
        tasks.sort_by_key(|task| task.archived);
        let head = if tasks.is_empty() { "No tasks yet.".into() } else { format!("{}:", count(tasks.len(), "task")) };
        let lines = [head].into_iter().chain(memory.note_on_root(given(&self.root)));
        Ok(lines.chain(tasks.iter().map(|task| line(task, bound.as_ref()))).collect::<Vec<_>>().join("\n"))
    }
}

pub fn line(task: &Task, bound: Option<&Task>) -> String {
    let mark = match bound {
        Some(bound) if bound.id == task.id => " [current]",
        _ if task.is_trashed() => " [in the trash]",
        _ if task.archived => " [archived]",
        _ => "",
    };
    let (title, files) = (one_line(&task.title), count(task.files.len(), "file"));
    format!("{} {title}{mark} · {} steps · {files} · {}", task.id, task.progress(), ago(task.last_active_at))
}
