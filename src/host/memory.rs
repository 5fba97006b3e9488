//! The `throughline` row: search, tasks and lessons.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::message::Message;
use throughline_base::panics::contain;
use throughline_base::project::paths;
use throughline_engine::agent::memory::{react, unasked};
use throughline_engine::agent::{
    AgentWords, Event, Fork, LessonCaptured, Reaction, StepStart, TodosWritten, ToolUse, reflect,
};
use throughline_engine::app::App;
use throughline_engine::app::call::{Effects, EngineCall};
use throughline_engine::app::model::Ask;
use throughline_engine::app::peers::Peers;
use throughline_engine::commands;
use throughline_engine::tools::{self, Output};

use super::row::{CommandRequest, Degraded, Description, Engine, Request, ToolRequest};
use super::service::{self, ServiceReply, ServiceRequest};
use crate::contract::{Nothing, methods};
use crate::panel::{self, PanelReply, PanelRequest};

methods! {
    enum MemoryMethods for &EngineCall {
        Start(Nothing) -> Nothing = start,
        CallTool(ToolRequest) -> Output = call_tool,
        Command(CommandRequest) -> Output = command,
        Service(ServiceRequest) -> ServiceReply = service::answer,
        Panel(PanelRequest) -> PanelReply = |call, request| Ok(panel::answer(call, request)),
        ReviewWithMemory(Review) -> ReviewWithMemory = review_with_memory,
        Step(StepStart) -> Reaction = |call, start| Ok(react(call, &Event::Step(start))),
        StepAborted(Nothing) -> Reaction = |call, _| Ok(react(call, &Event::StepAborted)),
        Compacted(Nothing) -> Reaction = |call, _| Ok(react(call, &Event::Compacted)),
        Forked(Fork) -> Reaction = |call, fork| Ok(react(call, &Event::Forked(fork))),
        AgentSpoke(AgentWords) -> Reaction = |call, words| Ok(react(call, &Event::AgentSpoke(words))),
        ToolStarting(ToolUse) -> Reaction = |call, tool| Ok(react(call, &Event::ToolStarting(tool))),
        ToolFinished(ToolUse) -> Reaction = |call, tool| Ok(react(call, &Event::ToolFinished(tool))),
        TodosWritten(TodosWritten) -> Reaction = |call, list| Ok(react(call, &Event::TodosWritten(list))),
        TurnEnded(Nothing) -> Reaction = |call, _| Ok(react(call, &Event::TurnEnded)),
        LessonCaptured(LessonCaptured) -> Reaction = |call, lesson| Ok(react(call, &Event::LessonCaptured(lesson))),
        Settled(Settlement) -> Nothing = settle,
        Reflect(Reflection) -> Nothing = reflect_on,
        FileObserved(ObservedFile) -> Nothing = file_observed,
        Report(Degraded) -> Nothing = |call, degraded| degraded.report_to(&call.app.health),
    }
}

/// What any reply of this row may ask of the host.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HostEffects {
    /// In place of a reply: put this to a model, and send the request again with the `modelAnswer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    ask_model: Option<Ask>,
    /// The adapter has to say, with `settled`, what became of the lessons in this reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<u64>,
    #[serde(flatten)]
    effects: Effects,
}

#[derive(Serialize)]
struct Reply {
    #[serde(flatten)]
    of_the_method: Value,
    #[serde(flatten)]
    effects: HostEffects,
}

impl Engine for App {
    fn describe(&self) -> Description {
        let (tools, commands) = (tools::TOOLS.to_vec(), commands::definitions());
        Description { tools, commands, guidance: tools::GUIDANCE, remarks: Vec::new() }
    }

    fn request(&self, request: &str, cancel: Cancel, peers: Peers) -> Result<Value> {
        let Request { mut envelope, method } = Request::<MemoryMethods>::read(request)?;
        let app = &self.switched();
        app.memos.trace_owner(&mut envelope.conversation);
        let call = EngineCall {
            started_in: envelope.started_in,
            model_answer: envelope.model_answer,
            read_only: envelope.read_only,
            peers,
            ..EngineCall::new(app, envelope.conversation, cancel)
        };
        let of_the_method = match contain(|| method.answer(&call)) {
            Ok(reply) => reply,
            Err(error) => {
                let ask_model = Some(error.downcast::<Ask>()?);
                return Ok(serde_json::to_value(HostEffects { ask_model, ..HostEffects::default() })?);
            }
        };
        if !envelope.confirms {
            app.confirm_reply();
        }
        let effects = HostEffects { ask_model: None, receipt: app.receipt_for_reply(), effects: call.effects.take() };
        Ok(serde_json::to_value(Reply { of_the_method, effects })?)
    }

    fn close(&self) {
        App::close(self);
    }
}

/// The plugin has loaded, in the conversation's folder.
fn start(call: &EngineCall, _: Nothing) -> Result<Nothing> {
    if call.app.config.auto_index_on_first_use {
        unasked(call, "index", || warm_index(call));
    }
    Ok(Nothing {})
}

fn call_tool(call: &EngineCall, ToolRequest { name, arguments }: ToolRequest) -> Result<Output> {
    tools::find(&name)?.call(call, arguments).map_err(anyhow::Error::msg)
}

fn command(call: &EngineCall, CommandRequest { name, input, language }: CommandRequest) -> Result<Output> {
    call.memo(|memo| memo.last_command_was_bare = input.trim().is_empty());
    let catalogue = language.catalogue();
    let reply = commands::run(call, &name, commands::Words::of_line(&input));
    let Output { text, failed } = language.output(reply.map(|reply| reply.worded(catalogue).text));
    let notices = call.app.store.take_notices().into_iter().map(Message::Kept);
    Ok(Output { text: catalogue.word(&Message::lines(notices.chain([Message::Verbatim(text)]))), failed })
}

/// What the git row has found.
#[derive(Deserialize, JsonSchema)]
pub struct Review {
    overview: String,
    changed: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ReviewWithMemory {
    text: String,
}

fn review_with_memory(call: &EngineCall, review: Review) -> Result<ReviewWithMemory> {
    Ok(ReviewWithMemory { text: call.review_with_memory(&review.overview, &review.changed)? })
}

/// Whether the reply that carried this receipt reached the model.
#[derive(Deserialize, JsonSchema)]
pub struct Settlement {
    receipt: u64,
    delivered: bool,
}

fn settle(call: &EngineCall, settlement: Settlement) -> Result<Nothing> {
    call.app.settle(settlement.receipt, settlement.delivered);
    Ok(Nothing {})
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reflection {
    task_id: String,
}

fn reflect_on(call: &EngineCall, reflection: Reflection) -> Result<Nothing> {
    match contain(|| reflect::run(call, &reflection.task_id)) {
        Err(error) if error.is::<Ask>() => return Err(error),
        outcome => unasked(call, "reflection", || outcome),
    }
    Ok(Nothing {})
}

/// One that the agent has read, written or found missing.
#[derive(Deserialize, JsonSchema)]
pub struct ObservedFile {
    path: PathBuf,
}

fn file_observed(call: &EngineCall, file: ObservedFile) -> Result<Nothing> {
    unasked(call, "index", || {
        let path = paths::resolved(&file.path);
        call.app.indexes.observe(&path);
        if call.app.config.lazy_indexing && path.starts_with(call.workplace()?) {
            warm_index(call)?;
        }
        Ok(())
    });
    Ok(Nothing {})
}

fn warm_index(call: &EngineCall) -> Result<()> {
    call.app.index(&call.workplace()?)?.warm();
    Ok(())
}
