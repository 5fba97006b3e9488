//! A project's insights in memory, kept level with the store by reading only what changed.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use lru::LruCache;
use rusqlite::Connection;
use throughline_base::panics::lock;
use throughline_base::text::terms::Analyzer;

use super::likeness::Subject;
use super::model::{BESIDE_OWN, Insight, Scope};
use super::ranking::Terms;
use super::rows::{self, Row, Trust};
use super::shared::{Folder, SharedFile};
use crate::store::meta::{self, Version};
use crate::store::projects::{GLOBAL, ProjectId};

const MAX_CACHED: NonZero<usize> = NonZero::new(8).unwrap();

/// Whether an insight is served, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Untrusted,
    Draft,
    Archived,
    Trashed,
}

serde_plain::derive_display_from_serialize!(State);

pub struct StoredInsight {
    pub key: i64,
    pub trust: Trust,
    /// Whether its trust reaches the library's project.
    pub trusted: bool,
    /// As the library's project is served it.
    pub insight: Arc<Insight>,
    /// As the store has it. It differs while a change by this project's model waits, and for a renamed mirror.
    stored: Arc<Insight>,
    /// Worked out when first needed, which in a hook's process is never.
    terms: OnceLock<Terms>,
    subject: OnceLock<Subject>,
}

impl StoredInsight {
    fn new(key: i64, trust: Trust, project: ProjectId, stored: Insight) -> StoredInsight {
        let trusted = [Trust::Everywhere, Trust::OnlyIn(project)].contains(&trust);
        let stored = Arc::new(stored);
        let insight = stored.as_changed_in(project).map_or_else(|| stored.clone(), Arc::new);
        StoredInsight { key, trust, trusted, insight, stored, terms: OnceLock::new(), subject: OnceLock::new() }
    }

    /// The same row, listed under another id.
    pub(super) fn renamed(&self, id: String) -> StoredInsight {
        let (insight, stored) = (Arc::new(Insight { id, ..Insight::clone(&self.insight) }), self.stored.clone());
        StoredInsight { insight, stored, terms: OnceLock::new(), subject: OnceLock::new(), ..*self }
    }

    /// Without any change that waits for approval.
    pub fn stored(&self) -> &Insight {
        &self.stored
    }

    pub(super) fn terms(&self, analyzer: &mut Analyzer) -> &Terms {
        self.terms.get_or_init(|| Terms::of(&self.insight.content, analyzer))
    }

    pub(super) fn subject(&self) -> &Subject {
        self.subject.get_or_init(|| Subject::of(&self.insight.content))
    }

    pub fn state(&self) -> State {
        match &*self.insight {
            Insight { deleted_at: Some(_), .. } => State::Trashed,
            Insight { archived: true, .. } => State::Archived,
            Insight { draft: true, .. } => State::Draft,
            _ if !self.trusted => State::Untrusted,
            _ => State::Active,
        }
    }

    /// Whether a model may see it in a conversation that is bound to `task`.
    pub fn is_served(&self, task: Option<&str>) -> bool {
        self.state() == State::Active
            && (self.insight.scope != Scope::Task || task.is_some_and(|task| self.belongs_to(task)))
    }

    pub fn belongs_to(&self, task: &str) -> bool {
        let insight = &self.insight;
        insight.scope == Scope::Task && insight.task_id.iter().chain(&insight.source_task_ids).any(|id| id == task)
    }

    pub fn to_row(&self) -> Row {
        Row { key: Some(self.key), trust: self.trust, insight: self.stored().clone() }
    }
}

#[derive(Clone, Default)]
pub struct Library {
    version: Version,
    pub(super) entries: BTreeMap<i64, Arc<StoredInsight>>,
    /// Whether it has ever held the mirror of a shared file.
    has_mirrors: bool,
    /// The checkout's shared files, by the key of the entry that stands for each.
    pub(super) files: BTreeMap<i64, Arc<SharedFile>>,
    /// For an entry whose shared file has changed and is not approved, the key of that file's entry.
    pub(super) successors: BTreeMap<i64, i64>,
    /// The shared files for which there is no entry yet.
    pub(super) unmirrored: Vec<Arc<SharedFile>>,
    /// Changes with anything that bears on what is served, and not with a mere count of hits.
    pub edition: Version,
}

