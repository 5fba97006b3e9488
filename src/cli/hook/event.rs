//! A hook's input, in the terms that dsh would use.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::tools;
use throughline_gate::Exit;

use super::transcript;

/// The members of a tool's response that hold what the model reads.
const TEXT_MEMBERS: [&str; 7] = ["stdout", "stderr", "content", "output", "text", "result", "results"];
/// For an exit code that cannot be learnt. A lesson still needs its error in the output.
const MAY_HAVE_FAILED: i64 = -1;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Dialect {
    #[default]
    ClaudeCode,
    Codex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    PreCompact,
    PostCompact,
    Stop,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HookEvent {
    #[serde(skip)]
    pub kind: Kind,
    #[serde(skip)]
    pub dialect: Dialect,
    hook_event_name: String,
    session_id: String,
    /// Present inside a subagent.
    agent_id: Option<String>,
    /// Only Codex sends it.
    turn_id: Option<String>,
    pub cwd: PathBuf,
    pub transcript_path: Option<PathBuf>,
    /// Why a session starts, or who submitted a prompt.
    pub source: String,
    #[serde(alias = "user_message")]
    prompt: String,
    tool_name: String,
    pub tool_use_id: String,
    pub tool_input: Value,
    pub tool_response: Value,
    error: String,
    is_interrupt: bool,
    pub last_assistant_message: String,
    pub background_tasks: Vec<Value>,
    #[serde(alias = "transcript")]
    messages: Value,
}

impl HookEvent {
    pub fn read(json: &str, dialect: Option<Dialect>) -> Result<HookEvent> {
        let mut members: serde_json::Map<_, _> = serde_json::from_str(json).context("The event is no JSON object")?;
        members.retain(|_, member| !member.is_null());
        let mut event: HookEvent = serde_json::from_value(members.into()).context("The event cannot be read")?;
        event.kind = serde_plain::from_str(&event.hook_event_name.replace(['-', '_'], "").to_ascii_lowercase())?;
        event.dialect = dialect.or(event.turn_id.as_ref().map(|_| Dialect::Codex)).unwrap_or_default();
        if !event.cwd.is_absolute() {
            event.cwd = std::env::current_dir()?.join(&event.cwd);
        }
        Ok(event)
    }

    pub fn conversation(&self) -> Conversation {
        let (session, cwd) = (self.session_id.clone(), self.cwd.clone());
        match &self.agent_id {
            Some(agent) => Conversation { id: format!("{session}/{agent}"), cwd, parent_id: Some(session) },
            None => Conversation { id: session, cwd, parent_id: None },
        }
    }

    /// The prompt, unless a timer or another program submitted it.
    pub fn human_text(&self) -> Option<&str> {
        matches!(&*self.source, "" | "user" | "sdk").then_some(&self.prompt)
    }

    /// `WebFetch` is dsh's `web_fetch`.
    pub fn tool(&self) -> String {
        // Codex calls its shell Bash on every platform.
        let is_codex_on_windows = cfg!(windows) && self.dialect == Dialect::Codex;
        if self.tool_name == "PowerShell" || (self.tool_name == "Bash" && is_codex_on_windows) {
            return "pwsh".into();
        }
        let mut name = String::new();
        let mut after_lower_case = false;
        for letter in self.tool_name.chars() {
            name.extend((after_lower_case && letter.is_ascii_uppercase()).then_some('_'));
            name.push(letter.to_ascii_lowercase());
            after_lower_case = letter.is_ascii_lowercase();
        }
        name
    }

    pub fn is_shell_call(&self) -> bool {
        matches!(&*self.tool(), "bash" | "pwsh")
    }

    /// Whether the call may be one for our MCP server, whatever the user has named it.
    pub fn calls_our_tool(&self) -> bool {
        self.tool_name.rsplit_once("__").is_some_and(|(_, name)| tools::find(name).is_ok())
    }

    /// The result is our own text, not a stranger's.
    pub fn is_from_our_server(&self) -> bool {
        self.tool_name.starts_with("mcp__throughline__")
    }

    /// How the call's command ended, if it ran one to its end.
    pub fn exit(&self, exit_code: Option<i64>) -> Option<Exit> {
        let response = &self.tool_response;
        let has_ended = !self.is_interrupt && response["interrupted"] != true && response["backgroundTaskId"].is_null();
        (self.is_shell_call() && has_ended).then(|| Exit {
            exit_code: exit_code.unwrap_or(MAY_HAVE_FAILED),
            stdout: self.output(),
            ..Exit::default()
        })
    }

    pub fn exit_code(&self) -> Option<i64> {
        let given = ["exit_code", "exitCode"].iter().find_map(|name| self.tool_response[name].as_i64());
        given.or_else(|| match (self.kind, self.dialect) {
            _ if !self.is_shell_call() => None,
            (Kind::PostToolUseFailure, _) => self.error.lines().next()?.strip_prefix("Exit code ")?.parse().ok(),
            (_, Dialect::ClaudeCode) => Some(0),
            (_, Dialect::Codex) => transcript::exit_code(self.transcript_path.as_ref()?, &self.tool_use_id),
        })
    }

    /// What the model reads of the call's result.
    pub fn output(&self) -> String {
        if self.error.is_empty() { text_of(&self.tool_response) } else { self.error.clone() }
    }

    /// The tool's response with `text` in place of all its text. Claude Code takes no other shape.
    pub fn response_with(&self, text: String) -> Value {
        let (mut response, mut text) = (self.tool_response.clone(), Some(text));
        for_each_text(&mut response, &mut |old| *old = text.take().unwrap_or_default());
        if let Value::Array(blocks) = &mut response {
            blocks.retain(|block| block["text"] != "");
        }
        response
    }

    /// The user's request, from a client that sends it with each event and has no event for prompts.
    pub fn inline_request(&self) -> String {
        let latest = self.messages.as_array().and_then(|all| all.iter().rfind(|message| message["role"] == "user"));
        latest.filter(|_| self.prompt.is_empty()).map_or_else(|| self.prompt.clone(), text_of)
    }
}

fn text_of(response: &Value) -> String {
    let mut texts = Vec::new();
    for_each_text(&mut response.clone(), &mut |text| texts.push(std::mem::take(text)));
    texts.join("\n")
}

fn for_each_text(response: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match response {
        Value::String(text) if !text.is_empty() => visit(text),
        Value::Array(parts) => parts.iter_mut().for_each(|part| for_each_text(part, visit)),
        Value::Object(members) => {
            let texts = members.iter_mut().filter(|(name, _)| TEXT_MEMBERS.contains(&name.as_str()));
            texts.for_each(|(_, part)| for_each_text(part, visit))
        }
        _ => {}
    }
}
