use anyhow::Result;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::message;
use throughline_base::message::{Message, ago, counted};
use throughline_base::text::{clip, count, one_line, secrets};
use throughline_memory::task::model::Task;
use throughline_memory::task::period;

use super::arguments::given;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;
use crate::app::past_work::Recent;
use crate::config::switches::Switch;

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
            Some(since) => {
                let recent = memory.recent(period::start(since, &ZonedDateTime::now())?)?;
                recent_lines(&recent, bound.as_ref()).iter().map(Message::to_string).collect()
            }
            None => {
                let (tasks, all) = memory.tasks.first(MAX_LISTED as u32)?;
                let mut lines =
                    vec![if all == 0 { "No tasks yet.".into() } else { format!("{}:", count(all, "task")) }];
                let shown = tasks.into_iter().map(|task| memory.brought_up_to_date(task));
                lines.extend(shown.map(|task| line(&task, bound.as_ref()).to_string()));
                if all > MAX_LISTED {
                    lines.push(format!("… and {} older; query_memory finds them by subject.", all - MAX_LISTED));
                }
                lines
            }
        };
        lines.splice(1..1, memory.note_on_root(given(&self.root)));
        lines.extend(call.app.config.caveat(Switch::Tasks).map(|caveat| caveat.to_string()));
        Ok(lines.join("\n"))
    }
}

pub fn recent_lines(Recent { tasks, more, decisions, commits }: &Recent, bound: Option<&Task>) -> Vec<Message> {
    let mut lines = vec![message!("{tasks} in that time.", tasks = counted(tasks.len() + more, "task"))];
    for (task, conclusion) in tasks {
        lines.push(line(task, bound));
        lines.extend(conclusion.iter().map(|passage| passage.line_within(220).indented()));
    }
    if *more > 0 {
        lines.push(message!("… and {more} older.", more));
    }
    for decision in decisions {
        let said = [decision.content.title.clone()].into_iter().chain(decision.content.detail_lines());
        let said = one_line(&said.collect::<Vec<_>>().join("; "));
        lines.push(message!("Decision {id}: {said}", id = decision.id, said = clip(&said, 240)));
    }
    lines.extend(commits.iter().map(|commit| message!("Commit {commit}", commit = clip(&secrets::mask(commit), 120))));
    lines
}

pub fn line(task: &Task, bound: Option<&Task>) -> Message {
    let name = format!("{} {}", task.id, one_line(&task.title));
    let marked = match bound {
        Some(bound) if bound.id == task.id => message!("{name} [current]", name),
        _ if task.is_trashed() => message!("{name} [in the trash]", name),
        _ if task.archived => message!("{name} [archived]", name),
        _ => Message::Verbatim(name),
    };
    let state = match task.steps.len() {
        0 if task.is_finished() => message!("done"),
        0 => message!("unfinished"),
        _ => message!("{progress} steps", progress = task.progress()),
    };
    Message::joined([marked, state, counted(task.files.len(), "file"), ago(task.last_active_at)], " · ")
}
