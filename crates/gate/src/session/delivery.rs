//! What the gate hands to its host.

use crate::failure::Correction;
use crate::log::Record;

/// What a call has shown that outlasts the conversation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// Lessons that name an error, and that this conversation gets for the first time.
    pub first_shown: Vec<String>,
    /// Lessons whose error occurred after the model had read them. Each is named once in a conversation.
    pub came_back: Vec<String>,
    pub correction: Option<Box<Correction>>,
    /// A standing preference in the person's message, in their words.
    pub preference: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delivery {
    /// What the model reads. Empty when there is nothing to say; there may still be records.
    pub text: String,
    /// The insights and rules in `text`.
    pub ids: Vec<String>,
    /// The keys of those that are rules.
    pub rules: Vec<String>,
    pub records: Vec<Record>,
    /// A line for the user's terminal, as `budgetLog` asks.
    pub notice: Option<String>,
    pub findings: Findings,
    /// The fingerprint of the call that it holds.
    pub(super) held_call: Option<String>,
}
