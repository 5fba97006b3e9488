//! Cursor, which gets the tools and no hooks.

use anyhow::Result;
use serde_json::json;

use super::client::{Client, SERVER};
use super::file::{self, SettingsFile};
use super::json::{merge_at, remove_at};
use super::launch::Launch;
use super::probe;
use super::report::Report;

const ENTRY: [&str; 2] = ["mcpServers", SERVER];

pub struct Cursor;

impl Client for Cursor {
    fn is_found(&self) -> bool {
        file::in_home(".cursor").exists() || ["cursor", "cursor-agent"].iter().any(|name| which::which(name).is_ok())
    }

    fn files(&self) -> Vec<SettingsFile> {
        vec![SettingsFile::at(file::in_home(".cursor").join("mcp.json"), "the MCP server")]
    }

    fn add(&self, files: &mut [SettingsFile], launch: &Launch) -> Result<()> {
        let server = json!({"type": "stdio", "command": "node", "args": launch.args(&["mcp"])});
        files[0].edit_json(|settings| merge_at(settings, &ENTRY, server))
    }

    fn remove(&self, files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()> {
        files[0].edit_json(|settings| originals[0].json().map(|original| remove_at(settings, &ENTRY, &original)))
    }

    fn check(&self, files: &[SettingsFile], report: &mut Report) -> Result<()> {
        match files[0].json()?["mcpServers"].get(SERVER) {
            Some(server) => probe::server(server, report),
            None => report.lacks(format!("It is not set up: {} does not name our server", files[0].name())),
        }
        Ok(())
    }
}
