//! An overview of uncommitted work, or of a branch's, from a few git commands that only read.
//!
//! Who runs them is left open: dsh's shell under its sandbox policy, or [`local`] on the command line.

mod branch;
pub mod local;
mod overview;
mod run;
mod settings;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use overview::Since;
pub use run::Run;
pub use settings::Settings;

// `git diff` rewrites the index even without optional locks, unless `diff.autoRefreshIndex` is off.
const OPTIONS: &str = "--no-optional-locks --no-pager -c core.fsmonitor=false -c core.untrackedCache=false \
                       -c diff.relative=false -c diff.autoRefreshIndex=false";
const STATUS: &str = "status --porcelain=v1 --branch -z --untracked-files=all --ignore-submodules=none";
const NUMSTAT: &str = "diff --numstat -z --no-renames --no-ext-diff --no-textconv --ignore-submodules=none";

pub const ENVIRONMENT: [(&str, &str); 3] =
    [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1")];

pub enum Next {
    /// Git's arguments, separated by spaces. None has a space or a quote in it.
    Run(String),
    Done(Review),
}

pub struct Review {
    /// As JSON.
    pub overview: String,
    /// Every changed path, and for a rename the old one too.
    pub changed: Vec<String>,
}

/// What follows from the commands run so far. Any failure among them fails the whole review.
///
/// With a `base`, the review takes in what has been committed since the branch left it.
pub fn next(settings: &Settings, base: Option<&str>, runs: &[Run]) -> Result<Next> {
    let base = base.map(str::trim).filter(|base| !base.is_empty()).map(checked_base).transpose()?;
    if let (Some(base), [_, _, _, fork]) = (base, runs) {
        ensure!(fork.exit_code != Some(1), "`{base}` has no commit in common with HEAD. Is the clone shallow?");
    }
    runs.iter().try_for_each(|run| run.check(settings))?;
    let run = |arguments: &str| Ok(Next::Run(format!("{OPTIONS} {arguments}")));
    let (status, staged, unstaged, since) = match (runs, base) {
        ([], _) => return run(STATUS),
        ([_], _) => return run(&format!("{NUMSTAT} --cached")),
        ([_, _], _) => return run(NUMSTAT),
        ([_, _, _], Some(base)) => return run(&format!("merge-base {base} HEAD")),
        ([_, _, _, fork], Some(_)) => return run(&format!("{NUMSTAT} {} HEAD --", commit_in(fork)?)),
        ([status, staged, unstaged, fork, committed, ..], Some(base)) => {
            (status, staged, unstaged, Some(Since { base, commit: commit_in(fork)?, numstat: &committed.stdout }))
        }
        ([status, staged, unstaged, ..], None) => (status, staged, unstaged, None),
    };
    let mut overview = overview::of(status, &staged.stdout, &unstaged.stdout, since)?;
    let changed = overview.paths();
    overview.limit(settings.max_files.0);
    Ok(Next::Done(Review { overview: serde_json::to_string(&overview)?, changed }))
}

/// `git` with `arguments`, as bash and PowerShell both read it.
pub fn command_line(arguments: &str) -> String {
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-=.".contains(c));
    let words = arguments.split(' ').map(|word| if is_plain(word) { word.to_owned() } else { format!("'{word}'") });
    format!("git {}", words.collect::<Vec<_>>().join(" "))
}

/// It is the model's text and goes into a command line, where it must be one word and no option.
fn checked_base(base: &str) -> Result<&str> {
    let is_revision = base.chars().all(|c| c.is_alphanumeric() || "-_./@^~{}+#".contains(c)) && !base.starts_with('-');
    ensure!(is_revision && base.len() <= 255, "`base` must name a branch, tag or commit, such as main or HEAD~3.");
    Ok(base)
}

fn commit_in(run: &Run) -> Result<&str> {
    let commit = run.stdout.trim();
    ensure!(
        commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "git merge-base named no commit."
    );
    Ok(commit)
}
