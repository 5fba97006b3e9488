//! Which checkout is meant once a conversation has changed its working folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::policy::Policy;
use super::{git, root};

/// The checkout whose tasks and insights a conversation has, now that it is in `current`.
///
/// That is the one it started in, or another worktree of the same repository. A visit to a scratch folder, a submodule
/// or another repository must not cost it its task and its holds. Only a conversation that started outside any project
/// takes the one that it finds.
pub fn own_checkout(current: &Path, started_in: Option<&Path>, policy: &Policy) -> Result<PathBuf> {
    let first = started_in.filter(|folder| *folder != current).map(|folder| root::checkout_of(folder, policy));
    let Some(Ok(first)) = first else { return root::checkout_of(current, policy) };
    let (Some(repository), Ok(current)) = (git::common_dir(&first), root::existing_folder(current)) else {
        return Ok(first);
    };
    // Not only the nearest checkout, because `current` may be in a submodule of the worktree.
    match current.ancestors().find(|folder| git::common_dir(folder).as_ref() == Some(&repository)) {
        Some(worktree) => root::checkout_of(worktree, policy).or(Ok(first)),
        None => Ok(first),
    }
}

/// The git checkout that holds `folder`, if there is one that may be used.
pub fn repository_at(folder: &Path, policy: &Policy) -> Option<PathBuf> {
    if !folder.is_absolute() {
        return None;
    }
    root::checkout_of(folder, policy).ok().filter(|root| root.join(".git").exists())
}
