//! The requests of dsh's adapter, which the command hooks make too. `plugin/protocol.d.ts` describes the same shapes.

mod budget;
mod git;
mod judge;
mod reflect;
pub mod rows;
mod service;
mod step;
mod switchboard;
mod tool_use;
mod tracking;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::panel;
use throughline_base::cancel::Cancel;
use throughline_base::panics::contain;
use throughline_base::project::paths;
use throughline_base::text::secrets;
use throughline_engine::app::App;
use throughline_engine::app::call::Call;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::app::model::{Answer, Ask};
use throughline_engine::commands;
use throughline_engine::tools;
use throughline_memory::task::model::Step;

/// Requests read PDFs, whose parser recurses. Only the pages that are touched cost memory.
pub const REQUEST_STACK_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    #[serde(default)]
    conversation: Conversation,
    /// The conversation's workspace, which its `cwd` may have left.
    started_in: Option<PathBuf>,
    model_answer: Option<Answer>,
    #[serde(default)]
    read_only: bool,
    /// The host will say, with `settled`, whether the reply reached the model.
    #[serde(default)]
    confirms: bool,
    #[serde(flatten)]
    method: Method,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Method {
    /// The plugin has loaded, in the conversation's folder.
    Start,
    CallTool {
        name: String,
        #[serde(default)]
        arguments: Value,
    },
    Command {
        name: String,
        #[serde(default)]
        input: String,
    },
    Service {
        operation: String,
        #[serde(default)]
        arguments: Value,
    },
    Panel {
        endpoint: String,
        #[serde(default)]
        arguments: Value,
    },
    /// The model is about to be asked. `step` is 1 at the start of a turn.
    Step {
        step: u32,
        human_text: Option<String>,
    },
    /// What the last `step` gave was never sent.
    StepAborted,
    /// Whether the reply that carried this receipt reached the model.
    Settled {
        receipt: u64,
        delivered: bool,
    },
    Compacted,
    ToolStarting(ToolUse),
    TodosWritten {
        todos: Vec<Step>,
    },
    ToolFinished(ToolUse),
    TurnEnded,
    /// The git row has made its overview.
    ReviewWithMemory {
        overview: String,
        changed: Vec<String>,
    },
    Reflect {
        task_id: String,
    },
    /// The judge has found a rule in the user's words.
    LessonCaptured {
        lesson: String,
    },
    FileObserved {
        path: PathBuf,
    },
    Report {
        feature: String,
        problem: String,
    },
}

/// A call of any tool, ours or not.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolUse {
    pub name: String,
    pub arguments: Value,
    /// Made by the model's program in code mode.
    pub nested: bool,
    pub failed: bool,
    /// If it ran a command to its end.
    pub exit: Option<throughline_gate::Exit>,
}

fn describe() -> Value {
    json!({"tools": tools::TOOLS, "commands": commands::COMMANDS, "guidance": tools::GUIDANCE})
}

fn handle(app: &App, mut request: Request, cancel: Cancel) -> Result<Value> {
    let app = &app.switched();
    app.memos.trace_owner(&mut request.conversation);
    let call = Call {
        started_in: request.started_in,
        model_answer: request.model_answer,
        read_only: request.read_only,
        ..Call::new(app, request.conversation, cancel)
    };
    let mut reply = match contain(|| dispatch(&call, request.method)).map_err(anyhow::Error::downcast::<Ask>) {
        Ok(reply) => reply,
        Err(Ok(ask)) => return Ok(json!({ "askModel": ask })),
        Err(Err(error)) => return Err(error),
    };
    if !request.confirms {
        app.confirm_reply();
    } else if let Some(receipt) = app.receipt_for_reply() {
        reply["receipt"] = receipt.into();
    }
    if let Value::Object(effects) = json!(call.effects.take()) {
        effects.into_iter().for_each(|(name, effect)| reply[name] = effect);
    }
    Ok(reply)
}

pub fn dispatch(call: &Call, method: Method) -> Result<Value> {
    let app = call.app;
    Ok(match method {
        Method::CallTool { name, arguments } => {
            json!(tools::find(&name)?.call(call, arguments).map_err(anyhow::Error::msg)?)
        }
        Method::Command { name, input } => {
            call.memo(|memo| memo.last_command_was_bare = input.trim().is_empty());
            let outcome = commands::run(call, &name, &input);
            let (failed, text) =
                (outcome.is_err(), outcome.map_or_else(|error| format!("{error:#}"), |reply| reply.text));
            json!({"text": app.store.take_notices().into_iter().chain([text]).collect::<Vec<_>>().join("\n"), "failed": failed})
        }
        Method::Service { operation, arguments } => match service::run(call, &operation, arguments) {
            Ok(value) => json!({ "value": value }),
            Err(error) if error.is::<Ask>() => return Err(error),
            Err(error) => json!({ "error": secrets::mask(&format!("{error:#}")) }),
        },
        Method::ReviewWithMemory { overview, changed } => {
            json!({"text": call.review_with_memory(&overview, &changed)?})
        }
        Method::Panel { endpoint, arguments } => panel::answer(call, &endpoint, arguments),
        Method::Reflect { task_id } => unasked(call, "reflection", || reflect::run(call, &task_id))?,
        Method::Step { step, human_text } => unasked(call, "injection", || step::run(call, step, human_text))?,
        Method::StepAborted => json!(call.memo(step::aborted)),
        Method::Settled { receipt, delivered } => json!(app.settle(receipt, delivered)),
        Method::Compacted => json!(call.memo(step::compacted)),
        Method::ToolStarting(tool) => unasked(call, "gate", || tool_use::starting(call, &tool))?,
        Method::ToolFinished(tool) => {
            unasked(call, "task files", || tracking::tool_finished(call, &tool))?;
            unasked(call, "gate", || tool_use::finished(call, &tool))?
        }
        Method::TodosWritten { todos } => unasked(call, "tasks", || tracking::todos_written(call, &todos))?,
        Method::TurnEnded => unasked(call, "reflection", || tracking::turn_ended(call))?,
        Method::LessonCaptured { lesson } => unasked(call, "memory.capture", || call.save_captured(&lesson))?,
        Method::FileObserved { path } => unasked(call, "index", || file_observed(call, &path))?,
        Method::Start => unasked(call, "index", || warm_if(app.config.auto_index_on_first_use, call))?,
        Method::Report { feature, problem } => json!(app.health.report(&feature, &problem)),
    })
}

/// Runs what nobody asked for: it does nothing where there is no project, and its failure is only recorded.
fn unasked<T: Serialize>(call: &Call, feature: &str, work: impl FnOnce() -> Result<T>) -> Result<Value> {
    match contain(work) {
        Err(error) if !error.is::<Ask>() => {
            if call.workplace().is_ok() {
                call.app.health.report(feature, &format!("{error:#}"));
            }
            Ok(Value::Null)
        }
        outcome => outcome.map(|reply| json!(reply)),
    }
}

fn file_observed(call: &Call, path: &Path) -> Result<()> {
    let path = paths::resolved(path);
    call.app.indexes.observe(&path);
    warm_if(call.app.config.lazy_indexing && path.starts_with(call.workplace()?), call)
}

fn warm_if(wanted: bool, call: &Call) -> Result<()> {
    if wanted {
        call.app.index(&call.workplace()?)?.warm();
    }
    Ok(())
}
