//! `throughline doctor`

use jiff::Timestamp;
use serde_json::json;

use super::{Printed, judge};
use throughline_base::health::Problem;
use throughline_base::project::git;
use throughline_base::project::home::Home;
use throughline_context::budget::overrides::Overrides;
use throughline_engine::app::call::Call;
use throughline_engine::commands::Reply;
use throughline_engine::config::profiles;
use throughline_engine::config::rows::{BUDGET, Row};

/// Fails only if the store cannot be used or the judge is set up wrongly: a degraded feature is news, and the rest still works.
pub fn run(call: &Call, judge_files: &judge::FileOptions) -> Printed {
    let verified = call.app.store.verify();
    let mut status = call.status(call.search_root(None));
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
    if git::output(&std::env::temp_dir(), &["--version"]).is_none() {
        degraded("git", "git is not on the PATH, so tracked files that an ignore rule matches are not indexed and a fresh clone is not recognised".into());
    }
    status.config = config_remarks();
    let mut json = json!(status);
    let judge = judge::diagnose(call, judge_files);
    json["ok"] = json!(status.degraded.is_empty() && !judge.failed);
    json["judge"] = judge.reply.json;
    let text = format!("{}\n{}", status.to_string().trim_end(), judge.reply.text);
    Printed { failed: verified.is_err() || judge.failed, reply: Reply { text, json } }
}

/// What to change in the files that configure our rows, each with its place.
fn config_remarks() -> Vec<String> {
    let (overrides, unreadable) = profiles::overrides();
    let mut remarks: Vec<String> = unreadable.into_iter().map(|file| file.problem).collect();
    for (entry, row) in overrides.iter().filter_map(|entry| Some((entry, Row::taking(&entry.row)?))) {
        let moved = (entry.row == row.old_id)
            .then(|| format!("this override still applies; change `id: {}` to `id: {}`.", row.old_id, row.id));
        let about_entry = moved.into_iter().chain((row.remarks)(&entry.config));
        remarks.extend(about_entry.map(|remark| format!("{}:{}: {remark}", entry.file.display(), entry.line)));
    }
    if let Some(saved) = profiles::home_of_dsh().map(|folder| Overrides::new(&folder, &Home::from_env())) {
        match saved.read().map(|config| (BUDGET.remarks)(&config)) {
            Ok(found) => remarks.extend(found.iter().map(|remark| format!("{}: {remark}", saved.file().display()))),
            Err(error) => remarks.push(error.to_string()),
        }
    }
    remarks
}
