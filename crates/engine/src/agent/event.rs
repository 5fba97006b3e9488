//! What happens in a conversation, in the same terms for every agent. Tools have the names that dsh gives them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use throughline_gate::Exit;
use throughline_memory::task::model::Step;

pub enum Event {
    Step(StepStart),
    /// What the last step was given never reached the model.
    StepAborted,
    Compacted,
    /// The conversation is a copy of another, made by the user.
    Forked(Fork),
    AgentSpoke(AgentWords),
    ToolStarting(ToolUse),
    ToolFinished(ToolUse),
    TodosWritten(TodosWritten),
    /// The model has stopped, and can still be made to go on.
    TurnStopping(TurnStop),
    TurnEnded,
    LessonCaptured(LessonCaptured),
}

/// The model is about to be asked.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepStart {
    /// 1 at the start of a turn.
    pub step: u32,
    /// Counted from the start of the conversation, if the host tells.
    pub turn: Option<u32>,
    /// What the person has said since the last step.
    pub human_text: Option<String>,
    /// How much of the model's window the last request filled, from 0 to 1, if the host tells.
    #[serde(default)]
    pub context_used: f32,
}

/// A call of any tool, ours or not. The members from `failed` on are for a call that has finished.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolUse {
    pub call_id: Option<String>,
    pub name: String,
    pub arguments: Value,
    /// Made by the model's program in code mode.
    pub nested: bool,
    pub failed: bool,
    /// If it ran a command.
    pub exit: Option<Exit>,
    /// The text of the result, if it goes to the model and can be replaced.
    pub text: Option<String>,
    /// The code that `text` goes with, if it is known. Windows has codes past the range of `i32`.
    pub exit_code: Option<i64>,
    /// The host has cut the output, and `text` is what is left of it.
    pub is_cut: bool,
    /// Replacing the result would lose something that is not in `text`, so that is done only to make it safe.
    #[serde(skip)]
    pub is_better_left: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Fork {
    /// The id of the other conversation.
    pub from: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct AgentWords {
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct TodosWritten {
    /// The whole list.
    pub todos: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
pub struct TurnStop {
    /// The agent's last words.
    pub reply: String,
}

/// The judge has found a rule in the user's words.
#[derive(Deserialize, JsonSchema)]
pub struct LessonCaptured {
    pub lesson: String,
}
