//! Tells the author of a trigger, in plain words, what it will and will not do.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};
use throughline_memory::insight::model::{Content, Kind};
use throughline_memory::insight::trigger::Trigger;
use throughline_shell::Op;
use throughline_shell::call::Host;

use super::compiled::{Compiled, errors_of};
use super::path::PathPattern;
use crate::settings::Settings;

/// Sentences on what can never fire or was left out. Empty when the trigger works as written, or there is none.
pub fn check(content: &Content, settings: &Settings) -> Vec<Message> {
    let Some(trigger) = &content.trigger else { return Vec::new() };
    let mut compiled = Compiled::new(trigger, settings);
    let mut notes = std::mem::take(&mut compiled.notes);
    match obstacle(&compiled) {
        Some(reason) => notes.push(message!("This trigger can never fire: {reason}.", reason)),
        None if compiled.can_fire() => {}
        None => notes.push(Message::sentences([
            message!(
                "This trigger can never fire: `when` has no usable ops, writes, commands, intents, errors or adds."
            ),
            match content.kind {
                Kind::Procedure => message!("The procedure can only be found by a search."),
                _ => message!("The insight can still come as a hint or be found by a search."),
            },
        ])),
    }
    notes
}

/// A guard that shuts out everything `when` lets in.
fn obstacle(compiled: &Compiled) -> Option<Message> {
    let Compiled { ops, writes, commands, intents, errors, adds, guard, .. } = compiled;
    let excludes =
        |pattern: &PathPattern| guard.not_paths.iter().any(|not| not.source == "*" || not.source == pattern.source);
    let has_no_path = |op: &Op| !matches!(op, Op::FileWrite | Op::FileDelete | Op::RenderDoc | Op::FetchWeb);
    let only_ops_and_writes = compiled.can_fire()
        && commands.is_empty()
        && intents.is_empty()
        && errors.is_empty()
        && adds.is_empty()
        && !compiled.always;
    if guard.hosts.as_ref().is_some_and(Vec::is_empty) {
        Some(message!("guard.hosts names no known host"))
    } else if !guard.paths.is_empty() && guard.paths.iter().all(excludes) {
        Some(message!("guard.not_paths excludes all of guard.paths"))
    } else if only_ops_and_writes && ops.is_empty() && writes.iter().all(excludes) {
        Some(message!("guard.not_paths excludes all of when.writes"))
    } else if only_ops_and_writes && writes.is_empty() && !guard.paths.is_empty() && ops.iter().all(has_no_path) {
        Some(message!(
            "guard.paths looks at the files that the same call writes, and these ops write none by themselves"
        ))
    } else {
        None
    }
}

/// What a trigger does, for wording in any language.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// The calls that it stops.
    pub holds: Vec<Action>,
    /// The calls whose result it comes with.
    pub accompanies: Vec<Action>,
    pub intents: Vec<String>,
    pub errors: Vec<String>,
    pub paths: Vec<String>,
    pub not_paths: Vec<String>,
    pub hosts: Vec<String>,
    pub tags: Vec<String>,
    pub adds: Vec<String>,
    pub always: bool,
    pub not_commands: Vec<String>,
    pub unless_ran: Vec<String>,
    pub after_changing: Vec<String>,
    pub branches: Vec<String>,
    pub unless_asked: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Action {
    Command { pattern: String },
    Op { op: Op },
    Write { pattern: String },
}

/// `None` if the insight has no trigger that can fire.
pub fn explain(content: &Content, settings: &Settings) -> Option<Explanation> {
    let trigger = &content.trigger.clone().unwrap_or_default();
    explain_compiled(&Compiled { errors: errors_of(content), ..Compiled::new(trigger, settings) }, trigger, settings)
}

/// `None` if `trigger` cannot fire.
pub fn explain_trigger(trigger: &Trigger, settings: &Settings) -> Option<Explanation> {
    explain_compiled(&Compiled::new(trigger, settings), trigger, settings)
}

