//! How a task's recorded work stands against the checkout as it is now.

use std::path::Path;

use rustc_hash::FxHashSet;
use throughline_base::project::head::{self, Head};
use throughline_base::project::{git, paths};
use throughline_base::text::clip;
use xxhash_rust::xxh3::xxh3_64;

use super::model::{Standing, Task, TouchedFile};
use super::moment::{Moment, MomentKind};

const MAX_HASHED_BYTES: u64 = 2 << 20;
const MAX_NAMED: usize = 5;

/// Line ends are left out, so that another checkout of the same text counts as the same.
pub fn hash_of(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_HASHED_BYTES)?;
    let mut bytes = std::fs::read(file).ok()?;
    bytes.retain(|byte| *byte != b'\r');
    Some(format!("{:08x}", xxh3_64(&bytes) as u32))
}

impl Standing {
    /// The task has just changed a file in the checkout at `root`.
    pub fn note_change(&mut self, root: &Path, head: &Head) {
        if self.committed || self.checkout != root {
            self.base.clone_from(&head.commit);
        }
        (self.checkout, self.branch, self.committed) = (root.to_owned(), head.branch.clone(), false);
        self.seen = self.commits_in_view(root);
    }

    /// From now on, only a new commit finishes the task.
    pub fn reopen(&mut self, root: &Path) {
        let root = self.place(root).to_owned();
        (self.base, self.seen) = (Head::of(&root).commit, self.commits_in_view(&root));
        (self.committed, self.reopened) = (false, true);
    }

    /// The task's own checkout, or `fallback` once that is gone.
    fn place<'a>(&'a self, fallback: &'a Path) -> &'a Path {
        if self.checkout.join(".git").exists() { &self.checkout } else { fallback }
    }

    fn commits_in_view(&self, root: &Path) -> String {
        let tip = self.branch.as_ref().and_then(|branch| head::tip(root, branch));
        [Head::of(root).commit, tip].map(|commit| clip(&commit.unwrap_or_default(), 13).into_owned()).concat()
    }
}

/// The task's standing, if a commit since it was last worked out has changed it. Only then is git started.
pub fn refreshed(task: &Task, fallback: &Path) -> Option<Standing> {
    let standing = &task.standing;
    if standing.committed || standing.checkout.as_os_str().is_empty() {
        return None;
    }
    let root = standing.place(fallback);
    let seen = standing.commits_in_view(root);
    if seen == standing.seen {
        return None;
    }
    let changes = Changes::of(task, root)?;
    Some(Standing {
        seen,
        committed: changes.uncommitted.is_empty() && !changes.commits.is_empty(),
        ..standing.clone()
    })
}

/// What git says of the files that a task has edited.
#[derive(Default)]
struct Changes {
    uncommitted: FxHashSet<String>,
    committed: FxHashSet<String>,
    /// Each as its short hash and subject, the newest first.
    commits: Vec<String>,
}

impl Changes {
    fn of(task: &Task, root: &Path) -> Option<Changes> {
        let edited: Vec<&str> =
            task.edited().map(|file| &*file.path).filter(|path| paths::stays_inside(path)).collect();
        if edited.is_empty() {
            return None;
        }
        let mut changes = Changes::default();
        changes.uncommitted.extend(uncommitted(root, &[&["--untracked-files=all", "--"], &edited[..]].concat())?);

        let since = format!("--since=@{}", task.created_at.as_second() - 1);
        let branch = task.standing.branch.iter().map(|branch| format!("refs/heads/{branch}"));
        let revisions: Vec<String> = branch.chain(task.standing.base.iter().map(|base| format!("^{base}"))).collect();
        let mut log = vec![
            "--literal-pathspecs",
            "log",
            "-z",
            "--name-only",
            "--no-renames",
            "--no-show-signature",
            "--format=%x01%h %s",
        ];
        log.extend(["--ignore-missing", &since, "HEAD"]);
        log.extend(revisions.iter().map(String::as_str));
        log.push("--");
        log.extend(edited);
        for field in git::output(root, &log).unwrap_or_default().split('\0').map(str::trim) {
            match field.strip_prefix('\x01') {
                Some(commit) => changes.commits.push(commit.into()),
                None => drop(changes.committed.insert(field.into())),
            }
        }
        Some(changes)
    }
}

