//! One of an agent's settings files, read and written as its user keeps it.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use throughline_base::in_use;
use throughline_base::project::home::in_plain_words;
use throughline_base::project::paths;

const BACKUP_SUFFIX: &str = ".throughline.bak";
const BYTE_ORDER_MARK: char = '\u{FEFF}';

#[derive(Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// What we keep in it, to follow "for".
    pub purpose: &'static str,
    /// With `\n` line ends and no byte-order mark. Empty if there is no file, or is to be none.
    pub text: String,
    /// The agent takes it for broken if it has a comment.
    is_strict_json: bool,
    /// Exactly what is on the disk.
    saved: Option<String>,
}

impl SettingsFile {
    /// Reads nothing.
    pub fn at(path: PathBuf, purpose: &'static str) -> SettingsFile {
        SettingsFile { path, purpose, text: String::new(), is_strict_json: false, saved: None }
    }

    pub fn in_strict_json(self) -> SettingsFile {
        SettingsFile { is_strict_json: true, ..self }
    }

    /// Why the agent would not read a file that we can.
    pub fn flaw(&self) -> Option<String> {
        if !self.is_strict_json || self.text.trim().is_empty() {
            return None;
        }
        let line = serde_json::from_str::<serde_json::Value>(&self.text).err()?.line();
        Some(format!("The agent ignores {} until the comment or spare comma near line {line} is gone.", self.name()))
    }

    pub fn read(&self) -> Result<SettingsFile> {
        self.read_from(&self.path)
    }

    /// The file as it was before it was set up.
    pub fn read_backup(&self) -> Result<SettingsFile> {
        self.read_from(&self.backup())
    }

    fn read_from(&self, source: &Path) -> Result<SettingsFile> {
        let saved = match fs::read_to_string(source) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("{} cannot be read", shown(source)))?),
        };
        Ok(SettingsFile { text: plain(saved.as_deref()), saved, ..self.clone() })
    }

    pub fn name(&self) -> String {
        shown(&self.path)
    }

    pub fn exists(&self) -> bool {
        self.saved.is_some()
    }

    pub fn is_changed(&self) -> bool {
        self.text != plain(self.saved.as_deref())
    }

    pub fn backup(&self) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(BACKUP_SUFFIX);
        name.into()
    }

    /// Replacing a file needs only its folder to be writable, so the file's own flag has to be honoured here.
    pub fn ensure_writable(&self) -> Result<()> {
        let is_read_only = fs::metadata(&self.path).is_ok_and(|metadata| metadata.permissions().readonly());
        ensure!(
            !is_read_only,
            "{} is read-only. `throughline setup` without --write prints what it needs",
            self.name()
        );
        Ok(())
    }

    /// The copy is as private as the file, which may hold keys.
    pub fn back_up(&self) -> Result<()> {
        let backup = self.backup();
        fs::copy(&self.path, &backup).map(drop).map_err(|error| unwritable(&backup, &error))
    }

    /// Writes `text` with the line ends and byte-order mark that the file has.
    pub fn save(&self) -> Result<()> {
        let saved = self.saved.as_deref().unwrap_or_default();
        let mut text = if saved.contains("\r\n") { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        if saved.starts_with(BYTE_ORDER_MARK) {
            text.insert(0, BYTE_ORDER_MARK);
        }
        self.replace_with(Some(&*text).filter(|_| !self.text.is_empty()))
    }

    /// Puts back the very bytes of `original`, or deletes the file if there was none.
    pub fn restore(&self, original: &SettingsFile) -> Result<()> {
        self.replace_with(original.saved.as_deref())
    }

    fn replace_with(&self, text: Option<&str>) -> Result<()> {
        // A running agent writes its own settings too.
        ensure!(
            self.read()?.saved == self.saved,
            "{} has just been changed by another program. Try again",
            self.name()
        );
        let target = link_target(&self.path);
        let written = match text {
            Some(text) => write_whole(&target, text),
            None => fs::remove_file(&target),
        };
        written.map_err(|error| unwritable(&self.path, &error))
    }
}

/// The folder that `variable` names, or else `usual` in the home folder.
pub fn folder(variable: &str, usual: &str) -> PathBuf {
    named_by(variable).unwrap_or_else(|| in_home(usual))
}

pub fn named_by(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

pub fn in_home(name: &str) -> PathBuf {
    paths::expand_home(&format!("~/{name}"))
}

/// With `~` for the home folder.
pub fn shown(path: &Path) -> String {
    paths::relative(&in_home(""), path).map_or_else(|| path.display().to_string(), |rest| format!("~/{rest}"))
}

/// No reader ever sees half of it. A new file is private, and an old one keeps its permissions.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file().sync_all()?;
    in_use::persist(staged, path)
}

/// A link into a repository of dotfiles stays a link, even if its target has yet to be made.
fn link_target(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => paths::resolved(&path.with_file_name("").join(target)),
        Err(_) => path.to_owned(),
    }
}

fn plain(saved: Option<&str>) -> String {
    saved.unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n")
}

fn unwritable(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!("{} cannot be written: {}", shown(path), in_plain_words(error))
}
