//! The text that a call puts into files, and the text that it takes out.

use serde_json::Value;

use crate::command::Command;
use crate::word_list::listed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    /// As in [`crate::call::Write`], once it is part of a call.
    pub path: String,
    /// `None` when all that the file held is replaced.
    pub removed: Option<String>,
    pub added: String,
}

/// The edit that a file tool makes to `path`.
pub fn of_tool(path: &str, arguments: &Value) -> Edit {
    let text = |change: &Value, keys: &str| keys.split(' ').find_map(|key| change[key].as_str().map(String::from));
    if let Some(added) = text(arguments, "content contents file_text") {
        return Edit { path: path.into(), removed: None, added };
    }
    let changes = arguments["edits"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let all = |keys: &str| changes.iter().filter_map(|change| text(change, keys)).collect::<Vec<_>>().join("\n");
    let added = all("new_string newString new_str new_text newText new_source insert_text");
    Edit { path: path.into(), removed: Some(all("old_string oldString old_str old_text oldText")), added }
}

/// The edits of a unified diff, or of a patch in Codex's envelope.
pub fn of_patch(patch: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in patch.lines() {
        let in_envelope = line.strip_prefix("*** Add File: ").or(line.strip_prefix("*** Update File: "));
        if let Some(path) = in_envelope.or(line.strip_prefix("+++ b/")).or(line.strip_prefix("+++ ")) {
            let path = path.split('\t').next().unwrap_or_default().trim();
            edits.push(Edit { path: path.into(), removed: Some(String::new()), added: String::new() });
        } else if let Some(Edit { added, removed: Some(removed), .. }) = edits.last_mut() {
            match line.split_at_checked(1) {
                Some(("+", text)) => added.extend([text, "\n"]),
                Some(("-", text)) => removed.extend([text, "\n"]),
                _ => {}
            }
        }
    }
    edits
}

/// The literal text that `command` prints, which a redirect may send to a file.
pub fn printed_by(command: &Command) -> Option<String> {
    match &*command.program {
        "echo" | "printf" => Some(command.args.join(" ")),
        program if listed("cat tee", program) => command.stdin.clone(),
        _ => None,
    }
}
