//! What the Memory view does to insights.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::sharing::Written;
use throughline_memory::insight::library::StoredInsight;
use throughline_memory::insight::model::{Content, Scope};
use throughline_memory::insight::{Author, Note, Outcome};
use throughline_memory::store::Conflict;

use super::endpoint::Endpoint;
use super::form::Form;
use super::insights::digest_of;

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    id: String,
    scope: Scope,
    /// It went into an insight that it repeats or corrects.
    merged: bool,
    notes: Vec<Note>,
    /// As it was stored, for a user who has gone on typing.
    form: Form,
}

impl Saved {
    fn of(call: &EngineCall, Outcome { insight, action, notes }: Outcome) -> Saved {
        let form = Form::of(&insight.content, &call.app.config.auto_context.gate);
        Saved { id: insight.id, scope: insight.scope, merged: !matches!(action, "created" | "updated"), notes, form }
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

    fn answer(self, call: &EngineCall) -> Result<Saved> {
        let blank = Content::default();
        let mut fields = self.form.changes(&Form::of(&blank, &call.app.config.auto_context.gate), &blank)?;
        // If it is merged into a twin, the twin keeps its own trigger too.
        fields.replaces_trigger = false;
        Ok(Saved::of(call, call.memory_to_fill()?.save(fields, Author::User, Some(self.scope), None)?))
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

    fn answer(self, call: &EngineCall) -> Result<Saved> {
        let (memory, settings) = (call.memory()?, &call.app.config.auto_context.gate);
        let fields =
            self.form.changes(&self.base, &memory.insights.with_ids([&*self.id])?.get(&self.id)?.stored().content)?;
        let still_fits = |current: &Content| self.form.check_against(&self.base, &Form::of(current, settings));
        Ok(Saved::of(call, memory.edit_if(&self.id, fields, Author::User, still_fits)?))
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
    /// Demotes a global insight to the project that it came from.
    SendHome,
    Archive,
    Delete,
    Restore,
    Purge,
    /// Drops the change that waits for approval.
    TurnDown,
}

impl Endpoint for ChangeInsight {
    const NAME: &str = "changeInsight";
    /// What else there is to say, such as the text that an approval replaced.
    type Reply = Vec<Note>;

    fn answer(self, call: &EngineCall) -> Result<Vec<Note>> {
        let (memory, id) = (call.memory()?, self.id.as_str());
        let (insights, library) = (&memory.insights, memory.insights.with_ids([id])?);
        let is_as_shown = |entry: &StoredInsight| {
            entry.insight.id == id
                && entry.insight.scope == self.scope
                && digest_of(entry, memory.project) == self.digest
        };
        let entry = library.get(id)?;
        ensure!(is_as_shown(entry), Conflict);
        match self.action {
            InsightAction::Confirm => return Ok(memory.confirm(id)?.notes),
            InsightAction::Trust => {
                let approved = insights.trust(|_, entry| is_as_shown(entry))?;
                return Ok(approved.into_iter().flat_map(|outcome| outcome.notes).collect());
            }
            InsightAction::TurnDown => {
                let still_waits = |entry: &StoredInsight| {
                    ensure!(is_as_shown(entry) && !entry.insight.proposals.is_empty(), Conflict);
                    Ok(())
                };
                return Ok(insights.revert(id, None, still_waits)?.notes);
            }
            InsightAction::Promote => return Ok(insights.promote(id)?.notes),
            InsightAction::Demote => return Ok(memory.demote(id, None)?.notes),
            InsightAction::SendHome => insights.send_home(id),
            InsightAction::Archive => insights.archive(id).map(drop),
            InsightAction::Delete => insights.trash(id).map(drop),
            InsightAction::Restore => insights.restore(id).map(drop),
            InsightAction::Purge => {
                ensure!(entry.stored().deleted_at.is_some(), Conflict);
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

    fn answer(self, call: &EngineCall) -> Result<Written> {
        let memory = call.memory()?;
        ensure!(
            digest_of(memory.insights.with_ids([&*self.id])?.get(&self.id)?, memory.project) == self.digest,
            Conflict
        );
        memory.share(&self.id)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RevertInsight {
    id: String,
    version: usize,
}

impl Endpoint for RevertInsight {
    const NAME: &str = "revertInsight";
    type Reply = Vec<Note>;

    fn answer(self, call: &EngineCall) -> Result<Vec<Note>> {
        Ok(call.memory()?.insights.revert(&self.id, Some(self.version), |_| Ok(()))?.notes)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct TrustAll {
    scope: Scope,
    /// The cards on screen. Whatever has arrived or changed since goes on waiting.
    shown: Vec<ShownInsight>,
}

#[derive(Deserialize, JsonSchema)]
struct ShownInsight {
    id: String,
    digest: String,
}

impl Endpoint for TrustAll {
    const NAME: &str = "trustAll";
    type Reply = usize;

    fn answer(self, call: &EngineCall) -> Result<usize> {
        let memory = call.memory()?;
        let was_shown = |entry: &StoredInsight| {
            let mut named = self.shown.iter().filter(|shown| shown.id == entry.insight.id);
            named.any(|shown| shown.digest == digest_of(entry, memory.project))
        };
        let is_chosen =
            |entry: &StoredInsight| entry.insight.scope == self.scope && !entry.is_put_away() && was_shown(entry);
        Ok(memory.insights.trust(|_, entry| is_chosen(entry))?.len())
    }
}
