use anyhow::Result;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::text::{ago, clip, count, one_line, secrets};
use throughline_memory::task::model::Task;
use throughline_memory::task::period;

use super::arguments::given;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;
use crate::app::past_work::Recent;

const MAX_LISTED: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct ListTasks {
    /// 3d or a date; adds decisions and commits
    since: Option<String>,
    root: Option<String>,
}

impl Tool for ListTasks {
    const NAME: &str = "list_tasks";
    const DESCRIPTION: &str = "List this project's tasks.";
    const TIER: Tier = Tier::Housekeeping;
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory()?;
        let bound = memory.bound_task()?;
        let mut lines = match given(&self.since) {
            Some(since) => recent_lines(&memory.recent(period::start(since, &ZonedDateTime::now())?)?, bound.as_ref()),
            None => {
                let mut tasks = memory.tasks.trusted()?;
                tasks.sort_by_key(|task| task.archived);
                let all = tasks.len();
                let mut lines =
                    vec![if all == 0 { "No tasks yet.".into() } else { format!("{}:", count(all, "task")) }];
                let shown = tasks.into_iter().take(MAX_LISTED).map(|task| memory.brought_up_to_date(task));
                lines.extend(shown.map(|task| line(&task, bound.as_ref())));
                if all > MAX_LISTED {
                    lines.push(format!("… and {} older; query_memory finds them by subject.", all - MAX_LISTED));
                }
                lines
            }
        };
        lines.splice(1..1, memory.note_on_root(given(&self.root)));
        Ok(lines.join("\n"))
    }
}

pub fn recent_lines(Recent { tasks, more, decisions, commits }: &Recent, bound: Option<&Task>) -> Vec<String> {
    let mut lines = vec![format!("{} in that time.", count(tasks.len() + more, "task"))];
    for (task, conclusion) in tasks {
        lines.push(line(task, bound));
        lines.extend(conclusion.iter().map(|passage| format!("  {}", clip(&passage.line(), 280))));
    }
    if *more > 0 {
        lines.push(format!("… and {more} older."));
    }
    for decision in decisions {
        let said = [decision.content.title.clone()].into_iter().chain(decision.content.detail_lines());
        lines.push(format!("Decision {}: {}", decision.id, clip(&one_line(&said.collect::<Vec<_>>().join("; ")), 240)));
    }
    lines.extend(commits.iter().map(|commit| format!("Commit {}", clip(&secrets::mask(commit), 120))));
    lines
}

pub fn line(task: &Task, bound: Option<&Task>) -> String {
    let mark = match bound {
        Some(bound) if bound.id == task.id => " [current]",
        _ if task.is_trashed() => " [in the trash]",
        _ if task.archived => " [archived]",
        _ => "",
    };
    let state = match task.steps.len() {
        0 if task.is_finished() => "done".into(),
        0 => "unfinished".into(),
        _ => format!("{} steps", task.progress()),
    };
    let (title, files) = (one_line(&task.title), count(task.files.len(), "file"));
    format!("{} {title}{mark} · {state} · {files} · {}", task.id, ago(task.last_active_at))
}
