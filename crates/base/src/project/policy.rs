//! Which folders may be a project, and which are never read.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::paths::{expand_home, is_within, resolved};
use super::private;
use crate::message;
use crate::message::Message;

const SYSTEM_FOLDERS: &str = "/tmp /var/tmp /dev/shm /usr /usr/local /opt /opt/homebrew /opt/local /etc /var /bin /sbin \
    /dev /proc /sys /run /System /Library /Applications /private /nix /home /Users /home/linuxbrew/.linuxbrew";
const SYSTEM_VARIABLES: [&str; 5] =
    ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData", "HOMEBREW_PREFIX"];
const HOME_FOLDERS: [&str; 4] = ["Library", "Applications", ".Trash", "AppData"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub allow_unsafe_roots: bool,
    pub roots: Lists,
    /// What is wrong with a file that holds more of these lists. No folder is allowed until it is repaired.
    #[serde(skip)]
    pub unreadable_lists: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lists {
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub exclude: Vec<String>,
}

impl Lists {
    /// Entries that are ignored, because there is nothing for them to be relative to.
    pub fn relative_entries(&self) -> impl Iterator<Item = &String> {
        [&self.allow, &self.deny, &self.exclude].into_iter().flatten().filter(|entry| !expand_home(entry).is_absolute())
    }
}

/// The settings with every path resolved, so that a symlink cannot get around them.
#[derive(Debug)]
pub struct Policy {
    allow: Vec<PathBuf>,
    deny: Vec<PathBuf>,
    /// All that is never read: `roots.exclude`, and the private paths.
    pub exclude: Vec<PathBuf>,
    private: Vec<(PathBuf, &'static str)>,
    too_broad: Vec<PathBuf>,
    unreadable_lists: Option<String>,
}

impl Policy {
    pub fn new(settings: &Settings) -> Policy {
        let listed = |entries: &[String]| resolve_all(entries.iter().map(|entry| expand_home(entry)));
        let allow = listed(&settings.roots.allow);
        let mut private = Vec::from_iter(private::paths().into_iter().map(|(path, reason)| (resolved(&path), reason)));
        private.retain(|(path, _)| !has(&allow, path));
        let mut exclude = listed(&settings.roots.exclude);
        exclude.extend(private.iter().map(|(path, _)| path.clone()));
        // The list is part of an index's name, so every way in must give the same one.
        exclude.sort();
        exclude.dedup();
        Policy {
            allow,
            deny: listed(&settings.roots.deny),
            exclude,
            private,
            unreadable_lists: settings.unreadable_lists.clone(),
            too_broad: if settings.allow_unsafe_roots { Vec::new() } else { resolve_all(broad_folders()) },
        }
    }

    /// Whether `folder` holds far more than one project, so that a marker in it means nothing.
    pub fn is_too_broad(&self, folder: &Path) -> bool {
        folder.parent().is_none() || (has(&self.too_broad, folder) && !has(&self.allow, folder))
    }

    /// `path` must be absolute and resolved.
    pub fn check_not_excluded(&self, path: &Path) -> Result<()> {
        if let Some(problem) = &self.unreadable_lists {
            bail!(message!(
                "It is not known which folders `roots` keeps out, until this is repaired: {problem}.",
                problem = Message::kept(problem)
            ));
        }
        let listed = self.private.iter().find(|(private, _)| is_within(path, private));
        let private = listed.map(|(private, reason)| (&**private, *reason)).or_else(|| private::named_above(path));
        if let Some((private, reason)) = private {
            bail!(message!(
                "{path} is refused: {private} is private and never indexed, as {reason}.",
                path,
                private,
                reason = Message::kept(reason)
            ));
        }
        match self.exclude.iter().find(|excluded| is_within(path, excluded)) {
            Some(excluded) => bail!(message!("{path} is refused: roots.exclude lists {excluded}.", path, excluded)),
            None => Ok(()),
        }
    }

    pub fn check_root(&self, root: &Path) -> Result<()> {
        self.check_not_excluded(root)?;
        if has(&self.deny, root) {
            bail!(message!("{path} is refused as a project: roots.deny lists it.", path = root));
        } else if root.parent().is_none() {
            bail!(message!(
                "{path} is refused as a project: it is the root of the file system. Use a project folder.",
                path = root
            ));
        } else if self.is_too_broad(root) {
            bail!(message!(
                "{path} is refused as a project: a home, temporary or system folder is an unsafe root. \
                 Use a project folder, or list this one under roots.allow.",
                path = root
            ));
        }
        Ok(())
    }
}

fn has(folders: &[PathBuf], folder: &Path) -> bool {
    folders.iter().any(|listed| is_within(folder, listed) && is_within(listed, folder))
}

fn resolve_all(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter(|path| path.is_absolute()).map(|path| resolved(&path)).collect()
}

fn broad_folders() -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = SYSTEM_FOLDERS.split_whitespace().map(PathBuf::from).collect();
    folders.push(env::temp_dir());
    folders.extend(SYSTEM_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from));
    if let Some(home) = env::home_dir() {
        folders.extend(HOME_FOLDERS.map(|name| home.join(name)));
        folders.extend(resolved(&home).ancestors().map(Path::to_owned));
    }
    folders
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(settings: serde_json::Value, root: &Path) -> String {
        let policy = Policy::new(&serde_json::from_value(settings).unwrap());
        policy.check_root(&resolved(root)).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn exclude_beats_deny_beats_allow_beats_the_built_in_list() {
        let temp = env::temp_dir();
        assert!(refusal(json!({}), &temp).contains("roots.allow"));
        assert_eq!(refusal(json!({}), &temp.join("shop")), "");
        assert_eq!(refusal(json!({"allowUnsafeRoots": true}), &temp), "");
        assert_eq!(refusal(json!({"roots": {"allow": [temp]}}), &temp), "");
        assert!(refusal(json!({"roots": {"allow": [temp], "deny": [temp]}}), &temp).contains("roots.deny"));
        assert!(refusal(json!({"roots": {"exclude": [temp]}}), &temp.join("shop")).contains("roots.exclude"));
    }

    #[test]
    fn the_file_system_root_is_never_allowed() {
        let settings = json!({"allowUnsafeRoots": true, "roots": {"allow": ["/"]}});
        assert!(refusal(settings, Path::new("/")).contains("root of the file system"));
    }
}
