//! The few things we ask git. Every command only reads.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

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

/// What `paths` held at `commit`, from one process and through no filter. A file over `max_bytes` is left out.
pub fn files_at<'a>(root: &Path, commit: &str, paths: &[&'a str], max_bytes: u64) -> HashMap<&'a str, Vec<u8>> {
    let mut files = HashMap::new();
    if paths.is_empty() {
        return files;
    }
    let mut git = command(root);
    git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let Ok(mut child) = git.spawn() else { return files };
    // Git reads one name a line.
    let asked = || paths.iter().copied().filter(|path| !path.contains(['\n', '\r']));
    if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
        let names: String = asked().map(|path| format!("{commit}:{path}\n")).collect();
        thread::scope(|scope| {
            // Git answers while it is still being asked, so one thread would wait on a full pipe for ever.
            scope.spawn(move || input.write_all(names.as_bytes()));
            let mut output = BufReader::new(output);
            for path in asked() {
                let Ok(blob) = read_blob(&mut output, max_bytes) else { break };
                files.extend(blob.map(|blob| (path, blob)));
            }
        });
    }
    let _ = child.wait();
    files
}

/// One answer of `git cat-file --batch`: `HASH TYPE SIZE` and the contents, or `NAME missing`.
fn read_blob(output: &mut impl BufRead, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok()) else {
        return Ok(None);
    };
    // A line break follows the contents.
    let mut contents = output.take(size + 1);
    if size > max_bytes || !header.contains(" blob ") {
        return io::copy(&mut contents, &mut io::sink()).map(|_| None);
    }
    let mut blob = Vec::new();
    contents.read_to_end(&mut blob)?;
    blob.pop();
    Ok(Some(blob))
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
