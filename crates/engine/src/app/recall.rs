//! One question put to every layer: code, documents, insights and tasks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::text::terms::{Analyzer, fold};
use throughline_base::text::{clip, count};
use throughline_index::search::hit::Hit;
use throughline_index::search::query::{MAX_QUERY_BYTES, Query};
use throughline_index::search::{Files, Scope, Search};
use throughline_memory::anchor::{Checked, Sighting, Status};
use throughline_memory::insight::Author;
use throughline_memory::insight::library::StoredInsight;
use throughline_memory::insight::model::{Insight, Kind};
use throughline_memory::insight::recall::recall;
use throughline_memory::task::model::Task;
use throughline_memory::task::period;

use super::books::LateWrite;
use super::call::EngineCall;
use super::memory::Memory;
use super::model::Answer;
use super::past_work::{Passage, RECORDED_TASKS_SCANNED, period_asked_about};
use super::status::caveats_in_words;

const EXPANSION: &str = phrase("query expansion");
/// An insight that holds this much of the question is put before the code.
const LEADING_COVERAGE: f32 = 0.5;
/// How many insights, and how many tasks, accompany a search of everything when they hold less than that.
const ASIDE_LIMIT: usize = 3;
/// How much of the question a recorded passage must hold: to be shown beside code, and to be shown at all.
const ASIDE_SHARE: f32 = 0.6;
const LEAST_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    #[default]
    All,
    Doc,
    Symbol,
    Experience,
    Insight,
    Task,
}

#[derive(Default)]
pub struct Question<'a> {
    pub text: &'a str,
    pub root: Option<&'a str>,
    pub layer: Layer,
    /// Files, folders or globs to search in, and to leave out.
    pub paths: &'a [String],
    pub excluded: &'a [String],
    /// For each layer.
    pub limit: usize,
    /// The task whose insights count, if not the bound one.
    pub task: Option<&'a str>,
}

#[derive(Clone)]
pub enum Item {
    Place(Box<Hit>),
    Insight(Arc<Insight>, Checked),
    Task(Box<Task>, Option<Passage>),
}

#[derive(Default)]
pub struct Recall {
    /// Best first.
    pub items: Vec<Item>,
    /// What the paths of the hits are relative to.
    pub root: PathBuf,
    pub partial: bool,
    /// What was cut, skipped or unchecked.
    pub notes: Vec<String>,
    /// What was searched, such as `12 files`.
    pub searched: Vec<String>,
    /// What is never searched, said only when no file matched.
    pub unsearched: Option<String>,
    pub open_tasks: usize,
}

