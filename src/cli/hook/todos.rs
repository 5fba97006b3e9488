//! The agent's own todo list, which becomes the conversation's task as dsh's does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::secrets::mask;
use throughline_engine::app::call::EngineCall;
use throughline_memory::task::model::{Step, StepStatus};

use super::event::{HookEvent, Kind};

/// The text of each step by its id, for Claude Code, which changes its list one step at a time.
#[derive(Default, Serialize, Deserialize)]
pub struct TodoIds(BTreeMap<String, String>);

impl TodoIds {
    /// The whole list, if this call has changed it.
    pub fn list_after(&mut self, event: &HookEvent, call: &EngineCall) -> Option<Vec<Step>> {
        let (input, response) = (&event.tool_input, &event.tool_response);
        let whole = |list: &str, text: &str| {
            let step = |item: &Value| Some(Step { content: item[text].as_str()?.into(), status: status_of(item)? });
            input[list].as_array()?.iter().filter(|item| item["status"] != "cancelled").map(step).collect()
        };
        let subject = input["subject"].as_str().map(|subject| mask(subject.trim()).into_owned());
        match &*event.tool() {
            _ if event.kind != Kind::PostToolUse || response["success"] == false => None,
            "todo_write" => whole("todos", "content"),
            "update_plan" => whole("plan", "step"),
            "task_create" => {
                let content = subject?;
                self.0.insert(response["task"]["id"].as_str()?.into(), content.clone());
                call.memory().ok()?.list_with(Step::pending(&content)).ok()
            }
            "task_update" => {
                let content = self.0.get_mut(input["taskId"].as_str()?)?;
                let (mut steps, at) = call.memory().ok()?.list_holding(content).ok()??;
                *content = subject.unwrap_or_else(|| steps[at].content.clone());
                steps[at] = Step { content: content.clone(), status: status_of(input).unwrap_or(steps[at].status) };
                if input["status"] == "deleted" {
                    steps.remove(at);
                }
                Some(steps)
            }
            _ => None,
        }
    }
}

pub fn writes_the_list(event: &HookEvent) -> bool {
    matches!(&*event.tool(), "todo_write" | "update_plan" | "task_create" | "task_update")
}

fn status_of(item: &Value) -> Option<StepStatus> {
    StepStatus::deserialize(&item["status"]).ok()
}
