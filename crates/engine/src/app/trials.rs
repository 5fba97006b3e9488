//! Finds out whether saving, searching and holding would work, by doing each and keeping nothing of it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tempfile::TempDir;
use throughline_base::cancel::Cancel;
use throughline_base::project::home::{Home, nearest_existing, why_unwritable};
use throughline_base::project::paths;
use throughline_gate::{self as gate, GateDecision, Pool};
use throughline_index::search::query::Query;
use throughline_index::search::{Scope, Search};
use throughline_index::{self as index, Indexes};
use throughline_memory::insight::model::Insight;
use throughline_memory::insight::rows::{self, Row, Trust};
use throughline_memory::insight::trigger::{Trigger, When};
use throughline_memory::store::meta;
use throughline_memory::store::projects::GLOBAL;

use super::App;

const WORD: &str = "zeppelin";

pub fn saving(app: &App) -> Result<()> {
    check_writable(&app.home.data).context("Nothing can be saved")?;
    if !app.store.exists() {
        return Ok(());
    }
    if app.work.exists() {
        app.work.rehearse(meta::new_epoch).context("Work cannot be recorded")?;
    }
    let row = Row { key: None, trust: Trust::Waiting, insight: lesson() };
    app.store.rehearse(|connection| rows::put(connection, GLOBAL, &row)).context("A trial save failed")
}

/// Indexes and searches a file of its own, in the cache. `index_folder` is the project's, if it has one.
pub fn searching(app: &App, index_folder: Option<&Path>) -> Result<()> {
    for folder in [app.home.cache.join("indexes").as_path()].into_iter().chain(index_folder) {
        check_cache(app, folder, "the search index")?;
    }
    let scratch = TempDir::with_prefix_in(".throughline-trial-", nearest_existing(&app.home.cache))?;
    let root = paths::real(scratch.path())?.join("project");
    // A repository of its own, so that no ignore rule from above applies.
    fs::create_dir_all(root.join(".git"))?;
    fs::write(root.join("trial"), WORD)?;
    let settings = index::Settings { one_shot: true, ..index::Settings::default() };
    let indexes = Indexes::new(&Home::under(scratch.path()), &settings, &[]);
    let (queries, cancel) = ([Query::parse(WORD)], Cancel::default());
    let search = Search { queries: &queries, scope: &Scope::default(), limit: 1, deadline: None, cancel: &cancel };
    let found = indexes.open(&root).and_then(|index| search.run(&index));
    indexes.close();
    ensure!(!found.context("A trial search failed")?.answer.is_empty(), "A trial search did not find its file.");
    Ok(())
}

/// Holds a call for a lesson of its own. The hooks also need somewhere to remember that they did.
pub fn holding(app: &App) -> Result<()> {
    let settings = gate::Settings::default();
    let pool = Pool::new(&[lesson().into()], &settings, &[]);
    let call = gate::ParsedCall::read("bash", &json!({ "command": WORD }), &app.home.cache, &app.home.cache);
    let verdict = gate::Session::default().before_call(&pool, &settings, &call);
    ensure!(verdict != GateDecision::Go, "A trial call was not held.");
    check_cache(app, &app.home.sessions(), "what the hooks remember of a conversation")
}

fn lesson() -> Insight {
    let mut lesson = Insight { id: format!("trial_{}", uuid::Uuid::new_v4()), ..Insight::default() };
    let when = When { commands: vec![WORD.into()], ..When::default() };
    lesson.content.title = "A trial".into();
    lesson.content.trigger = Some(Trigger { when: Some(when), ..Trigger::default() });
    lesson
}

fn check_writable(folder: &Path) -> Result<()> {
    match why_unwritable(folder) {
        Some(cause) => bail!("{} cannot be written: {cause}", folder.display()),
        None => Ok(()),
    }
}

fn check_cache(app: &App, folder: &Path, content: &str) -> Result<()> {
    let Err(error) = check_writable(folder) else { return Ok(()) };
    match app.home.spare_caches().iter().find(|spare| why_unwritable(spare).is_none()) {
        Some(spare) => bail!("{error}. Until that is mended, {content} is kept in {}", spare.display()),
        None => bail!("{error}. No temporary folder can be written either, so {content} cannot be kept"),
    }
}
