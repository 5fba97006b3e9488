//! dsh, which installs the package into each of its profiles with its own command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use throughline_base::child::windowless;
use throughline_base::text::decode::read_text;
use throughline_engine::config::profiles;

use super::launch::{OUR_COPY, quoted};
use super::probe;
use super::report::Report;

const PACKAGE: &str = "dsh-throughline";
/// dsh makes these when they are first used.
const BUILT_IN_PROFILES: [&str; 2] = ["web", "headless"];
const SHOWN_LINES: usize = 8;

pub fn is_found() -> bool {
    which::which("dsh").is_ok() || is_set_up()
}

pub fn is_set_up() -> bool {
    existing_profiles().iter().any(|profile| source_in(profile).is_some())
}

pub fn instructions(package: &Path, profile: Option<&str>) -> String {
    let source = quoted(&format!("file:{}", package.display()));
    let command = |profile: &String| format!("dsh plugin --profile {} add {source}\n", quoted(profile));
    format!("For dsh, run:\n\n{}", chosen_profiles(profile).iter().map(command).collect::<String>())
}

pub fn write(kept_package: &Path, profile: Option<&str>, report: &mut Report) -> Result<()> {
    for profile in chosen_profiles(profile) {
        match source_in(&profile) {
            Some(source) if !source.ends_with(OUR_COPY) => {
                report.note(format!("The profile {profile} has the plugin already, from {source}."));
            }
            _ => {
                let source = format!("file:{}", kept_package.display());
                // On Windows dsh starts pnpm through a shell and does not quote its arguments.
                let source = if cfg!(windows) { quoted(&source) } else { source };
                report.files.push(manifest_of(&profile));
                plugin_command(&profile, &["add", &source, "--workspace-root"])?;
                report.note(format!("Added the plugin to the profile {profile}. Restart dsh if it is running."));
            }
        }
    }
    Ok(())
}

pub fn remove(profile: Option<&str>, report: &mut Report) -> Result<()> {
    for profile in chosen_profiles(profile) {
        match source_in(&profile) {
            Some(source) if source.ends_with(OUR_COPY) => {
                plugin_command(&profile, &["remove", PACKAGE])?;
                report.note(format!("Removed the plugin from the profile {profile}."));
            }
            Some(_) => report.note(format!(
                "Left the plugin that you added yourself. `dsh plugin --profile {profile} remove {PACKAGE}` removes it."
            )),
            None => {}
        }
    }
    if report.notes.is_empty() {
        report.note("It was not set up.");
    }
    Ok(())
}

pub fn check(profile: Option<&str>, report: &mut Report) -> Result<()> {
    let mut profiles = chosen_profiles(profile);
    profiles.retain(|profile| source_in(profile).is_some());
    if profiles.is_empty() {
        report.lacks("It is not set up: no profile has the plugin");
    }
    for profile in profiles {
        report.note(format!("The profile {profile} has the plugin."));
        // Starting dsh would open a conversation, so the profile's copy is tried through its command line.
        let script = profiles_folder().join(profile).join("node_modules").join(PACKAGE).join("bin/throughline.js");
        probe::server(&json!({"command": ["node", script, "mcp"]}), report);
    }
    Ok(())
}

fn plugin_command(profile: &str, args: &[&str]) -> Result<()> {
    let dsh = which::which("dsh").context("dsh is not on the PATH")?;
    let output = windowless(dsh).args(["plugin", "--profile", profile]).args(args).stdin(Stdio::null()).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let lines: Vec<&str> = said.lines().collect();
    let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    ensure!(output.status.success(), "`dsh plugin --profile {profile} {}` failed:\n{last}", args.join(" "));
    Ok(())
}

fn profiles_folder() -> PathBuf {
    profiles::home_of_dsh().unwrap_or_default().join("profiles")
}

fn existing_profiles() -> Vec<String> {
    let entries = fs::read_dir(profiles_folder()).into_iter().flatten().flatten();
    let profiles = entries.filter(|entry| entry.path().join("package.json").exists());
    profiles.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn chosen_profiles(named: Option<&str>) -> Vec<String> {
    if let Some(name) = named {
        return vec![name.into()];
    }
    let mut profiles = [existing_profiles(), BUILT_IN_PROFILES.map(String::from).into()].concat();
    profiles.sort();
    profiles.dedup();
    profiles
}

fn manifest_of(profile: &str) -> PathBuf {
    profiles_folder().join(profile).join("package.json")
}

/// Where the profile has the plugin from.
fn source_in(profile: &str) -> Option<String> {
    let manifest = read_text(&manifest_of(profile)).ok()?;
    let manifest: Value = serde_json::from_str(&manifest).ok()?;
    manifest["dependencies"][PACKAGE].as_str().map(|source| source.replace('\\', "/"))
}
