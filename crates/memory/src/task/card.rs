//! What a model is told about tasks without asking.

use serde::{Deserialize, Serialize};
use throughline_base::message::ago;
use throughline_base::text::{clip, count, one_line};

use super::model::{StepStatus, Task};
use crate::insight::model::Insight;

/// With more steps than this, the finished ones are only counted.
const MAX_STEPS_WITH_FINISHED: usize = 12;
const MAX_STEPS: usize = 40;
const MAX_FILES_READ: usize = 5;
pub const MAX_OPEN_TASKS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub entry_on: bool,
    pub entry_max_insights: usize,
    pub edited_max: usize,
    pub skip_echo_self_todo: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { entry_on: true, entry_max_insights: 6, edited_max: 3, skip_echo_self_todo: true }
    }
}

/// The bound task in brief: its steps, hot files and insights.
pub fn card(task: &Task, insights: &[&Insight], settings: &Settings) -> String {
    let mut lines = vec![format!("Current task: {} ({}, {})", one_line(&task.title), task.id, task.state_in_words())];
    lines.extend(step_lines(task));
    for (label, written, most) in [("Edited", true, settings.edited_max), ("Read", false, MAX_FILES_READ)] {
        let paths: Vec<&str> =
            task.files.iter().filter(|file| (file.writes > 0) == written).map(|file| file.path.as_str()).collect();
        if most > 0 && !paths.is_empty() {
            let more = if paths.len() > most { format!(" and {} more", paths.len() - most) } else { String::new() };
            lines.push(format!("{label}: {}{more}", paths[..paths.len().min(most)].join(", ")));
        }
    }
    lines.extend(insight_lines(insights, settings));
    lines.join("\n")
}

pub fn step_lines(task: &Task) -> Vec<String> {
    let worth_a_line = |status| task.steps.len() <= MAX_STEPS_WITH_FINISHED || status != StepStatus::Completed;
    let steps: Vec<_> = task.steps.iter().filter(|step| worth_a_line(step.status)).collect();
    let mut lines: Vec<String> =
        steps.iter().take(MAX_STEPS).map(|step| clip(&one_line(&step.checkbox()), 200).into_owned()).collect();
    if steps.len() > MAX_STEPS {
        lines.push(format!("… and {} to do", count(steps.len() - MAX_STEPS, "more step")));
    }
    lines
}

pub fn insight_lines(insights: &[&Insight], settings: &Settings) -> Vec<String> {
    let mut lines = Vec::new();
    for Insight { id, content, anchors, .. } in insights.iter().take(settings.entry_max_insights) {
        let details = content.detail_lines().map(|line| format!("; {line}")).collect::<String>();
        // Its status follows the card, under its id.
        let named = if anchors.is_empty() { String::new() } else { format!(" {id}") };
        lines.push(format!(
            "- {}",
            clip(&one_line(&format!("{}{named}: {}{details}", content.kind, content.title)), 320)
        ));
    }
    if insights.len() > settings.entry_max_insights {
        lines.push(format!(
            "… and {} (query_memory finds them)",
            count(insights.len() - settings.entry_max_insights, "more insight")
        ));
    }
    lines
}

/// One line on the first few of the `unfinished` tasks, for a conversation that has none.
pub fn open_tasks(unfinished: &[Task], branch: Option<&str>) -> Option<String> {
    let mut named = Vec::new();
    for task in unfinished.iter().take(MAX_OPEN_TASKS) {
        let state = if task.steps.is_empty() { ago(task.last_active_at).to_string() } else { task.progress() };
        let elsewhere = task.standing.branch.as_deref().filter(|own| Some(*own) != branch);
        let elsewhere = elsewhere.map(|own| format!(", on {}", clip(own, 40))).unwrap_or_default();
        named.push(format!("\"{}\" ({state}{elsewhere}, {})", clip(&one_line(&task.title), 60), task.id));
    }
    if named.is_empty() {
        return None;
    }
    let more = if unfinished.len() > MAX_OPEN_TASKS { " and others (list_tasks)" } else { "" };
    Some(format!(
        "Open tasks: {}{more}. If the user's request continues one, call select_task first.",
        named.join(", ")
    ))
}
