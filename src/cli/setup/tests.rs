//! Mangled settings files, in memory: no test here reads or writes an agent's own.

use serde_json::{Value, json};
use throughline_testing::fuzz;

use super::file::SettingsFile;
use super::launch::LAUNCHER;
use super::*;

const JSON: &str = r#"{
  // Mine
  "mcpServers": {"other": {"args": ["a"]}}, "mcp": {"other": {}}, "enabledPlugins": {"a@b": true},
  "permission": {"bash": "ask"}, "permissions": {"allow": ["Bash(ls)", /* and */ "Read"]},
  "hooks": {"Stop": [{"matcher": "*", "hooks": [{"type": "command", "command": "say 完成"}]}], "PreToolUse": [],},
}
"#;
const TOML: [&str; 2] = [
    "model = \"a\" # Mine\n\n[mcp_servers.other]\nargs = [\"a\"]\n\n[hooks.state.\"x:stop:0:0\"]\ntrusted_hash = \"h\"\n",
    "mcp_servers = { other = { args = [\"a\"] } }\nhooks.state = {}\n\n[[profiles]]\nname = '插件'\n",
];

/// Puts a value of another kind somewhere in `value`.
fn reshape(value: &mut Value, choose: &mut impl FnMut(usize) -> usize) {
    let mut inner: Vec<&mut Value> = match &mut *value {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(elements) => elements.iter_mut().collect(),
        _ => Vec::new(),
    };
    if !inner.is_empty() && choose(4) > 0 {
        return reshape(inner.swap_remove(choose(inner.len())), choose);
    }
    *value = json!([null, 7, "a", [], {}, [null], [{"hooks": 1}]])[choose(7)].take();
}

/// The strings and numbers of a JSON file, and the lines of any other.
fn contents(file: &SettingsFile) -> Vec<String> {
    fn leaves(value: &Value) -> Vec<String> {
        match value {
            Value::Object(members) => members.values().flat_map(leaves).collect(),
            Value::Array(elements) => elements.iter().flat_map(leaves).collect(),
            Value::Null => Vec::new(),
            other => vec![other.to_string()],
        }
    }
    file.json().map_or_else(|_| file.text.split_whitespace().map(String::from).collect(), |value| leaves(&value))
}

#[test]
fn mangled_settings_are_refused_or_set_up_once_and_then_given_back() {
    let (rng, launch) = (&mut fuzz::rng(25), Launch::new(LAUNCHER.as_ref(), None));
    for client in Agent::all().filter_map(|agent| agent.client()) {
        let (empty, mut accepted) = (client.files(), 0);
        for _ in fuzz::rounds(120) {
            let mut originals = empty.clone();
            for file in originals.iter_mut().filter(|file| !file.name().ends_with(".js")) {
                let is_toml = file.name().ends_with(".toml");
                file.text = if is_toml { TOML[rng.usize(..2)] } else { JSON }.into();
                if rng.bool() {
                    file.text = fuzz::mutated_text(rng, &file.text).replace('\r', "");
                } else if let Ok(mut value) = file.json() {
                    reshape(&mut value, &mut |count| rng.usize(..count));
                    file.text = value.to_string();
                }
            }
            let texts = |files: &[SettingsFile]| Vec::from_iter(files.iter().map(|file| file.text.clone()));
            let Ok(mut files) = client::set_up(client, originals.clone(), &launch) else { continue };
            let context = format!("{:#?}\nbecame {:#?}", texts(&originals), texts(&files));
            assert!(files[0].text.contains(LAUNCHER), "{context}");
            let again = client::set_up(client, files.clone(), &launch).expect(&context);
            assert_eq!(texts(&again), texts(&files), "{context}");

            client.remove(&mut files, &originals).expect(&context);
            for (file, original) in files.iter().zip(&originals) {
                assert_eq!(contents(file), contents(original), "{context}");
            }
            accepted += 1;
        }
        assert!(accepted > 0);
    }
}
