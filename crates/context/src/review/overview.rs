//! Reads git's NUL-separated status and line counts into the overview.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::run::Run;

const SCOPE: &str = "The whole working tree and index, not only the changes of this session.";
const NOTES: [&str; 4] = [
    "Ignored files and committed work are absent. Untracked files are not read, and no diff text is returned.",
    "Line counts ignore renames, so a renamed file may count as wholly added. Null counts mean a binary file.",
    "A changed submodule is one row.",
    "Git is read three times in a row, so this is not an atomic snapshot.",
];
const CONFLICTS: [&str; 7] = ["DD", "AU", "UD", "UA", "DU", "AA", "UU"];
const STATUS_LETTERS: &str = " MTADRCU?";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview<'a> {
    scope: &'static str,
    totals: Totals,
    files: Vec<File<'a>>,
    omitted_files: usize,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Totals {
    files: usize,
    staged: usize,
    unstaged: usize,
    untracked: usize,
    conflicts: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    path: &'a str,
    index: &'a str,
    worktree: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_path: Option<&'a str>,
    untracked: bool,
    conflict: bool,
    staged: bool,
    unstaged: bool,
    staged_lines: Option<Lines>,
    unstaged_lines: Option<Lines>,
}

/// Both are `None` for a binary file.
#[derive(Clone, Copy, Serialize)]
struct Lines {
    added: Option<u64>,
    deleted: Option<u64>,
}

pub fn of<'a>(status: &'a Run, staged: &str, unstaged: &str, max_files: usize) -> Result<Overview<'a>> {
    let mut files = changed_files(&status.stdout, &line_counts(staged)?, &line_counts(unstaged)?)?;
    let count = |counts: fn(&File) -> bool| files.iter().filter(|file| counts(file)).count();
    let totals = Totals {
        files: files.len(),
        staged: count(|file| file.staged),
        unstaged: count(|file| file.unstaged),
        untracked: count(|file| file.untracked),
        conflicts: count(|file| file.conflict),
    };
    files.truncate(max_files);
    let mut notes = NOTES.map(String::from).to_vec();
    if status.stdout.contains(char::REPLACEMENT_CHARACTER) {
        notes.push("A name that is not UTF-8 has \u{fffd} in place of the bytes that could not be read.".into());
    }
    // Git succeeds even where it could not open a folder.
    if !status.stderr.trim().is_empty() {
        notes.push(format!("git status warned: {}", status.complaint()));
    }
    Ok(Overview { scope: SCOPE, omitted_files: totals.files - files.len(), totals, files, notes })
}

pub fn paths(status: &str) -> Result<Vec<String>> {
    let files = changed_files(status, &LineCounts::new(), &LineCounts::new())?;
    Ok(files.iter().flat_map(|file| file.previous_path.into_iter().chain([file.path])).map(String::from).collect())
}

fn records(output: &str) -> Result<impl Iterator<Item = &str>> {
    ensure!(output.is_empty() || output.ends_with('\0'), "git's output is cut off in the middle of a record.");
    Ok(output.split_terminator('\0'))
}

type LineCounts<'a> = HashMap<&'a str, Lines>;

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