fn explain_compiled(compiled: &Compiled, trigger: &Trigger, settings: &Settings) -> Option<Explanation> {
    if !compiled.can_fire() || obstacle(compiled).is_some() {
        return None;
    }
    let sources = |patterns: &[PathPattern]| patterns.iter().map(|pattern| pattern.source.clone()).collect::<Vec<_>>();
    let commands = compiled.commands.iter().map(|command| Action::Command { pattern: command.source.clone() });
    let ops = compiled.ops.iter().map(|&op| Action::Op { op });
    let writes = sources(&compiled.writes).into_iter().map(|pattern| Action::Write { pattern });
    let may_hold = settings.hold && trigger.hold != Some(false);
    let is_held = |action: &Action| may_hold && !matches!(action, Action::Op { op } if !compiled.holds_on(*op));
    let (holds, accompanies) = commands.chain(ops).chain(writes).partition(is_held);
    let guard = &compiled.guard;
    let hosts = guard.hosts.iter().flatten().map(|host| if *host == Host::Wsl { "WSL" } else { "Windows" }.to_owned());
    Some(Explanation {
        holds,
        accompanies,
        intents: compiled.intents.iter().map(|(text, _)| text.clone()).collect(),
        errors: compiled.errors.iter().map(|error| error.source.clone()).collect(),
        paths: sources(&guard.paths),
        not_paths: sources(&guard.not_paths),
        hosts: hosts.collect(),
        tags: guard.tags.clone(),
        adds: compiled.adds.iter().map(|text| text.source.clone()).collect(),
        always: compiled.always,
        not_commands: guard.not_commands.iter().map(|exception| exception.source.clone()).collect(),
        unless_ran: guard.unless_ran.iter().map(|step| step.source.clone()).collect(),
        after_changing: sources(&guard.after_changing),
        branches: guard.branches.clone(),
        unless_asked: guard.unless_asked,
    })
}

/// One line on when the insight arrives, or `None` if it has no trigger that can fire.
pub fn describe(content: &Content, settings: &Settings) -> Option<String> {
    Some(explain(content, settings)?.to_string())
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_message().fmt(out)
    }
}

impl ToMessage for Action {
    fn to_message(&self) -> Message {
        match self {
            Action::Command { pattern } => message!("run `{pattern}`", pattern),
            Action::Op { op } => Message::kept(op.in_words()),
            Action::Write { pattern } => message!("change {pattern}", pattern),
        }
    }
}

impl ToMessage for Explanation {
    fn to_message(&self) -> Message {
        fn either(choices: &[impl ToMessage]) -> Option<Message> {
            (!choices.is_empty()).then(|| Message::joined(choices, " or "))
        }
        let marked =
            |texts: &[String], mark: char| Vec::from_iter(texts.iter().map(|text| format!("{mark}{text}{mark}")));
        let in_words = |path: &String| if path == "*" { message!("any code") } else { path.to_message() };
        let changes = Vec::from_iter(self.after_changing.iter().map(in_words));
        let steps = (!self.unless_ran.is_empty()).then(|| Message::list(marked(&self.unless_ran, '`')));
        let parts = [
            self.always.then(|| message!("comes at the start of every conversation")),
            either(&self.holds).map(|actions| message!("holds a call that would {actions}", actions)),
            either(&self.accompanies).map(|actions| message!("comes with the result of a call to {actions}", actions)),
            either(&marked(&self.adds, '`'))
                .map(|texts| message!("comes with the result of an edit that adds {texts}", texts)),
            either(&marked(&self.intents, '"')).map(|words| message!("comes when the user says {words}", words)),
            either(&marked(&self.errors, '"'))
                .map(|errors| message!("comes when a command fails with {errors}", errors)),
            either(&changes).map(|paths| message!("only after a change to {paths}", paths)),
            steps.map(|steps| message!("not if these have succeeded since the last change: {steps}", steps)),
            either(&self.branches).map(|branches| message!("only for the branch {branches}", branches)),
            either(&marked(&self.not_commands, '`')).map(|these| message!("not for {these}", these)),
            either(&self.paths).map(|these| message!("only for {these}", these)),
            either(&self.not_paths).map(|these| message!("not for {these}", these)),
            either(&self.hosts).map(|hosts| message!("only on {hosts}", hosts)),
            either(&self.tags).map(|tags| message!("only in projects with {tags}", tags)),
            self.unless_asked.then(|| message!("not when the user has asked for it")),
        ];
        Message::joined(parts.into_iter().flatten(), "; ")
    }
}
