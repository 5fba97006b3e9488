//! The user's approval of what came with a repository, or from a model in another project.

use anyhow::Result;
use jiff::Timestamp;

use super::insights::Insights;
use super::library::{Library, State, StoredInsight};
use super::model::{BESIDE_OWN, Insight};
use super::note::Note;
use super::rows::{self, Trust};
use super::save::Outcome;
use super::versions::lost_between;
use crate::store::Worth;

impl StoredInsight {
    /// Whether it, or a change to it, has not been approved for every project that it is meant for.
    pub fn awaits_approval(&self) -> bool {
        self.trust != Trust::Everywhere || !self.insight.proposals.is_empty()
    }

    /// Whether the user has put it in the archive or the trash. A model's wish to forget it does not count.
    pub fn is_put_away(&self) -> bool {
        self.stored().archived || self.stored().deleted_at.is_some()
    }

    /// Whether an approval of everything covers it. What the user has put away must not replace the text in use.
    pub fn is_due_for_approval(&self) -> bool {
        if self.trust == Trust::Waiting && !self.insight.id.ends_with(BESIDE_OWN) {
            return true;
        }
        self.awaits_approval() && !self.is_put_away()
    }
}

impl Library {
    /// The shared file that waits to replace `entry`.
    pub fn successor_of(&self, entry: &StoredInsight) -> Option<&StoredInsight> {
        let successor = self.shared.successors.get(&entry.key).and_then(|key| self.shared.entries.get(key))?;
        if successor.state() == State::Untrusted { Some(successor) } else { None }
    }

    /// The insight that the shared file `entry` would replace.
    pub fn predecessor_of(&self, entry: &StoredInsight) -> Option<&StoredInsight> {
        let (key, _) = self.shared.successors.iter().find(|(_, successor)| **successor == entry.key)?;
        self.shared.entries.get(key).map(AsRef::as_ref)
    }
}

impl Insights<'_> {
    pub fn awaiting_approval(&self) -> Result<Library> {
        self.some(|catalog| catalog.keys(|card| card.awaits_approval))
    }

    /// Approves, as they read now, the waiting insights and changes that `chosen` picks.
    pub fn trust(&self, chosen: impl Fn(&Library, &StoredInsight) -> bool) -> Result<Vec<Outcome>> {
        self.write(
            Worth::Precious,
            |catalog| catalog.keys(|card| card.awaits_approval),
            |connection, library| {
                let mut approved = Vec::new();
                for entry in library.entries().filter(|entry| entry.awaits_approval() && chosen(library, entry)) {
                    let mut row = entry.to_row();
                    let insight = &mut row.insight;
                    let mut replaced = None;
                    if row.trust != Trust::Everywhere {
                        row.trust = Trust::Everywhere;
                        replaced = library.predecessor_of(entry).map(StoredInsight::stored);
                        if let Some(earlier) = replaced {
                            insight.succeed(earlier);
                        }
                    } else if let Some(proposal) = entry.insight.next_proposal(self.project) {
                        insight.accept(proposal);
                        replaced = Some(entry.stored());
                    }
                    let mut notes = Vec::new();
                    if let Some(earlier) = replaced.filter(|earlier| earlier.content != insight.content) {
                        let (version, lost) =
                            (Some(insight.history.len()), lost_between(&earlier.content, &insight.content));
                        notes.push(Note::Replaced { id: insight.id.clone(), version, lost });
                    }
                    rows::put(connection, self.project, &row)?;
                    approved.push(Outcome { insight: row.insight, action: "trusted", notes });
                }
                Ok(approved)
            },
        )
    }
}

impl Insight {
    /// Makes this version of a shared file the latest approved one, with `earlier` and its versions as its history.
    pub(super) fn succeed(&mut self, earlier: &Insight) {
        self.updated_at = Timestamp::now();
        self.history = earlier.history.clone();
        if earlier.content != self.content {
            self.history.push(earlier.as_revision(self.updated_at));
        }
    }
}
