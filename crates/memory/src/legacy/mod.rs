//! The files of `dsh-project-memory`, of every release: read for an import, written for an export.
//!
//! Reading never fails and never writes. It takes what can be read and lists the rest as problems.

mod documents;
mod export;
mod fields;
mod file;
mod insights;
mod json;
mod layout;
mod notes;
mod pool;
mod tasks;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

pub use export::write;
use fields::Problems;
use file::Item;
pub use layout::OldStore;
use layout::{BINDINGS, GLOBAL, INSIGHTS, MIGRATED_NOTES, NOTES, TASKS, TRASH};
use pool::Pool;

use crate::insight::model::Scope;

/// The store in the folder `dir`. Nothing in it has global scope, and every task insight has its task.
pub fn read_project(dir: &Path) -> OldStore {
    let problems = Problems::default();
    let (mut tasks, mut pool) = (Pool::default(), Pool::default());
    let listing = file::list(&dir.join(INSIGHTS), &problems);
    let migration = notes::Migration::of(&listing);
    let (set_aside, current): (Vec<_>, _) = listing.items.into_iter().partition(|item| item.is_set_aside);
    for item in current {
        pool.add_read(item, Scope::Project, None);
    }
    tasks::read_all(file::list(&dir.join(TASKS), &problems).items, &mut tasks, &mut pool);
    for mut item in trash(dir, Scope::Project, &problems) {
        let task_id = Some(item.fields.text("taskId")).filter(|id| tasks.has(id));
        pool.add_read(item, if task_id.is_some() { Scope::Task } else { Scope::Project }, task_id);
    }
    for item in set_aside {
        pool.add_read(item, Scope::Project, None);
    }
    notes::reconcile(dir, &migration, &mut pool, &problems);
    pool.items.iter_mut().for_each(insights::restore_source);
    OldStore {
        bindings: tasks::bindings(&dir.join(BINDINGS), &tasks.items, &problems),
        documents: documents::read(dir, &listing.head, &problems),
        tasks: tasks.items,
        insights: pool.items,
        problems: problems.take(),
    }
}

/// The global insights in `file`, and those in the trash beside it.
pub fn read_global(file: &Path) -> OldStore {
    let problems = Problems::default();
    let mut pool = Pool::default();
    let trash = file.parent().map(|dir| trash(dir, Scope::Global, &problems));
    // The file is the user's own, and dotfile managers make it a link.
    let target = file.is_symlink().then(|| fs::canonicalize(file).ok()).flatten();
    for item in
        file::list(target.as_deref().unwrap_or(file), &problems).items.into_iter().chain(trash.into_iter().flatten())
    {
        pool.add_read(item, Scope::Global, None);
    }
    pool.items.iter_mut().for_each(insights::restore_source);
    OldStore { insights: pool.items, problems: problems.take(), ..OldStore::default() }
}

/// The items of `deleted.json` that belong to the store of `scope`. In an export both stores share the file.
fn trash(dir: &Path, scope: Scope, problems: &Problems) -> Vec<Item> {
    let is_shared = dir.join(if scope == Scope::Global { INSIGHTS } else { GLOBAL }).exists();
    let mut items = file::list(&dir.join(TRASH), problems).items;
    items.retain_mut(|Item { fields, .. }| {
        fields.ensure_time("deletedAt");
        let home = fields.take("home").or_else(|| fields.take("scope"));
        !is_shared || home.is_some_and(|home| home == "global") == (scope == Scope::Global)
    });
    items
}

/// A fingerprint that changes with the data in `dir`, taken without opening a file. `None` when there is no data.
pub fn stamp(dir: &Path) -> Option<String> {
    let names = [TASKS, BINDINGS, INSIGHTS, NOTES, MIGRATED_NOTES, TRASH, GLOBAL];
    let entries = fs::read_dir(dir).ok()?.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let is_data = names.contains(&name.as_str())
            || (name.ends_with(".corrupt") && names.iter().any(|data| name.starts_with(data)))
            || (name == documents::SHARDS && documents::may_be_marked(dir));
        let metadata = is_data.then(|| entry.metadata())?.ok()?;
        let changed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Some((name, (metadata.len(), changed)))
    });
    let entries: BTreeMap<_, _> = entries.collect();
    (!entries.is_empty()).then(|| fields::digest(&entries))
}
