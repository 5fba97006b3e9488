//! What a project can be recognised by, without writing anything into it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::{git, git_files};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Fingerprint {
    /// The main checkout, also when seen from another worktree.
    pub path: PathBuf,
    /// See [`folder_mark`].
    pub folder_mark: Option<String>,
    pub repository: Option<Repository>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Repository {
    /// The [`folder_mark`] of the git folder.
    pub mark: Option<String>,
    /// Changes when the fields below may have; they cost a run of git each.
    pub stamp: String,
    /// Where the history begins; in a shallow clone, where it is cut. `None` before the first commit.
    pub first_commit: Option<String>,
    /// `origin` as host and path, so that its SSH and HTTPS forms agree and no password is kept.
    pub remote: Option<String>,
}

impl Fingerprint {
    /// What the file system alone tells about the checkout at `root`.
    pub fn glance(root: &Path) -> Fingerprint {
        let git_dir = git::common_dir(root);
        let path = match &git_dir {
            Some(dir) if dir.ends_with(".git") => dir.parent().unwrap_or(root),
            Some(bare) => bare,
            None => root,
        };
        let repository = git_dir.as_ref().map(|dir| {
            let changed = |name| fs::metadata(dir.join(name)).and_then(|file| file.modified()).ok();
            let times = ["config", "shallow"].map(|name| changed(name)?.duration_since(UNIX_EPOCH).ok());
            let has_branch = git_files::has_loose_branch(dir);
            Repository { mark: folder_mark(dir), stamp: format!("{times:?} {has_branch}"), ..Repository::default() }
        });
        Fingerprint { path: path.to_owned(), folder_mark: folder_mark(path), repository }
    }

    /// Adds what only git can tell.
    pub fn ask_git(&mut self, root: &Path) {
        let Some(repository) = &mut self.repository else { return };
        let first_line = |args: &[&str]| Some(git::output(root, args)?.lines().next()?.to_owned());
        repository.first_commit = first_line(&["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"]);
        // git may be missing, or refuse a folder that belongs to another user.
        let url = first_line(&["config", "--get", "remote.origin.url"]);
        let url = url.or_else(|| git_files::origin_url(&git::common_dir(root)?));
        repository.remote = url.map(|url| remote_name(&url));
    }

    /// Whether git should be able to name a first commit. If it could not, it is worth asking again.
    pub fn may_have_commits(&self) -> bool {
        let dir = || git::common_dir(&self.path).unwrap_or_else(|| self.path.clone());
        self.repository.is_some() && git_files::has_refs(&dir())
    }

    pub fn first_commit(&self) -> Option<&str> {
        self.repository.as_ref()?.first_commit.as_deref()
    }

    pub fn remote(&self) -> Option<&str> {
        self.repository.as_ref()?.remote.as_deref()
    }

    /// The mark of what makes this a project: its git folder, or without one the folder itself.
    pub fn mark(&self) -> Option<&str> {
        self.repository.as_ref().map_or(&self.folder_mark, |repository| &repository.mark).as_deref()
    }
}

/// Tells this very folder from any other, also after a move. Inode numbers alone are reused at once,
/// so there is no mark where the file system keeps no time of birth.
pub fn folder_mark(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some(format!("{inode}@{}", born.as_nanos()))
}

fn remote_name(url: &str) -> String {
    let url = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    if Path::new(url).is_absolute() {
        return url.to_owned();
    }
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let address = address.rsplit_once('@').map_or(address, |(_, address)| address);
    if address.starts_with('/') { address.to_owned() } else { address.replacen(':', "/", 1).to_lowercase() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_one_remote_agree_and_lose_their_password() {
        for url in
            ["git@example.com:Acme/shop.git", "https://me:pw@example.com/acme/shop/", "ssh://example.com/acme/shop"]
        {
            assert_eq!(remote_name(url), "example.com/acme/shop");
        }
    }
}
