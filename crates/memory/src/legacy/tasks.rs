//! Stored tasks, the insights inside them, and the conversations bound to them.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::fields::{Fields, Problems, digest, texts};
use super::file::{self, Item};
use super::pool::Pool;
use super::{insights, json};
use crate::insight::model::{Insight, Scope};
use crate::task::model::{Step, StepStatus, Task, TouchedFile};

const UNTITLED: &str = "Untitled Task";
const RECOVERED: &str = "Recovered from a damaged file";

/// Adds the tasks among `items` to `tasks`, and their insights to `pool`.
pub fn read_all(items: Vec<Item>, tasks: &mut Pool<Task>, pool: &mut Pool<Insight>) {
    let mut broken_task = None;
    for mut item in items {
        let is_set_aside = item.is_set_aside;
        let owned = if is_insight(&item.fields) {
            // Salvage found it outside its task.
            let named = item.fields.rest.get("sourceTaskIds").and_then(|ids| ids.get(0)?.as_str()).map(String::from);
            let owner = named.or(broken_task.clone()).unwrap_or_else(|| "tsk_recovered".into());
            vec![(item, owner)]
        } else {
            let members = item.fields.read("insights", |list| file::elements(list.clone())).unwrap_or_default();
            let parts: Vec<_> = members.into_iter().enumerate().filter_map(|part| insight(&item, part)).collect();
            let is_whole = item.is_whole;
            let Some(task) = read(item, !parts.is_empty()) else { continue };
            let id = if is_set_aside && tasks.has(&task.id) { task.id } else { tasks.add(task) };
            broken_task = (!is_whole).then(|| id.clone());
            parts.into_iter().map(|part| (part, id.clone())).collect()
        };
        for (item, owner) in owned {
            pool.add_read(item, Scope::Task, Some(owner));
        }
    }
    for Insight { task_id, created_at, .. } in &pool.items {
        if let Some(id) = task_id.clone().filter(|id| !tasks.has(id)) {
            let at = *created_at;
            tasks.add(Task {
                id,
                title: RECOVERED.into(),
                created_at: at,
                updated_at: at,
                last_active_at: at,
                ..Task::default()
            });
        }
    }
}

fn is_insight(fields: &Fields) -> bool {
    let has = |name| fields.rest.contains_key(name);
    fields.rest.get("id").and_then(Value::as_str).is_some_and(|id| id.starts_with("ins_"))
        || (has("kind") && has("scope"))
        || has("fix")
}

fn insight(task: &Item, (number, value): (usize, Value)) -> Option<Item> {
    let name = format!("insight {}", number + 1);
    let Value::Object(members) = value else {
        task.fields.complain(&format!("{name} skipped, as it is not an object"));
        return None;
    };
    Some(Item { fields: task.fields.part(members, &name), is_whole: true, is_set_aside: task.is_set_aside })
}

fn read(item: Item, has_insights: bool) -> Option<Task> {
    let Item { mut fields, is_whole, .. } = item;
    let (id, title) = (fields.text("id"), fields.text("title"));
    let steps: Vec<_> = fields.values("steps").into_iter().filter_map(step).collect();
    let files = files(&mut fields);
    let is_blank = title.trim().is_empty() && steps.is_empty() && files.is_empty() && !has_insights;
    if is_blank && (id.is_empty() || !is_whole) {
        fields.complain("skipped, as nothing of it can be read");
        return None;
    }
    if !is_whole {
        fields.complain("only the first part of this task could be read");
    }
    let title = match steps.first() {
        _ if !title.trim().is_empty() => title,
        Some(step) => insights::title_from(&step.content),
        None => UNTITLED.into(),
    };
    let id = if id.trim().is_empty() { format!("tsk_{}", digest(&(&title, fields.rest.get("createdAt")))) } else { id };
    let last_active_at = fields.time("lastActiveAt");
    let (created_at, updated_at) = fields.lifetime(last_active_at);
    // Both go stale when a project moves, and an export writes them anew.
    fields.take("projectHash");
    fields.take("projectRoot");
    // It would be given to git, so it is never taken from a file.
    fields.take("standing");
    Some(Task {
        id,
        title,
        steps,
        files,
        archived: fields.flag("archived").unwrap_or_default(),
        trashed_at: fields.time("trashedAt"),
        earlier_steps: fields.read("earlierSteps", |value| Vec::deserialize(value).ok()).unwrap_or_default(),
        standing: Default::default(),
        rewordings: fields.read("rewordings", |value| Vec::deserialize(value).ok()).unwrap_or_default(),
        planned_in: fields.read("plannedIn", |value| value.as_str().map(String::from)),
        created_at,
        updated_at,
        last_active_at: last_active_at.unwrap_or(updated_at),
        extra: fields.rest,
    })
}

fn step(value: Value) -> Option<Step> {
    let status = value.get("status").and_then(Value::as_str).unwrap_or_default();
    let status = match status.trim().to_lowercase().replace(['-', ' '], "_").as_str() {
        "completed" | "done" => StepStatus::Completed,
        "in_progress" => StepStatus::InProgress,
        _ => StepStatus::Pending,
    };
    Some(Step { content: texts(vec![value]).pop()?, status })
}

fn files(task: &mut Fields) -> Vec<TouchedFile> {
    let mut details = task.read("fileMeta", |details| details.as_object().cloned()).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for path in task.list("files") {
        let members = details.get_mut(&path).and_then(Value::as_object_mut).map(std::mem::take);
        let mut fields = task.part(members.unwrap_or_default(), "fileMeta");
        let (last_read_at, last_write_at) = (fields.time("lastReadAt"), fields.time("lastWriteAt"));
        // Early releases counted reads and writes together, as `n`.
        let writes = fields.count("writes").unwrap_or(last_write_at.is_some().into());
        let reads = fields.count("reads").or_else(|| Some(fields.count("n")?.saturating_sub(writes)));
        let path = path.replace('\\', "/");
        if !path.is_empty() && seen.insert(path.clone()) {
            files.push(TouchedFile {
                path,
                reads: reads.unwrap_or_default(),
                writes,
                last_read_at,
                last_write_at,
                hash: None,
            });
        }
    }
    files
}

/// The bindings in `path` that lead to an open task.
pub fn bindings(path: &Path, tasks: &[Task], problems: &Problems) -> BTreeMap<String, String> {
    let Some(text) = file::text(path, problems) else { return BTreeMap::new() };
    let maps = match json::parse(&text) {
        Ok(map) if map.is_object() => vec![map],
        Ok(_) => {
            problems.add(format!("{}: holds no map of conversations to tasks", file::name_of(path)));
            Vec::new()
        }
        Err(offset) => {
            problems.add(format!("{}: {}", file::name_of(path), file::damage(&text, offset)));
            text.split(['{', ',', '}']).filter_map(|pair| json::parse(&format!("{{{pair}}}")).ok()).collect()
        }
    };
    let open: HashSet<_> = tasks.iter().filter(|task| !task.archived).map(|task| task.id.as_str()).collect();
    let pairs = maps.iter().filter_map(Value::as_object).flatten();
    pairs.filter_map(|(session, id)| Some((session.clone(), (*open.get(id.as_str()?)?).to_owned()))).collect()
}
