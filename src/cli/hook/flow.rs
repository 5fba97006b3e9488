//! Turns an agent's events into those of the engine's loop.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use throughline_base::MARK;
use throughline_base::cancel::Cancel;
use throughline_engine::agent::{self, AgentWords, Event, Fork, StepStart, TodosWritten, ToolUse, TurnStop};
use throughline_engine::app::App;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::conversation::Conversation;

use super::event::{Dialect, HookEvent, Kind};
use super::jobs::Jobs;
use super::reply::Reply;
use super::steps::Steps;
use super::todos::{self, TodoIds};
use super::transcript;
use crate::cli::sessions::{self, Session};

const STILL_HELD: &str = "Nothing ran: this call is held until you have read the lesson that was given for it. \
    Repeat it in a new program, and it will run.";

/// What the hooks of one conversation pass on to each other.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Notes {
    /// Where the user last spoke. A call's `cwd` follows its command, even out of the project.
    home: Option<PathBuf>,
    steps: Steps,
    jobs: Jobs,
    /// No call has been let through since the last compaction.
    stalled: bool,
    has_looked_for_a_fork: bool,
    todo_ids: TodoIds,
}

struct Hook<'a> {
    call: EngineCall<'a>,
    event: &'a HookEvent,
    reports_batches: bool,
    notes: Notes,
    reply: Reply,
    happened: Vec<Event>,
}

/// Memory's reply, the call that it was made in, and the events that the judge has yet to see.
pub fn answer<'a>(
    app: &'a App,
    event: &'a HookEvent,
    reports_batches: bool,
) -> Result<(EngineCall<'a>, Reply, Vec<Event>)> {
    let conversation = event.conversation();
    let mut session = Session::open(app, &conversation.id)?;
    // A subagent's work goes into the record of the user's conversation.
    let is_work = matches!(event.kind, Kind::PostToolUse | Kind::PostToolUseFailure) || event.is_a_notice();
    let parent = conversation.parent_id.as_ref().filter(|_| is_work).map(|id| Session::open(app, id)).transpose()?;
    let mut notes: Notes = serde_json::from_value(session.notes.take()).unwrap_or_default();
    let is_at_home = matches!(event.kind, Kind::SessionStart | Kind::UserPromptSubmit) && !event.is_a_notice();
    notes.home.take_if(|home| is_at_home || !home.is_dir());
    let cwd = notes.home.get_or_insert_with(|| event.cwd.clone()).clone();
    let call = EngineCall::new(app, Conversation { cwd, ..conversation }, Cancel::default());
    let mut hook = Hook { call, event, reports_batches, notes, reply: Reply::default(), happened: Vec::new() };
    hook.run()?;
    session.notes = json!(hook.notes);
    if let Err(error) = session.save() {
        // A hold that cannot be remembered must not be given, or the retry would be held too. Its lesson still comes.
        let Some(held) = hook.reply.hold.take() else { return Err(error) };
        hook.reply.context.push(throughline_gate::not_held(&held));
        hook.reply.warning = Some(format!("Throughline could not hold this call for a lesson: {error:#}"));
    }
    parent.map(Session::save).transpose()?;
    Ok((hook.call, hook.reply, hook.happened))
}

