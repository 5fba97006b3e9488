//! Which branch and commit a checkout is on. It is asked at every turn, so git's files are read where they can be.

use std::fs;
use std::path::Path;

use super::git;

/// What `HEAD` names in a repository that keeps its references in tables, which only git can read.
const IN_TABLES: &str = ".invalid";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// `None` when it is detached, or there is no repository.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
}

impl Head {
    pub fn of(root: &Path) -> Head {
        let Some(text) = git::own_dir(root).and_then(|dir| fs::read_to_string(dir.join("HEAD")).ok()) else {
            return Head::default();
        };
        match text.trim().strip_prefix("ref: refs/heads/") {
            Some(IN_TABLES) => Head {
                branch: ask(root, &["symbolic-ref", "--short", "--quiet", "HEAD"]),
                commit: resolve(root, "HEAD"),
            },
            Some(branch) => Head { branch: Some(branch.into()), commit: tip(root, branch) },
            None => Head { branch: None, commit: hash(&text) },
        }
    }
}

/// The commit that a local branch points to.
pub fn tip(root: &Path, branch: &str) -> Option<String> {
    let (dir, name) = (git::common_dir(root)?, format!("refs/heads/{branch}"));
    if dir.join("reftable").exists() {
        return resolve(root, &name);
    }
    if let Ok(loose) = fs::read_to_string(dir.join(&name)) {
        return hash(&loose);
    }
    let packed = fs::read_to_string(dir.join("packed-refs")).ok()?;
    packed.lines().find_map(|line| hash(line.strip_suffix(&name)?))
}

fn resolve(root: &Path, name: &str) -> Option<String> {
    hash(&ask(root, &["rev-parse", "--verify", "--quiet", name])?)
}

fn ask(root: &Path, args: &[&str]) -> Option<String> {
    Some(git::output(root, args)?.trim().to_owned())
}

/// It is later given to git as an argument, so nothing else may pass for one.
fn hash(text: &str) -> Option<String> {
    let text = text.trim();
    (text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.to_owned())
}
