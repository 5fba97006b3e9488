//! OpenCode, whose hooks are the functions of a plugin.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::client::{Client, SERVER};
use super::file::{self, SettingsFile};
use super::json::{merge_at, object_at, remove_at};
use super::launch::Launch;
use super::probe;
use super::report::Report;
use crate::cli::mcp;

const PLUGIN: &str = include_str!("../../../plugin/opencode.js");
/// The start of the plugin's line that says how to run us.
const COMMAND_LINE: &str = "const COMMAND = ";
const ENTRY: [&str; 2] = ["mcp", SERVER];

pub struct OpenCode;

impl Client for OpenCode {
    fn is_found(&self) -> bool {
        folder().exists() || which::which("opencode").is_ok()
    }

    fn files(&self) -> Vec<SettingsFile> {
        // OpenCode merges the two, and either may have been made after the other was set up.
        let [plain, commented] = ["opencode.json", "opencode.jsonc"].map(|name| folder().join(name));
        let is_in_plain = std::fs::read_to_string(&plain).is_ok_and(|text| text.contains(&format!("\"{SERVER}\"")));
        vec![
            SettingsFile::at(
                if commented.exists() && !is_in_plain { commented } else { plain },
                "the MCP server, and to ask before our tools delete",
            ),
            SettingsFile::at(folder().join("plugins").join("throughline.js"), "the hooks"),
        ]
    }

    fn add(&self, files: &mut [SettingsFile], launch: &Launch) -> Result<()> {
        files[0].edit_json(|config| {
            // OpenCode starts a server in the project's folder.
            let command = launch.words(&["mcp", "--hooks", "--root", "."]);
            merge_at(config, &ENTRY, json!({"type": "local", "command": command}))?;
            // One word for all tools has no room for an exception, and the last rule that matches would undo a `deny`.
            if config["permission"].is_string() || config["permission"]["*"] == "deny" {
                return Ok(());
            }
            let permissions = object_at(config, &["permission"])?;
            for tool in deleting_tools() {
                permissions.entry(tool).or_insert("ask".into());
            }
            Ok(())
        })?;
        let plugin = &mut files[1];
        ensure!(plugin.text.is_empty() || command_in(plugin).is_some(), "{} is another plugin", plugin.name());
        let command = format!("{COMMAND_LINE}{}", json!(launch.words(&["hook", "opencode"])));
        let lines = PLUGIN.lines().map(|line| if line.starts_with(COMMAND_LINE) { &command } else { line });
        plugin.text = lines.map(|line| format!("{line}\n")).collect();
        Ok(())
    }

    fn remove(&self, files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()> {
        let original = originals[0].json()?;
        files[0].edit_json(|config| {
            remove_at(config, &ENTRY, &original);
            for tool in deleting_tools() {
                if config["permission"][&tool] == "ask" && original["permission"][&tool].is_null() {
                    remove_at(config, &["permission", &tool], &original);
                }
            }
            Ok(())
        })?;
        if command_in(&files[1]).is_some() {
            files[1].text.clear();
        }
        Ok(())
    }

    fn check(&self, files: &[SettingsFile], report: &mut Report) -> Result<()> {
        let config = files[0].json()?;
        let Some(server) = config["mcp"].get(SERVER) else {
            report.lacks(format!("It is not set up: {} does not name our server", files[0].name()));
            return Ok(());
        };
        probe::server(server, report);
        if server["enabled"] == false {
            report.problem(format!("The server is switched off in {}.", files[0].name()));
        }
        match command_in(&files[1]) {
            Some(command) => probe::hooks([&command], report),
            None => report.lacks(format!("Nothing is held, because there is no hook in {}", files[1].name())),
        }
        Ok(())
    }
}

/// Also on macOS and Windows.
fn folder() -> PathBuf {
    file::folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

fn deleting_tools() -> impl Iterator<Item = String> {
    mcp::served().filter(|tool| mcp::deletes(tool)).map(|tool| format!("{SERVER}_{}", tool.name))
}

fn command_in(plugin: &SettingsFile) -> Option<Value> {
    serde_json::from_str(plugin.text.lines().find_map(|line| line.strip_prefix(COMMAND_LINE))?).ok()
}
