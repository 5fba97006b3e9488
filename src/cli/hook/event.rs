//! A hook's input, in the terms that dsh would use.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};
use throughline_engine::app::conversation::Conversation;
use throughline_engine::tools;
use throughline_gate::Exit;

use super::transcript;

/// The members of a tool's response that hold what the model reads.
const TEXT_MEMBERS: [&str; 7] = ["stdout", "stderr", "content", "output", "text", "result", "results"];
/// For an exit code that cannot be learnt. A lesson still needs its error in the output.
pub const MAY_HAVE_FAILED: i64 = -1;
/// How Claude Code's news of a job begins. Nothing else tells it from a person's prompt.
pub const NOTICE_START: &str = "<task-notification>";
/// The member of a response that names a file with all of the output, where the agent has cut that.
const FULL_OUTPUT: &str = "persistedOutputPath";

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Dialect {
    #[default]
    ClaudeCode,
    Codex,
    Opencode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    SessionStart,
    #[serde(alias = "beforesubmitprompt")]
    UserPromptSubmit,
    PreModelRequest,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    PreCompact,
    PostCompact,
    Stop,
    ThroughlineCheck,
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
    /// Only Cursor sends these, when it runs the hooks of Claude Code.
    cursor_version: Option<String>,
    conversation_id: String,
    workspace_roots: Vec<PathBuf>,
    /// Only our plugin for OpenCode sends it: this is the first call since the model was asked.
    pub is_new_step: bool,
    pub cwd: PathBuf,
    pub transcript_path: Option<PathBuf>,
    /// Why a session starts, or who submitted a prompt.
    pub source: String,
    #[serde(alias = "user_message")]
    pub prompt: String,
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
    pub fn read(mut members: Map<String, Value>, dialect: Option<Dialect>) -> Result<HookEvent> {
        members.retain(|_, member| !member.is_null());
        let mut event: HookEvent = serde_json::from_value(members.into()).context("The event cannot be read")?;
        event.kind = serde_plain::from_str(&event.hook_event_name.replace(['-', '_'], "").to_ascii_lowercase())?;
        event.dialect = dialect.or(event.turn_id.as_ref().map(|_| Dialect::Codex)).unwrap_or_default();
        if event.dialect == Dialect::Opencode {
            event.translate_from_opencode();
        }
        if event.session_id.is_empty() {
            event.session_id = std::mem::take(&mut event.conversation_id);
        }
        if let Some(root) = event.workspace_roots.first().filter(|_| !event.cwd.is_absolute()) {
            event.cwd = root.join(&event.cwd);
        }
        if !event.cwd.is_absolute() {
            event.cwd = std::env::current_dir()?.join(&event.cwd);
        }
        Ok(event)
    }

    /// Gives its tools and their arguments the names that they have in Claude Code.
    fn translate_from_opencode(&mut self) {
        self.tool_name = match (&*self.tool_name, self.tool_name.strip_prefix("throughline_")) {
            (_, Some(ours)) => format!("mcp__throughline__{ours}"),
            ("todowrite", _) => "TodoWrite".into(),
            ("webfetch", _) => "WebFetch".into(),
            ("websearch", _) => "WebSearch".into(),
            (other, _) if self.tool_response["content"].is_array() => format!("mcp__{other}"),
            (other, _) => other.into(),
        };
        let Some(arguments) = self.tool_input.as_object_mut().filter(|_| !self.tool_name.starts_with("mcp__")) else {
            return;
        };
        for (theirs, ours) in [("filePath", "file_path"), ("patchText", "patch")] {
            if let Some(argument) = arguments.remove(theirs) {
                arguments.insert(ours.into(), argument);
            }
        }
    }

    /// Cursor has no event for the end of a batch, whatever the settings that it has borrowed say.
    pub fn is_from_cursor(&self) -> bool {
        self.cursor_version.is_some() || self.hook_event_name == "preToolUse"
    }

    /// The call was made by a program that Codex's model wrote, and its result goes to that program.
    pub fn is_in_a_program(&self) -> bool {
        self.dialect == Dialect::Codex && self.tool_use_id.starts_with("exec-")
    }

    pub fn is_a_notice(&self) -> bool {
        self.prompt.trim_start().starts_with(NOTICE_START)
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
        (matches!(&*self.source, "" | "user" | "sdk") && !self.is_a_notice()).then_some(&self.prompt)
    }

    /// `WebFetch` is dsh's `web_fetch`.
    pub fn tool(&self) -> String {
        // Codex calls its shell Bash on every platform.
        let is_codex_on_windows = cfg!(windows) && self.dialect == Dialect::Codex;
        if self.tool_name == "PowerShell" || (self.tool_name == "Bash" && is_codex_on_windows) {
            return "pwsh".into();
        }
        // A monitor can also watch a socket, and then has no command.
        if matches!(&*self.tool_name, "Monitor" | "Shell") && self.tool_input["command"].is_string() {
            return "bash".into();
        }
        snake_case(&self.tool_name)
    }

    pub fn is_shell_call(&self) -> bool {
        matches!(&*self.tool(), "bash" | "pwsh")
    }

    /// The tool's name, if the call may be one for our MCP server, whatever the user has named that.
    pub fn our_tool(&self) -> Option<&str> {
        self.tool_name.rsplit_once("__").map(|(_, name)| name).filter(|name| tools::find(name).is_ok())
    }

    /// The result of a failed call cannot be replaced, and that of our own server needs no screening.
    pub fn has_a_strangers_result(&self) -> bool {
        let ours = ["mcp__throughline__", "mcp__plugin_throughline_throughline__"];
        self.kind == Kind::PostToolUse && !ours.iter().any(|prefix| self.tool_name.starts_with(prefix))
    }

    /// Whether the result is to be changed only to make it safe. In Codex a new result takes the place of the exit code
    /// too, so one that is not known would be lost.
    pub fn is_better_left(&self, exit_code: Option<i64>) -> bool {
        self.is_in_a_program() || (self.is_shell_call() && exit_code.is_none())
    }

    /// The call's command goes on in the background.
    pub fn starts_a_job(&self) -> bool {
        self.is_shell_call() && ["backgroundTaskId", "taskId"].iter().any(|id| self.tool_response[id].is_string())
    }

    /// How the call's command ended, if it ran one to its end.
    pub fn exit(&self, exit_code: Option<i64>) -> Option<Exit> {
        let has_ended = !self.is_interrupt && self.tool_response["interrupted"] != true && !self.starts_a_job();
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
            (_, Dialect::Opencode) => None,
        })
    }

    /// What the model reads of the call's result.
    pub fn output(&self) -> String {
        if self.error.is_empty() { text_of(&self.tool_response) } else { self.error.clone() }
    }

    pub fn full_output_file(&self) -> Option<&Path> {
        self.tool_response[FULL_OUTPUT].as_str().filter(|_| self.is_shell_call()).map(Path::new)
    }

    /// The tool's response with `text` in place of all its text. Claude Code takes no other shape.
    pub fn response_with(&self, text: String) -> Value {
        let (mut response, mut text) = (self.tool_response.clone(), Some(text));
        for_each_text(&mut response, &mut |old| *old = text.take().unwrap_or_default());
        match &mut response {
            Value::Array(blocks) => blocks.retain(|block| block["text"] != ""),
            // With these, Claude Code would show only the start of the new text. OpenCode has no place for the code.
            Value::Object(members) => {
                members.retain(|name, _| !name.starts_with("persistedOutput") && name != "exit_code")
            }
            _ => {}
        }
        response
    }

    /// The user's request, from a client that sends it with each event and has no event for prompts.
    pub fn inline_request(&self) -> String {
        let latest = self.messages.as_array().and_then(|all| all.iter().rfind(|message| message["role"] == "user"));
        latest.filter(|_| self.prompt.is_empty()).map_or_else(|| self.prompt.clone(), text_of)
    }
}

pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower_case = false;
    for letter in name.chars() {
        snake.extend((after_lower_case && letter.is_ascii_uppercase()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
        after_lower_case = letter.is_ascii_lowercase();
    }
    snake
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