impl Hook<'_> {
    fn run(&mut self) -> Result<()> {
        self.look_for_a_fork();
        self.notes.steps.hear(self.event);
        match self.event.kind {
            Kind::SessionStart => {
                match &*self.event.source {
                    "compact" => self.compacted(),
                    "clear" => self.call.memo(|memo| *memo = Default::default()),
                    _ => sessions::remove_unused(self.call.app),
                }
                self.step(None)
            }
            Kind::UserPromptSubmit if self.event.is_a_notice() => {
                for command in self.notes.jobs.ended(&self.event.prompt) {
                    self.tell(Event::ToolFinished(command));
                }
                self.step(None)
            }
            Kind::UserPromptSubmit => self.step(self.event.human_text()),
            Kind::PostToolBatch => self.step(None),
            Kind::PreToolUse => self.before_call()?,
            Kind::PostToolUse | Kind::PostToolUseFailure => self.after_call(),
            Kind::PreCompact | Kind::PostCompact => self.compacted(),
            // An agent that waits for work in the background has not finished.
            Kind::Stop if self.event.background_tasks.is_empty() => {
                let reply = self.event.last_assistant_message.clone();
                self.tell(Event::AgentSpoke(AgentWords { text: reply.clone() }));
                self.tell(Event::TurnStopping(TurnStop { reply }));
                self.tell(Event::TurnEnded);
            }
            Kind::Stop | Kind::PreModelRequest | Kind::ThroughlineCheck | Kind::Other => {}
        }
        Ok(())
    }

    fn step(&mut self, human_text: Option<&str>) {
        self.notes.steps.begun();
        let step = if human_text.is_some() { 1 } else { 2 };
        self.tell(Event::Step(StepStart {
            step,
            turn: None,
            human_text: human_text.map(String::from),
            context_used: 0.0,
        }));
    }

    /// Claude Code writes a fork's transcript only once the first prompt has gone out.
    fn look_for_a_fork(&mut self) {
        if self.notes.has_looked_for_a_fork || self.call.conversation.is_subagent() {
            return;
        }
        let Some(file) = self.event.transcript_path.as_deref().filter(|file| file.exists()) else { return };
        self.notes.has_looked_for_a_fork = true;
        if let Some(from) = transcript::forked_from(file) {
            self.tell(Event::Forked(Fork { from }));
        }
    }

    fn before_call(&mut self) -> Result<()> {
        // The list is already written, so it must not pass for one that knows what this step has to tell.
        if self.starts_a_step() && !todos::writes_the_list(self.event) {
            self.step(None);
        }
        self.tell(Event::ToolStarting(self.tool_use()));
        // The gate gives way to endless retries, which in dsh would never reach the model. Codex asks the model anyway.
        if self.event.is_in_a_program() && self.notes.steps.has_held(self.event) {
            self.reply.hold.get_or_insert_with(|| format!("{MARK} {STILL_HELD}"));
        }
        if self.reply.hold.is_some() {
            self.notes.steps.note_hold(self.event);
            return Ok(());
        }
        self.notes.stalled = false;
        let Some(tool) = self.event.our_tool() else { return Ok(()) };
        let call_id = match self.event.dialect {
            Dialect::Opencode => &sessions::stand_in_id(tool, &self.event.tool_input),
            _ => &self.event.tool_use_id,
        };
        if call_id.is_empty() {
            Ok(())
        } else {
            sessions::announce_call(self.call.app, call_id, &self.call.conversation)
        }
    }

    fn starts_a_step(&mut self) -> bool {
        self.notes.steps.begins_with(self.event, self.reports_batches)
    }

    fn after_call(&mut self) {
        let event = self.event;
        // No hook reports what the agent says between calls, and none at all runs when the user interrupts it.
        let given = Some(event.last_assistant_message.clone()).filter(|words| !words.is_empty());
        if let Some(text) = given.or_else(|| transcript::last_words(event.transcript_path.as_ref()?)) {
            self.tell(Event::AgentSpoke(AgentWords { text }));
        }
        if let Some(todos) = self.notes.todo_ids.list_after(event, &self.call) {
            self.tell(Event::TodosWritten(TodosWritten { todos }));
            if self.starts_a_step() {
                self.step(None);
            }
        }
        if event.starts_a_job() {
            let command = self.tool_use();
            self.notes.jobs.started(event, command);
        }
        let exit_code = event.exit_code();
        self.tell(Event::ToolFinished(ToolUse {
            exit: event.exit(exit_code),
            text: if event.has_a_strangers_result() { Some(event.output()) } else { None },
            exit_code,
            is_cut: event.full_output_file().is_some(),
            is_better_left: event.is_better_left(exit_code),
            ..self.tool_use()
        }));
    }

    /// Every lesson arms again, but not twice with no call between: then the retry could be held for ever.
    fn compacted(&mut self) {
        if !std::mem::replace(&mut self.notes.stalled, true) {
            self.call.memo(|memo| memo.gate = Default::default());
        }
        self.tell(Event::Compacted);
    }

    fn tool_use(&self) -> ToolUse {
        let mut arguments = self.event.tool_input.clone();
        if let Some(arguments) = arguments.as_object_mut().filter(|_| self.event.is_shell_call()) {
            arguments.entry("workdir").or_insert_with(|| self.event.cwd.to_string_lossy().into());
        }
        let failed = self.event.kind == Kind::PostToolUseFailure;
        ToolUse { name: self.event.tool(), arguments, failed, ..ToolUse::default() }
    }

    fn tell(&mut self, event: Event) {
        self.reply.add(agent::memory::react(&self.call, &event));
        self.happened.push(event);
    }
}
