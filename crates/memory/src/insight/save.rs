//! Saving and editing: what becomes of new text beside what is already known.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use throughline_base::message;
use throughline_base::message::ToMessage;
use throughline_base::text::{clip, one_line};

use super::catalog::Catalog;
use super::fields::Fields;
use super::insights::Insights;
use super::library::{State, StoredInsight};
use super::likeness::{Likeness, Subject, gist};
use super::model::{Content, Insight, Scope};
use super::note::Note;
use super::rows::{self, Row, Trust};
use crate::store::Worth;
use crate::store::projects::GLOBAL;

const MAX_NEIGHBOURS_SHOWN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    User,
    Model,
    /// Another plugin, which may be passing on a model's words.
    Plugin,
    Reflection,
    /// The user's own words, which a judge took for a rule.
    Capture,
    /// Proposed from a command that failed and was corrected.
    Failure,
}

impl Author {
    fn source(self) -> &'static str {
        match self {
            Author::User => "user",
            Author::Model => "agent",
            Author::Plugin => "api",
            Author::Reflection => "reflect",
            Author::Capture => "capture",
            Author::Failure => "failure",
        }
    }

    /// What nobody has asked to keep is a draft.
    fn guesses(self) -> bool {
        matches!(self, Author::Reflection | Author::Capture | Author::Failure)
    }
}

pub struct Save<'a> {
    pub fields: &'a Fields,
    pub author: Author,
    pub scope: Scope,
    /// The task that it came from; with the scope `task`, also its owner.
    pub task: Option<&'a str>,
}

pub struct Outcome {
    pub insight: Insight,
    pub action: &'static str,
    pub notes: Vec<Note>,
}

impl Outcome {
    pub fn sentences(&self) -> Vec<String> {
        self.notes.iter().map(Note::to_string).collect()
    }

    pub fn add_details(&mut self, details: impl IntoIterator<Item: ToMessage>) {
        self.notes.extend(details.into_iter().map(|text| Note::Detail { text: text.into_message() }));
    }
}

