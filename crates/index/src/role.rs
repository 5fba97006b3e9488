//! What a file is for, judged by its path. Ranking prefers the thing itself to its tests and copies.

use serde::{Deserialize, Serialize};
use throughline_base::text::terms::word_parts;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Main,
    /// Type declarations and compatibility shims.
    Support,
    Example,
    Test,
    History,
    Translation,
    /// Other people's code, and generated code.
    Vendored,
}

impl Role {
    pub fn of(path: &str, is_document: bool) -> Role {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        Role::of_folders(folders, is_document).max(of_name(name, is_document))
    }

    /// As far as the folders that a file lies in tell.
    pub(crate) fn of_folders(folders: &str, is_document: bool) -> Role {
        let by_folder = folders.to_lowercase().split('/').map(|folder| of_folder(folder, is_document)).max();
        // Deeper down, these are as often a part of the product.
        let by_top = match folders.split('/').next() {
            Some("testing") => Role::Test,
            Some("doc" | "docs") if !is_document => Role::Example,
            _ => Role::Main,
        };
        by_folder.unwrap_or_default().max(by_top)
    }
}

fn of_folder(folder: &str, is_document: bool) -> Role {
    match folder.trim_matches('_') {
        "node_modules" | "vendor" | "vendored" | "third_party" | "thirdparty" | "site-packages" | "generated" => {
            Role::Vendored
        }
        "releases" | "changelog" | "changelogs" | "changes" | "release-notes" | ".changeset" if is_document => {
            Role::History
        }
        // A folder of written specifications is documentation.
        "spec" | "specs" if is_document => Role::Main,
        "test" | "tests" | "spec" | "specs" | "testdata" | "fixtures" | "mocks" | "snapshots" | "e2e" | "fuzz"
        | "bench" | "benches" | "benchmark" | "benchmarks" => Role::Test,
        "example" | "examples" | "samples" | "demo" | "demos" | "docs_src" => Role::Example,
        "compat" | "legacy" | "deprecated" => Role::Support,
        other if other.ends_with(".tests") || other.ends_with("_tests") || other.ends_with("-tests") => Role::Test,
        _ => Role::Main,
    }
}

fn of_name(name: &str, is_document: bool) -> Role {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let words = word_parts(&stem.replace(['.', '-', ' '], "_"));
    let (first, last) = (words.first().map_or("", String::as_str), words.last().map_or("", String::as_str));
    if is_document {
        let history = ["changelog", "changes", "history", "news", "release", "releases", "upgrading"];
        return if history.contains(&first) { Role::History } else { Role::Main };
    }
    match (first, last, extension.to_lowercase().as_str()) {
        (_, _, "po" | "pot" | "xlf" | "xliff") => Role::Translation,
        (_, "pb" | "pb2" | "generated", _) => Role::Vendored,
        ("test" | "conftest", _, _) | (_, "test" | "tests", _) | (_, _, "snap") => Role::Test,
        (_, "spec", _) if words.len() > 1 && !stem.ends_with("Spec") => Role::Test,
        (_, "d", "ts" | "mts" | "cts") | (_, _, "pyi") => Role::Support,
        _ => Role::Main,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_of_the_path_decide() {
        for (path, is_document, expected) in [
            ("src/contest/latest.py", false, Role::Main),
            ("src/history.ts", false, Role::Main),
            ("spec/protocol.md", true, Role::Main),
            ("src/__tests__/cart.js", false, Role::Test),
            ("cart_test.go", false, Role::Test),
            ("src/CartTests.cs", false, Role::Test),
            ("testing/cart.py", false, Role::Test),
            ("shop/testing/client.py", false, Role::Main),
            ("docs/conf.py", false, Role::Example),
            ("index.d.ts", false, Role::Support),
            ("CHANGELOG.md", true, Role::History),
            ("vendor/lib/test/a.c", false, Role::Vendored),
        ] {
            assert_eq!(Role::of(path, is_document), expected, "{path}");
        }
    }
}
