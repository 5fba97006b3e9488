//! What is stored and indexed for a project, and what is not working.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::health::Problem;
use throughline_base::message;
use throughline_base::message::{Message, phrase, serialize_kept};
use throughline_base::project::git;
use throughline_base::text::{clip, count};
use throughline_index::fresh::Caveats;
use throughline_index::snapshot::Snapshot;
use throughline_index::{Freshness, Index};
use throughline_memory::insight::library::State;
use throughline_memory::insight::model::Insight;
use throughline_memory::store::unreadable;
use throughline_memory::task::model::Task;

use super::call::EngineCall;
use super::trials;

const MAX_NAMED_RECORDS: usize = 10;

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Skipped {
    pub path: String,
    #[serde(serialize_with = "serialize_kept")]
    pub reason: String,
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { out.write_str(&self.reason) } else { write!(out, "{} ({})", self.path, self.reason) }
    }
}

/// What a user would expect to find in the index and will not, in order of path.
pub fn troubles(index: &Index, snapshot: &Snapshot) -> Vec<Skipped> {
    let gaps = index.gaps().into_iter().map(|gap| Skipped { path: gap.path, reason: gap.reason });
    let files = snapshot
        .troubled
        .iter()
        .map(|file| &snapshot.files[*file])
        .filter_map(|file| file.trouble().map(|reason| Skipped { path: file.path.clone(), reason: reason.into() }));
    let mut all: Vec<Skipped> = gaps.chain(files).collect();
    all.sort_by(|a, b| a.path.cmp(&b.path));
    all
}

/// What an answer from the index may lack, one sentence for each reason.
pub fn caveats_in_words(caveats: &Caveats, index: &Index, snapshot: &Snapshot) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(failure) = &caveats.failure {
        notes.push(format!("{failure}. This answer is from the index as it was, and may miss recent changes."));
    } else if caveats.freshness == Freshness::Partial {
        notes.push(format!(
            "Partial index: indexing is still under way, and this answer covers {}. Ask again shortly for the rest.",
            count(snapshot.indexed, "file")
        ));
    }
    if !caveats.unchecked.is_empty() {
        notes.push(format!("Left out, having just changed: {}.", clip(&caveats.unchecked.join(", "), 300)));
    }
    if !caveats.behind.is_empty() {
        let files = clip(&caveats.behind.join(", "), 300).into_owned();
        notes.push(format!("Large and just changed, so not searched as it is now (index_repo waits for it): {files}."));
    }
    if let [first, rest @ ..] = troubles(index, snapshot).as_slice() {
        let more =
            if rest.is_empty() { String::new() } else { format!(", and {} more that index_repo lists", rest.len()) };
        notes.push(format!("Not searched: {}{more}.", clip(&first.to_string(), 200)));
    }
    notes
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    pub folder: PathBuf,
    pub files: usize,
    pub documents: usize,
    pub chunks: usize,
    pub symbols: usize,
    /// Binary, minified, lock and secret files, symlinks, other worktrees and dependency folders.
    pub passed_over: usize,
    pub indexed_at: Option<Timestamp>,
    pub troubles: Vec<Skipped>,
}

impl IndexStatus {
    pub fn of(index: &Index, snapshot: &Snapshot) -> IndexStatus {
        let indexed = || snapshot.files.iter().filter(|file| file.skipped.is_none());
        IndexStatus {
            folder: index.folder().to_owned(),
            files: snapshot.indexed,
            documents: indexed().filter(|file| file.is_document).count(),
            chunks: snapshot.chunks,
            symbols: indexed().map(|file| file.symbols as usize).sum(),
            passed_over: snapshot
                .files
                .iter()
                .filter(|file| file.skipped.is_some() && file.trouble().is_none())
                .count(),
            indexed_at: indexed()
                .map(|file| file.indexed_at)
                .max()
                .and_then(|second| Timestamp::from_second(second).ok()),
            troubles: troubles(index, snapshot),
        }
    }
}

impl fmt::Display for IndexStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [files, documents, chunks, symbols] =
            [(self.files, "file"), (self.documents, "document"), (self.chunks, "chunk"), (self.symbols, "symbol")]
                .map(|(number, noun)| count(number, noun));
        write!(out, "{files} ({documents}), {chunks}, {symbols}")
    }
}

#[derive(Default, Serialize)]
pub struct MemoryStatus {
    pub tasks: usize,
    pub insights: usize,
    pub drafts: usize,
    pub archived: usize,
    pub trashed: usize,
    /// Tasks and insights that wait for `/insight trust`.
    pub untrusted: usize,
    /// Files in `.throughline/` that could not be read. Only `doctor` and `/insight list` name them.
    pub unreadable: usize,
}

#[derive(Serialize)]
pub struct Status {
    pub version: &'static str,
    pub root: Option<PathBuf>,
    pub store: PathBuf,
    pub index: Option<IndexStatus>,
    pub memory: Option<MemoryStatus>,
    pub degraded: Vec<Problem>,
    /// Config keys that are wrong or without effect.
    pub config: Vec<String>,
    /// What does not happen because of a switch.
    pub off: Vec<Message>,
}

