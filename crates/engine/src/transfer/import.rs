//! Finds old stores, decides whether each can be trusted, and reads it in. The old files are never changed.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;
use throughline_base::health::Health;
use throughline_base::message;
use throughline_base::message::{Message, counted};
use throughline_base::project::fingerprint::Fingerprint;
use throughline_base::project::{git, paths};
use throughline_base::text::{hidden, secrets};
use throughline_index::record::Stamp;
use throughline_memory::legacy::{self, OldStore};
use throughline_memory::store::projects::{self, GLOBAL, ProjectId};
use throughline_memory::store::{self, Store, Worth, checkouts, meta};

use super::absorb::{self, Absorb};
use crate::config::Config;

const MAX_REPLACEMENTS_TOLD: usize = 3;
const MAX_BYTES_INTO_A_COPY: u64 = 1 << 20;

pub struct Importer<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub root: &'a Path,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub source: PathBuf,
    /// How many were new or changed.
    pub tasks: usize,
    pub insights: usize,
    /// How many had been imported before.
    pub known: usize,
    pub trusted: bool,
    pub problems: Vec<String>,
    /// For each insight whose text gave way, what it said and how to bring that back.
    pub replaced: Vec<String>,
}

impl Report {
    /// Whether `absorb` wrote anything. A record that the store refuses becomes a problem, and the rest go on.
    fn take_one(&mut self, connection: &Connection, id: &str, absorb: impl FnOnce() -> Result<bool>) -> Result<bool> {
        let outcome = store::all_or_nothing(connection, absorb)?;
        match &outcome {
            Ok(is_new) => self.known += usize::from(!is_new),
            Err(refusal) => self.problems.push(secrets::mask(&format!("{id}: {refusal:#}")).into_owned()),
        }
        Ok(outcome.unwrap_or(false))
    }

    fn summary(&self) -> String {
        let (tasks, insights) = (counted(self.tasks, "task"), counted(self.insights, "insight"));
        let mut sentences =
            vec![message!("Imported {tasks} and {insights} from {path}.", tasks, insights, path = self.source)];
        if self.known > 0 {
            sentences.push(message!("{number} had been imported before.", number = self.known));
        }
        if !self.replaced.is_empty() {
            let insights = counted(self.replaced.len(), "insight");
            sentences
                .push(message!("The text of {insights} was replaced; /insight revert <id> brings one back.", insights));
        }
        if !self.trusted && self.tasks + self.insights > 0 {
            sentences.push(message!(
                "They may have come with the repository, so no model sees them until the user runs /insight trust."
            ));
        }
        Message::sentences(sentences).to_string()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.summary())?;
        self.replaced.iter().try_for_each(|note| write!(out, "\n{}", hidden::reveal(note)))?;
        self.problems.iter().try_for_each(|problem| write!(out, "\nCould not read: {problem}"))
    }
}

