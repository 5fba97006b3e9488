//! Claude Code. Its hooks call the running server, so that a tool call starts no process.

use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Client, SERVER};
use super::file::{self, SettingsFile};
use super::json::{list_at, merge_at, remove_at};
use super::launch::Launch;
use super::report::Report;
use super::{hooks, probe};
use crate::cli::{hook, mcp};

/// Claude Code has no server to call yet when a session starts. For the later events it waits until ours has connected.
const FIRST_EVENT: &str = "SessionStart";
const SERVER_EVENTS: [&str; 7] =
    ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PreCompact", "Stop"];
const TOOL_PREFIX: &str = "mcp__throughline__";
const PLUGIN_TOOL_PREFIX: &str = "mcp__plugin_throughline_throughline__";
const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

pub struct ClaudeCode;

impl Client for ClaudeCode {
    fn is_found(&self) -> bool {
        let files = self.files();
        files[0].path.exists() || files[1].path.with_file_name("").exists() || which::which("claude").is_ok()
    }

    fn files(&self) -> Vec<SettingsFile> {
        vec![
            SettingsFile::at(file::folder(FOLDER_VARIABLE, "").join(".claude.json"), "the MCP server"),
            SettingsFile::at(
                file::folder(FOLDER_VARIABLE, ".claude").join("settings.json"),
                "the hooks, and to allow our tools except those that delete",
            )
            .in_strict_json(),
        ]
    }

    fn add(&self, files: &mut [SettingsFile], launch: &Launch) -> Result<()> {
        // The plugin brings the server and the hooks, but cannot allow its own tools.
        if has_plugin(&files[1].json()?) {
            let originals = self.files();
            remove_server_and_hooks(files, &originals)?;
            return files[1].edit_json(|settings| allow(settings, PLUGIN_TOOL_PREFIX));
        }
        files[0].edit_json(|state| merge_at(state, &["mcpServers", SERVER], server(launch)))?;
        files[1].edit_json(|settings| {
            put_hooks(settings, &launch.line(&["hook", "claude-code"]), SERVER)?;
            allow(settings, TOOL_PREFIX)
        })
    }

