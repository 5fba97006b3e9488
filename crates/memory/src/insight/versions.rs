//! Replacing an insight's text, saying what was replaced, and going back.
//!
//! Earlier versions are numbered from 1, the oldest. The history only grows, so a number keeps its meaning.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::counted;
use throughline_base::text::{clip, one_line};

use super::insights::Insights;
use super::library::StoredInsight;
use super::model::{Content, Insight, Proposal, Scope};
use super::note::{Lost, Note};
use super::rows::{self, Row, Trust};
use super::save::{Author, Outcome};

const MAX_QUOTED_CHARS: usize = 200;

impl Insights<'_> {
    /// Gives `row`, which is `entry`'s, the text that `change` makes of the one that `author` knows. No notes mean
    /// that there was no difference.
    pub(super) fn rewrite(
        &self,
        row: &mut Row,
        entry: &StoredInsight,
        author: Author,
        change: impl FnOnce(&Content) -> Result<Content>,
    ) -> Result<Vec<Note>> {
        // The user's edit starts from the approved text, or it would approve a model's change unseen.
        let known = if author == Author::User { entry.stored() } else { &entry.insight };
        let content = change(&known.content)?;
        if content == known.content {
            return Ok(Vec::new());
        }
        if author == Author::User || !is_approved_for_all(row) {
            return Ok(replace(&mut row.insight, content));
        }
        let (insight, lost) = (&mut row.insight, lost_between(&known.content, &content));
        let had_proposed = insight.proposal_of(self.project).is_some();
        insight.propose(Proposal::to_say(content, known, Some(self.project)));
        let version = if had_proposed { Some(insight.history.len()) } else { None };
        let mut notes = vec![Note::Replaced { id: insight.id.clone(), version, lost }];
        if insight.proposal_of(self.project).is_some() {
            notes.push(Note::ChangeAwaitsTrust);
        }
        Ok(notes)
    }

    /// Serves an earlier `version` again, with its trigger, files and anchors. Without one it undoes the last change,
    /// which may be one that still waits. `still_fits` sees the insight once no other process can write, and may refuse.
    pub fn revert(
        &self,
        id: &str,
        version: Option<usize>,
        still_fits: impl Fn(&StoredInsight) -> Result<()>,
    ) -> Result<Outcome> {
        self.write_one(id, |connection, library| {
            let entry = library.get(id)?;
            still_fits(entry)?;
            let mut row = self.own_row(connection, entry)?;
            let notes = match (version, entry.insight.next_proposal(self.project)) {
                (None, Some(waiting)) => {
                    vec![Note::TurnedDown { count: row.insight.turn_down(|proposal| proposal == waiting) }]
                }
                _ => go_back(&mut row.insight, entry.stored(), version)?,
            };
            rows::put(connection, self.project, &row)?;
            Ok(Outcome { insight: row.insight, action: "reverted", notes })
        })
    }
}

/// Whether other projects rely on it, so that a model's change to it has to wait for the user.
pub(super) fn is_approved_for_all(row: &Row) -> bool {
    row.insight.scope == Scope::Global && row.trust == Trust::Everywhere
}

/// `shown` is the insight whose history the user counted in. For a shared file that is not the private copy's.
fn go_back(insight: &mut Insight, shown: &Insight, version: Option<usize>) -> Result<Vec<Note>> {
    let (id, known) = (&shown.id, shown.history.len());
    if known == 0 {
        bail!(message!("Insight {id} has no earlier version.", id));
    }
    let number = version.unwrap_or(known);
    let earlier = number.checked_sub(1).and_then(|at| shown.history.get(at)).with_context(|| {
        message!(
            "Insight {id} has {versions}, and none numbered {number}; `show {id}` lists them.",
            id,
            versions = counted(known, "earlier version"),
            number
        )
    })?;
    if earlier.content == insight.content && insight.proposals.is_empty() {
        bail!(message!("Insight {id} reads as version {number} already.", id, number));
    }
    let notes = replace(insight, earlier.content.clone());
    if earlier.anchors.is_empty() {
        // The first release kept no anchors with a version.
        insight.anchors.retain(|anchor| anchor.is_named_in(&earlier.content.files, &earlier.content.symbols));
    } else {
        (insight.anchors, insight.anchored_in) = (earlier.anchors.clone(), earlier.anchored_in);
    }
    Ok(notes)
}

/// A change that still waited was made to the old text, and would hide the new one in its project, so it is dropped.
fn replace(insight: &mut Insight, content: Content) -> Vec<Note> {
    let turned_down = insight.turn_down(|_| true);
    let lost = lost_between(&insight.content, &content);
    let mut notes = Vec::new();
    if insight.revise(content, Timestamp::now()) {
        notes.push(Note::Replaced { id: insight.id.clone(), version: Some(insight.history.len()), lost });
    }
    if turned_down > 0 {
        notes.push(Note::TurnedDown { count: turned_down });
    }
    notes
}

/// The fields of `old` that `new` does not hold in full.
pub(super) fn lost_between(old: &Content, new: &Content) -> Vec<Lost> {
    let (Value::Object(old), new) = (json!(old), json!(new)) else { return Vec::new() };
    let mut lost = Vec::new();
    for (field, value) in old {
        if !holds(&new[&field], &value) {
            let text = match &value {
                Value::String(text) => text.clone(),
                Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; "),
                other => other.to_string(),
            };
            lost.push(Lost { field, text: clip(&one_line(&text), MAX_QUOTED_CHARS).into() });
        }
    }
    lost
}

fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Array(new), Value::Array(old)) => old.iter().all(|item| new.contains(item)),
        (Value::Object(_), Value::Object(old)) => old.iter().all(|(name, member)| holds(&new[name], member)),
        _ => new == old,
    }
}
