//! The one answer to "which checkout is this?".

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::paths;
use super::policy::Policy;
use crate::message;

const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".svn"];
const MANIFESTS: [&str; 6] = ["package.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt", "pom.xml"];

/// The real path of a folder that has to exist.
pub fn existing_folder(path: &Path) -> Result<PathBuf> {
    let folder =
        paths::real(path).with_context(|| message!("The folder {path} does not exist or cannot be opened", path))?;
    ensure!(folder.is_dir(), message!("{path} is a file, not a folder.", path));
    Ok(folder)
}

/// The checkout that holds `folder`, or the folder itself when nothing marks one.
pub fn checkout_of(folder: &Path, policy: &Policy) -> Result<PathBuf> {
    let folder = existing_folder(folder)?;
    policy.check_not_excluded(&folder)?;
    let root = marked_root(&folder, policy).unwrap_or(&folder);
    policy.check_root(root)?;
    Ok(root.to_owned())
}

/// The nearest folder at or above `folder` under version control, else the nearest with a manifest.
pub fn marked_root<'a>(folder: &'a Path, policy: &Policy) -> Option<&'a Path> {
    let nearest = |markers: &[&str]| {
        let mut candidates = folder.ancestors().take_while(|candidate| !policy.is_too_broad(candidate));
        candidates.find(|candidate| markers.iter().any(|marker| candidate.join(marker).exists()))
    };
    nearest(&VERSION_CONTROL).or_else(|| nearest(&MANIFESTS))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_repository_beats_a_nearer_manifest() {
        let temp = tempfile::tempdir().unwrap();
        let top = paths::real(temp.path()).unwrap();
        let deep = top.join("packages/ui/src");
        fs::create_dir_all(&deep).unwrap();
        let found = || checkout_of(&deep, &Policy::new(&Default::default())).unwrap();
        assert_eq!(found(), deep);
        fs::write(top.join("packages/ui/package.json"), "{}").unwrap();
        assert_eq!(found(), top.join("packages/ui"));
        fs::create_dir(top.join(".git")).unwrap();
        assert_eq!(found(), top);
    }
}
