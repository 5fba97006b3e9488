//! How an event of Claude Code travels as the arguments of an MCP tool. Claude Code fills `${name}` with that member:
//! text as it is, anything else as JSON, and a missing one as empty text.

use serde_json::{Map, Value};

const OF_EVERY_EVENT: [&str; 5] = ["hook_event_name", "session_id", "agent_id", "cwd", "transcript_path"];
const NOT_TEXT: [&str; 4] = ["tool_input", "tool_response", "is_interrupt", "background_tasks"];
const BLOCK_TYPES: [&str; 6] = ["text", "image", "audio", "document", "resource", "resource_link"];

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
    let is_of_mcp = arguments.get("tool_name").and_then(Value::as_str).is_some_and(|name| name.starts_with("mcp__"));
    for name in NOT_TEXT {
        let Some(text) = arguments.get(name).and_then(Value::as_str) else { continue };
        let Ok(decoded) = serde_json::from_str::<Value>(text) else { continue };
        // An MCP tool answers with a list of blocks or with text, and that text is often JSON too.
        if name != "tool_response" || !is_of_mcp || is_blocks(&decoded) {
            arguments[name] = decoded;
        }
    }
    arguments
}

fn is_blocks(response: &Value) -> bool {
    let is_a_block = |block: &Value| block["type"].as_str().is_some_and(|kind| BLOCK_TYPES.contains(&kind));
    response.as_array().is_some_and(|blocks| blocks.iter().all(is_a_block))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_that_an_mcp_tool_gives_as_text_stays_text() {
        let response_of = |tool: &str, text: &str| {
            let arguments = json!({"tool_name": tool, "tool_response": text});
            members(arguments.as_object().unwrap().clone())["tool_response"].clone()
        };
        assert_eq!(response_of("Bash", r#"{"stdout":"1"}"#), json!({"stdout": "1"}));
        assert_eq!(response_of("mcp__web__page", r#"[{"type":"text"}]"#), json!([{"type": "text"}]));
        for text in [r#"{"body":"Hi"}"#, r#"[{"type":"bug"}]"#, "7"] {
            assert_eq!(response_of("mcp__web__page", text), text);
        }
    }
}