impl Library {
    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &StoredInsight> {
        self.entries.values().map(Arc::as_ref)
    }

    pub fn served(&self, task: Option<&str>) -> impl DoubleEndedIterator<Item = &StoredInsight> {
        self.entries().filter(move |entry| entry.is_served(task))
    }

    /// If the project and the global scope both have this id, the project's.
    pub fn find(&self, id: &str) -> Option<&StoredInsight> {
        self.entries().filter(|entry| entry.insight.id == id).min_by_key(|entry| entry.insight.scope)
    }

    pub fn get(&self, id: &str) -> Result<&StoredInsight> {
        self.find(id).with_context(|| format!("No insight has the id {id}."))
    }

    fn catch_up(&mut self, connection: &Connection, project: ProjectId, version: Version) -> Result<()> {
        let changed = if self.version.epoch == version.epoch && self.version.revision <= version.revision {
            rows::select(connection, "revision > ?", [self.version.revision])?
        } else {
            *self = Library { edition: version, ..Library::default() };
            rows::select(connection, "project IN (?, ?)", [project, GLOBAL])?
        };
        for (owner, Row { key, trust, mut insight }) in changed {
            if insight.mirrors.is_some() {
                // The first release stored a mirror under the id that it was listed by.
                insight.id.truncate(insight.id.trim_end_matches(BESIDE_OWN).len());
            }
            let key = key.unwrap_or_default();
            let before = self.entries.remove(&key);
            if owner == project || owner == GLOBAL {
                self.has_mirrors |= insight.mirrors.is_some();
                self.entries.insert(key, Arc::new(StoredInsight::new(key, trust, project, insight)));
            }
            if before.as_deref().map(as_served) != self.entries.get(&key).map(|entry| as_served(entry)) {
                self.edition = version;
            }
        }
        self.version = version;
        Ok(())
    }
}

fn as_served(entry: &StoredInsight) -> impl PartialEq {
    let insight = &entry.insight;
    (entry.state(), insight.scope, &insight.task_id, &insight.source_task_ids, &insight.content, &insight.published)
}

pub struct Libraries {
    stored: Mutex<LruCache<ProjectId, Arc<Library>>>,
    /// By project and the digest of the shared folder.
    in_checkouts: Mutex<LruCache<(ProjectId, u64), Arc<Library>>>,
}

impl Default for Libraries {
    fn default() -> Libraries {
        Libraries { stored: Mutex::new(LruCache::new(MAX_CACHED)), in_checkouts: Mutex::new(LruCache::new(MAX_CACHED)) }
    }
}

impl Libraries {
    /// Must be called before a transaction writes any insight, or a rollback would leave the cache ahead.
    pub(super) fn current(&self, connection: &Connection, project: ProjectId) -> Result<Arc<Library>> {
        let version = meta::version(connection)?;
        let mut cached = lock(&self.stored);
        let library = cached.get_or_insert_mut(project, Arc::default);
        if library.version != version {
            Arc::make_mut(library).catch_up(connection, project, version)?;
        }
        Ok(library.clone())
    }

    /// The same, as a checkout with this `folder` sees it.
    pub(super) fn in_checkout(
        &self,
        connection: &Connection,
        project: ProjectId,
        folder: &Folder,
    ) -> Result<Arc<Library>> {
        let stored = self.current(connection, project)?;
        if folder.files.is_empty() && !stored.has_mirrors {
            return Ok(stored);
        }
        let (mut cached, key) = (lock(&self.in_checkouts), (project, folder.digest));
        let seen = cached.get(&key).filter(|seen| seen.version == stored.version).cloned();
        let seen = seen.unwrap_or_else(|| Arc::new(stored.seen_with(folder)));
        cached.put(key, seen.clone());
        Ok(seen)
    }
}
