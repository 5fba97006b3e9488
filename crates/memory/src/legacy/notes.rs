//! Notes, and the copies of them that the old plugin made once and then let go stale.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use super::fields::{self, Problems};
use super::file::{self, Item, Listing};
use super::insights;
use super::layout::{MIGRATED_NOTES, NOTES};
use super::pool::Pool;
use crate::insight::model::{Insight, Kind, Revision, Scope};

pub const COPY_SOURCE: &str = "migrate";
/// From this version of `insights.json` on, the copies are the notes and `experience.json` is a leftover.
const UNIFIED_VERSION: u64 = 3;

pub fn is_copy(insight: &Insight) -> bool {
    insight.content.kind == Kind::Experience && insight.source == COPY_SOURCE
}

/// What `insights.json` says about the copying.
pub struct Migration {
    at: Option<Timestamp>,
    is_unified: bool,
    has_every_copy: bool,
}

impl Migration {
    pub fn of(insights: &Listing) -> Self {
        Self {
            at: insights.head.get("migratedAt").and_then(fields::time),
            is_unified: insights.head.get("version").and_then(Value::as_u64) >= Some(UNIFIED_VERSION),
            has_every_copy: insights.is_complete,
        }
    }

    fn precedes(&self, insight: &Insight) -> bool {
        self.at.is_none_or(|at| insight.updated_at.max(insight.created_at) > at)
    }
}

/// Brings the notes of `dir` into `pool`, and takes out the copies of forgotten ones.
pub fn reconcile(dir: &Path, migration: &Migration, pool: &mut Pool<Insight>, problems: &Problems) {
    let files = [(NOTES, !migration.is_unified), (MIGRATED_NOTES, false)];
    let files = files.map(|(name, is_served)| (file::list(&dir.join(name), problems), is_served));
    let is_served = files.iter().any(|(listing, is_served)| listing.exists && *is_served);
    let mut knows_every_note = files.iter().any(|(listing, _)| listing.exists)
        && files.iter().all(|(listing, _)| listing.is_complete || (!listing.exists && listing.items.is_empty()))
        && file::set_aside(&dir.join(NOTES)).is_empty();
    let mut copies: HashMap<_, _> = pool.items.iter().enumerate().map(|(at, copy)| (copy.id.clone(), at)).collect();
    let mut noted = HashSet::new();
    for (listing, is_served) in files {
        let earlier = noted.clone();
        for item in listing.items {
            let is_served = is_served && !item.is_set_aside;
            let is_set_aside = item.is_set_aside;
            let Some(note) = read(item) else {
                knows_every_note = false;
                continue;
            };
            let is_repeat = !noted.insert(note.id.clone());
            if earlier.contains(&note.id) || (is_repeat && is_set_aside) {
                continue;
            }
            match copies.remove(&note.id).map(|at| &mut pool.items[at]) {
                Some(copy) if copy.deleted_at.is_some() => {}
                Some(copy) if is_served => {
                    // Only the copy was archived: the note went on being recalled.
                    (copy.archived, copy.archived_because) = (false, None);
                    update(copy, note);
                }
                Some(copy) if migration.precedes(&note) && note.updated_at > copy.updated_at => update(copy, note),
                Some(copy) if migration.precedes(&note) && differs(copy, &note) => {
                    copy.history.push(Revision::unanchored(note.content, copy.updated_at));
                }
                Some(_) => {}
                // It was copied, and a later release deleted the copy.
                None if !is_served && !is_set_aside && migration.has_every_copy && !migration.precedes(&note) => {}
                None => {
                    pool.add(note);
                }
            }
        }
    }
    if knows_every_note {
        // A later release went on serving forgotten copies, so one edited since then is wanted.
        let is_wanted = |copy: &Insight| noted.contains(&copy.id) || (!is_served && migration.precedes(copy));
        let is_live_copy = |copy: &Insight| is_copy(copy) && copy.scope == Scope::Project && copy.deleted_at.is_none();
        pool.items.retain(|copy| !copies.contains_key(&copy.id) || !is_live_copy(copy) || is_wanted(copy));
    }
}

fn read(mut item: Item) -> Option<Insight> {
    let fields = &mut item.fields;
    if let Some(file) = fields.take("sourceFile").filter(|file| file != "") {
        fields.rest.insert("files".into(), if file.is_array() { file } else { vec![file].into() });
    }
    for (name, value) in [("kind", Value::from("experience")), ("source", COPY_SOURCE.into()), ("confidence", 1.into())]
    {
        fields.rest.entry(name).or_insert(value);
    }
    insights::read(item, Scope::Project, None)
}

fn differs(copy: &Insight, note: &Insight) -> bool {
    (&copy.content.problem, &copy.content.solution) != (&note.content.problem, &note.content.solution)
}

/// Gives `copy` the words of `note`. Its hits, tags and trigger stay, and its own words become history.
fn update(copy: &mut Insight, note: Insight) {
    if differs(copy, &note) {
        copy.history.push(copy.as_revision(note.updated_at));
        if copy.content.problem != note.content.problem {
            copy.content.title = note.content.title;
        }
        (copy.content.problem, copy.content.solution) = (note.content.problem, note.content.solution);
    }
    for file in note.content.files {
        if !copy.content.files.contains(&file) {
            copy.content.files.insert(0, file);
        }
    }
    copy.updated_at = copy.updated_at.max(note.updated_at);
    copy.extra.extend(note.extra);
}
