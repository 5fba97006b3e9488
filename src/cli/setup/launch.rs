//! How an agent starts our command line.
//!
//! The paths of Node and of the package change with an upgrade. So settings name `node` alone, and a launcher in the
//! data folder, which finds the package. A copy of the package lies beside it, for when no other is left.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde_json::Value;
use throughline_base::project::home::{Home, create_private_dir};
use throughline_base::project::paths;
use throughline_base::text::decode::read_text;

use super::file::write_whole;

pub const LAUNCHER: &str = "throughline.cjs";
/// How the path of the copy ends.
pub const OUR_COPY: &str = "/agents/package";
const ADDON: &str = "throughline.node";
const MANIFEST: &str = "package.json";

/// The installation that is running.
pub struct Package {
    /// The file that Node was given, which may be a link.
    pub script: PathBuf,
    /// It may belong to another package, that of the platform.
    pub addon: Option<PathBuf>,
}

impl Package {
    pub fn folder(&self) -> PathBuf {
        paths::resolved(&self.script).ancestors().nth(2).map(Path::to_owned).unwrap_or_default()
    }
}

pub struct Launch {
    script: String,
    profile: Option<String>,
}

impl Launch {
    pub fn new(script: &Path, profile: Option<&str>) -> Launch {
        let script = script.to_string_lossy();
        // Every shell on Windows takes forward slashes, and Git Bash takes no others.
        let script = if cfg!(windows) { script.replace('\\', "/") } else { script.into() };
        Launch { script, profile: profile.map(String::from) }
    }

    /// Node's arguments for ours.
    pub fn args(&self, ours: &[&str]) -> Vec<String> {
        let mut args = vec![&*self.script];
        args.extend(ours);
        args.extend(self.profile.iter().flat_map(|name| ["--profile", name]));
        args.into_iter().map(String::from).collect()
    }

    /// The program and its arguments.
    pub fn words(&self, ours: &[&str]) -> Vec<String> {
        [vec!["node".into()], self.args(ours)].concat()
    }

    /// For a shell.
    pub fn line(&self, ours: &[&str]) -> String {
        self.words(ours).iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

pub fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "/._-:@+".contains(c)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

fn folder(home: &Home) -> PathBuf {
    home.data.join("agents")
}

pub fn launcher(home: &Home) -> PathBuf {
    folder(home).join(LAUNCHER)
}

pub fn kept_package(home: &Home) -> PathBuf {
    folder(home).join("package")
}

pub fn install(package: &Package, home: &Home) -> Result<()> {
    let (source, folder) = (package.folder(), folder(home));
    let write = || {
        create_private_dir(&folder)?;
        if source != paths::resolved(&kept_package(home)) {
            keep_a_copy(package, &kept_package(home))?;
            write_whole(&folder.join("installed.txt"), &package.script.to_string_lossy())?;
        }
        write_whole(&launcher(home), &fs::read_to_string(source.join("bin").join("launcher.js"))?)
    };
    write().with_context(|| format!("The launcher cannot be put in {}", folder.display()))
}

/// Notes `more_users`, and deletes the launcher and the copy once no settings file names them. They are listed and not
/// looked for, because a variable such as `CODEX_HOME` gives one agent several sets of settings.
pub fn keep_while_used(home: &Home, more_users: impl Iterator<Item = PathBuf>) -> Result<()> {
    let list = folder(home).join("used-by.json");
    let listed = fs::read(&list).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut users: BTreeSet<PathBuf> = listed.unwrap_or_default();
    users.extend(more_users);
    let names_them = |text: String| text.contains(LAUNCHER) || text.replace(r"\\", "/").contains(OUR_COPY);
    users.retain(|file| read_text(file).is_ok_and(names_them));
    if !users.is_empty() {
        return Ok(write_whole(&list, &serde_json::to_string(&users)?)?);
    }
    match fs::remove_dir_all(folder(home)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("{} cannot be deleted. Close the agents", folder(home).display())),
    }
}

/// The copy carries its own addon, and has nothing that a package manager would run or fetch.
fn keep_a_copy(package: &Package, target: &Path) -> io::Result<()> {
    let source = package.folder();
    let mut manifest: serde_json::Map<String, Value> = serde_json::from_slice(&fs::read(source.join(MANIFEST))?)?;
    manifest.retain(|name, _| name != "scripts" && !name.ends_with("Dependencies"));
    let manifest = Value::Object(manifest);

    let scratch = tempfile::tempdir_in(target.with_file_name(""))?;
    let staged = scratch.path().join("new");
    fs::create_dir(&staged)?;
    fs::write(staged.join(MANIFEST), format!("{manifest:#}\n"))?;
    for name in manifest["files"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if name != ADDON && source.join(name).exists() {
            copy_tree(&source.join(name), &staged.join(name))?;
        }
    }
    // A second name for the same file takes no room, but Windows would not delete it while any of its names is loaded.
    let addon = paths::resolved(package.addon.as_ref().unwrap_or(&source.join(ADDON)));
    if cfg!(windows) || fs::hard_link(&addon, staged.join(ADDON)).is_err() {
        fs::copy(&addon, staged.join(ADDON))?;
    }

    if target.exists() {
        fs::rename(target, scratch.path().join("old"))?;
    }
    fs::rename(staged, target)
}

fn copy_tree(source: &Path, target: &Path) -> io::Result<()> {
    if !source.is_dir() {
        return fs::copy(source, target).map(drop);
    }
    fs::create_dir_all(target)?;
    for entry in fs::read_dir(source)? {
        let name = entry?.file_name();
        copy_tree(&source.join(&name), &target.join(&name))?;
    }
    Ok(())
}
