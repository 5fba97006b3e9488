//! `throughline setup`: prints, writes, checks and removes the settings that connect an agent.

mod claude_code;
mod client;
mod codex;
mod cursor;
mod dsh;
mod file;
mod hooks;
mod json;
mod launch;
mod opencode;
mod probe;
mod report;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use client::Client;
use launch::Launch;
pub use launch::Package;
use report::Report;
use serde::Serialize;
use serde_json::json;
use throughline_base::project::home::Home;
use throughline_engine::commands::Reply;

use super::printed::Printed;

#[derive(clap::Args)]
pub struct Options {
    /// [default: each one that is found]
    #[arg(ignore_case = true)]
    agent: Option<Agent>,
    /// Change the agent's settings, and keep a backup of each file
    #[arg(long, group = "action")]
    write: bool,
    /// Start the tools and hooks as the agent would, and say what is wrong
    #[arg(long, group = "action")]
    check: bool,
    /// Undo --write. Your memory stays
    #[arg(long, group = "action")]
    remove: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
    Opencode,
    Cursor,
    Dsh,
}

serde_plain::derive_display_from_serialize!(Agent);

impl Agent {
    /// `None` for dsh, which takes a plugin and no settings.
    fn client(self) -> Option<&'static dyn Client> {
        match self {
            Agent::ClaudeCode => Some(&claude_code::ClaudeCode),
            Agent::Codex => Some(&codex::Codex),
            Agent::Opencode => Some(&opencode::OpenCode),
            Agent::Cursor => Some(&cursor::Cursor),
            Agent::Dsh => None,
        }
    }

    fn all() -> impl Iterator<Item = Agent> {
        Agent::value_variants().iter().copied()
    }

    fn is_found(self) -> bool {
        self.client().map_or_else(dsh::is_found, |client| client.is_found())
    }

    fn is_set_up(self) -> bool {
        self.client().map_or_else(dsh::is_set_up, client::is_set_up)
    }

    fn check(self, profile: Option<&str>) -> Report {
        Report::of(self, |report| match self.client() {
            Some(client) => client::check(client, report),
            None => dsh::check(profile, report),
        })
    }
}

pub fn run(options: &Options, package: &Package, home: &Home, profile: Option<&str>) -> Result<Printed> {
    let agents: Vec<Agent> = match options.agent {
        Some(agent) => vec![agent],
        None => Agent::all().filter(|agent| agent.is_found()).collect(),
    };
    ensure!(
        !agents.is_empty() || options.remove,
        "No agent was found. Name one: {}.",
        Agent::all().map(|agent| agent.to_string()).collect::<Vec<_>>().join(", ")
    );
    let launch = Launch::new(&launch::launcher(home), profile);
    let reports: Vec<Report> = if options.write {
        launch::install(package, home)?;
        let write = |agent: Agent, report: &mut Report| match agent.client() {
            Some(client) => client::write(client, &launch, report),
            None => dsh::write(&launch::kept_package(home), profile, report),
        };
        agents.iter().map(|&agent| Report::of(agent, |report| write(agent, report))).collect()
    } else if options.remove {
        let remove = |agent: Agent, report: &mut Report| match agent.client() {
            Some(client) => client::remove(client, &launch, report),
            None => dsh::remove(profile, report),
        };
        agents.iter().map(|&agent| Report::of(agent, |report| remove(agent, report))).collect()
    } else if options.check {
        agents.iter().map(|agent| agent.check(profile)).collect()
    } else {
        return print(&agents, package, profile).map(Printed::from);
    };
    if !options.check {
        launch::keep_while_used(home, reports.iter().flat_map(|report| report.files.clone()))?;
    }
    let failed = reports.iter().any(|report| !report.ok);
    let text = reports.iter().map(Report::to_string).collect::<Vec<_>>().join("\n");
    Ok(Printed { failed, reply: Reply { text, json: json!({"ok": !failed, "agents": reports}) } })
}

/// For `doctor`, to which an agent that was never set up is no fault.
pub fn check_those_set_up() -> Vec<Report> {
    Agent::all().filter(|agent| agent.is_set_up()).map(|agent| agent.check(None)).collect()
}

/// Nothing is written, so there is no launcher, and the commands name the package itself.
fn print(agents: &[Agent], package: &Package, profile: Option<&str>) -> Result<Reply> {
    let (mut parts, mut files) = (Vec::new(), Vec::new());
    for agent in agents {
        let Some(client) = agent.client() else {
            parts.push(dsh::instructions(&package.folder(), profile));
            continue;
        };
        for file in client::examples(client, &Launch::new(&package.script, profile))? {
            parts.push(format!("Merge into {}, for {}:\n\n{}", file.name(), file.purpose, file.text));
            files.push(json!({"path": file.name(), "text": file.text.trim()}));
        }
    }
    parts.push("Nothing was changed. Run this again with --write to have it done for you.".into());
    Ok(Reply { text: parts.join("\n"), json: json!({ "files": files }) })
}
