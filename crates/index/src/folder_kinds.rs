//! The folders that a scan does not treat as ordinary ones.

use std::path::Path;

use throughline_base::project::git;

/// Version control's own data, and stores of memory, which reach a model only under the trust rules.
pub const NEVER_ENTERED: [&str; 6] = [".git", ".hg", ".svn", ".jj", ".dsh-project-memory", ".throughline"];

/// What Python and conda put in an environment, and cargo, pytest and others in a cache.
pub const DEPENDENCY_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
/// Names that tools have reserved. Those that people use too, such as `build` and `vendor`, are not among them.
pub const DEPENDENCY_FOLDERS: [&str; 13] = [
    "node_modules",
    "bower_components",
    "site-packages",
    "__pycache__",
    ".pnpm-store",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".gradle",
    ".dart_tool",
    ".stack-work",
    ".terraform",
    ".zig-cache",
];

/// What every git folder holds, whatever it is called.
pub const GIT_FOLDER_MARKS: [&str; 3] = ["HEAD", "objects", "refs"];

/// Whether `folder` is the top of a clone, a submodule or a worktree. To git, an empty or dangling `.git` makes none.
pub fn is_checkout(folder: &Path) -> bool {
    git::own_dir(folder).is_some_and(|own| own.join("HEAD").exists())
}