/// The paths that `git status` lists when it is also given `args`.
pub fn uncommitted(root: &Path, args: &[&str]) -> Option<Vec<String>> {
    let status = ["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"];
    let entries = git::output(root, &[&status, args].concat())?;
    Some(entries.split('\0').filter_map(|entry| entry.get(3..)).map(String::from).collect())
}

/// The commits of the checkout since `time`, each as its short hash and subject, the newest first.
pub fn commits_since(root: &Path, time: jiff::Timestamp, after: Option<&str>, limit: usize) -> Vec<String> {
    // Git takes a small number for a date, not for seconds.
    let (since, limit) = (format!("--since=@{}", time.as_second().max(1_000_000_000)), format!("-{limit}"));
    let range = after.map_or("HEAD".into(), |after| format!("{after}..HEAD"));
    let log = git::output(root, &["log", "--no-show-signature", "--format=%h %s", &since, &limit, &range, "--"]);
    log.unwrap_or_default().lines().map(String::from).collect()
}

/// What someone who resumes the task in the checkout at `root` must know before trusting its record, a line each.
pub fn warnings(task: &Task, moments: &[Moment], root: &Path) -> Vec<String> {
    let (standing, mut lines) = (&task.standing, Vec::new());
    let branch = Head::of(root).branch;
    let is_elsewhere = standing.place(root) != root;
    let is_other_branch = standing.branch.is_some() && standing.branch != branch;
    if let Some(recorded) = &standing.branch {
        lines.push(match branch {
            _ if !is_other_branch => format!("Branch: {recorded}."),
            Some(other) => format!("The work was on branch {recorded}, but this checkout is on {other}."),
            None => format!("The work was on branch {recorded}, but this checkout is on none."),
        });
    }
    if is_elsewhere {
        lines.push(format!("It was done in another checkout: {}", standing.checkout.display()));
    }
    let differs = |file: &&TouchedFile| {
        file.hash.is_some() && paths::stays_inside(&file.path) && hash_of(&root.join(&file.path)) != file.hash
    };
    lines.extend(named(
        "Changed or gone since they were last seen",
        task.files.iter().filter(differs).map(|file| &*file.path),
    ));

    let Some(changes) = Changes::of(task, standing.place(root)).filter(|_| !standing.checkout.as_os_str().is_empty())
    else {
        return lines;
    };
    let is_recorded =
        |commit: &str| moments.iter().any(|moment| moment.kind == MomentKind::Commit && moment.text == commit);
    lines.extend(named(
        "Committed meanwhile",
        changes.commits.iter().map(String::as_str).filter(|commit| !is_recorded(commit)),
    ));
    if !is_elsewhere && !is_other_branch {
        let is_clean = |path: &&str| !changes.uncommitted.contains(*path) && !changes.committed.contains(*path);
        let mut undone: Vec<&str> =
            task.edited().filter(|file| file.hash.is_some()).map(|file| &*file.path).filter(is_clean).collect();
        if !undone.is_empty() {
            // An ignored file is clean whatever it holds.
            let tracked = git::output(root, &[&["--literal-pathspecs", "ls-files", "-z", "--"], &undone[..]].concat());
            undone
                .retain(|path| tracked.as_ref().is_some_and(|tracked| tracked.split('\0').any(|known| known == *path)));
        }
        lines.extend(named("Edited, but now the same as in HEAD (undone or stashed)", undone.into_iter()));
    }
    lines
}

fn named<'a>(heading: &str, items: impl Iterator<Item = &'a str>) -> Option<String> {
    let items: Vec<_> = items.map(|item| clip(item, 80)).collect();
    let more = match items.len() {
        0 => return None,
        all if all > MAX_NAMED => format!(" and {} more", all - MAX_NAMED),
        _ => String::new(),
    };
    Some(format!("{heading}: {}{more}", items[..items.len().min(MAX_NAMED)].join(", ")))
}
