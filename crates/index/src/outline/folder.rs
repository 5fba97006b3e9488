//! A folder's files with their main symbols, and the folders in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::Reader;
use super::entries::{self, Entry};
use super::sources::prefer;
use crate::record::FileRecord;
use crate::source::has_same_stamp;
use crate::usages::modules::{folder_of, is_under};

const MAX_MAIN_SYMBOLS: usize = 8;
/// Past this many files there is no room to show symbols anyway.
const MAX_SUMMARISED_FILES: usize = 300;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FolderOutline")]
pub struct Folder {
    pub path: String,
    pub folders: Vec<Subfolder>,
    pub files: Vec<FileSummary>,
}

#[derive(Serialize, JsonSchema)]
pub struct Subfolder {
    /// Down to where it branches, as `src/main/java/org/shop` does.
    pub path: String,
    pub files: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct FileSummary {
    pub path: String,
    /// Its largest public symbols, or a document's title.
    pub main: Vec<String>,
    /// How many symbols it has in all.
    pub symbols: u32,
}

/// The folders directly in `folder`, by path, each with the files under it.
pub fn subfolders<'a>(files: &[&'a FileRecord], folder: &str) -> Vec<(&'a str, Vec<&'a FileRecord>)> {
    let mut by_name: BTreeMap<&str, Vec<&FileRecord>> = BTreeMap::new();
    for file in files {
        if let Some((name, _)) = file.path[folder.len()..].trim_start_matches('/').split_once('/') {
            by_name.entry(name).or_default().push(file);
        }
    }
    by_name.into_values().map(|files| (common_folder(&files), files)).collect()
}

pub fn common_folder<'a>(files: &[&'a FileRecord]) -> &'a str {
    let mut folder = files.first().map_or("", |file| folder_of(&file.path));
    for file in files {
        while !is_under(&file.path, folder) {
            folder = folder_of(folder);
        }
    }
    folder
}

impl Reader<'_> {
    pub(super) fn folder(&mut self, path: &str) -> Result<Option<Folder>> {
        let is_inside = |file: &&FileRecord| is_under(folder_of(&file.path), path) && !file.is_outside();
        let mut under: Vec<&FileRecord> = self.snapshot.files.iter().filter(is_inside).collect();
        if under.is_empty() {
            return Ok(None);
        }
        under.sort_by_key(|file| &file.path);
        let path = if path.is_empty() { path } else { common_folder(&under) };
        let folders = subfolders(&under, path).into_iter();
        let folders = folders.map(|(path, files)| Subfolder { path: path.to_owned(), files: files.len() }).collect();
        under.retain(|file| folder_of(&file.path) == path);
        let mut files = Vec::new();
        for file in &under {
            let main = if under.len() <= MAX_SUMMARISED_FILES { self.main_names(file)? } else { Vec::new() };
            files.push(FileSummary { path: file.path.clone(), main, symbols: file.symbols });
        }
        Ok(Some(Folder { path: path.to_owned(), folders, files }))
    }

    pub(super) fn main_names(&mut self, file: &FileRecord) -> Result<Vec<String>> {
        let has_names = file.skipped.is_none() && (file.is_document || file.symbols > 0);
        if !has_names || !has_same_stamp(self.index.root(), file) && self.text(file).is_none() {
            return Ok(Vec::new());
        }
        if file.is_document {
            let Some(first) = self.snapshot.chunks_of(&file.path).next() else { return Ok(Vec::new()) };
            return Ok(self.snapshot.chunk(first)?.headings.into_iter().take(1).collect());
        }
        let mut all = entries::symbols_of(self.snapshot, file)?;
        all.retain(|entry| !["default", "constructor"].contains(&entry.name.as_str()));
        prefer(&mut all, |entry| !entry.name.starts_with('_') && (entry.kind != "type" || entry.end_line > entry.line));
        // What a file's only class or namespace holds says more than its name, which is mostly the file's.
        let is_crowded = |depth: &usize| all.iter().filter(|entry| entry.depth == *depth).count() > 1;
        let depth = (0..3).find(is_crowded).unwrap_or(0);
        all.retain(|entry| entry.depth <= depth && !(entry.kind == "module" && entry.name.ends_with("tests")));
        all.sort_by_key(|entry| (entry.depth, is_minor(entry), Reverse(entry.end_line - entry.line)));
        let mut names: Vec<String> = Vec::new();
        for entry in all {
            if names.len() < MAX_MAIN_SYMBOLS && !names.contains(&entry.name) {
                names.push(entry.name);
            }
        }
        Ok(names)
    }
}

/// Whether it is private or a member, and then whether it is not plainly exported or a type.
fn is_minor(entry: &Entry) -> (bool, bool) {
    let is_private =
        entry.name.starts_with('_') || entry.title.starts_with("private ") || entry.title.starts_with("static ");
    let is_prominent = ["export ", "pub ", "public "].iter().any(|word| entry.title.starts_with(word))
        || matches!(entry.kind.as_str(), "class" | "interface");
    (is_private || entry.depth == 0 && entry.kind == "method", !is_prominent)
}
