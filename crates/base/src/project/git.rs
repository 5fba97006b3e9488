//! The few things we ask git. Every command only reads.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::paths;
use crate::child;

/// Git in `folder`, with no input and no window.
pub fn command(folder: &Path) -> Command {
    let mut command = child::windowless("git");
    // Set inside git hooks, where they would point every command at that repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    command.env("GIT_NO_LAZY_FETCH", "1").current_dir(folder).stdin(Stdio::null());
    command
}

/// What git prints for `args` in `folder`; `None` when it fails or is not installed.
pub fn output(folder: &Path, args: &[&str]) -> Option<String> {
    // A repository's own config could otherwise name a program for `ls-files` to run.
    let done = command(folder).args(["-c", "core.fsmonitor=false", "--no-optional-locks"]).args(args).output().ok()?;
    done.status.success().then(|| String::from_utf8_lossy(&done.stdout).into_owned())
}

/// Why git tells nothing about the repository at `root`, in its own words if it has any.
pub fn refusal(root: &Path) -> Option<String> {
    let Ok(done) = command(root).args(["rev-parse", "--git-dir"]).output() else {
        return Some("git is missing or cannot be started".into());
    };
    let said = String::from_utf8_lossy(&done.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    (!done.status.success()).then(|| format!("git refuses this repository ({said})"))
}

/// The paths, relative to `folder`, that `git ls-files` lists for `args`.
pub fn list_files(folder: &Path, args: &[&str]) -> Option<Vec<String>> {
    let listed = output(folder, &[&["ls-files", "-z"], args].concat())?;
    Some(listed.split_terminator('\0').map(String::from).collect())
}

/// The git folder of the checkout at `root`, which in a linked worktree is not the shared one.
pub fn own_dir(root: &Path) -> Option<PathBuf> {
    let dir = root.join(".git");
    if !dir.is_file() {
        return Some(dir);
    }
    Some(root.join(fs::read_to_string(&dir).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// The folder that all worktrees of the checkout at `root` share.
pub fn common_dir(root: &Path) -> Option<PathBuf> {
    let mut dir = own_dir(root)?;
    if let Ok(common) = fs::read_to_string(dir.join("commondir")) {
        dir = dir.join(common.trim());
    }
    paths::real(&dir).ok()
}
