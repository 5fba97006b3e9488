//! Reads git's NUL-separated status and line counts into the overview.

use std::collections::BTreeMap;
use std::ops::Not;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::branch::Branch;
use super::run::Run;

const CONFLICTS: [&str; 7] = ["DD", "AU", "UD", "UA", "DU", "AA", "UU"];
const STATUS_LETTERS: &str = " MTADRCU?";

/// What has been committed since the branch left `base` at `commit`.
pub struct Since<'a> {
    pub base: &'a str,
    pub commit: &'a str,
    pub numstat: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview<'a> {
    #[serde(flatten)]
    branch: Branch<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    merge_base: Option<&'a str>,
    totals: Totals,
    files: Vec<File<'a>>,
    omitted_files: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Totals {
    files: usize,
    staged: usize,
    unstaged: usize,
    untracked: usize,
    conflicts: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed: Option<usize>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    path: &'a str,
    /// This and the next are empty for a file that has only changed in commits.
    #[serde(skip_serializing_if = "str::is_empty")]
    index: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    worktree: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_path: Option<&'a str>,
    #[serde(skip_serializing_if = "Not::not")]
    untracked: bool,
    #[serde(skip_serializing_if = "Not::not")]
    conflict: bool,
    #[serde(skip_serializing_if = "Not::not")]
    staged: bool,
    #[serde(skip_serializing_if = "Not::not")]
    unstaged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed_lines: Option<Lines>,
    #[serde(skip_serializing_if = "Option::is_none")]
    staged_lines: Option<Lines>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unstaged_lines: Option<Lines>,
}

/// Both are `None` for a binary file.
#[derive(Clone, Copy, Serialize)]
struct Lines {
    added: Option<u64>,
    deleted: Option<u64>,
}

pub fn of<'a>(status: &'a Run, staged: &str, unstaged: &str, since: Option<Since<'a>>) -> Result<Overview<'a>> {
    let (header, rest) = status.stdout.strip_prefix("## ").and_then(|text| text.split_once('\0')).unzip();
    let mut files = changed_files(rest.unwrap_or(&status.stdout), &line_counts(staged)?, &line_counts(unstaged)?)?;
    let mut committed = line_counts(since.as_ref().map_or("", |since| since.numstat))?;
    files.iter_mut().for_each(|file| file.committed_lines = committed.remove(file.path));
    files.extend(committed.into_iter().map(|(path, lines)| File {
        path,
        committed_lines: Some(lines),
        ..File::default()
    }));

    let count = |counts: fn(&File) -> bool| files.iter().filter(|file| counts(file)).count();
    let totals = Totals {
        files: files.len(),
        staged: count(|file| file.staged),
        unstaged: count(|file| file.unstaged),
        untracked: count(|file| file.untracked),
        conflicts: count(|file| file.conflict),
        committed: since.as_ref().map(|_| count(|file| file.committed_lines.is_some())),
    };
    let mut notes = Vec::new();
    if status.stdout.contains(char::REPLACEMENT_CHARACTER) {
        notes.push("A name that is not UTF-8 has \u{fffd} in place of the bytes that could not be read.".into());
    }
    // Git succeeds even where it could not open a folder.
    if !status.stderr.trim().is_empty() {
        notes.push(format!("git status warned: {}", status.complaint()));
    }
    let (base, merge_base) = since.map(|since| (since.base, &since.commit[..12])).unzip();
    let branch = header.map(Branch::read).unwrap_or_default();
    Ok(Overview { branch, base, merge_base, totals, files, omitted_files: 0, notes })
}

impl Overview<'_> {
    pub fn paths(&self) -> Vec<String> {
        self.files.iter().flat_map(|file| file.previous_path.into_iter().chain([file.path])).map(String::from).collect()
    }

    pub fn limit(&mut self, max_files: usize) {
        self.files.truncate(max_files);
        self.omitted_files = self.totals.files - self.files.len();
    }
}

fn records(output: &str) -> Result<impl Iterator<Item = &str>> {
    ensure!(output.is_empty() || output.ends_with('\0'), "git's output is cut off in the middle of a record.");
    Ok(output.split_terminator('\0'))
}

type LineCounts<'a> = BTreeMap<&'a str, Lines>;

fn changed_files<'a>(status: &'a str, in_index: &LineCounts, in_tree: &LineCounts) -> Result<Vec<File<'a>>> {
    let (mut records, mut files) = (records(status)?, Vec::new());
    while let Some(record) = records.next() {
        let (code, path) = record
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((code, rest.strip_prefix(' ')?)))
            .filter(|(code, path)| !path.is_empty() && code.chars().all(|letter| STATUS_LETTERS.contains(letter)))
            .context("git status printed a malformed record.")?;
        let previous_path = code
            .contains(['R', 'C'])
            .then(|| records.next().context("git's output is cut off in the middle of a rename."))
            .transpose()?;
        let (index, worktree) = code.split_at(1);
        let (untracked, conflict) = (code == "??", CONFLICTS.contains(&code));
        let [staged, unstaged] = [index, worktree].map(|letter| letter != " " && !untracked && !conflict);
        files.push(File {
            path,
            index,
            worktree,
            previous_path,
            untracked,
            conflict,
            staged,
            unstaged,
            committed_lines: None,
            staged_lines: in_index.get(path).copied().filter(|_| staged),
            unstaged_lines: in_tree.get(path).copied().filter(|_| unstaged),
        });
    }
    Ok(files)
}

fn line_counts(numstat: &str) -> Result<LineCounts<'_>> {
    records(numstat)?.map(|record| line_count(record).context("git diff printed a malformed record.")).collect()
}

fn line_count(record: &str) -> Option<(&str, Lines)> {
    let mut fields = record.splitn(3, '\t');
    let mut number = || match fields.next()? {
        "-" => Some(None),
        digits => digits.parse().ok().map(Some),
    };
    let lines = Lines { added: number()?, deleted: number()? };
    Some((fields.next().filter(|path| !path.is_empty())?, lines))
}
