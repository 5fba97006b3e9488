//! The tasks and insights of a conversation's project, and the moves that involve both.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use throughline_base::message;
use throughline_base::project::paths;
use throughline_gate as gate;
use throughline_memory::anchor::cited_line;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Content, Scope};
use throughline_memory::insight::{Author, Insights, Note, Outcome, Save};
use throughline_memory::store::projects::ProjectId;
use throughline_memory::task::Tasks;
use throughline_memory::task::model::Task;

use super::call::EngineCall;
use super::derived::{self, derive_trigger};
use crate::transfer::Importer;

pub struct Memory<'a> {
    pub(crate) call: &'a EngineCall<'a>,
    /// The conversation's checkout.
    pub root: PathBuf,
    pub project: ProjectId,
    pub insights: Insights<'a>,
    pub tasks: Tasks<'a>,
}

impl EngineCall<'_> {
    /// The tasks and insights of the conversation's project, for reading or changing what is there. Opening them
    /// waits for no other process that is writing.
    pub fn memory(&self) -> Result<Memory<'_>> {
        self.app.store.without_waiting(|| Memory::caught_up(self, false))
    }

    /// The same, for adding to them. This registers the project if it is new, and so may wait.
    pub fn memory_to_fill(&self) -> Result<Memory<'_>> {
        Memory::caught_up(self, true)
    }
}