impl Importer<'_> {
    /// Imports the old stores that are new or have changed, and the global file once.
    pub fn catch_up(&self, cwd: &Path, health: &Health) -> Result<()> {
        let mut reports = Vec::new();
        for (folder, stamp) in self.old_stores(cwd) {
            let project = self.store.project(self.root)?;
            if self.stamp_imported(project, &folder)? != Some(stamp) && !self.must_wait(&folder) {
                reports.push(self.import_store(&folder)?);
            }
        }
        if let Some(file) = self.global_file() {
            // One that could not be opened at all is tried again when it changes.
            let imported = self.stamp_imported(GLOBAL, &file)?;
            if imported.is_none_or(|stamp| stamp != READ_ONCE && stamp != file_stamp(&file)) && !self.must_wait(&file) {
                reports.push(self.import_global(&file, true)?);
            }
        }
        for report in reports.iter().filter(|report| report.tasks + report.insights + report.problems.len() > 0) {
            let mut notice = report.summary();
            for note in report.replaced.iter().take(MAX_REPLACEMENTS_TOLD) {
                notice += &format!(" {note}");
            }
            if !report.problems.is_empty() {
                // Only counted: the details quote files that may not be trusted, and a notice can reach a model.
                let parts = counted(report.problems.len(), "part");
                notice +=
                    &format!(" {}", message!("{parts} could not be read; `throughline import` says which.", parts));
                health.report("import", &notice);
            }
            self.store.write(Worth::Bookkeeping, |connection| meta::add_notice(connection, &notice))?;
        }
        Ok(())
    }

    /// Imports the project's old stores and the global file, changed or not.
    pub fn import_all(&self, cwd: &Path) -> Result<Vec<Report>> {
        let stores = self.old_stores(cwd).into_iter().map(|(folder, _)| self.import_store(&folder));
        stores.chain(self.global_file().map(|file| self.import_global(&file, true))).collect()
    }

    /// Imports a store or an export that the user has named, or the store in a project that they have named.
    pub fn import_folder(&self, named: &Path) -> Result<Vec<Report>> {
        let folder = [named.join(self.memory_dir()), named.to_owned()]
            .into_iter()
            .find(|folder| legacy::stamp(folder).is_some());
        let global = Some(named.join("global.json")).filter(|file| file.is_file());
        ensure!(
            folder.is_some() || global.is_some(),
            "{} holds no store: no tasks.json, insights.json or experience.json.",
            named.display()
        );
        let global = global.map(|file| self.import_global(&file, self.is_users_own(named)));
        folder.map(|folder| self.import_store(&folder)).into_iter().chain(global).collect()
    }

    /// While the store takes no writes, every request imports into a copy. A large source would slow them all.
    fn must_wait(&self, source: &Path) -> bool {
        let beneath = std::fs::read_dir(source).into_iter().flatten().flatten().map(|entry| entry.path());
        let bytes: u64 = beneath.chain([source.to_owned()]).filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        bytes > MAX_BYTES_INTO_A_COPY && self.store.would_use_stand_in()
    }

    fn memory_dir(&self) -> PathBuf {
        let configured = Path::new(self.config.memory_dir.trim());
        let is_inside = configured.file_name().is_some()
            && configured.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if is_inside { configured.to_owned() } else { Config::default().memory_dir.into() }
    }

    /// The old plugin kept its store wherever a conversation happened to be, so also in subfolders.
    fn old_stores(&self, cwd: &Path) -> Vec<(PathBuf, String)> {
        let cwd = paths::resolved(cwd);
        let mut homes: Vec<PathBuf> =
            cwd.ancestors().take_while(|folder| folder.starts_with(self.root)).map(Path::to_owned).collect();
        if self.root.join(".git").is_file() {
            homes.push(Fingerprint::glance(self.root).path);
        }
        let folders = homes.into_iter().map(|home| home.join(self.memory_dir()));
        folders.filter_map(|folder| legacy::stamp(&folder).map(|stamp| (folder, stamp))).collect()
    }

    fn global_file(&self) -> Option<PathBuf> {
        let configured = self.config.insight.global_file.as_deref().filter(|file| !file.trim().is_empty());
        let file = paths::expand_home(configured.unwrap_or("~/.config/dsh-project-memory/global.json"));
        file.is_file().then(|| paths::resolved(&file))
    }

    /// A folder in the checkout is the user's own only if git is there to say that it is not tracked.
    /// One outside it is read only because the user named it.
    fn is_users_own(&self, folder: &Path) -> bool {
        let main_checkout = Fingerprint::glance(self.root).path;
        let Some((top, inside)) =
            [self.root, &main_checkout].into_iter().find_map(|top| Some((top, paths::relative(top, folder)?)))
        else {
            return true;
        };
        let in_submodule =
            folder.ancestors().take_while(|above| *above != top).any(|above| above.join(".git").exists());
        let tracked = || git::list_files(top, &["--", &format!(":(icase,literal){inside}")]);
        paths::resolved(folder) == folder
            && top.join(".git").exists()
            && !in_submodule
            && tracked().is_some_and(|files| files.is_empty())
    }

    fn stamp_imported(&self, project: ProjectId, source: &Path) -> Result<Option<String>> {
        self.store.read(|connection| absorb::digest_of(connection, project, &source_item(source)))
    }

    fn import_store(&self, folder: &Path) -> Result<Report> {
        let stamp = legacy::stamp(folder).unwrap_or_default();
        let mut old = legacy::read_project(folder);
        let home = folder.ancestors().find(|home| home.join(self.memory_dir()) == folder);
        if let Some(subfolder) =
            home.and_then(|home| paths::relative(self.root, home)).filter(|subfolder| !subfolder.is_empty())
        {
            let of_tasks = old.tasks.iter_mut().flat_map(|task| &mut task.files).map(|file| &mut file.path);
            let of_insights = old.insights.iter_mut().flat_map(|insight| &mut insight.content.files);
            for path in
                of_tasks.chain(of_insights).chain(&mut old.documents).filter(|path| Path::new(path).is_relative())
            {
                *path = format!("{subfolder}/{path}");
            }
        }
        self.absorb(self.store.project(self.root)?, folder, &stamp, &old, self.is_users_own(folder))
    }

    fn import_global(&self, file: &Path, trusted: bool) -> Result<Report> {
        let old = legacy::read_global(file);
        let stamp = if old.problems.is_empty() { READ_ONCE.into() } else { file_stamp(file) };
        self.absorb(GLOBAL, file, &stamp, &old, trusted)
    }

    fn absorb(&self, project: ProjectId, source: &Path, stamp: &str, old: &OldStore, is_own: bool) -> Result<Report> {
        // The global file alone must not give every folder that is opened a row in the store.
        let needs_project = old.insights.iter().any(|insight| insight.extra.contains_key(absorb::ONLY_HERE));
        let here = if needs_project { self.store.project(self.root)? } else { project };
        self.store.write(Worth::Precious, |connection| {
            let trusted = is_own || projects::trusts_always(connection, project)?;
            let problems = old.problems.iter().map(|problem| secrets::mask(problem).into_owned()).collect();
            let mut report = Report { source: source.to_owned(), trusted, problems, ..Report::default() };
            let absorb = Absorb { connection, project, here, trusted };
            for task in &old.tasks {
                let is_new = report.take_one(connection, &task.id, || absorb.task(task, &old.bindings))?;
                report.tasks += usize::from(is_new);
            }
            for insight in &old.insights {
                let mut replaced = Vec::new();
                let is_new = report.take_one(connection, &insight.id, || absorb.insight(insight, &mut replaced))?;
                if is_new {
                    report.replaced.extend(replaced.iter().map(ToString::to_string));
                }
                report.insights += usize::from(is_new);
            }
            if is_own && !old.documents.is_empty() {
                let inside = old
                    .documents
                    .iter()
                    .filter(|path| Path::new(path).components().all(|part| matches!(part, Component::Normal(_))));
                checkouts::change_wishes(connection, self.root, |wishes| wishes.documents.extend(inside.cloned()))?;
            }
            absorb::record_digest(connection, project, &source_item(source), stamp)?;
            Ok(report)
        })
    }
}

/// Stands for the stamp of a global file that was read whole.
const READ_ONCE: &str = "read";

fn file_stamp(file: &Path) -> String {
    format!("{:?}", Stamp::at(file))
}

fn source_item(source: &Path) -> String {
    format!("source {}", source.display())
}
