//! Folds the copies of a page into one: those that are the same to the byte, and those kept for other versions.

use rustc_hash::{FxBuildHasher, FxHashMap};
use throughline_base::project::paths::file_name;

use super::query::Query;
use super::rank::RankedFile;
use crate::snapshot::Snapshot;

/// A copy that matches less well than this, beside the best, lacks what was asked about, however current it is.
const CLOSE_ENOUGH: f32 = 0.5;
/// Shorter files may be the same by chance, so they are copies only if their names are the same too.
const LEAST_BYTES: u64 = 200;

/// The greater is the more current.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Version {
    Retired,
    Numbered(Vec<u32>),
    Upcoming,
    Current,
}

pub struct Page<'a> {
    pub shown: &'a RankedFile,
    /// The best of any copy.
    pub score: f32,
    pub copies: Vec<String>,
}

/// One entry for each page among `documents`. Both are best first.
pub fn fold<'a>(documents: &'a [RankedFile], snapshot: &Snapshot, query: &Query) -> Vec<Page<'a>> {
    let mut pages: Vec<Vec<(&RankedFile, Version)>> = Vec::new();
    let mut by_path = FxHashMap::with_capacity_and_hasher(documents.len(), FxBuildHasher);
    let mut by_hash = FxHashMap::with_capacity_and_hasher(documents.len(), FxBuildHasher);
    for document in documents {
        let record = &snapshot.files[document.id];
        let (path, version) = without_version(&record.path);
        let content = (record.hash, if record.size < LEAST_BYTES { file_name(&record.path) } else { "" });
        let at = by_path.get(&path).or(by_hash.get(&content)).copied().unwrap_or(pages.len());
        by_path.insert(path, at);
        by_hash.insert(content, at);
        match pages.get_mut(at) {
            Some(copies) => copies.push((document, version)),
            None => pages.push(vec![(document, version)]),
        }
    }
    let asked: Vec<Version> = query.headline.split_whitespace().filter_map(numbered).collect();
    let page = |mut copies: Vec<(&'a RankedFile, Version)>| {
        let score = copies[0].0.score;
        copies.sort_by(|(one, first), (other, second)| {
            let fits = |file: &RankedFile, version| (file.score >= CLOSE_ENOUGH * score, asked.contains(version));
            fits(other, second).cmp(&fits(one, first)).then(second.cmp(first))
        });
        let others = copies[1..].iter().map(|(copy, _)| snapshot.files[copy.id].path.clone());
        Page { shown: copies[0].0, score, copies: others.collect() }
    };
    pages.into_iter().map(page).collect()
}

/// What the versions of a page have in common, and which this one is.
fn without_version(path: &str) -> (String, Version) {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (mut common, mut version) = (String::with_capacity(path.len()), Version::Current);
    for folder in folders.split('/') {
        match folder {
            "" | "current" | "latest" | "stable" | "versions" => {}
            "next" | "unreleased" => version = Version::Upcoming,
            "archive" | "archived" | "old" => version = Version::Retired,
            _ => match numbered(folder) {
                Some(number) => version = number,
                None => common.extend([folder.strip_prefix("versioned_").unwrap_or(folder), "/"]),
            },
        }
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let suffix = stem.rsplit_once(['-', '_', ' ']).filter(|(_, last)| last.starts_with('v'));
    match suffix.and_then(|(page, last)| Some((page, numbered(last)?))) {
        // The notes of two releases are two pages.
        Some((page, number)) if !["release", "change", "upgrad", "migrat"].iter().any(|word| path.contains(word)) => {
            (common + page + &name[stem.len()..], number)
        }
        _ => (common + name, version),
    }
}

/// `v2`, `1.10`, `3.x` or `version-2.0`. A bare number is more often a year or a chapter.
fn numbered(word: &str) -> Option<Version> {
    let digits = word.strip_prefix("version").unwrap_or(word).trim_start_matches(['v', '-', '_']);
    if digits.len() == word.len() && !word.contains('.') {
        return None;
    }
    let numbers = digits.trim_end_matches(".x").split('.').map(|number| number.parse().ok());
    numbers.collect::<Option<_>>().map(Version::Numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_of_a_page_agree_and_are_ordered() {
        let oldest_first = [
            "docs/archive/setup.md",
            "docs/v1/setup.md",
            "versioned_docs/version-1.9/setup.md",
            "docs/1.10.x/Setup.md",
            "docs/setup-v2.md",
            "docs/next/setup.md",
            "docs/setup.md",
        ];
        let read = oldest_first.map(without_version);
        assert!(read.iter().all(|(page, _)| page == "docs/setup.md"), "{read:?}");
        assert!(read.is_sorted_by(|a, b| a.1 < b.1));
    }

    #[test]
    fn other_pages_stay_apart() {
        for path in ["blog/2024/plans.md", "docs/zh/setup.md", "releases/1.2.md", "release-v2.md", "tutorial/part-2.md"]
        {
            assert_eq!(without_version(path), (path.to_owned(), Version::Current));
        }
    }
}
