//! The trigger editor: a trigger as its form holds it, and a trial of one that has not been saved.

use std::sync::Arc;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use throughline_base::message::Message;
use throughline_engine::app::call::EngineCall;
use throughline_gate::{self as gate, Action, Explanation, GateDecision, Op, Pool, Session, Settings};
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Content, Insight, Kind};
use throughline_memory::insight::trigger::{Guard, Trigger, When};

use super::endpoint::Endpoint;

const MAX_WRITES_SHOWN: usize = 8;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TriggerForm {
    commands: Vec<String>,
    ops: Vec<String>,
    writes: Vec<String>,
    intents: Vec<String>,
    errors: Vec<String>,
    paths: Vec<String>,
    not_paths: Vec<String>,
    hosts: Vec<String>,
    tags: Vec<String>,
    adds: Vec<String>,
    not_commands: Vec<String>,
    unless_ran: Vec<String>,
    after_changing: Vec<String>,
    branches: Vec<String>,
    unless_asked: bool,
    always: bool,
    prevents: String,
    hold: bool,
}

impl TriggerForm {
    /// A trigger in the older form is shown as the gate reads it.
    pub fn of(content: &Content, settings: &Settings) -> TriggerForm {
        let Trigger { when, guard, prevents, hold, always, .. } = content.trigger.clone().unwrap_or_default();
        let (mut when, mut guard) = (when.unwrap_or_default(), guard.unwrap_or_default());
        if let Some(read) = (when == When::default()).then(|| gate::explain(content, settings)).flatten() {
            (when.intents, guard.tags) = (read.intents, read.tags);
            for action in read.holds.into_iter().chain(read.accompanies) {
                match action {
                    Action::Command { pattern } => when.commands.push(pattern),
                    Action::Op { op } => when.ops.push(op.to_string()),
                    Action::Write { pattern } => when.writes.push(pattern),
                }
            }
            when.ops.sort();
        }
        let When { commands, ops, writes, intents, errors, adds, .. } = when;
        let Guard {
            paths,
            not_paths,
            hosts,
            tags,
            not_commands,
            unless_ran,
            after_changing,
            branches,
            unless_asked,
            ..
        } = guard;
        let (hold, always) = (hold != Some(false), always == Some(true));
        TriggerForm {
            commands,
            ops,
            writes,
            intents,
            errors,
            paths,
            not_paths,
            hosts,
            tags,
            adds,
            not_commands,
            unless_ran,
            after_changing,
            branches,
            unless_asked,
            always,
            prevents,
            hold,
        }
    }

    /// Keeps the members of a later release, and drops the older form, which this one replaces.
    pub fn laid_over(&self, old: Trigger) -> Trigger {
        let filled = |lines: &[String]| -> Vec<String> {
            lines.iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
        };
        let when = When {
            commands: filled(&self.commands),
            ops: filled(&self.ops),
            writes: filled(&self.writes),
            intents: filled(&self.intents),
            errors: filled(&self.errors),
            adds: filled(&self.adds),
            ..old.when.unwrap_or_default()
        };
        let guard = Guard {
            paths: filled(&self.paths),
            not_paths: filled(&self.not_paths),
            hosts: filled(&self.hosts),
            tags: filled(&self.tags),
            not_commands: filled(&self.not_commands),
            unless_ran: filled(&self.unless_ran),
            after_changing: filled(&self.after_changing),
            branches: filled(&self.branches),
            unless_asked: self.unless_asked,
            ..old.guard.unwrap_or_default()
        };
        Trigger {
            hold: (!self.hold && when != When::default()).then_some(false),
            always: self.always.then_some(true),
            when: Some(when),
            guard: Some(guard),
            prevents: self.prevents.trim().to_owned(),
            extra: old.extra,
            ..Trigger::default()
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TryTrigger {
    trigger: TriggerForm,
    sample: String,
    sample_kind: SampleKind,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum SampleKind {
    Command,
    /// The path of a file that the agent edits.
    Write,
    /// What an edit adds.
    Text,
    Message,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    fires: Option<Explanation>,
    notes: Vec<Message>,
    /// Absent for a blank sample.
    outcome: Option<TrialOutcome>,
    /// What the gate takes the sample call to do.
    read_as: Vec<Action>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum TrialOutcome {
    Held,
    Delivered,
    Quiet,
}

impl Endpoint for TryTrigger {
    const NAME: &str = "tryTrigger";
    type Reply = Trial;

    /// Puts the sample to a fresh conversation that knows only this trigger. Nothing is run, saved or logged.
    fn answer(self, call: &EngineCall) -> Result<Trial> {
        let settings = &Settings { enabled: true, ..call.app.config.auto_context.gate.clone() };
        let trigger = Some(self.trigger.laid_over(Trigger::default()));
        let fields = Fields { title: Some("…".into()), trigger, ..Fields::default() };
        let mut content = fields.laid_over(&Content::default())?;
        let (fires, notes) = (gate::explain(&content, settings), gate::check(&content, settings));
        if self.sample.trim().is_empty() {
            return Ok(Trial { fires, notes, outcome: None, read_as: Vec::new() });
        }
        // A procedure never comes as a hint, so only the trigger can deliver it.
        content.kind = Kind::Procedure;
        let (root, insight) = (call.workplace()?, Insight { id: "trial".into(), content, ..Insight::default() });
        let (pool, mut session) =
            (Pool::new(&[Arc::new(insight)], settings, &gate::project_tags(&root)), Session::default());
        let delivered = |ids: Vec<String>| if ids.is_empty() { TrialOutcome::Quiet } else { TrialOutcome::Delivered };
        let (tool, arguments) = match self.sample_kind {
            SampleKind::Command => (if cfg!(windows) { "pwsh" } else { "bash" }, json!({"command": self.sample})),
            SampleKind::Write => ("edit", json!({"file_path": self.sample.trim()})),
            SampleKind::Text => {
                // Any file will do, but it has to pass the guard.
                let file = self.trigger.paths.first().map_or("sample".into(), |path| path.trim().replace('*', "x"));
                ("edit", json!({"file_path": file, "old_string": "", "new_string": self.sample}))
            }
            SampleKind::Message => {
                let outcome = delivered(session.step(&pool, settings, Some(&self.sample), 0).ids);
                return Ok(Trial { fires, notes, outcome: Some(outcome), read_as: Vec::new() });
            }
        };
        let sample = gate::ParsedCall::read(tool, &arguments, &root, call.folder());
        let outcome = match session.before_call(&pool, settings, &sample) {
            GateDecision::Hold(_) => TrialOutcome::Held,
            GateDecision::Go => delivered(session.after_call(&pool, settings, &sample).ids),
        };
        let ops = sample.ops.into_iter().filter(|op| !matches!(op, Op::ShellRun | Op::FileWrite));
        let writes =
            sample.writes.into_iter().take(MAX_WRITES_SHOWN).map(|write| Action::Write { pattern: write.path });
        Ok(Trial {
            fires,
            notes,
            outcome: Some(outcome),
            read_as: ops.map(|op| Action::Op { op }).chain(writes).collect(),
        })
    }
}
