//! `throughline setup`: the configuration that connects another agent. It prints, and changes no file.

use std::path::Path;

use serde_json::json;
use throughline_engine::commands::Reply;

const SHARED_EVENTS: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"];
const CLAUDE_CODE_EVENTS: [&str; 2] = ["PostToolUseFailure", "PostToolBatch"];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    Opencode,
    Cursor,
}

struct Snippet {
    file: &'static str,
    purpose: &'static str,
    text: String,
}

/// `script` starts our command line. It is named in full, because a plugin's command is seldom on the `PATH`.
pub fn run(agent: Agent, script: &Path, profile: Option<&str>) -> Reply {
    let script = script.to_string_lossy();
    // Every shell on Windows takes forward slashes, and Git Bash takes no others.
    let script = if cfg!(windows) { script.replace('\\', "/") } else { script.into() };
    let options = profile.map(|name| vec!["--profile", name]).unwrap_or_default();
    let snippets =
        snippets(agent, |args| [&[&*script], args, &options].concat().into_iter().map(String::from).collect());
    let shown = |Snippet { file, purpose, text }: &Snippet| format!("Merge into {file}, {purpose}:\n\n{text}\n");
    let files: Vec<_> = snippets.iter().map(|snippet| json!({"path": snippet.file, "text": snippet.text})).collect();
    Reply { text: snippets.iter().map(shown).collect::<Vec<_>>().join("\n"), json: json!({ "files": files }) }
}

/// `for_node` turns our arguments into Node's.
fn snippets(agent: Agent, for_node: impl Fn(&[&str]) -> Vec<String>) -> Vec<Snippet> {
    let tools = |file, text| Snippet { file, purpose: "for the tools", text };
    let server = |args: &[&str]| {
        let args = for_node(args);
        format!("{:#}", json!({"mcpServers": {"throughline": {"type": "stdio", "command": "node", "args": args}}}))
    };
    // Codex and OpenCode start a server in the project's folder.
    let in_project = for_node(&["mcp", "--root", "."]);
    match agent {
        Agent::ClaudeCode => vec![
            tools("~/.claude.json", server(&["mcp"])),
            Snippet {
                file: "~/.claude/settings.json",
                purpose: "for the hooks",
                text: hooks(
                    &[&SHARED_EVENTS[..], &CLAUDE_CODE_EVENTS].concat(),
                    &for_node(&["hook", "claude-code", "--batches"]),
                ),
            },
        ],
        Agent::Codex => vec![
            tools(
                "~/.codex/config.toml",
                format!("[mcp_servers.throughline]\ncommand = \"node\"\nargs = {}", json!(in_project)),
            ),
            Snippet {
                file: "~/.codex/hooks.json",
                purpose: "for the hooks, and then trust them with /hooks in Codex",
                text: hooks(&SHARED_EVENTS, &for_node(&["hook", "codex"])),
            },
        ],
        Agent::Opencode => {
            let server = json!({"type": "local", "command": ([vec!["node".into()], in_project].concat())});
            vec![tools("~/.config/opencode/opencode.json", format!("{:#}", json!({"mcp": {"throughline": server}})))]
        }
        Agent::Cursor => vec![tools("~/.cursor/mcp.json", server(&["mcp"]))],
    }
}

/// One line for each event.
fn hooks(events: &[&str], node_args: &[String]) -> String {
    let command = format!("node {}", node_args.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "));
    let groups = json!([{"hooks": [{"type": "command", "command": command}]}]);
    let lines: Vec<_> = events.iter().map(|event| format!("    \"{event}\": {groups}")).collect();
    format!("{{\n  \"hooks\": {{\n{}\n  }}\n}}", lines.join(",\n"))
}

fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "/._-:@+".contains(c)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
