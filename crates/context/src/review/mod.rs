//! An overview of uncommitted work, from three git commands that only read.
//!
//! Who runs them is left open: dsh's shell under its sandbox policy, or [`local`] on the command line.

pub mod local;
mod overview;
mod run;
mod settings;
#[cfg(test)]
mod tests;

use anyhow::Result;
pub use run::Run;
pub use settings::Settings;

// No word here needs quoting, in bash or in PowerShell.
// `git diff` rewrites the index even without optional locks, unless `diff.autoRefreshIndex` is off.
const OPTIONS: &str = "--no-optional-locks --no-pager -c core.fsmonitor=false -c core.untrackedCache=false \
                       -c diff.relative=false -c diff.autoRefreshIndex=false";
const STATUS: &str = "status --porcelain=v1 -z --untracked-files=all --ignore-submodules=none";
const NUMSTAT: &str = "diff --numstat -z --no-renames --no-ext-diff --no-textconv --ignore-submodules=none";

pub const ENVIRONMENT: [(&str, &str); 3] =
    [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1")];

pub enum Next {
    /// Git's arguments, separated by spaces.
    Run(String),
    Done(String),
}

/// What follows from the commands run so far. Any failure among them fails the whole review.
pub fn next(settings: &Settings, runs: &[Run]) -> Result<Next> {
    runs.iter().try_for_each(|run| run.check(settings))?;
    Ok(match runs {
        [] => Next::Run(format!("{OPTIONS} {STATUS}")),
        [_] => Next::Run(format!("{OPTIONS} {NUMSTAT} --cached")),
        [_, _] => Next::Run(format!("{OPTIONS} {NUMSTAT}")),
        [status, staged, unstaged, ..] => {
            let overview = overview::of(status, &staged.stdout, &unstaged.stdout, settings.max_files.0)?;
            Next::Done(serde_json::to_string_pretty(&overview)?)
        }
    })
}

/// Every path in the status that `runs` begin with, and for a rename the old one too.
pub fn changed_paths(runs: &[Run]) -> Result<Vec<String>> {
    runs.first().map_or(Ok(Vec::new()), |status| overview::paths(&status.stdout))
}