    fn remove(&self, files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()> {
        remove_server_and_hooks(files, originals)?;
        let original = originals[1].json()?;
        let was_added = |rule: &Value| {
            let is_ours = [TOOL_PREFIX, PLUGIN_TOOL_PREFIX].iter().any(|prefix| rules(prefix).contains(rule));
            is_ours && !allowed(&original).contains(rule)
        };
        files[1].edit_json(|settings| {
            if !allowed(settings).iter().any(was_added) {
                return Ok(());
            }
            let rules = list_at(settings, &["permissions"], "allow")?;
            rules.retain(|rule| !was_added(rule));
            if rules.is_empty() && original["permissions"]["allow"].is_null() {
                remove_at(settings, &["permissions", "allow"], &original);
            }
            Ok(())
        })
    }

    fn check(&self, files: &[SettingsFile], report: &mut Report) -> Result<()> {
        let (state, settings) = (files[0].json()?, files[1].json()?);
        let (server, ours) = (&state["mcpServers"][SERVER], hooks::ours(&settings));
        let is_a_plugin = has_plugin(&settings);
        if is_a_plugin && (!ours.is_empty() || !server.is_null()) {
            report.lacks("Both the plugin and the settings start Throughline, so everything runs twice");
        } else if is_a_plugin {
            report.note("The plugin brings the server and the hooks. `claude mcp list` tries its server.");
        } else if server.is_null() {
            report.lacks(format!("It is not set up: {} does not name our server", files[0].name()));
            return Ok(());
        } else {
            probe::server(server, report);
            probe::hooks(ours.iter().map(|handler| &handler.settings["command"]), report);
            let missing = hooks::missing(&settings, [FIRST_EVENT].into_iter().chain(SERVER_EVENTS));
            if !missing.is_empty() {
                report.lacks(format!("{} has no hook of ours for {}", files[1].name(), missing.join(", ")));
            }
        }
        if settings["disableAllHooks"] == true {
            report.problem(format!("No hook runs, because {} sets disableAllHooks.", files[1].name()));
        }
        for (folder, project) in state["projects"].as_object().into_iter().flatten() {
            if project["disabledMcpServers"].as_array().is_some_and(|names| names.contains(&SERVER.into())) {
                report.note(format!("The server is switched off in {folder}, so nothing is held there. See /mcp."));
            }
        }
        let prefix = if is_a_plugin { PLUGIN_TOOL_PREFIX } else { TOOL_PREFIX };
        let covers_search = |list: &str| {
            let rules = [prefix.trim_end_matches('_').into(), format!("{prefix}*"), format!("{prefix}query_memory")];
            let given = settings["permissions"][list].as_array().into_iter().flatten();
            given.filter_map(Value::as_str).any(|rule| rules.iter().any(|ours| ours == rule))
        };
        if covers_search("deny") {
            report.problem(format!("permissions.deny in {} denies our tools.", files[1].name()));
        } else if !covers_search("allow") {
            report.lacks("Our tools are not allowed, so each call is asked about, or denied with -p");
        }
        Ok(())
    }
}

fn server(launch: &Launch) -> Value {
    json!({"type": "stdio", "command": "node", "args": launch.args(&["mcp", "--hooks"])})
}

fn put_hooks(settings: &mut Value, first_command: &str, server: &str) -> Result<()> {
    hooks::put(settings, FIRST_EVENT, hooks::command(first_command))?;
    for event in SERVER_EVENTS {
        let handler = json!({"type": "mcp_tool", "server": server, "tool": hook::TOOL, "input": hook::template(event)});
        hooks::put(settings, event, handler)?;
    }
    Ok(())
}

fn remove_server_and_hooks(files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()> {
    files[0]
        .edit_json(|state| originals[0].json().map(|original| remove_at(state, &["mcpServers", SERVER], &original)))?;
    files[1].edit_json(|settings| hooks::remove(settings, &originals[1].json()?))
}

fn has_plugin(settings: &Value) -> bool {
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(name, is_on)| name.starts_with("throughline@") && *is_on == true)
}

fn rules(prefix: &str) -> Vec<Value> {
    mcp::served().filter(|tool| !mcp::deletes(tool)).map(|tool| format!("{prefix}{}", tool.name).into()).collect()
}

fn allowed(settings: &Value) -> &[Value] {
    settings["permissions"]["allow"].as_array().map_or(&[], Vec::as_slice)
}

fn allow(settings: &mut Value, prefix: &str) -> Result<()> {
    let allowed = list_at(settings, &["permissions"], "allow")?;
    for rule in rules(prefix) {
        if !allowed.contains(&rule) {
            allowed.push(rule);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// `THROUGHLINE_UPDATE_TYPES=1` rewrites the manifest.
    #[test]
    fn the_plugin_has_the_server_and_hooks_that_setup_writes() {
        let script = "${CLAUDE_PLUGIN_ROOT}/bin/throughline.js";
        let mut manifest = json!({
            "name": "throughline",
            "version": env!("CARGO_PKG_VERSION"),
            "description": env!("CARGO_PKG_DESCRIPTION"),
            "license": env!("CARGO_PKG_LICENSE"),
            "mcpServers": {SERVER: server(&Launch::new(script.as_ref(), None))},
        });
        let first_command = format!("node \"{script}\" hook claude-code");
        put_hooks(&mut manifest, &first_command, "plugin:throughline:throughline").unwrap();

        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(".claude-plugin/plugin.json");
        if std::env::var_os("THROUGHLINE_UPDATE_TYPES").is_some() {
            fs::write(&file, format!("{manifest:#}\n")).unwrap();
        }
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap(), manifest);
    }
}