impl<'a> Memory<'a> {
    /// Takes in old stores and shared files that are new.
    fn caught_up(call: &'a EngineCall<'a>, to_fill: bool) -> Result<Memory<'a>> {
        let (app, root) = (call.app, call.workplace()?);
        let importer = Importer { store: &app.store, config: &app.config, root: &root };
        if let Err(error) = importer.catch_up(&call.conversation.cwd, &app.health) {
            app.health.report("import", &format!("{error:#}"));
        }
        let folder = app.shared_folders.of(&root);
        let to_fill = to_fill || !folder.files.is_empty();
        let project = if to_fill { app.store.project(&root)? } else { app.store.find_project(&root)? };
        let insights =
            Insights { store: &app.store, catalogs: &app.catalogs, settings: &app.config.insight, project, folder };
        if let Err(error) = insights.take_in_shared() {
            app.health.report("shared insights", &format!("{error:#}"));
        }
        Ok(Memory { call, root, project, insights, tasks: Tasks::new(&app.store, &app.work, project) })
    }

    pub fn bound_task(&self) -> Result<Option<Task>> {
        self.tasks.bound(self.call.conversation.owner())
    }

    /// A typed path as tasks and insights keep it; `None` if it lies outside the checkout.
    pub fn project_path(&self, typed: &str) -> Option<String> {
        let path = paths::resolved(&self.call.path(typed).ok()?);
        paths::relative(&self.root, &path).filter(|relative| !relative.is_empty())
    }

    /// A tool's `root` cannot reach another project's memory. Says so if it tried to.
    pub fn note_on_root(&self, root: Option<&str>) -> Option<String> {
        let is_own = self.call.path(root?).is_ok_and(|named| paths::resolved(&named).starts_with(&self.root));
        (!is_own).then(|| {
            format!(
                "`root` was ignored: tasks and insights are those of this conversation's project, {}.",
                self.root.display()
            )
        })
    }

    /// Saves to `scope`; without one, to the task named, or else to the project.
    pub fn save(
        &self,
        mut fields: Fields,
        author: Author,
        scope: Option<Scope>,
        task: Option<&str>,
    ) -> Result<Outcome> {
        let scope = scope.unwrap_or(if task.is_some() { Scope::Task } else { Scope::Project });
        let task = match task {
            Some(typed) => {
                let id = &self.task_id(typed, author)?;
                let row = self.tasks.get(id)?;
                ensure!(
                    row.trusted && !row.task.archived,
                    message!("Task {id} is archived or not yet trusted, and takes no new insights.", id)
                );
                Some(row.task)
            }
            None => self.bound_task()?,
        };
        let task = task.as_ref().map(|task| task.id.as_str());
        if let (Scope::Task, Some(id)) = (scope, task) {
            self.tasks.save(id)?;
        }
        derive_trigger(&mut fields, &Content::default());
        // What a global insight says of `package.json` is not about this project's.
        let named = if scope == Scope::Global { None } else { self.fill_in_code(&mut fields) };
        let mut outcome =
            self.with_own_files(fields, |fields| self.insights.save(&Save { fields, author, scope, task }))?;
        outcome.notes.extend(named.filter(|_| outcome.action != "known"));
        Ok(outcome)
    }

    pub fn edit(&self, id: &str, fields: Fields, author: Author) -> Result<Outcome> {
        self.edit_if(id, fields, author, |_| Ok(()))
    }

    pub fn edit_if(
        &self,
        id: &str,
        mut fields: Fields,
        author: Author,
        still_fits: impl Fn(&Content) -> Result<()>,
    ) -> Result<Outcome> {
        derive_trigger(&mut fields, &self.insights.with_ids([id])?.get(id)?.insight.content);
        self.with_own_files(fields, |fields| self.insights.edit(id, fields, author, still_fits))
    }

    /// A project's insight goes to the task named, or else to the conversation's.
    pub fn demote(&self, id: &str, task: Option<&str>) -> Result<Outcome> {
        let task = task.map_or_else(|| self.bound_task(), |task| self.tasks.get(task).map(|row| Some(row.task)))?;
        ensure!(task.as_ref().is_none_or(|task| !task.archived), message!("An archived task takes no insights."));
        task.iter().try_for_each(|task| self.tasks.save(&task.id))?;
        self.insights.demote(id, task.as_ref().map(|task| task.id.as_str()))
    }

    /// Writes `fields` with their files made relative to the checkout, leaving out those that lie outside it.
    fn with_own_files(&self, mut fields: Fields, write: impl FnOnce(&Fields) -> Result<Outcome>) -> Result<Outcome> {
        fields.check()?;
        let cited: Vec<String> =
            fields.files.iter().flatten().filter(|file| cited_line(file).is_some()).cloned().collect();
        if !cited.is_empty() {
            fields.symbols.get_or_insert_default().extend(cited);
        }
        let mut outside = Vec::new();
        for file in fields.files.iter_mut().flatten().filter(|file| !file.trim().is_empty()) {
            let slashed = if cfg!(windows) || file.contains(':') { file.clone() } else { file.replace('\\', "/") };
            let slashed =
                if self.root.join(&slashed).exists() { slashed } else { paths::without_lines(&slashed).into() };
            let from_root = self.root.join(&slashed);
            let is_from_cwd = !from_root.exists() && self.call.conversation.cwd.join(&slashed).exists();
            let inside = self.call.path(&slashed).ok().and_then(|_| match is_from_cwd || slashed.starts_with('~') {
                true => self.project_path(&slashed),
                false => self.project_path(&from_root.to_string_lossy()),
            });
            outside.extend(inside.is_none().then(|| file.clone()));
            *file = inside.unwrap_or_default();
        }
        let mut outcome = write(&fields)?;
        if !outside.is_empty() {
            outcome.notes.push(Note::OutsideFiles { files: outside });
        }
        // A draft that repeats a known insight has changed nothing, and must not mark that insight's code as checked.
        if outcome.action != "known" {
            match self.anchor(&outcome.insight) {
                Ok(notes) => outcome.notes.extend(notes),
                Err(error) => outcome.add_details([message!("It is not anchored: {error}", error)]),
            }
        }
        outcome.add_details(derived::note_on(&fields, &outcome.insight.content));
        outcome.add_details(gate::check(&outcome.insight.content, &self.call.app.config.auto_context.gate));
        Ok(outcome)
    }
}
