//! What can be done with an insight as it stands, so that its card has no button that would be refused.

use schemars::JsonSchema;
use serde::Serialize;
use throughline_engine::app::memory::Memory;
use throughline_memory::insight::library::{Library, State, StoredInsight};
use throughline_memory::insight::model::Scope;
use throughline_memory::insight::rows::Trust;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Offer {
    Confirm,
    Trust,
    /// Its text, or a return to an earlier version.
    Edit,
    Share,
    Promote,
    Demote,
    Archive,
    Delete,
    Restore,
    Purge,
}

pub fn offers(memory: &Memory, library: &Library, entry: &StoredInsight) -> Vec<Offer> {
    let (insight, state) = (entry.stored(), entry.state());
    match state {
        // Only a model has put it there, and the change that waits has buttons of its own.
        State::Trashed if insight.deleted_at.is_none() => return Vec::new(),
        State::Trashed => return vec![Offer::Restore, Offer::Purge],
        State::Archived => return vec![Offer::Restore, Offer::Delete],
        State::Active | State::Untrusted | State::Draft => {}
    }
    let is_own_text = !entry.is_only_a_file();
    let is_settled = is_own_text && state == State::Active && insight.proposals.is_empty();
    let may_share = match memory.sharing(library, entry) {
        Some(sharing) => sharing.outdated,
        // It would overwrite a change of its file that the user has not approved.
        None => memory.insights.folder.file_with_id(&insight.id).is_none(),
    };
    let has_a_scope_below = match insight.scope {
        Scope::Global => true,
        Scope::Project => memory.bound_task().is_ok_and(|task| task.is_some()),
        Scope::Task => false,
    };
    [
        (Offer::Confirm, state == State::Draft),
        (Offer::Trust, state != State::Draft && entry.trust != Trust::Everywhere),
        (Offer::Edit, is_own_text),
        (Offer::Share, is_settled && may_share),
        (Offer::Promote, is_settled && insight.scope != Scope::Global),
        (Offer::Demote, is_settled && has_a_scope_below),
        (Offer::Archive, true),
        (Offer::Delete, true),
    ]
    .into_iter()
    .filter(|(_, is_possible)| *is_possible)
    .map(|(offer, _)| offer)
    .collect()
}