impl EngineCall<'_> {
    /// [`EngineCall::look`], and trials of saving, searching and holding that leave nothing behind.
    pub fn status(&self, root: Result<PathBuf>) -> Status {
        let mut status = self.look(root);
        let index_folder = status.index.as_ref().map(|index| index.folder.as_path());
        for (feature, outcome) in [
            ("saving", trials::saving(self.app)),
            ("searching", trials::searching(self.app, index_folder)),
            ("holding", trials::holding(self.app)),
            ("git", self.check_git()),
            ("stored records", self.check_records()),
        ] {
            status.degraded.extend(outcome.err().map(|error| problem(feature, &error)));
        }
        status
    }

    /// Neither indexes nor creates anything, so the panel can ask after each change. What fails is listed as degraded.
    pub fn look(&self, root: Result<PathBuf>) -> Status {
        let mut failures = Vec::new();
        let mut failed = |feature: &str, error: anyhow::Error| failures.push(problem(feature, &error));
        let root = root.map_err(|error| failed("project", error)).ok();
        let index =
            root.as_deref().and_then(|root| self.index_status(root).map_err(|error| failed("index", error)).ok()?);
        let memory =
            self.workplace().ok().and_then(|_| self.memory_status().map_err(|error| failed("store", error)).ok());
        let app = self.app;
        let degraded = failures.into_iter().chain(app.health.problems()).collect();
        let store = app.store.file().to_owned();
        Status {
            version: env!("CARGO_PKG_VERSION"),
            root,
            store,
            index,
            memory,
            degraded,
            config: app.config.remarks.clone(),
            off: app.config.caveats(),
        }
    }

    fn check_git(&self) -> Result<()> {
        let repository = self.workplace().ok().filter(|root| root.join(".git").exists());
        match repository.and_then(|root| git::refusal(&root)) {
            Some(cause) => {
                bail!("{cause}. Until that is mended, tracked files that an ignore rule matches are not indexed")
            }
            None => Ok(()),
        }
    }

    fn check_records(&self) -> Result<()> {
        // A store that cannot be read at all is reported already.
        let Ok(memory) = self.memory() else { return Ok(()) };
        let purges = self.app.store.read(|connection| {
            let insights = unreadable::<Insight>(connection, "insights", memory.project)?;
            let tasks = unreadable::<Task>(connection, "tasks", memory.project)?;
            let purge = |kind: &'static str| {
                move |(_, id): (i64, String)| format!("`throughline {kind} purge {}`", clip(&id, 80))
            };
            Ok(Vec::from_iter(insights.into_iter().map(purge("insight")).chain(tasks.into_iter().map(purge("task")))))
        })?;
        ensure!(
            purges.is_empty(),
            "{} cannot be read, being spoilt or from a later release. Each is kept and passed over. To remove for good: {}",
            count(purges.len(), "record"),
            purges[..purges.len().min(MAX_NAMED_RECORDS)].join(", ")
        );
        Ok(())
    }

    fn index_status(&self, root: &Path) -> Result<Option<IndexStatus>> {
        let Some(index) = self.app.indexes.existing(root)? else { return Ok(None) };
        if let Some(failure) = index.watch_failure() {
            self.app.health.report(
                phrase("file watching"),
                &message!("{failure}; {root} is scanned before each query instead", failure, root).to_string(),
            );
        }
        // Fails with the cause, if the last update did.
        index.scan_progress()?;
        let snapshot = index
            .snapshot()
            .context(phrase("the index cannot be read; if it is damaged, the next query rebuilds it"))?;
        Ok(Some(IndexStatus::of(&index, &snapshot)))
    }

    pub fn memory_status(&self) -> Result<MemoryStatus> {
        let memory = self.memory()?;
        let mut status = MemoryStatus { unreadable: memory.insights.folder.problems.len(), ..MemoryStatus::default() };
        for card in memory.insights.catalog()?.cards() {
            *match card.state {
                State::Active => &mut status.insights,
                State::Untrusted => &mut status.untrusted,
                State::Draft => &mut status.drafts,
                State::Archived => &mut status.archived,
                State::Trashed => &mut status.trashed,
            } += 1;
        }
        for row in memory.tasks.all()?.iter().filter(|row| !row.task.archived) {
            *if row.trusted { &mut status.tasks } else { &mut status.untrusted } += 1;
        }
        Ok(status)
    }
}

fn problem(feature: &str, error: &anyhow::Error) -> Problem {
    Problem { feature: feature.into(), problem: format!("{error:#}"), at: Timestamp::now() }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Throughline {}", self.version)?;
        if let Some(root) = &self.root {
            writeln!(out, "Root: {}", root.display())?;
        }
        writeln!(out, "Store: {}", self.store.display())?;
        if let Some(MemoryStatus { tasks, insights, drafts, archived, trashed, untrusted, unreadable }) = self.memory {
            let (tasks, insights, drafts) = (count(tasks, "task"), count(insights, "insight"), count(drafts, "draft"));
            writeln!(out, "Memory: {tasks}, {insights}, {drafts}, {archived} archived, {trashed} in the trash")?;
            if untrusted > 0 {
                writeln!(out, "Waiting for the user's /insight trust: {untrusted}")?;
            }
            if unreadable > 0 {
                writeln!(out, "Shared files that cannot be read (the user's /insight list names them): {unreadable}")?;
            }
        }
        match &self.index {
            Some(index @ IndexStatus { indexed_at: Some(at), .. }) => {
                writeln!(out, "Index: {index}; last changed {at}")?
            }
            _ => writeln!(out, "Index: empty; the first query builds it")?,
        }
        if self.degraded.is_empty() {
            writeln!(out, "Health: ok")?;
        }
        for Problem { feature, problem, at } in &self.degraded {
            writeln!(out, "Degraded: {feature}: {problem} ({at:.0})")?;
        }
        self.off.iter().try_for_each(|caveat| writeln!(out, "Off: {caveat}"))?;
        self.config.iter().try_for_each(|remark| writeln!(out, "Config: {remark}"))?;
        self.index
            .iter()
            .flat_map(|index| &index.troubles)
            .try_for_each(|trouble| writeln!(out, "Not indexed: {trouble}"))
    }
}
