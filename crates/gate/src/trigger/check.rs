//! Tells the author of a trigger, in plain words, what it will and will not do.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use throughline_memory::insight::model::{Content, Kind};
use throughline_memory::insight::trigger::Trigger;
use throughline_shell::Op;
use throughline_shell::call::Host;

use super::compiled::{Compiled, errors_of};
use super::path::PathPattern;
use crate::settings::Settings;

/// Sentences on what can never fire or was left out. Empty when the trigger works as written, or there is none.
pub fn check(content: &Content, settings: &Settings) -> Vec<String> {
    let Some(trigger) = &content.trigger else { return Vec::new() };
    let mut compiled = Compiled::new(trigger, settings);
    let mut notes = std::mem::take(&mut compiled.notes);
    match obstacle(&compiled) {
        Some(why) => notes.push(format!("This trigger can never fire: {why}.")),
        None if compiled.can_fire() => {}
        None => notes.push(format!(
            "This trigger can never fire: `when` has no usable ops, writes, commands, intents, errors or adds. {}",
            match content.kind {
                Kind::Procedure => "The procedure can only be found by a search.",
                _ => "The insight can still come as a hint or be found by a search.",
            }
        )),
    }
    notes
}

/// A guard that shuts out everything `when` lets in.
fn obstacle(compiled: &Compiled) -> Option<&'static str> {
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
        Some("guard.hosts names no known host")
    } else if !guard.paths.is_empty() && guard.paths.iter().all(excludes) {
        Some("guard.not_paths excludes all of guard.paths")
    } else if only_ops_and_writes && ops.is_empty() && writes.iter().all(excludes) {
        Some("guard.not_paths excludes all of when.writes")
    } else if only_ops_and_writes && writes.is_empty() && !guard.paths.is_empty() && ops.iter().all(has_no_path) {
        Some("guard.paths looks at the files that the same call writes, and these ops write none by themselves")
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
        let in_words = |action: &Action| match action {
            Action::Command { pattern } => format!("run `{pattern}`"),
            Action::Op { op } => op.in_words().into(),
            Action::Write { pattern } => format!("change {pattern}"),
        };
        let either = |actions: &[Action]| actions.iter().map(in_words).collect::<Vec<_>>().join(" or ");
        let listed = |texts: &[String], mark: char, joint: &str| {
            texts.iter().map(|text| format!("{mark}{text}{mark}")).collect::<Vec<_>>().join(joint)
        };
        let if_so = |is_so: bool, text: &str| if is_so { text.to_owned() } else { String::new() };
        let changes = self.after_changing.iter().map(|path| if path == "*" { "any code" } else { path });
        let parts = [
            ("comes at the start of ", if_so(self.always, "every conversation")),
            ("holds a call that would ", either(&self.holds)),
            ("comes with the result of a call to ", either(&self.accompanies)),
            ("comes with the result of an edit that adds ", listed(&self.adds, '`', " or ")),
            ("comes when the user says ", listed(&self.intents, '"', " or ")),
            ("comes when a command fails with ", listed(&self.errors, '"', " or ")),
            ("only after a change to ", changes.collect::<Vec<_>>().join(" or ")),
            ("not if these have succeeded since the last change: ", listed(&self.unless_ran, '`', ", ")),
            ("only for the branch ", self.branches.join(" or ")),
            ("not for ", listed(&self.not_commands, '`', " or ")),
            ("only for ", self.paths.join(" or ")),
            ("not for ", self.not_paths.join(" or ")),
            ("only on ", self.hosts.join(" or ")),
            ("only in projects with ", self.tags.join(" or ")),
            ("not when ", if_so(self.unless_asked, "the user has asked for it")),
        ];
        let filled = parts.iter().filter(|(_, list)| !list.is_empty());
        out.write_str(&filled.map(|(lead, list)| format!("{lead}{list}")).collect::<Vec<_>>().join("; "))
    }
}
