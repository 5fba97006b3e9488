//! The documents that a user asked to index: the one part of an old index that cannot be rebuilt.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use super::fields::Problems;
use super::{file, json};

pub const SHARDS: &str = "shards";
/// Where in `insights.json` an export lists them.
pub const EXPORTED: &str = "documents";

/// The releases that mark documents also write an ignore file, and from some point on use buckets.
pub fn may_be_marked(dir: &Path) -> bool {
    fs::symlink_metadata(dir.join(SHARDS)).is_ok_and(|shards| shards.is_dir())
        && (fs::symlink_metadata(dir.join(".gitignore")).is_ok() || has_buckets(dir))
}

fn has_buckets(dir: &Path) -> bool {
    let mut entries = fs::read_dir(dir.join(SHARDS)).into_iter().flatten().flatten();
    entries.next().is_some_and(|entry| entry.file_name().as_encoded_bytes().starts_with(b"bucket-"))
}

pub fn read(dir: &Path, insights_head: &Map<String, Value>, problems: &Problems) -> Vec<String> {
    let exported = insights_head.get(EXPORTED).and_then(Value::as_array).into_iter().flatten();
    let mut paths: Vec<_> = exported.filter_map(Value::as_str).map(String::from).collect();
    if may_be_marked(dir) {
        let entries = fs::read_dir(dir.join(SHARDS)).into_iter().flatten().flatten().map(|entry| entry.path());
        let shards = entries.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.extend(shards.flat_map(|shard| marked(&shard, problems)).collect::<BTreeSet<_>>());
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| {
        let is_inside = path.get(1..2) != Some(":") && path.split(['/', '\\']).all(|part| !matches!(part, "" | ".."));
        if !is_inside {
            problems.add(format!("document {path:?}: skipped, as it is outside the project"));
        }
        is_inside && seen.insert(path.clone())
    });
    paths
}

fn marked(shard: &Path, problems: &Problems) -> Vec<String> {
    let Some(text) = file::text(shard, problems).filter(|text| text.contains("\"explicit\"")) else {
        return Vec::new();
    };
    let records = match json::parse(&text) {
        Ok(Value::Object(mut bucket)) => match bucket.shift_remove("items") {
            Some(Value::Array(records)) => records,
            _ => vec![bucket.into()],
        },
        Ok(_) => Vec::new(),
        Err(offset) => {
            problems.add(format!("{SHARDS}/{}: {}", file::name_of(shard), file::damage(&text, offset)));
            json::fragments(&text).into_iter().map(|fragment| fragment.members.into()).collect()
        }
    };
    let marked = records.iter().filter(|shard| shard["record"]["explicit"] == true);
    marked.filter_map(|shard| Some(shard["relPath"].as_str()?.replace('\\', "/"))).collect()
}
