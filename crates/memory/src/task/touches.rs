//! The files that a task has read and written, hottest first.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::model::TouchedFile;

const MAX_FILES: usize = 100;
const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub path: String,
    pub written: bool,
    /// See [`TouchedFile::hash`].
    #[serde(default)]
    pub hash: Option<String>,
}

impl Touch {
    pub fn new(path: &str, written: bool) -> Touch {
        Touch { path: path.into(), written, hash: None }
    }
}

/// The files that a call of one of the host's file tools names, as it wrote them.
pub fn of_call(tool: &str, arguments: &Value) -> Vec<Touch> {
    let named =
        |key: &str, written| arguments[key].as_str().map(|path| Touch::new(path, written)).into_iter().collect();
    match tool {
        "read" | "read_image" => named("file_path", false),
        "write" | "edit" | "multi_edit" => named("file_path", true),
        "notebook_edit" => named("notebook_path", true),
        "str_replace_editor" => named("path", arguments["command"] != "view"),
        "apply_patch" => {
            let texts = arguments
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.values())
                .chain([arguments])
                .filter_map(Value::as_str);
            let paths = texts
                .flat_map(str::lines)
                .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
            paths.map(|path| Touch::new(path.trim(), true)).collect()
        }
        _ => Vec::new(),
    }
}

pub fn record(files: &mut Vec<TouchedFile>, touch: &Touch, now: Timestamp) {
    let known = files.iter().position(|file| file.path == touch.path).map(|at| files.remove(at));
    let mut file = known.unwrap_or_else(|| TouchedFile { path: touch.path.clone(), ..TouchedFile::default() });
    if touch.written {
        (file.writes, file.last_write_at) = (file.writes + 1, Some(now));
    } else {
        (file.reads, file.last_read_at) = (file.reads + 1, Some(now));
    }
    file.hash.clone_from(&touch.hash);
    files.insert(0, file);
    files.sort_by_key(|file| Reverse((file.last_write_at, file.last_read_at)));
    files.truncate(MAX_FILES);
}

/// Undoes [`record`], for a touch that turned out to belong to other work.
pub fn take_back(files: &mut Vec<TouchedFile>, touch: &Touch) {
    let Some(at) = files.iter().position(|file| file.path == touch.path) else { return };
    let file = &mut files[at];
    let count = if touch.written { &mut file.writes } else { &mut file.reads };
    *count = count.saturating_sub(1);
    if file.writes == 0 {
        file.last_write_at = None;
    }
    if file.writes + file.reads == 0 {
        files.remove(at);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn written_files_lead_and_the_coldest_goes() {
        let mut files = Vec::new();
        for second in 0..150 {
            let touch = Touch::new(&format!("f{second}"), second < 2);
            record(&mut files, &touch, Timestamp::from_second(second).unwrap());
        }
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        assert_eq!((&paths[..4], paths.len(), paths[99]), (&["f1", "f0", "f149", "f148"][..], 100, "f52"));
    }

    #[test]
    fn patches_and_editor_views_are_read() {
        let patch = json!({"input": "*** Begin Patch\n*** Update File: a.js\n+*** Add File: no\n*** End Patch"});
        assert_eq!(of_call("apply_patch", &patch), [Touch::new("a.js", true)]);
        assert!(!of_call("str_replace_editor", &json!({"command": "view", "path": "a.js"}))[0].written);
    }
}
