//! What is the same for every agent that is connected through settings files.

use std::fs;

use anyhow::{Context, Result};

use super::file::{SettingsFile, shown};
use super::launch::{LAUNCHER, Launch};
use super::report::Report;

/// The name of our MCP server in every agent.
pub const SERVER: &str = "throughline";

/// Each method gets the agent's files in the order of [`Client::files`], and none of them touches the disk.
pub trait Client {
    fn is_found(&self) -> bool;

    fn files(&self) -> Vec<SettingsFile>;

    /// Adds our entries, or brings them up to date.
    fn add(&self, files: &mut [SettingsFile], launch: &Launch) -> Result<()>;

    /// Takes our entries out. `originals` tell which of the rest the user had before.
    fn remove(&self, files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()>;

    /// Tries what the files say, whoever wrote it.
    fn check(&self, files: &[SettingsFile], report: &mut Report) -> Result<()>;

    /// Does what the user would otherwise do in the agent after [`Client::add`].
    fn activate(&self, _files: &mut [SettingsFile]) -> Result<()> {
        Ok(())
    }
}

pub fn examples(client: &dyn Client, launch: &Launch) -> Result<Vec<SettingsFile>> {
    let mut files = client.files();
    client.add(&mut files, launch)?;
    Ok(files)
}

/// A file that cannot be parsed counts if it names our launcher.
pub fn is_set_up(client: &dyn Client) -> bool {
    let mut files: Vec<_> = client.files().into_iter().map(|file| file.read().unwrap_or(file)).collect();
    files.iter().any(|file| file.text.contains(LAUNCHER))
        || (client.remove(&mut files, &client.files()).is_ok() && files.iter().any(SettingsFile::is_changed))
}

pub fn check(client: &dyn Client, report: &mut Report) -> Result<()> {
    let files = read(client)?;
    client.check(&files, report)?;
    files.iter().filter_map(SettingsFile::flaw).for_each(|flaw| report.problem(flaw));
    Ok(())
}

pub fn write(client: &dyn Client, launch: &Launch, report: &mut Report) -> Result<()> {
    let plan = || {
        let before = read(client)?;
        let after = set_up(client, before.clone(), launch)?;
        ensure_writable(&after).map(|()| (before, after))
    };
    let (before, after) = plan().context("Nothing was changed")?;
    report.files.extend(after.iter().map(|file| file.path.clone()));
    for (old, new) in before.iter().zip(&after).filter(|(_, new)| new.is_changed()) {
        let mut note =
            format!("{} {}, for {}.", if old.exists() { "Changed" } else { "Made" }, new.name(), new.purpose);
        if !old.exists() {
            // It would be taken for the original of the new file.
            let _ = fs::remove_file(old.backup());
        } else if !old.text.contains(LAUNCHER) {
            old.back_up()?;
            note += &format!(" The backup is {}.", shown(&old.backup()));
        }
        new.save()?;
        report.note(note);
    }
    report.note(if report.notes.is_empty() { "It was set up already." } else { "Restart it if it is running." });
    report.notes.extend(after.iter().filter_map(SettingsFile::flaw));
    Ok(())
}

pub fn remove(client: &dyn Client, launch: &Launch, report: &mut Report) -> Result<()> {
    let plan = || {
        let current = read(client)?;
        let originals: Vec<_> = current.iter().map(SettingsFile::read_backup).collect::<Result<_>>()?;
        let mut cleaned = current.clone();
        client.remove(&mut cleaned, &originals)?;
        ensure_writable(&cleaned).map(|()| (current, originals, cleaned))
    };
    let (current, originals, cleaned) = plan().context("Nothing was changed")?;
    let as_written = set_up(client, originals.clone(), launch)?;
    // An original that was set up by hand has entries of ours too, and so is nothing to go back to.
    let mut cleaned_originals = originals.clone();
    client.remove(&mut cleaned_originals, &originals)?;

    for (at, file) in cleaned.iter().enumerate().filter(|(_, file)| file.is_changed()) {
        let (original, was_set_up_by_hand) = (&originals[at], cleaned_originals[at].is_changed());
        let is_untouched = current[at].text == as_written[at].text && !was_set_up_by_hand;
        let holds_nothing = !original.exists() && file.text.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_untouched || holds_nothing {
            file.restore(original)?;
            report.note(format!("{} {}.", if original.exists() { "Restored" } else { "Deleted" }, file.name()));
        } else {
            file.save()?;
            report.note(format!("Took Throughline out of {}, and kept the rest.", file.name()));
        }
        if !was_set_up_by_hand {
            let _ = fs::remove_file(file.backup());
        }
    }
    if report.notes.is_empty() {
        report.note("It was not set up.");
    }
    Ok(())
}

fn read(client: &dyn Client) -> Result<Vec<SettingsFile>> {
    client.files().iter().map(SettingsFile::read).collect()
}

pub(super) fn set_up(client: &dyn Client, mut files: Vec<SettingsFile>, launch: &Launch) -> Result<Vec<SettingsFile>> {
    client.add(&mut files, launch)?;
    client.activate(&mut files)?;
    Ok(files)
}

fn ensure_writable(files: &[SettingsFile]) -> Result<()> {
    files.iter().filter(|file| file.is_changed()).try_for_each(SettingsFile::ensure_writable)
}
