//! The branch, from the first record of `git status --branch`.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Branch<'a> {
    /// `None` when `HEAD` is detached.
    branch: Option<&'a str>,
    /// Only where the branch is ahead of it or behind.
    #[serde(skip_serializing_if = "Option::is_none")]
    upstream: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ahead: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    behind: Option<u64>,
}

impl<'a> Branch<'a> {
    /// Reads `main...origin/main [ahead 1, behind 2]`, `No commits yet on main` or `HEAD (no branch)`.
    pub fn read(header: &'a str) -> Branch<'a> {
        if header == "HEAD (no branch)" {
            return Branch::default();
        }
        let header = header.strip_prefix("No commits yet on ").unwrap_or(header);
        let (names, distance) = header.split_once(" [").unwrap_or((header, ""));
        let (branch, upstream) = names.split_once("...").unzip();
        let [ahead, behind] = ["ahead ", "behind "]
            .map(|word| distance.split([',', ']']).find_map(|part| part.trim().strip_prefix(word)?.parse().ok()));
        Branch {
            branch: branch.or(Some(names)),
            upstream: upstream.filter(|_| ahead.or(behind).is_some()),
            ahead,
            behind,
        }
    }
}
