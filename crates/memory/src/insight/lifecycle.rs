//! What is done to an insight after it is saved: confirming, moving, archiving and trashing it.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use throughline_base::message;

use super::catalog::Catalog;
use super::insights::Insights;
use super::library::{State, StoredInsight};
use super::model::{BESIDE_OWN, Insight, Proposal, Scope};
use super::note::Note;
use super::rows::{self, Row, Trust};
use super::save::{Outcome, neighbour_notes};
use super::versions::is_approved_for_all;
use crate::anchor::Anchor;
use crate::store::projects::ProjectId;
use crate::store::{Conflict, Worth};

impl StoredInsight {
    /// For a global insight in use, the project that it was promoted from or whose code it names.
    pub fn home(&self) -> Option<ProjectId> {
        self.insight.anchored_in.filter(|_| self.trusted && self.insight.scope == Scope::Global)
    }
}

impl Insights<'_> {
    /// Returns the insight as this project then sees it.
    fn change(&self, id: &str, change: impl Fn(&mut Row, &StoredInsight) -> Result<()>) -> Result<Insight> {
        self.write_one(id, |connection, library| {
            let entry = library.get(id)?;
            let mut row = entry.to_row();
            change(&mut row, entry)?;
            rows::put(connection, self.project, &row)?;
            let (before, after) = (entry.stored(), &row.insight);
            let is_shelved_anew = (before.archived, before.deleted_at) != (after.archived, after.deleted_at);
            if is_shelved_anew && after.mirrors.is_some() && !id.ends_with(BESIDE_OWN) {
                // The private copy that it stands in for would otherwise be served on a branch without the file.
                for (_, mut own) in rows::select(connection, "project = ? AND id = ?", (self.project, id))? {
                    (own.insight.archived, own.insight.deleted_at) = (after.archived, after.deleted_at);
                    rows::put(connection, self.project, &own)?;
                }
            }
            let seen = row.insight.as_changed_in(self.project).unwrap_or(row.insight);
            Ok(Insight { id: id.to_owned(), ..seen })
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
            let is_mirror = stored.mirrors.is_some();
            let (content, anchored, anchored_in) =
                match stored.proposals.iter_mut().find(|proposal| proposal.works_in == Some(self.project)) {
                    Some(change) => (&mut change.content, &mut change.anchors, &mut change.anchored_in),
                    None => (&mut stored.content, &mut stored.anchors, &mut stored.anchored_in),
                };
            if (&content.files, &content.symbols) == (&insight.content.files, &insight.content.symbols) {
                (*anchored, *anchored_in) = (anchors.to_vec(), insight.anchored_in);
                if !is_mirror {
                    content.files = files.to_vec();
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
        self.change(id, |row, _| {
            ensure!(row.insight.deleted_at.is_none(), message!("Insight {id} is in the trash already.", id));
            row.insight.deleted_at = Some(Timestamp::now());
            Ok(())
        })
    }

    /// A model's way to the trash. Other projects keep an approved global insight until the user agrees.
    pub fn forget(&self, id: &str) -> Result<Outcome> {
        let insight = self.change(id, |row, entry| {
            ensure!(entry.state() != State::Trashed, message!("Insight {id} is in the trash already.", id));
            if is_approved_for_all(row) {
                row.insight.propose(Proposal::to_forget(entry.stored(), self.project));
            } else {
                row.insight.deleted_at = Some(Timestamp::now());
            }
            Ok(())
        })?;
        let waits = insight.proposal_of(self.project).is_some();
        Ok(Outcome {
            insight,
            action: "forgotten",
            notes: if waits { vec![Note::ChangeAwaitsTrust] } else { Vec::new() },
        })
    }

    /// Takes it out of the trash, or else out of the archive.
    pub fn restore(&self, id: &str) -> Result<Insight> {
        self.change(id, |Row { insight, .. }, entry| {
            match entry.state() {
                State::Trashed => {
                    insight.deleted_at = None;
                    insight.turn_down(|proposal| proposal.forgets);
                }
                State::Archived => (insight.archived, insight.archived_because) = (false, None),
                _ => bail!(message!("Insight {id} is neither archived nor in the trash.", id)),
            }
            // Or decay would take it again with the next save.
            insight.updated_at = Timestamp::now();
            Ok(())
        })
    }

    /// Removes it for good from the store and its backups, with its history and every version of its shared file.
    pub fn purge(&self, id: &str) -> Result<()> {
        if self.store.purge_unreadable::<Insight>("insights", self.project, id)? {
            return Ok(());
        }
        self.write_one(id, |connection, library| {
            let (entry, stored) = (library.get(id)?, self.catalog_in(connection)?.versions_of(connection, id)?);
            let is_a_version =
                |other: &StoredInsight| other.insight.mirrors.is_some() || other.insight.scope == entry.insight.scope;
            for other in stored.entries().chain([entry]) {
                if other.key == entry.key || (other.insight.id == id && is_a_version(other)) {
                    rows::erase(connection, other.key)?;
                }
            }
            Ok(())
        })?;
        self.catalogs.forget_saved();
        self.store.scrub()
    }

    pub fn promote(&self, id: &str) -> Result<Outcome> {
        self.relocate(id, |insight| {
            ensure!(!insight.draft, message!("Insight {id} is a draft: confirm it first.", id));
            ensure!(insight.scope != Scope::Global, message!("Insight {id} is global already.", id));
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
                Scope::Global => {
                    ensure!(insight.proposals.is_empty(), message!("A change to {id} waits for you. Approve it with `trust {id}`, or turn it down with `revert {id}`.", id));
                    insight.scope = Scope::Project;
                }
                Scope::Project => {
                    insight.task_id =
                        Some(task.with_context(|| message!("Name the task that should own it: demote <id> <task id>."))?.to_owned());
                    insight.scope = Scope::Task;
                }
                Scope::Task => bail!(message!("Insight {id} belongs to a task already.", id)),
            }
            Ok(())
        })
    }

    /// Gives a global insight back to the project that it came from, where this one no longer sees it.
    pub fn send_home(&self, id: &str) -> Result<()> {
        self.write_one(id, |connection, library| {
            let entry = library.get(id)?;
            let Some(home) = entry.home().filter(|_| entry.insight.proposals.is_empty()) else { bail!(Conflict) };
            let mut row = entry.to_row();
            (row.insight.scope, row.trust) = (Scope::Project, Trust::Everywhere);
            if !rows::select(connection, "project = ? AND id = ?", (home, id))?.is_empty() {
                row.insight.id = format!("{id}_{}", entry.key);
            }
            rows::put(connection, home, &row)
        })
    }

    /// A move keeps the id, hits, dates and history. It touches no other insight, and only names those that are alike.
    fn relocate(&self, id: &str, relocate: impl Fn(&mut Insight) -> Result<()>) -> Result<Outcome> {
        self.write(
            Worth::Precious,
            |catalog| catalog.keys(|_| true),
            |connection, library| {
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
                rows::put(connection, self.project, &row)?;
                let is_there =
                    |other: &&StoredInsight| other.key != entry.key && other.insight.scope == row.insight.scope;
                let compared = |other| (other, entry.subject().compare(StoredInsight::subject(other), self.settings));
                let neighbours = library.entries().filter(is_there).map(compared).collect();
                let notes = neighbour_notes(neighbours, row.insight.task_id.as_deref());
                Ok(Outcome { insight: row.insight, action: "moved", notes })
            },
        )
    }

    /// Notes that these insights reached a model, which keeps them from decaying.
    pub fn count_hits(&self, ids: &[&str]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let pick = |catalog: &Arc<Catalog>| ids.iter().flat_map(|id| catalog.with_id(id)).collect();
        self.write(Worth::Bookkeeping, pick, |connection, library| {
            let mut found = ids.iter().filter_map(|id| library.find(id));
            found.try_for_each(|entry| rows::count_hit(connection, entry, Timestamp::now()))
        })
    }
}
