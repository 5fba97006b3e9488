//! Paths as people and models write them, and as we show them.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use anyhow::{Result, bail};
use regex::Regex;

use super::windows;
use crate::message;
use crate::text::pattern;

/// `path` with a leading `~` replaced by the home folder.
pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}

/// The absolute form of a typed path, without looking at the disk.
pub fn absolute(typed: &str, base: &Path) -> Result<PathBuf> {
    if cfg!(not(windows)) && windows::is_absolute(typed) {
        bail!(message!("{typed} is a Windows path, and this is not Windows. Under WSL, C:\\ is /mnt/c/.", typed));
    }
    let on_a_drive = windows::from_git_bash(typed).filter(|_| cfg!(windows));
    let mut clean = PathBuf::new();
    for component in base.join(expand_home(on_a_drive.as_deref().unwrap_or(typed))).components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            Component::CurDir => {}
            other => clean.push(other),
        }
    }
    Ok(clean)
}

/// The one name of something that exists, with symlinks resolved. On Windows it never begins with `\\?\`, however
/// long it is, so that it lies under the real paths of its folders.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    let canonical = fs::canonicalize(path)?;
    if cfg!(not(windows)) {
        return Ok(canonical);
    }
    // Without the prefix, Windows takes a name such as `notes.` or `nul` for something else.
    match canonical.to_str().map(|text| PathBuf::from(windows::without_verbatim_prefix(text))) {
        Some(plain) if std::path::absolute(&plain)? == plain => Ok(plain),
        _ => Err(io::ErrorKind::InvalidFilename.into()),
    }
}

/// `path` with symlinks resolved as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    path.ancestors()
        .find_map(|existing| {
            let mut found = real(existing).ok()?;
            found.extend(path.strip_prefix(existing).ok()?);
            Some(found)
        })
        .unwrap_or_else(|| path.to_owned())
}

/// Whether `path` is `folder` or lies under it, in any letter case that the file system takes for the same.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let (text, folder_len) = (path.as_os_str().as_encoded_bytes(), folder.as_os_str().len());
    if text.len() < folder_len || text.get(folder_len).is_some_and(|&next| !std::path::is_separator(next.into())) {
        return folder.parent().is_none() && path.starts_with(folder);
    }
    let Some(head) = path.ancestors().find(|head| head.as_os_str().len() == folder_len) else { return false };
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    head == folder || (lower(head) == lower(folder) && is_same_file(head, folder))
}

#[cfg(unix)]
fn is_same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    identity(one).is_some_and(|found| Some(found) == identity(other))
}

#[cfg(not(unix))]
fn is_same_file(one: &Path, other: &Path) -> bool {
    resolved(one) == resolved(other)
}

/// `path` relative to `root` with `/`, if it lies under it. The root itself is the empty string.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    if cfg!(windows) {
        return windows::relative(root.to_str()?, path.to_str()?);
    }
    path.strip_prefix(root).ok()?.to_str().map(String::from)
}

/// Whether `path`, joined to a folder, names something in it. It does not look at the disk, and so not for links.
pub fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The path of a citation such as `cart.js:12-20` or `cart.js#L12`.
pub fn without_lines(cited: &str) -> &str {
    static LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?::|#L)[0-9]+(?:[-:]L?[0-9]+)?$"));
    LINES.find(cited).map_or(cited, |lines| &cited[..lines.start()])
}

/// The last part of a `/`-separated path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_against_the_base() {
        let path = absolute("../docs/./a b.md", Path::new("/shop/src")).unwrap();
        assert_eq!(relative(Path::new("/shop"), &path).as_deref(), Some("docs/a b.md"));
        assert_eq!(relative(Path::new("/sho"), &path), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn letter_case_counts_only_where_the_file_system_tells_it_apart() {
        let temp = tempfile::tempdir().unwrap();
        let at = |name: &str| temp.path().join(name);
        ["keys", "Keys", "keys2"].iter().for_each(|name| std::fs::create_dir(at(name)).unwrap());
        // Two spellings of one folder, as a file system that ignores case has.
        std::os::unix::fs::symlink(at("keys"), at("KEYS")).unwrap();
        let within =
            ["keys", "keys/a", "KEYS/a", "Keys/a", "keys2/a", ""].map(|name| is_within(&at(name), &at("keys")));
        assert_eq!(within, [true, true, true, false, false, false]);
        assert!(is_within(&at("keys"), Path::new("/")));
    }
}
