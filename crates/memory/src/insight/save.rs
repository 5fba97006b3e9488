//! Saving and editing: what becomes of new text beside what is already known.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;

use super::fields::Fields;
use super::library::{Entry, Library, State};
use super::likeness::{Likeness, Subject, gist};
use super::model::{Content, Insight, Scope};
use super::rows::{self, Row, Trust};
use super::{Insights, Note};
use crate::store::Worth;
use crate::store::projects::GLOBAL;
use throughline_base::text::clip;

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

    pub fn add_details(&mut self, details: impl IntoIterator<Item = String>) {
        self.notes.extend(details.into_iter().map(|text| Note::Detail { text }));
    }
}

impl Insights<'_> {
    pub fn save(&self, save: &Save) -> Result<Outcome> {
        save.fields.check()?;
        ensure!(
            save.scope != Scope::Task || save.task.is_some(),
            "The scope `task` needs a `task_id` or a bound task."
        );
        let content = save.fields.laid_over(&Content::default())?;
        let subject = Subject::of(&content);
        self.write(Worth::Precious, |connection, library| {
            let now = Timestamp::now();
            let compared = library.entries().filter(|entry| is_compared(entry, save.author));
            let mut neighbours: Vec<_> =
                compared.map(|entry| (entry, subject.compare(entry.subject(), self.settings))).collect();
            neighbours.retain(|(_, likeness)| *likeness != Likeness::Unrelated);
            let same =
                neighbours.iter().filter(|(entry, likeness)| *likeness == Likeness::Same && may_absorb(entry, save));
            let twin = same
                .map(|(entry, _)| *entry)
                .min_by_key(|entry| (entry.insight.scope != save.scope, entry.insight.scope));
            let (mut row, action) = match twin {
                // A guess of the model's never changes what is known.
                Some(twin) if save.author.guesses() => {
                    return Ok(Outcome { insight: twin.to_row().insight, action: "known", notes: Vec::new() });
                }
                Some(twin) => self.merge(twin, save, now)?,
                None => (self.create(content.clone(), save, now), "created"),
            };
            let mut notes = if twin.is_none() { neighbour_notes(neighbours, save.task) } else { Vec::new() };
            notes.extend(self.promote_on_evidence(connection, &mut row, save.scope)?);
            self.finish(connection, library, row, action, notes)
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
        self.write(Worth::Precious, |connection, library| {
            let entry = library.get(id)?;
            still_fits(&entry.insight.content)?;
            let state = entry.state();
            ensure!(
                author == Author::User || state == State::Active,
                "Insight {id} is {state}; only the user can change it."
            );
            let mut row = self.own_row(connection, entry)?;
            let changed = row.insight.revise(fields.laid_over(&entry.insight.content)?, Timestamp::now());
            row.insight.confidence = fields.confidence.unwrap_or(row.insight.confidence);
            if changed && author != Author::User {
                row.trust = self.trust_of(author, row.insight.scope);
            }
            self.finish(connection, library, row, "updated", Vec::new())
        })
    }

    fn finish(
        &self,
        connection: &Connection,
        library: &Library,
        row: Row,
        action: &'static str,
        mut notes: Vec<Note>,
    ) -> Result<Outcome> {
        rows::put(connection, self.project, &row)?;
        if matches!(row.trust, Trust::OnlyIn(_)) {
            notes.push(Note::AwaitsTrust);
        }
        notes.extend(self.keep_up(connection, library, &row)?);
        Ok(Outcome { insight: row.insight, action, notes })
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

    fn merge(&self, twin: &Entry, save: &Save, now: Timestamp) -> Result<(Row, &'static str)> {
        let mut row = twin.to_row();
        let insight = &mut row.insight;
        let changed = insight.revise(save.fields.merged_into(&twin.insight.content)?, now);
        insight.count_hit(now);
        insight.confidence = insight.confidence.max(save.fields.confidence.unwrap_or_default());
        save.task.into_iter().for_each(|task| insight.add_source_task(task));
        let lifted = save.scope > insight.scope;
        if lifted {
            insight.lift_to(save.scope);
        }
        if changed || lifted {
            row.trust = self.trust_of(save.author, insight.scope);
        }
        let action = match insight.scope {
            Scope::Global if save.scope != Scope::Global => "linked-global",
            Scope::Project if save.scope == Scope::Task => "linked-project",
            _ if changed || lifted => "merged",
            _ => "reinforced",
        };
        Ok((row, action))
    }

    /// Moves an insight up a scope once enough tasks, or enough projects, have each come to it.
    fn promote_on_evidence(&self, connection: &Connection, row: &mut Row, asked: Scope) -> Result<Option<Note>> {
        let insight = &mut row.insight;
        let tasks = insight.source_task_ids.len();
        if insight.draft || insight.mirrors.is_some() || insight.confidence < self.settings.promote_confidence {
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

fn is_compared(entry: &Entry, author: Author) -> bool {
    // Reflection must not bring back what the user has put away, or repeat its own drafts.
    author.guesses() || entry.state() == State::Active
}

/// What one project or task has learnt does not rewrite an insight that all projects share, nor a shared file's.
fn may_absorb(twin: &Entry, save: &Save) -> bool {
    let content = &twin.insight.content;
    let adds_nothing = || save.fields.merged_into(content).is_ok_and(|merged| merged == *content);
    match twin.insight.mirrors {
        Some(_) => save.scope != Scope::Global && adds_nothing(),
        None => twin.insight.scope != Scope::Global || save.scope == Scope::Global || adds_nothing(),
    }
}

fn neighbour_notes(mut neighbours: Vec<(&Entry, Likeness)>, task: Option<&str>) -> Vec<Note> {
    neighbours.retain(|(entry, _)| entry.is_served(task));
    neighbours.sort_by_key(|(entry, likeness)| (*likeness != Likeness::Opposed, std::cmp::Reverse(entry.key)));
    let note = |(entry, likeness): (&Entry, Likeness)| {
        let Insight { id, content, .. } = &*entry.insight;
        if likeness == Likeness::Opposed {
            let says = [content.title.clone()].into_iter().chain(content.detail_lines()).collect::<Vec<_>>().join("; ");
            Note::Opposed { id: id.clone(), says: clip(&says, 300).into() }
        } else {
            Note::Similar { id: id.clone(), title: content.title.clone() }
        }
    };
    neighbours.into_iter().take(MAX_NEIGHBOURS_SHOWN).map(note).collect()
}
