//! `/budget`, `/budget-set` and `/budget-full`.

use anyhow::{Result, bail};
use throughline_base::text::count;
use throughline_context::budget::Budget;
use throughline_context::budget::entry::LogEntry;
use throughline_context::budget::overrides::Change;
use throughline_context::budget::report::Applies;

use super::Definition;

pub const COMMANDS: &[Definition] = &[
    Definition { name: "budget", description: "Show what this session's context costs", hint: None },
    Definition {
        name: "budget-set",
        description: "Show or change the saved budget settings",
        hint: Some("tail.enabled=true dedup.enabled=true …"),
    },
    Definition { name: RESTORES_TOOLS, description: "Give this session its hidden tools back", hint: None },
];

/// After this command the host has to undo its hiding of tools.
pub const RESTORES_TOOLS: &str = "budget-full";

pub fn run(budget: &Budget, conversation: &str, name: &str, input: &str) -> Result<String> {
    let text = match name {
        "budget" => budget.report(conversation).to_string(),
        "budget-set" if input.trim().is_empty() => saved(budget)?,
        "budget-set" => set(budget, input)?,
        RESTORES_TOOLS => restore(budget, conversation),
        _ => bail!("There is no command /{name}."),
    };
    Ok(text.trim_end().to_owned())
}

fn saved(budget: &Budget) -> Result<String> {
    Ok(format!("Saved overrides: {}\nFile: {}", budget.overrides.read()?, budget.overrides.file().display()))
}

fn set(budget: &Budget, input: &str) -> Result<String> {
    let changes = Change::parse_all(input)?;
    let settings = budget.set(&changes)?;
    let described = changes.iter().map(|Change { key, value }| {
        let when = match Applies::of(key) {
            Applies::AtOnce => "at once",
            Applies::ToNewSessions => "in new sessions",
            Applies::AfterRestart => "after a restart",
        };
        if value.is_null() { format!("{key} reset ({when})") } else { format!("{key}={value} ({when})") }
    });
    let headline = format!("Saved: {}", described.collect::<Vec<_>>().join(", "));
    let off = (!settings.enabled).then(|| "Everything is off until enabled=true.".to_owned());
    let remarks = settings.remarks.iter().map(|remark| format!("Config: {remark}"));
    Ok([headline].into_iter().chain(off).chain(remarks).chain([saved(budget)?]).collect::<Vec<_>>().join("\n"))
}

fn restore(budget: &Budget, conversation: &str) -> String {
    let report = budget.report(conversation);
    budget.record(conversation, vec![LogEntry::Hidden { tools: Vec::new() }]);
    let restored = match report.tools.hidden.len() {
        0 if report.enabled => return "No tools are hidden in this session.".into(),
        0 => "any hidden tools".into(),
        hidden => count(hidden, "tool"),
    };
    format!("Restored {restored} for this session. The next request rebuilds the prefix cache, once.")
}
