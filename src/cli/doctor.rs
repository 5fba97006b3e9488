//! `throughline doctor`

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;
use throughline_base::health::Problem;
use throughline_base::project::home::Home;
use throughline_base::project::{git, root};
use throughline_base::text::count;
use throughline_context::budget::overrides::Overrides;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::config::profiles;
use throughline_engine::config::rows::BUDGET;

use super::printed::Printed;
use super::{judge, repair, setup};

#[derive(clap::Args)]
pub struct Options {
    /// Repair the conversations that a later dsh cannot open, and keep a copy of each original
    #[arg(long)]
    repair: bool,
    /// Where dsh keeps its conversations [default: $DSH_HOME/sessions]
    #[arg(long, value_name = "DIR")]
    conversations: Option<PathBuf>,
    #[command(flatten)]
    judge_files: judge::FileOptions,
}

/// The state of dsh's logs, after the repair if one was asked for.
#[derive(Default, serde::Serialize)]
struct Conversations {
    unopenable: Vec<PathBuf>,
    repaired: Vec<repair::Repaired>,
    failed: Vec<repair::Failure>,
}

/// Fails only if the store cannot be used, the judge is set up wrongly or a repair could not be made. A degraded feature
/// is news, and the rest still works.
pub fn run(call: &EngineCall, options: &Options) -> Result<Printed> {
    let conversations = check_conversations(&call.app.home, options)?;
    let verified = call.app.store.verify();
    let mut status = call.status(call.search_root(None));
    let git_is_named = status.degraded.iter().any(|known| known.feature == "git");
    let mut degraded = |feature: &str, problem: String| {
        if status.degraded.iter().all(|known| known.problem != problem) {
            status.degraded.push(Problem { feature: feature.into(), problem, at: Timestamp::now() });
        }
    };
    if let Err(error) = &verified {
        degraded("store", format!("{error:#}"));
    }
    for problem in call.memory().iter().flat_map(|memory| &memory.insights.folder.problems) {
        degraded("shared insights", problem.to_string());
    }
    for problem in profiles::misfiled_roots() {
        degraded("config", problem);
    }
    if !git_is_named && git::output(&std::env::temp_dir(), &["--version"]).is_none() {
        degraded("git", "git is not on the PATH, so tracked files that an ignore rule matches are not indexed".into());
    }
    if !conversations.unopenable.is_empty() {
        let affected = count(conversations.unopenable.len(), "conversation");
        let problem = format!(
            "dsh 0.1.5 and later cannot open {affected} to which Throughline 0.1.0 added messages. \
             Run this command again with --repair, which keeps the originals"
        );
        degraded("conversations", problem);
    }
    let agents = setup::check_those_set_up();
    for report in agents.iter().filter(|report| !report.ok) {
        degraded(&report.agent.to_string(), report.problems.join(" "));
    }
    status.config = config_remarks();
    let mut json = json!(status);
    let judge = judge::diagnose(call, &options.judge_files);
    json["ok"] = json!(status.degraded.is_empty() && !judge.failed);
    json["judge"] = judge.reply.json;
    json["conversations"] = json!(conversations);
    json["agents"] = json!(agents);
    let mut lines = vec![status.to_string().trim_end().to_owned()];
    let working: Vec<_> = agents.iter().filter(|report| report.ok).map(|report| report.agent.to_string()).collect();
    if !working.is_empty() {
        lines.push(format!("Agents that are set up and answer: {}", working.join(", ")));
    }
    for repair::Repaired { log, original } in &conversations.repaired {
        lines.push(format!("Repaired: {} (the original is {})", log.display(), original.display()));
    }
    for repair::Failure { log, problem } in &conversations.failed {
        lines.push(format!("Not repaired: {}: {problem}", log.display()));
    }
    lines.push(judge.reply.text);
    let failed = verified.is_err() || judge.failed || !conversations.failed.is_empty();
    Ok(Printed { failed, reply: Reply { text: lines.join("\n"), json } })
}

fn check_conversations(home: &Home, options: &Options) -> Result<Conversations> {
    let sessions = match (&options.conversations, profiles::home_of_dsh()) {
        (Some(folder), _) => root::existing_folder(folder)?,
        (None, Some(dsh_home)) => dsh_home.join("sessions"),
        (None, None) => return Ok(Conversations::default()),
    };
    let mut found = Conversations::default();
    if options.repair {
        (found.repaired, found.failed) = repair::repair(&repair::affected_logs(&sessions, home));
    }
    found.unopenable = repair::affected_logs(&sessions, home).into_iter().map(|log| log.file).collect();
    Ok(found)
}

/// What to change in the files that configure our rows, each with its place.
fn config_remarks() -> Vec<String> {
    let mut remarks = profiles::remarks();
    if let Some(saved) = profiles::home_of_dsh().map(|folder| Overrides::new(&folder, &Home::from_env())) {
        match saved.read().map(|config| (BUDGET.remarks)(&config)) {
            Ok(found) => remarks.extend(found.iter().map(|remark| format!("{}: {remark}", saved.file().display()))),
            Err(error) => remarks.push(error.to_string()),
        }
    }
    remarks
}
