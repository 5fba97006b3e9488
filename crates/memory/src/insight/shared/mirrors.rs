//! Keeps a row in the store for each version of a shared file, and writes an insight out as one.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use throughline_base::message;
use throughline_base::message::counted;

use super::document::Document;
use super::folder::{FOLDER, SharedFile};
use super::view;
use crate::insight::insights::Insights;
use crate::insight::library::{Library, State, StoredInsight};
use crate::insight::model::{BESIDE_OWN, Insight, Scope};
use crate::insight::rows;
use crate::insight::rows::{Row, Trust};
use crate::store::{Worth, all_or_nothing, meta, projects};

const CONFIDENCE: f64 = 0.8;

impl StoredInsight {
    /// Whether it stands for a shared file that is not in use here, and so has no text of its own to change.
    pub fn is_only_a_file(&self) -> bool {
        self.insight.mirrors.is_some() && (!self.trusted || self.insight.id.ends_with(BESIDE_OWN))
    }
}

impl Insights<'_> {
    /// Mirrors the files that are new to the store.
    pub fn take_in_shared(&self) -> Result<()> {
        let shared = self.catalog()?.shared.clone();
        let waits = |entry: &StoredInsight| entry.insight.mirrors.is_some() && entry.is_due_for_approval();
        let always = |connection: &Connection| projects::trusts_always(connection, self.project);
        if !shared.unmirrored.is_empty() {
            self.store.write(Worth::Bookkeeping, |connection| {
                let (catalog, mut rows, mut waiting) = (self.catalog_in(connection)?, Vec::new(), 0);
                for file in &catalog.shared.unmirrored {
                    rows.push(mirror(file, &catalog.versions_of(connection, &file.document.id)?, always(connection)?));
                }
                for row in rows {
                    // A file that the store refuses must not keep the others out.
                    let stored = all_or_nothing(connection, || rows::put(connection, self.project, &row))?;
                    waiting += usize::from(stored.is_ok() && row.trust == Trust::Waiting);
                }
                if waiting > 0 {
                    let news = counted(waiting, "new or changed insight");
                    let notice = message!(
                        "{folder}/ has {news}, unseen by any model until the user runs /insight trust.",
                        folder = FOLDER,
                        news
                    );
                    meta::add_notice(connection, &notice.to_string())?;
                }
                Ok(())
            })?;
        }
        // One that was on another branch when the user chose to trust always.
        if shared.of_files().any(waits) && self.store.read(always)? {
            self.trust(|_, entry| waits(entry))?;
        }
        Ok(())
    }

    /// The row to change in place of `entry`'s. A mirror must go on saying what its file does, so it gets a private copy.
    pub(in crate::insight) fn own_row(&self, connection: &Connection, entry: &StoredInsight) -> Result<Row> {
        let Some(version) = &entry.insight.mirrors else { return Ok(entry.to_row()) };
        let Insight { id, content, anchors, .. } = &*entry.insight;
        ensure!(
            !entry.is_only_a_file(),
            message!(
                "Insight {id} is a file in {folder}/ that is not in use here. Trust it first, or edit the file.",
                id,
                folder = FOLDER
            )
        );
        let mut row = match rows::select(connection, "project = ? AND id = ?", (self.project, id))?.pop() {
            Some((_, own)) => Row { trust: entry.trust, ..own },
            None => Row { key: None, ..entry.to_row() },
        };
        let own = &mut row.insight;
        own.revise(content.clone(), Timestamp::now());
        for earlier in &entry.insight.history {
            if own.history.iter().all(|known| known.content != earlier.content) {
                own.history.push(earlier.clone());
            }
        }
        (own.mirrors, own.anchors) = (None, anchors.clone());
        (own.archived, own.draft, own.deleted_at) = (entry.insight.archived, false, entry.insight.deleted_at);
        own.published.push(version.clone());
        Ok(row)
    }

    /// Has `write` put the insight in a file, given the one that holds it now, and records that text as the user's own.
    pub fn publish(
        &self,
        id: &str,
        write: impl Fn(&Document, Option<&SharedFile>) -> Result<String>,
    ) -> Result<String> {
        self.write_one(id, |connection, library| {
            let entry = library.get(id)?;
            let state = entry.state();
            ensure!(
                state == State::Active,
                message!("Insight {id} is {state}; only one that is in use can be shared.", id, state)
            );
            ensure!(
                entry.insight.proposal_of(self.project).is_none(),
                message!(
                    "A change to {id} waits for you. Approve it with `trust {id}`, or turn it down with `revert {id}`.",
                    id
                )
            );
            let existing = library.file_of(entry);
            if let (None, Some(theirs)) = (existing, self.folder.file_with_id(id)) {
                anyhow::bail!(message!(
                    "{path} has changes that you have not approved, and sharing would overwrite them. \
                     Read them with `show {id}{beside_own}`, then trust them or delete the file.",
                    path = theirs.path,
                    id,
                    beside_own = BESIDE_OWN
                ));
            }
            let mut row = self.own_row(connection, entry)?;
            if row.insight.scope == Scope::Task {
                row.insight.lift_to(Scope::Project);
            }
            let document = Document::of(&row.insight, self.project)?;
            let version = document.version();
            if !row.insight.published.contains(&version) {
                row.insight.published.push(version);
            }
            rows::put(connection, self.project, &row)?;
            write(&document, existing)
        })
    }
}

/// `stored` are the insights that have the id of `file`.
fn mirror(file: &SharedFile, stored: &Library, trusts_always: bool) -> Row {
    let Document { id, content, anchors } = &file.document;
    let versions: Vec<_> = stored.entries.values().collect();
    let earlier = || versions.iter().map(|entry| entry.as_ref());
    // New fingerprints are no new text.
    let names = |anchors: &[crate::anchor::Anchor]| {
        Vec::from_iter(anchors.iter().map(|one| (one.file.clone(), one.symbol.clone())))
    };
    let is_approved = earlier().any(|StoredInsight { trusted, insight, .. }| {
        *trusted && !insight.draft && insight.content == *content && names(&insight.anchors) == names(anchors)
    });
    let last = earlier().rfind(|entry| entry.insight.mirrors.is_some()).map(|entry| &entry.insight);
    let now = Timestamp::now();
    let mut insight = Insight {
        id: id.clone(),
        content: content.clone(),
        anchors: anchors.clone(),
        mirrors: Some(file.version.clone()),
        source: "shared".into(),
        confidence: CONFIDENCE,
        // What the user has put away does not come back with an edit.
        archived: last.is_some_and(|last| last.archived),
        hit_count: last.map_or(0, |last| last.hit_count),
        created_at: last.map_or(now, |last| last.created_at),
        updated_at: now,
        ..Insight::default()
    };
    if !trusts_always && !is_approved {
        return Row { key: None, trust: Trust::Waiting, insight };
    }
    if let Some(earlier) = view::last_approved(&versions) {
        insight.succeed(earlier.stored());
    }
    Row { key: None, trust: Trust::Everywhere, insight }
}