impl EngineCall<'_> {
    pub fn recall(&self, question: &Question) -> Result<Recall> {
        check_query(question.text)?;
        let mut found = Recall { root: self.search_root(question.root)?, ..Recall::default() };
        let rewordings = self.rewordings(question.text, &mut found.notes)?;
        let queries: Vec<Query> = [question.text].into_iter().chain(rewordings).map(Query::parse).collect();
        let files = match question.layer {
            Layer::All => Files::All,
            Layer::Doc => Files::Documents,
            Layer::Symbol => Files::Code,
            Layer::Experience | Layer::Insight | Layer::Task => {
                if question.paths.iter().chain(question.excluded).any(|typed| !typed.trim().is_empty()) {
                    found.notes.push("`path` and `exclude` were not used: they apply to code and documents.".into());
                }
                return self.search_memory(&queries, question, &mut found).map(|()| found);
            }
        };
        let scope = Scope::of(files).narrowed(question.paths, question.excluded, &found.root, self.folder())?;
        if files != Files::All || scope.has_path() {
            return self.search_files(&queries, &scope, question.limit, &mut found).map(|()| found);
        }
        // Either half is worth having without the other.
        let in_files = self.search_files(&queries, &scope, question.limit, &mut found);
        self.cancel.check()?;
        match (in_files, self.search_memory(&queries, question, &mut found)) {
            (Err(error), Err(_)) => return Err(error),
            (Err(error), Ok(())) => {
                found.notes.push(message!("Code and documents were not searched: {error}", error).to_string())
            }
            (Ok(()), Err(error)) => found.notes.push(format!("Insights and tasks were not searched: {error:#}")),
            (Ok(()), Ok(())) => {}
        }
        Ok(found)
    }

    /// The code and documents that `recall` finds for `text` as it is written. No model is asked and no use is counted.
    pub fn recall_files(&self, text: &str, files: Files, limit: usize) -> Result<Recall> {
        check_query(text)?;
        let mut found = Recall { root: self.search_root(None)?, ..Recall::default() };
        self.search_files(&[Query::parse(text)], &Scope::of(files), limit, &mut found).map(|()| found)
    }

    fn rewordings(&self, text: &str, notes: &mut Vec<String>) -> Result<Vec<&str>> {
        let most = self.app.config.expansion_count;
        if !self.app.config.llm_query_expansion || most == 0 {
            return Ok(Vec::new());
        }
        let system = format!(
            "Reword the search query for a keyword search of a code base and its documents. Give up to {most} variants, \
             one a line and nothing else: synonyms, likely identifiers, and the English or Chinese equivalent."
        );
        match self.ask_model(system, &clip(text, 2000), 400, 15_000)? {
            Answer::Text(reply) => {
                self.app.health.clear(EXPANSION);
                Ok(reply
                    .lines()
                    .filter(|line| !line.trim().is_empty() && !line.starts_with("```"))
                    .take(most)
                    .collect())
            }
            Answer::Error(why) => {
                self.app.health.report(EXPANSION, why);
                notes.push(format!("Query expansion is degraded ({why}), so the query was searched as written."));
                Ok(Vec::new())
            }
        }
    }

    fn search_files(&self, queries: &[Query], scope: &Scope, limit: usize, found: &mut Recall) -> Result<()> {
        let index = self.app.index(&found.root)?;
        let result = Search { queries, scope, limit, deadline: self.deadline(), cancel: &self.cancel }.run(&index)?;
        let snapshot = index.snapshot()?;
        found.searched.push(count(scope.size(&snapshot), "indexed file"));
        found.partial = result.caveats.is_partial();
        found.notes.extend(caveats_in_words(&result.caveats, &index, &snapshot));
        for typed in scope.empty_paths(&snapshot) {
            found.notes.push(format!("No indexed file is at the path `{}`.", clip(typed, 200)));
        }
        if result.answer.is_empty() {
            found.unsearched = Some(format!("Not searched: {}.", snapshot.unsearched()));
        }
        found.items.extend(result.answer.into_iter().map(|hit| Item::Place(Box::new(hit))));
        Ok(())
    }

    fn search_memory(&self, queries: &[Query], question: &Question, found: &mut Recall) -> Result<()> {
        let memory = self.memory()?;
        let is_aside = question.layer == Layer::All;
        if question.layer != Layer::Task {
            let (catalog, bound) = (memory.insights.catalog()?, memory.bound_task()?);
            let named = question.task.map(|typed| memory.task_id(typed, Author::Plugin)).transpose()?;
            let mut entries = catalog.served(named.as_deref().or(bound.as_ref().map(|task| task.id.as_str())));
            if question.layer == Layer::Experience {
                entries = entries.filtered(|_, card| card.kind == Kind::Experience);
            }
            found.searched.push(count(entries.len(), "insight"));
            let best = recall(&entries, queries).into_iter().take(question.limit);
            let (leading, mut trailing): (Vec<_>, Vec<_>) =
                best.partition(|recalled| !is_aside || recalled.coverage >= LEADING_COVERAGE);
            trailing.truncate(ASIDE_LIMIT);
            let [leading, trailing] = [leading, trailing].map(|list| Vec::from_iter(list.iter().map(|it| it.key)));
            let keys = [&leading[..], &trailing[..]].concat();
            let library = memory.insights.read(&catalog, &keys)?;
            // So that counting the hits need not copy the catalog.
            drop((catalog, entries));
            memory.keep(LateWrite::Hits { ids: library.at(&keys).map(|entry| entry.insight.id.clone()).collect() });
            let checker = memory.checker();
            let item = |entry: &StoredInsight| Item::Insight(entry.insight.clone(), checker.check(&entry.insight));
            found.items.splice(0..0, library.at(&leading).map(item));
            found.items.extend(library.at(&trailing).map(item));
        }
        if is_aside || question.layer == Layer::Task {
            search_tasks(&memory, &queries[0], question, found)?;
        }
        Ok(())
    }
}

