//! Says what a search has not looked at, so that "no match" is not taken for "not there".

use throughline_base::text::clip;

use crate::format::Skip;
use crate::snapshot::Snapshot;

const MAX_NAMED: usize = 3;
const MAX_PATH_CHARS: usize = 80;
/// The likeliest to hold what was looked for come first.
const KINDS: [(Skip, &str); 7] = [
    (Skip::Symlink, "symbolic links"),
    (Skip::Worktree, "other worktrees"),
    (Skip::Dependencies, "dependencies and caches"),
    (Skip::Secret, "files that may hold secrets"),
    (Skip::Minified, "minified files"),
    (Skip::Lock, "lock files"),
    (Skip::Binary, "binary files"),
];

impl Snapshot {
    /// The files and folders that are left out on purpose, by kind, with the first few of each.
    pub fn unsearched(&self) -> String {
        let mut parts = vec!["what git ignores".to_owned()];
        for (kind, label) in &KINDS {
            let of_kind = self.files.iter().filter(|file| file.skipped.as_ref() == Some(kind));
            let mut paths: Vec<&str> = of_kind.map(|file| file.path.as_str()).collect();
            paths.sort_by_cached_key(|path| (path.matches('/').count(), *path));
            let named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| clip(path, MAX_PATH_CHARS)).collect();
            match paths.len() {
                0 => {}
                1..=MAX_NAMED => parts.push(format!("{label} ({})", named.join(", "))),
                all => parts.push(format!("{label} ({} and {} more)", named.join(", "), all - MAX_NAMED)),
            }
        }
        parts.join("; ")
    }
}
