//! `throughline import`, `export` and `project`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use throughline_base::project::{paths, root};
use throughline_base::text::count;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::transfer::{self, Importer};
use throughline_memory::store::{Worth, projects};

use super::args::Project;

pub fn import(call: &EngineCall, folder: Option<&Path>) -> Result<Reply> {
    let importer = Importer { store: &call.app.store, config: &call.app.config, root: &call.workplace()? };
    let reports = match folder {
        Some(folder) => {
            root::existing_folder(folder)?;
            // Its own name stays unresolved: a symlink that came with the repository must be seen as one.
            let named = paths::absolute(&folder.to_string_lossy(), &paths::resolved(&std::env::current_dir()?))?;
            let named = named
                .parent()
                .zip(named.file_name())
                .map_or(named.clone(), |(above, name)| paths::resolved(above).join(name));
            importer.import_folder(&named)?
        }
        None => importer.import_all(&call.conversation.cwd)?,
    };
    if reports.iter().all(|report| report.problems.is_empty()) {
        call.app.health.clear("import");
    }
    let lines: Vec<String> = reports.iter().map(ToString::to_string).collect();
    let text = if lines.is_empty() {
        "No store of dsh-project-memory was found. Name its folder: import DIR.".into()
    } else {
        lines.join("\n")
    };
    Ok(Reply { text, json: json!({ "imports": reports }) })
}

pub fn export(call: &EngineCall, folder: &Path) -> Result<Reply> {
    let memory = call.memory()?;
    let exported = transfer::export(&call.app.store, memory.project, &memory.root, &std::path::absolute(folder)?)?;
    let mut lines =
        vec![format!("Exported {} and {}.", count(exported.tasks, "task"), count(exported.insights, "insight"))];
    if exported.untrusted > 0 {
        lines.push(format!("Left out {} not yet trusted here; `insight trust` approves them.", exported.untrusted));
    }
    if exported.unreadable > 0 {
        lines.push(format!(
            "Left out {} that cannot be read; `doctor` says more.",
            count(exported.unreadable, "record")
        ));
    }
    lines.extend(exported.files.iter().map(|file| format!("Wrote {}", file.display())));
    Ok(Reply { text: lines.join("\n"), json: json!(exported) })
}

pub fn project(call: &EngineCall, command: &Project) -> Result<Reply> {
    let store = &call.app.store;
    let mut lines = Vec::new();
    if let Project::Link { project: named } = command {
        let (own, known) = (call.memory_to_fill()?.project, store.read(projects::list)?);
        let path = paths::resolved(&std::path::absolute(named)?);
        let mut others = known
            .iter()
            .filter(|project| project.id.to_string() == *named || (project.paths.contains(&path) && project.id != own));
        let into = others
            .next_back()
            .with_context(|| format!("No other project has the id or path {named}; see `project list`."))?
            .id;
        store.write(Worth::Precious, |connection| projects::merge(connection, own, into))?;
        lines.push(format!("Linked {} to project {into}.", call.workplace()?.display()));
    }
    let current = call.memory().ok().map(|memory| memory.project);
    let known = store.read(projects::list)?;
    lines.extend(known.iter().map(|project| {
        let paths: Vec<String> = project.paths.iter().map(|path| path.display().to_string()).collect();
        let mark = if Some(project.id) == current { " [current]" } else { "" };
        let (tasks, insights) = (count(project.tasks as usize, "task"), count(project.insights as usize, "insight"));
        format!("{} {}{mark} · {tasks} · {insights}", project.id, paths.join(", "))
    }));
    let text = if lines.is_empty() { "No project has saved anything yet.".into() } else { lines.join("\n") };
    Ok(Reply { text, json: json!({"projects": known, "current": current.filter(|id| *id > 0)}) })
}
