//! Writing a store that the old plugin loads and that imports back unchanged.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;
use throughline_base::in_use;
use throughline_base::text::sha256_hex;

use super::fields::digest;
use super::insights::REAL_SOURCE;
use super::layout::{BINDINGS, GLOBAL, INSIGHTS, NOTES, OldStore, TASKS, TRASH};
use super::notes::{COPY_SOURCE, is_copy};
use super::{documents, file};
use crate::insight::model::{Insight, Kind, Scope};
use crate::task::model::{Task, TouchedFile};

/// Writes `store` into `dir`, each file atomically, and lists the files. What a file held before is kept beside it
/// as `<name>.<digest>.bak`. There is a `global.json` only when there are global insights.
pub fn write(dir: &Path, store: &OldStore, project_root: &Path) -> Result<Vec<PathBuf>> {
    let mut by_task: HashMap<_, _> = store.tasks.iter().map(|task| (task.id.as_str(), Vec::new())).collect();
    let (mut project, mut notes, mut global, mut trash) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for insight in &store.insights {
        let mut item = item(insight)?;
        if insight.deleted_at.is_some() {
            item["home"] = json!(insight.scope);
            trash.push(item);
        } else if insight.scope == Scope::Global {
            global.push(item);
        } else if let Some(owned) = insight.task_id.as_deref().and_then(|id| by_task.get_mut(id)) {
            owned.push(item);
        } else {
            item["scope"] = json!(Scope::Project);
            project.push(item);
            notes.extend(is_note(insight).then(|| note(insight)));
        }
    }
    let root = project_root.to_string_lossy();
    let tasks = store.tasks.iter().map(|one| task(one, by_task.remove(one.id.as_str()).unwrap_or_default(), &root));
    let tasks: Vec<_> = tasks.collect::<Result<_>>()?;
    // Every note has its copy as of this time, so the old plugin copies none again.
    let latest = store.insights.iter().map(|insight| insight.updated_at).max().unwrap_or_default();
    let mut files = vec![
        (NOTES, json!(notes)),
        (INSIGHTS, json!({"version": 2, "migratedAt": latest, documents::EXPORTED: store.documents, "items": project})),
        (TASKS, json!(tasks)),
        (BINDINGS, json!(store.bindings)),
        (TRASH, json!({"version": 1, "updatedAt": latest, "items": trash})),
    ];
    if store.insights.iter().any(|insight| insight.scope == Scope::Global) {
        files.push((GLOBAL, json!({"version": 1, "migratedAt": null, "items": global})));
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    // Every file is on disk before the first takes its place, so a full disk leaves the folder as it was.
    let staged = files.iter().map(|(name, value)| {
        let path = dir.join(name);
        let staged = stage(dir, &path, value).with_context(|| format!("cannot write {}", path.display()))?;
        Ok((staged, path))
    });
    let publish = |(staged, path): (NamedTempFile, PathBuf)| {
        in_use::persist(staged, &path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    };
    staged.collect::<Result<Vec<_>>>()?.into_iter().map(publish).collect()
}

fn stage(dir: &Path, path: &Path, value: &Value) -> Result<NamedTempFile> {
    let temporary = |bytes: &[u8]| -> Result<_> {
        let mut file = NamedTempFile::new_in(dir)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file)
    };
    let bytes = format!("{value:#}\n").into_bytes();
    if fs::symlink_metadata(path).is_ok() {
        let before = file::read(path)?;
        if before != bytes {
            temporary(&before)?.persist(path.with_added_extension(format!("{}.bak", &digest(&before)[..8])))?;
        }
    }
    temporary(&bytes)
}

/// What `remember` saves. The old plugin recalls whatever `experience.json` holds, so only live ones count.
fn is_note(insight: &Insight) -> bool {
    let Insight { content, .. } = insight;
    let is_live = !insight.draft && !insight.archived && insight.deleted_at.is_none();
    is_live
        && (insight.scope, content.kind) == (Scope::Project, Kind::Experience)
        && !content.problem.trim().is_empty()
        && !content.solution.is_empty()
        && (is_copy(insight) || content.problem.starts_with(content.title.trim_end_matches('…')))
}

fn note(insight: &Insight) -> Value {
    let Insight { id, content, created_at, updated_at, .. } = insight;
    let mut note = json!({
        "id": id, "problem": content.problem, "solution": content.solution,
        "createdAt": created_at, "updatedAt": updated_at,
    });
    if let Some(file) = content.files.first() {
        note["sourceFile"] = json!(file);
    }
    note
}

fn item(insight: &Insight) -> Result<Value> {
    let mut item = serde_json::to_value(insight)?;
    // A copy without a note would count as forgotten, and a note with anything else would be recalled twice.
    if is_note(insight) != is_copy(insight) {
        item["source"] = json!(if is_note(insight) { COPY_SOURCE } else { "agent" });
        item[REAL_SOURCE] = json!(insight.source);
    }
    Ok(item)
}

fn task(task: &Task, insights: Vec<Value>, root: &str) -> Result<Value> {
    let mut details = Map::new();
    for file in &task.files {
        let mut detail = serde_json::to_value(TouchedFile { hash: None, ..file.clone() })?;
        detail.as_object_mut().and_then(|members| members.shift_remove("path"));
        detail["n"] = json!(file.reads.saturating_add(file.writes));
        details.insert(file.path.clone(), detail);
    }
    let mut item = serde_json::to_value(Task { standing: Default::default(), ..task.clone() })?;
    item["projectHash"] = sha256_hex(root, 4).into();
    item["projectRoot"] = root.into();
    item["files"] = details.keys().map(String::as_str).collect();
    item["fileMeta"] = details.into();
    item["insights"] = insights.into();
    Ok(item)
}
