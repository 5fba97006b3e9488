//! `throughline gate`

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};
use throughline_base::message::Message;
use throughline_base::project::paths;
use throughline_base::text::{count, one_line};
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::rules::Rulebook;
use throughline_gate::{self as gate, ParsedCall, Session, log, replay};
use throughline_memory::insight::library::State;

use super::args::Gate;
use super::input::read;
use super::printed::Printed;

pub fn run(call: &EngineCall, command: &Gate) -> Result<Printed> {
    // For trying calls out, the folder need not exist.
    let root =
        call.named_root.clone().or_else(|| call.workplace().ok()).unwrap_or_else(|| call.conversation.cwd.clone());
    match command {
        Gate::Ops => answer_lines(Path::new("-"), |line| replay::ops_line(line, &root)),
        Gate::Replay { pool, scenarios } => {
            let insights = match pool {
                Some(pool) => replay::read_pool(&read(pool)?).with_context(|| pool.display().to_string())?,
                None => Vec::new(),
            };
            let root = paths::resolved(&root);
            let rulebook = Rulebook { app: call.app, root: &root };
            let rules_for = |session: &Session, call: &ParsedCall| rulebook.for_call(call, session.folders());
            answer_lines(scenarios, |line| {
                replay::replay_line(line, &insights, rules_for, &call.app.config.auto_context.gate, &root)
            })
        }
        Gate::Check => check(call).map(Printed::from),
        Gate::Log { limit } => show_log(call, *limit).map(Printed::from),
    }
}

/// A line that cannot be read is named on standard error, and the rest are still answered.
fn answer_lines<T: Serialize>(file: &Path, answer: impl Fn(&str) -> Result<T>) -> Result<Printed> {
    let (mut answers, mut failed) = (Vec::new(), false);
    for (line, number) in read(file)?.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match answer(line) {
            Ok(answer) => answers.push(json!(answer).to_string()),
            Err(error) => {
                failed = true;
                let _ = writeln!(io::stderr(), "throughline: line {number}: {error:#}");
            }
        }
    }
    Ok(Printed { reply: Reply { text: answers.join("\n"), json: Value::Null }, failed })
}

fn check(call: &EngineCall) -> Result<Reply> {
    let library = call.memory()?.insights.library()?;
    let in_use = library.entries().filter(|entry| !matches!(entry.state(), State::Archived | State::Trashed));
    let triggered: Vec<_> =
        in_use.map(|entry| &entry.insight).filter(|insight| insight.content.trigger.is_some()).collect();
    let (mut lines, mut items) = (Vec::new(), Vec::new());
    for insight in &triggered {
        let problems = gate::check(&insight.content, &call.app.config.auto_context.gate);
        if !problems.is_empty() {
            lines.push(format!(
                "{} {}\n  {}",
                insight.id,
                one_line(&insight.content.title),
                Message::joined(&problems, "\n  ")
            ));
            items.push(json!({"id": insight.id, "title": insight.content.title, "problems": problems}));
        }
    }
    lines.insert(0, format!("Checked {}: {} with a problem.", count(triggered.len(), "trigger"), items.len()));
    lines.extend(call.app.config.caveat_on_triggers().map(|caveat| caveat.to_string()));
    Ok(Reply { text: lines.join("\n"), json: json!({"checked": triggered.len(), "items": items}) })
}

fn show_log(call: &EngineCall, limit: usize) -> Result<Reply> {
    let root = call.workplace()?;
    let mut records = log::read_audit(&call.app.home.logs())?;
    records.retain(|line| Path::new(&line.origin.root) == root);
    records.drain(..records.len().saturating_sub(limit));
    let lines: Vec<String> = records.iter().map(ToString::to_string).collect();
    let text = if lines.is_empty() { "Nothing has been injected in this checkout.".into() } else { lines.join("\n") };
    Ok(Reply { text, json: json!({ "records": records }) })
}
