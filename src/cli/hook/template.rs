//! How an event of Claude Code travels as the arguments of an MCP tool. Claude Code fills `${name}` with that member:
//! text as it is, anything else as JSON, and a missing one as empty text.

use serde_json::{Map, Value};

const OF_EVERY_EVENT: [&str; 5] = ["hook_event_name", "session_id", "agent_id", "cwd", "transcript_path"];
const NOT_TEXT: [&str; 4] = ["tool_input", "tool_response", "is_interrupt", "background_tasks"];

/// The `input` of the hook for `event`.
pub fn template(event: &str) -> Value {
    let own: &[&str] = match event {
        "UserPromptSubmit" => &["prompt", "source"],
        "PreToolUse" => &["tool_name", "tool_use_id", "tool_input"],
        "PostToolUse" => &["tool_name", "tool_use_id", "tool_input", "tool_response"],
        "PostToolUseFailure" => &["tool_name", "tool_use_id", "tool_input", "error", "is_interrupt"],
        "Stop" => &["last_assistant_message", "background_tasks"],
        _ => &[],
    };
    OF_EVERY_EVENT.iter().chain(own).map(|name| (*name, format!("${{{name}}}"))).collect()
}

/// The event as a command would have got it.
pub fn members(mut arguments: Map<String, Value>) -> Map<String, Value> {
    arguments.retain(|_, member| *member != "");
    for name in NOT_TEXT {
        let decoded = arguments.get(name).and_then(|member| serde_json::from_str::<Value>(member.as_str()?).ok());
        // A tool's response may be plain text, and that may happen to be a number.
        if let Some(decoded) = decoded.filter(|decoded| !decoded.is_number()) {
            arguments[name] = decoded;
        }
    }
    arguments
}
