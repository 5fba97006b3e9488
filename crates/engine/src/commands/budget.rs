//! `/budget`, `/budget-set` and `/budget-full`.

use anyhow::{Result, bail, ensure};
use throughline_base::message;
use throughline_base::message::{Message, counted};
use throughline_context::budget::Budget;
use throughline_context::budget::entry::LogEntry;
use throughline_context::budget::overrides::Change;
use throughline_context::budget::report::Applies;
use throughline_context::budget::summary::config_lines;

use super::Definition;

pub fn definitions() -> Vec<Definition> {
    vec![
        Definition { name: "budget", description: message!("Show what this session's context costs"), hint: None },
        Definition {
            name: "budget-set",
            description: message!("Show or change the saved budget settings"),
            hint: Some("tail.enabled=true dedup.enabled=true …"),
        },
        Definition {
            name: RESTORES_TOOLS,
            description: message!("Give this session its hidden tools back"),
            hint: None,
        },
    ]
}

/// After this command the host has to undo its hiding of tools.
pub const RESTORES_TOOLS: &str = "budget-full";

pub fn run(budget: &Budget, conversation: &str, name: &str, input: &str) -> Result<Message> {
    let input = input.trim();
    ensure!(
        name == "budget-set" || input.is_empty(),
        message!("/{name} takes no arguments. To change a setting, use /budget-set key=value.", name)
    );
    match name {
        "budget" => Ok(budget.report(conversation).summary()),
        "budget-set" if input.is_empty() => saved(budget),
        "budget-set" => set(budget, input),
        RESTORES_TOOLS => Ok(restore(budget, conversation)),
        _ => bail!(message!("There is no command /{name}.", name)),
    }
}

fn saved(budget: &Budget) -> Result<Message> {
    Ok(message!(
        "Saved overrides: {saved}\nFile: {file}",
        saved = budget.overrides.read()?,
        file = budget.overrides.file()
    ))
}

fn set(budget: &Budget, input: &str) -> Result<Message> {
    let changes = Change::parse_all(input)?;
    let settings = budget.set(&changes)?;
    let described = changes.iter().map(|Change { key, value }| {
        let when = match Applies::of(key) {
            Applies::AtOnce => message!("at once"),
            Applies::ToNewSessions => message!("in new sessions"),
            Applies::AfterRestart => message!("after a restart"),
        };
        if value.is_null() {
            message!("{key} reset ({when})", key, when)
        } else {
            message!("{key}={value} ({when})", key, value, when)
        }
    });
    let mut lines = vec![message!("Saved: {changes}", changes = Message::list(described))];
    if !settings.enabled {
        lines.push(message!("Everything is off until enabled=true."));
    }
    lines.extend(config_lines(&settings.remarks).chain([saved(budget)?]));
    Ok(Message::lines(lines))
}

fn restore(budget: &Budget, conversation: &str) -> Message {
    let report = budget.report(conversation);
    budget.record(conversation, vec![LogEntry::Hidden { tools: Vec::new() }]);
    let tools = match report.tools.hidden.len() {
        0 if report.enabled => return message!("No tools are hidden in this session."),
        0 => message!("any hidden tools"),
        hidden => counted(hidden, "tool"),
    };
    message!("Restored {tools} for this session. The next request rebuilds the prefix cache, once.", tools)
}