impl Insights<'_> {
    pub fn save(&self, save: &Save) -> Result<Outcome> {
        save.fields.check()?;
        ensure!(
            save.scope != Scope::Task || save.task.is_some(),
            message!("The scope `task` needs a `task_id` or a bound task.")
        );
        let content = save.fields.laid_over(&Content::default())?;
        let subject = Subject::of(&content);
        let pick = |catalog: &Arc<Catalog>| {
            [subject.candidates(&catalog.select(|_| true), self.settings), self.may_make_way(catalog)].concat()
        };
        self.write(Worth::Precious, pick, |connection, library| {
            let now = Timestamp::now();
            let compared = library.entries().filter(|entry| is_compared(entry, save.author));
            let mut neighbours: Vec<_> =
                compared.map(|entry| (entry, subject.compare(entry.subject(), self.settings))).collect();
            neighbours.retain(|(_, likeness)| *likeness != Likeness::Unrelated);
            let twin = twin_among(&neighbours, save);
            let (mut row, action, mut notes) = match twin {
                // A guess of the model's never changes what is known.
                Some(twin) if save.author.guesses() => {
                    return Ok(Outcome { insight: twin.to_row().insight, action: "known", notes: Vec::new() });
                }
                Some(twin) => self.merge(twin, save, now)?,
                None => (self.create(content.clone(), save, now), "created", neighbour_notes(neighbours, save.task)),
            };
            notes.extend(self.promote_on_evidence(connection, &mut row, save.scope)?);
            // An insight that rises to another scope takes nobody's place there.
            if row.insight.scope == twin.map_or(save.scope, |twin| twin.insight.scope) {
                notes.extend(self.keep_up(connection, library, &row, save.author)?);
            }
            self.finish(connection, row, action, notes)
        })
    }

    /// Changes the fields given, in place. Only the user can edit what waits for their approval.
    /// `still_fits` sees the insight once no other process can write, and may refuse.
    pub fn edit(
        &self,
        id: &str,
        fields: &Fields,
        author: Author,
        still_fits: impl Fn(&Content) -> Result<()>,
    ) -> Result<Outcome> {
        fields.check()?;
        let pick = |catalog: &Arc<Catalog>| [catalog.with_id(id), self.may_make_way(catalog)].concat();
        self.write(Worth::Precious, pick, |connection, library| {
            let entry = library.get(id)?;
            still_fits(&entry.stored().content)?;
            let state = entry.state();
            ensure!(
                author == Author::User || state == State::Active,
                message!("Insight {id} is {state}; only the user can change it.", id, state)
            );
            ensure!(
                entry.stored().deleted_at.is_none(),
                message!("Insight {id} is in the trash. Restore it first.", id)
            );
            let mut row = self.own_row(connection, entry)?;
            let mut notes = self.rewrite(&mut row, entry, author, |old| fields.laid_over(old))?;
            row.insight.confidence = fields.confidence.unwrap_or(row.insight.confidence);
            notes.extend(self.keep_up(connection, library, &row, author)?);
            self.finish(connection, row, "updated", notes)
        })
    }

    fn finish(&self, connection: &Connection, row: Row, action: &'static str, mut notes: Vec<Note>) -> Result<Outcome> {
        rows::put(connection, self.project, &row)?;
        if matches!(row.trust, Trust::OnlyIn(_)) {
            notes.push(Note::AwaitsTrust);
        }
        Ok(Outcome { insight: row.insight.as_changed_in(self.project).unwrap_or(row.insight), action, notes })
    }

    fn trust_of(&self, author: Author, scope: Scope) -> Trust {
        if scope == Scope::Global && author != Author::User { Trust::OnlyIn(self.project) } else { Trust::Everywhere }
    }

    pub(super) fn create(&self, content: Content, save: &Save, now: Timestamp) -> Row {
        let is_guess = save.author.guesses();
        let insight = Insight {
            id: format!("ins_{}", uuid::Uuid::new_v4()),
            scope: save.scope,
            task_id: save.task.filter(|_| save.scope == Scope::Task).map(String::from),
            content,
            source: save.author.source().into(),
            confidence: save.fields.confidence.unwrap_or(if is_guess { 0.7 } else { 0.8 }),
            draft: is_guess,
            created_at: now,
            updated_at: now,
            source_task_ids: save.task.map(String::from).into_iter().collect(),
            ..Insight::default()
        };
        Row { key: None, trust: self.trust_of(save.author, save.scope), insight }
    }

    fn merge(&self, twin: &StoredInsight, save: &Save, now: Timestamp) -> Result<(Row, &'static str, Vec<Note>)> {
        let mut row = twin.to_row();
        let notes = self.rewrite(&mut row, twin, save.author, |old| save.fields.merged_into(old))?;
        let (insight, changed) = (&mut row.insight, !notes.is_empty());
        insight.count_hit(now);
        insight.confidence = insight.confidence.max(save.fields.confidence.unwrap_or_default());
        save.task.into_iter().for_each(|task| insight.add_source_task(task));
        let lifted = save.scope > insight.scope;
        if lifted {
            insight.lift_to(save.scope);
        }
        if lifted || (changed && save.author == Author::User) {
            row.trust = self.trust_of(save.author, insight.scope);
        }
        let action = match insight.scope {
            Scope::Global if save.scope != Scope::Global => "linked-global",
            Scope::Project if save.scope == Scope::Task => "linked-project",
            _ if changed || lifted => "merged",
            _ => "reinforced",
        };
        Ok((row, action, notes))
    }

    /// Moves an insight up a scope once enough tasks, or enough projects, have each come to it.
    fn promote_on_evidence(&self, connection: &Connection, row: &mut Row, asked: Scope) -> Result<Option<Note>> {
        let insight = &mut row.insight;
        let (tasks, is_shared) = (insight.source_task_ids.len(), insight.mirrors.is_some());
        if insight.draft || is_shared || insight.confidence < self.settings.promote_confidence {
            return Ok(None);
        } else if insight.scope == Scope::Task && tasks >= 2 {
            insight.lift_to(Scope::Project);
            return Ok(Some(Note::PromotedToProject { tasks }));
        } else if insight.scope != Scope::Project || asked == Scope::Global || self.settings.global_promote_tasks == 0 {
            return Ok(None);
        }
        let mut twins = rows::select(
            connection,
            "gist = ? AND project NOT IN (?, ?)",
            [gist(&insight.content), self.project, GLOBAL],
        )?;
        twins.retain(|(_, Row { trust, insight, .. })| {
            *trust == Trust::Everywhere
                && insight.mirrors.is_none()
                && !insight.draft
                && !insight.archived
                && insight.deleted_at.is_none()
        });
        let evidence =
            tasks.max(1) + twins.iter().map(|(_, twin)| twin.insight.source_task_ids.len().max(1)).sum::<usize>();
        let id_is_free = rows::select(connection, "project = ? AND id = ?", (GLOBAL, &insight.id))?.is_empty();
        if twins.is_empty() || evidence < self.settings.global_promote_tasks || !id_is_free {
            return Ok(None);
        }
        insight.lift_to(Scope::Global);
        row.trust = Trust::OnlyIn(self.project);
        Ok(Some(Note::PromotedToGlobal))
    }
}

