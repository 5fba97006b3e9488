//! An overview of uncommitted work, from three git commands that only read.
//!
//! Who runs them is left open: dsh's shell under its sandbox policy, or [`local`] on the command line.

pub mod local;
mod overview;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::bounded::Bounded;
use throughline_base::layers::Layered;
use throughline_base::text::{clip, secrets};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub max_files: Bounded<1, 1000>,
    pub timeout_ms: Bounded<100, 60_000>,
    pub output_bytes: Bounded<1024, 16_777_216>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { max_files: Bounded(100), timeout_ms: Bounded(10_000), output_bytes: Bounded(1 << 20) }
    }
}

impl Layered for Settings {}

// No word here needs quoting, in bash or in PowerShell.
// `git diff` rewrites the index even without optional locks, unless `diff.autoRefreshIndex` is off.
const OPTIONS: &str = "--no-optional-locks --no-pager -c core.fsmonitor=false -c core.untrackedCache=false \
                       -c diff.relative=false -c diff.autoRefreshIndex=false";
const STATUS: &str = "status --porcelain=v1 -z --untracked-files=all --ignore-submodules=none";
const NUMSTAT: &str = "diff --numstat -z --no-renames --no-ext-diff --no-textconv --ignore-submodules=none";

pub const ENVIRONMENT: [(&str, &str); 3] =
    [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1")];

/// How one git command ended.
#[derive(Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Run {
    pub exit_code: Option<i64>,
    pub timed_out: bool,
    pub aborted: bool,
    pub truncated: bool,
    pub stdout: String,
    pub stderr: String,
    /// Why it could not be started.
    pub error: Option<String>,
}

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

impl Run {
    fn check(&self, settings: &Settings) -> Result<()> {
        ensure!(!self.aborted, "The review was cancelled.");
        if let Some(error) = &self.error {
            bail!("git could not be run: {error}");
        }
        ensure!(!self.timed_out, "git timed out after {} ms (timeoutMs).", settings.timeout_ms.0);
        ensure!(!self.truncated, "git's output is over the limit of {} bytes (outputBytes).", settings.output_bytes.0);
        match self.exit_code {
            Some(0) => Ok(()),
            Some(code) => bail!("git failed with exit code {code}: {}", self.complaint()),
            None => bail!("git was stopped by a signal. {}", self.complaint()),
        }
    }

    fn complaint(&self) -> String {
        clip(&secrets::mask(self.stderr.trim()), 2000).into_owned()
    }
}
