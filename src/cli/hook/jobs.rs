//! Claude Code's commands in the background. The end of one comes as a notice in the place of a prompt, which names a
//! file with the output.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::pattern;
use throughline_engine::agent::ToolUse;
use throughline_gate::Exit;

use super::event::{HookEvent, MAY_HAVE_FAILED, NOTICE_START};
use super::transcript;

/// A job that is stopped may send no notice, so the oldest are dropped.
const MAX_JOBS: usize = 32;
/// An error is at the end of the output.
const OUTPUT_BYTES: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
struct Job {
    call_id: String,
    tool: String,
    arguments: Value,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Jobs(Vec<Job>);

impl Jobs {
    pub fn started(&mut self, event: &HookEvent, ToolUse { name, arguments, .. }: ToolUse) {
        self.0.push(Job { call_id: event.tool_use_id.clone(), tool: name, arguments });
        self.0.drain(..self.0.len().saturating_sub(MAX_JOBS));
    }

    /// The commands whose end `notices` reports, as calls that have just finished.
    pub fn ended(&mut self, notices: &str) -> Vec<ToolUse> {
        static EXIT_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"exit (?:code )?(\d+)\)?$"));
        let mut ended = Vec::new();
        for notice in notices.split(NOTICE_START) {
            // What a monitor has printed comes last, and may look like any member.
            let notice = notice.split("<event>").next().unwrap_or_default();
            let member = |name: &str| Some(notice.split_once(&format!("<{name}>"))?.1.split_once("</")?.0);
            let Some(status) = member("status") else { continue };
            let Some(at) = self.0.iter().position(|job| Some(&*job.call_id) == member("tool-use-id")) else { continue };
            let job = self.0.remove(at);
            let stated = member("summary").and_then(|summary| EXIT_CODE.captures(summary)?[1].parse().ok());
            let exit_code = match status {
                "completed" => stated.unwrap_or(0),
                "failed" => stated.unwrap_or(MAY_HAVE_FAILED),
                _ => continue,
            };
            let output = member("output-file").and_then(|file| transcript::tail(Path::new(file), OUTPUT_BYTES).ok());
            let stdout = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
            ended.push(ToolUse {
                name: job.tool,
                arguments: job.arguments,
                failed: exit_code != 0,
                exit: Some(Exit { exit_code, stdout, ..Exit::default() }),
                ..ToolUse::default()
            });
        }
        ended
    }
}
