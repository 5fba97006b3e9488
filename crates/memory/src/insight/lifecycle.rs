//! What is done to an insight after it is saved: confirming, moving, archiving, trashing and approving it.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::library::{Entry, Library, State};
use super::likeness::Likeness;
use super::model::{Insight, Revision, Scope};
use super::rows::{self, Row, Trust};
use super::{Insights, Note, Outcome};
use crate::anchor::Anchor;
use crate::store::Worth;

impl Insights<'_> {
    fn change(&self, id: &str, change: impl Fn(&mut Row, State) -> Result<()>) -> Result<Insight> {
        self.write(Worth::Precious, |connection, library| {
            let entry = library.get(id)?;
            let mut row = entry.to_row();
            change(&mut row, entry.state())?;
            rows::put(connection, self.project, &row)?;
            Ok(row.insight)
        })
    }

    pub fn confirm(&self, id: &str) -> Result<Insight> {
        self.change(id, |row, _| {
            (row.insight.draft, row.insight.updated_at) = (false, Timestamp::now());
            Ok(())
        })
    }

    /// `files` are those of `insight`, each where it is now. Nothing is done if its text has changed meanwhile.
    pub fn set_anchors(&self, insight: &Insight, anchors: &[Anchor], files: &[String]) -> Result<Insight> {
        self.change(&insight.id, |Row { insight: stored, .. }, _| {
            if (&stored.content.files, &stored.content.symbols) == (&insight.content.files, &insight.content.symbols) {
                (stored.anchors, stored.anchored_in) = (anchors.to_vec(), Some(self.project));
                if stored.mirrors.is_none() {
                    stored.content.files = files.to_vec();
                }
            }
            Ok(())
        })
    }

    pub fn archive(&self, id: &str) -> Result<Insight> {
        self.change(id, |row, _| {
            row.insight.archived = true;
            Ok(())
        })
    }

    pub fn trash(&self, id: &str) -> Result<Insight> {
        self.change(id, |row, state| {
            ensure!(state != State::Trashed, "Insight {id} is in the trash already.");
            row.insight.deleted_at = Some(Timestamp::now());
            Ok(())
        })
    }

    /// Takes it out of the trash, or else out of the archive.
    pub fn restore(&self, id: &str) -> Result<Insight> {
        self.change(id, |Row { insight, .. }, state| {
            match state {
                State::Trashed => insight.deleted_at = None,
                State::Archived => (insight.archived, insight.archived_because) = (false, None),
                _ => bail!("Insight {id} is neither archived nor in the trash."),
            }
            // Or decay would take it again with the next save.
            insight.updated_at = Timestamp::now();
            Ok(())
        })
    }

    /// Removes it for good from the store and its backups, with its history and every version of its shared file.
    pub fn purge(&self, id: &str) -> Result<()> {
        self.write(Worth::Precious, |connection, library| {
            let stored = self.libraries.current(connection, self.project)?;
            let mirrors = stored.entries().filter(|entry| entry.insight.mirrors.is_some() && entry.insight.id == id);
            mirrors.chain([library.get(id)?]).try_for_each(|entry| rows::erase(connection, entry.key))
        })?;
        self.store.scrub()
    }

    pub fn promote(&self, id: &str) -> Result<Outcome> {
        self.relocate(id, |insight| {
            ensure!(!insight.draft, "Insight {id} is a draft: confirm it first.");
            ensure!(insight.scope != Scope::Global, "Insight {id} is global already.");
            insight.confidence = insight.confidence.max(self.settings.promote_confidence);
            // Anchors that came from a file or an export do not say whose they are.
            insight.anchored_in = Some(self.project);
            insight.lift_to(if insight.scope == Scope::Task { Scope::Project } else { Scope::Global });
            Ok(())
        })
    }

    pub fn demote(&self, id: &str, task: Option<&str>) -> Result<Outcome> {
        self.relocate(id, |insight| {
            match insight.scope {
                Scope::Global => insight.scope = Scope::Project,
                Scope::Project => {
                    insight.task_id =
                        Some(task.context("Name the task that should own it: demote <id> <task id>.")?.to_owned());
                    insight.scope = Scope::Task;
                }
                Scope::Task => bail!("Insight {id} belongs to a task already."),
            }
            Ok(())
        })
    }

    /// A move keeps the id, hits, dates and history. A duplicate at the destination is folded in and archived.
    fn relocate(&self, id: &str, relocate: impl Fn(&mut Insight) -> Result<()>) -> Result<Outcome> {
        self.write(Worth::Precious, |connection, library| {
            let entry = library.get(id)?;
            let mut row = self.own_row(connection, entry)?;
            relocate(&mut row.insight)?;
            let id_is_taken = library.entries().any(|other| other.key != entry.key && other.insight.id == id);
            if id_is_taken {
                row.insight.id = format!("{id}_{}", entry.key);
            }
            // Moving it is the user's own act, but no approval of text that came with a repository.
            if row.trust != Trust::Waiting {
                row.trust = Trust::Everywhere;
            }
            let mut notes = Vec::new();
            if let Some(duplicate) = self.duplicate_at(library, entry, &row.insight) {
                let mut folded = duplicate.to_row();
                absorb(&mut row.insight, &folded.insight);
                (folded.insight.archived, folded.insight.archived_because) =
                    (true, Some(format!("merged into {}", row.insight.id)));
                rows::put(connection, self.project, &folded)?;
                notes.push(Note::Folded { id: folded.insight.id, title: folded.insight.content.title });
            }
            rows::put(connection, self.project, &row)?;
            notes.extend(self.keep_up(connection, library, &row)?);
            Ok(Outcome { insight: row.insight, action: "moved", notes })
        })
    }

    fn duplicate_at<'a>(&self, library: &'a Library, entry: &Entry, moved: &Insight) -> Option<&'a Entry> {
        let mut there = library
            .entries()
            .filter(|other| (other.insight.scope, &other.insight.task_id) == (moved.scope, &moved.task_id));
        there.find(|other| {
            [entry.state(), other.state()] == [State::Active; 2]
                && other.insight.mirrors.is_none()
                && entry.subject().compare(other.subject(), self.settings) == Likeness::Same
        })
    }

    /// Approves, as they read now, the waiting insights that `chosen` picks. Returns them.
    pub fn trust(&self, chosen: impl Fn(&Entry) -> bool) -> Result<Vec<Insight>> {
        self.write(Worth::Precious, |connection, library| {
            let waiting = library.entries().filter(|entry| entry.trust != Trust::Everywhere && chosen(entry));
            let approve = |entry: &Entry| {
                let row = Row { trust: Trust::Everywhere, ..entry.to_row() };
                rows::put(connection, self.project, &row).map(|()| row.insight)
            };
            waiting.map(approve).collect()
        })
    }

    /// Notes that these insights reached a model, which keeps them from decaying.
    pub fn count_hits(&self, ids: &[&str]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        self.write(Worth::Bookkeeping, |connection, library| {
            ids.iter().filter_map(|id| library.find(id)).try_for_each(|entry| {
                let mut row = entry.to_row();
                row.insight.count_hit(Timestamp::now());
                rows::put(connection, self.project, &row)
            })
        })
    }
}

fn absorb(kept: &mut Insight, other: &Insight) {
    if kept.content != other.content {
        kept.history.push(Revision { replaced_at: Timestamp::now(), content: other.content.clone() });
    }
    kept.content.trigger = kept.content.trigger.take().or_else(|| other.content.trigger.clone());
    kept.hit_count += other.hit_count;
    kept.confidence = kept.confidence.max(other.confidence);
    other.source_task_ids.iter().for_each(|task| kept.add_source_task(task));
}