/// Beside code, tasks come last and few, unless the question is about what was done at some time.
fn search_tasks(memory: &Memory, query: &Query, question: &Question, found: &mut Recall) -> Result<()> {
    let is_aside = question.layer == Layer::All;
    let limit = if is_aside { question.limit.min(ASIDE_LIMIT) } else { question.limit };
    let mut latest = memory.tasks.latest(if is_aside { RECORDED_TASKS_SCANNED } else { u32::MAX })?;
    found.open_tasks = latest.iter().filter(|listed| !listed.task.is_finished()).count();
    found.searched.push(if memory.tasks.journal.exists() {
        "the record of tasks".into()
    } else {
        count(latest.len(), "task")
    });

    let since = period_asked_about(question.text);
    let least_share = if is_aside && since.is_none() { ASIDE_SHARE } else { LEAST_SHARE };
    let mut said = match since {
        Some(_) => memory.said_about(&Query::parse(&period::without_period(question.text)), least_share, limit)?,
        None => memory.said_about(query, least_share, limit)?,
    };
    if let Some(since) = since {
        said.retain(|(_, passage)| passage.at >= since);
        said.sort_by_key(|(_, passage)| std::cmp::Reverse(passage.at));
    }
    let mut tasks: Vec<(Task, Option<Passage>)> =
        said.into_iter().map(|(task, passage)| (task, Some(passage))).collect();
    let (mut analyzer, folded) = (Analyzer::default(), fold(question.text.trim()).to_lowercase());
    latest.retain(|listed| match since {
        _ if tasks.iter().any(|(known, _)| known.id == listed.task.id) => false,
        Some(since) => listed.task.last_active_at >= since,
        None => listed.matches(&folded, query, &mut analyzer),
    });
    let others = latest.iter().take(limit - tasks.len()).map(|listed| listed.task.clone());
    tasks.extend(memory.with_conclusions(others.collect())?);

    let items = tasks.into_iter().map(|(task, passage)| Item::Task(Box::new(task), passage));
    let Some(since) = since else {
        found.items.extend(items);
        return Ok(());
    };
    let (mut leading, checker) = (Vec::from_iter(items), memory.checker());
    for decision in if is_aside { memory.decisions(since, ASIDE_LIMIT)? } else { Vec::new() } {
        found.items.retain(|item| !matches!(item, Item::Insight(known, _) if known.id == decision.id));
        leading.push(Item::Insight(decision.clone(), checker.check(&decision)));
    }
    found.items.splice(0..0, leading);
    Ok(())
}

fn check_query(text: &str) -> Result<()> {
    ensure!(!text.trim().is_empty(), message!("The query is blank."));
    ensure!(text.len() <= MAX_QUERY_BYTES, message!("The query is longer than the limit of 32 KB."));
    Ok(())
}

/// An item as other programs get it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Record<'a> {
    Place(&'a Hit),
    Saved { id: &'a str, kind: String, title: &'a str, snippet: String, status: Status, anchors: &'a [Sighting] },
}

impl Item {
    pub fn record(&self) -> Record<'_> {
        let saved = |id, kind, title, lines: Vec<String>, status, anchors| Record::Saved {
            id,
            kind,
            title,
            snippet: lines.join("\n"),
            status,
            anchors,
        };
        match self {
            Item::Place(hit) => Record::Place(hit),
            Item::Insight(insight, checked) => saved(
                &insight.id,
                insight.content.kind.to_string(),
                &insight.content.title,
                insight.content.detail_lines().collect(),
                checked.status,
                &checked.anchors[..],
            ),
            Item::Task(task, passage) => saved(
                &task.id,
                "task".into(),
                &task.title,
                passage.iter().map(Passage::line).chain(task.steps.iter().map(|step| step.checkbox())).collect(),
                Status::Unanchored,
                &[],
            ),
        }
    }
}
