//! What the Memory view does to insights.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::form::Form;
use super::{Endpoint, digest};
use throughline_engine::app::call::Call;
use throughline_engine::app::sharing::Written;
use throughline_memory::insight::library::{Entry, State};
use throughline_memory::insight::model::{Content, Scope};
use throughline_memory::insight::{Author, Note, Outcome};
use throughline_memory::store::Conflict;

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    id: String,
    scope: Scope,
    /// It went into an insight that already said the same.
    merged: bool,
    notes: Vec<Note>,
}

impl From<Outcome> for Saved {
    fn from(Outcome { insight, action, notes }: Outcome) -> Saved {
        Saved { id: insight.id, scope: insight.scope, merged: !matches!(action, "created" | "updated"), notes }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateInsight {
    scope: Scope,
    form: Form,
}

impl Endpoint for CreateInsight {
    const NAME: &str = "createInsight";
    type Reply = Saved;

    fn answer(self, call: &Call) -> Result<Saved> {
        let blank = Content::default();
        let mut fields = self.form.changes(&Form::of(&blank, &call.app.config.auto_context.gate), &blank)?;
        // If it is merged into a twin, the twin keeps its own trigger too.
        fields.replaces_trigger = false;
        Ok(call.memory_to_fill()?.save(fields, Author::User, Some(self.scope), None)?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct EditInsight {
    id: String,
    /// The form as it was opened. Only what differs from it is written.
    base: Form,
    form: Form,
}

impl Endpoint for EditInsight {
    const NAME: &str = "editInsight";
    type Reply = Saved;

    fn answer(self, call: &Call) -> Result<Saved> {
        let (memory, settings) = (call.memory()?, &call.app.config.auto_context.gate);
        let fields = self.form.changes(&self.base, &memory.insights.library()?.get(&self.id)?.insight.content)?;
        let still_fits = |current: &Content| self.form.check_against(&self.base, &Form::of(current, settings));
        Ok(memory.edit_if(&self.id, fields, Author::User, still_fits)?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ChangeInsight {
    id: String,
    action: InsightAction,
    /// The scope and the text that the card showed: a move starts from the one, and an approval is of the other.
    scope: Scope,
    digest: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum InsightAction {
    Confirm,
    Trust,
    Promote,
    Demote,
    Archive,
    Delete,
    Restore,
    Purge,
}

impl Endpoint for ChangeInsight {
    const NAME: &str = "changeInsight";
    /// What else a move did, such as archiving another insight.
    type Reply = Vec<Note>;

    fn answer(self, call: &Call) -> Result<Vec<Note>> {
        let (memory, id) = (call.memory()?, self.id.as_str());
        let (insights, library) = (&memory.insights, memory.insights.library()?);
        let is_as_shown = |Entry { insight, .. }: &Entry| {
            insight.id == id && insight.scope == self.scope && digest(&insight.content) == self.digest
        };
        let entry = library.get(id)?;
        ensure!(is_as_shown(entry), Conflict);
        match self.action {
            InsightAction::Confirm => memory.confirm(id).map(drop),
            InsightAction::Trust => insights.trust(is_as_shown).map(drop),
            InsightAction::Promote => return Ok(insights.promote(id)?.notes),
            InsightAction::Demote => return Ok(memory.demote(id, None)?.notes),
            InsightAction::Archive => insights.archive(id).map(drop),
            InsightAction::Delete => insights.trash(id).map(drop),
            InsightAction::Restore => insights.restore(id).map(drop),
            InsightAction::Purge => {
                ensure!(entry.state() == State::Trashed, Conflict);
                insights.purge(id)
            }
        }?;
        Ok(Vec::new())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ShareInsight {
    id: String,
    /// Of the text that the card showed.
    digest: String,
}

impl Endpoint for ShareInsight {
    const NAME: &str = "shareInsight";
    type Reply = Written;

    fn answer(self, call: &Call) -> Result<Written> {
        let memory = call.memory()?;
        ensure!(digest(&memory.insights.library()?.get(&self.id)?.insight.content) == self.digest, Conflict);
        memory.share(&self.id)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct TrustAll {
    scope: Scope,
}

impl Endpoint for TrustAll {
    const NAME: &str = "trustAll";
    type Reply = usize;

    fn answer(self, call: &Call) -> Result<usize> {
        let is_listed = |entry: &Entry| {
            entry.insight.scope == self.scope && !matches!(entry.state(), State::Archived | State::Trashed)
        };
        Ok(call.memory()?.insights.trust(is_listed)?.len())
    }
}