fn is_compared(entry: &StoredInsight, author: Author) -> bool {
    // Reflection must not bring back what the user has put away, or repeat its own drafts.
    author.guesses() || entry.state() == State::Active
}

/// The insight that the save goes into: one that it repeats, or else the only one that it corrects.
fn twin_among<'a>(neighbours: &[(&'a StoredInsight, Likeness)], save: &Save) -> Option<&'a StoredInsight> {
    let those = |wanted: Likeness| {
        let alike = neighbours.iter().filter(move |(_, likeness)| *likeness == wanted);
        alike.map(|(entry, _)| *entry).filter(move |entry| may_go_into(entry, wanted, save))
    };
    let repeated =
        those(Likeness::Repeats).min_by_key(|entry| (entry.insight.scope != save.scope, entry.insight.scope));
    let mut corrected = those(Likeness::Corrects);
    match (repeated, corrected.next(), corrected.next()) {
        (None, Some(only), None) => Some(only),
        (None, Some(first), Some(_)) if save.author.guesses() => Some(first),
        _ => repeated,
    }
}

/// What holds for one task or project does not correct an insight of a wider scope or of another task, and no save
/// changes a shared file's.
fn may_go_into(twin: &StoredInsight, likeness: Likeness, save: &Save) -> bool {
    let (content, scope) = (&twin.insight.content, twin.insight.scope);
    let adds_nothing = || save.fields.merged_into(content).is_ok_and(|merged| merged == *content);
    if twin.insight.mirrors.is_some() {
        return save.scope != Scope::Global && adds_nothing();
    }
    if scope == Scope::Global && save.scope != Scope::Global {
        return adds_nothing();
    }
    likeness == Likeness::Repeats || save.author.guesses() || (scope <= save.scope && twin.is_served(save.task))
}

/// Names the closest of the insights that were kept apart from a new or moved one.
pub(super) fn neighbour_notes(mut neighbours: Vec<(&StoredInsight, Likeness)>, task: Option<&str>) -> Vec<Note> {
    neighbours.retain(|(entry, likeness)| *likeness != Likeness::Unrelated && entry.is_served(task));
    neighbours.sort_by_key(|(entry, likeness)| (*likeness != Likeness::Opposed, *likeness, Reverse(entry.key)));
    let note = |(entry, likeness): (&StoredInsight, Likeness)| {
        let Insight { id, content, .. } = &*entry.insight;
        let lines: Vec<String> = [content.title.clone()].into_iter().chain(content.detail_lines()).collect();
        let (id, says) = (id.clone(), clip(&one_line(&lines.join("; ")), 300).into());
        if likeness == Likeness::Opposed { Note::Opposed { id, says } } else { Note::Similar { id, says } }
    };
    neighbours.into_iter().take(MAX_NEIGHBOURS_SHOWN).map(note).collect()
}
