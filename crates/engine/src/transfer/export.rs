//! Writes a project's memory, and the global insights, as files that dsh-project-memory also reads.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use throughline_memory::insight::model::Insight;
use throughline_memory::insight::rows::{self, Row, Trust};
use throughline_memory::legacy::{self, OldStore};
use throughline_memory::store::projects::{GLOBAL, ProjectId};
use throughline_memory::store::{Store, checkouts, unreadable};
use throughline_memory::task::model::Task;
use throughline_memory::task::rows as task_rows;

use super::absorb::ONLY_HERE;

#[derive(Serialize)]
pub struct Exported {
    pub tasks: usize,
    pub insights: usize,
    /// Left out, because whoever reads an export trusts all of it.
    pub untrusted: usize,
    /// Left out, and still in the store.
    pub unreadable: usize,
    pub files: Vec<PathBuf>,
}

pub fn export(store: &Store, project: ProjectId, root: &Path, folder: &Path) -> Result<Exported> {
    let is_free = legacy::stamp(folder).is_none() && !folder.join("global.json").exists();
    ensure!(
        is_free,
        "{} already holds a store, which an export would overwrite. Name a new or empty folder.",
        folder.display()
    );
    let (old, untrusted) = store.read(|connection| {
        let (tasks, insights) = (
            task_rows::all(connection, project)?,
            // What mirrors a shared file travels with the repository.
            rows::select(connection, "project IN (?, ?) AND id NOT LIKE 'mirror %' ORDER BY key", [project, GLOBAL])?,
        );
        let total = tasks.len() + insights.len();
        let may_go = |trust: Trust| trust == Trust::Everywhere || trust == Trust::OnlyIn(project);
        let old = OldStore {
            tasks: tasks.into_iter().filter(|row| row.trusted).map(|row| row.task).collect(),
            insights: insights.into_iter().filter(|(_, row)| may_go(row.trust)).map(|(_, row)| marked(row)).collect(),
            bindings: task_rows::bindings(connection, project)?.into_iter().collect(),
            documents: checkouts::wishes(connection, root)?.documents,
            problems: Vec::new(),
        };
        let untrusted = total - old.tasks.len() - old.insights.len();
        Ok((old, untrusted))
    })?;
    let unreadable = store.read(|connection| {
        let tasks = unreadable::<Task>(connection, "tasks", project)?;
        Ok(tasks.len() + unreadable::<Insight>(connection, "insights", project)?.len())
    })?;
    let files = legacy::write(folder, &old, root)?;
    Ok(Exported { tasks: old.tasks.len(), insights: old.insights.len(), untrusted, unreadable, files })
}

fn marked(Row { trust, mut insight, .. }: Row) -> Insight {
    if matches!(trust, Trust::OnlyIn(_)) {
        insight.extra.insert(ONLY_HERE.into(), true.into());
    }
    insight
}
