//! What waits for the user, for the button that shows while the panel is closed.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_memory::insight::library::State;
use throughline_memory::insight::model::Scope;

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetDrafts {}

#[derive(Serialize, JsonSchema)]
pub struct Drafts {
    count: usize,
    /// Of the one to look at first.
    scope: Scope,
}

impl Endpoint for GetDrafts {
    const NAME: &str = "drafts";
    type Reply = Drafts;

    fn answer(self, call: &EngineCall) -> Result<Drafts> {
        let library = call.memory()?.insights.some(|catalog| catalog.keys(|card| card.state == State::Draft))?;
        let drafts = library.drafts();
        Ok(Drafts { count: drafts.len(), scope: drafts.first().map(|first| first.insight.scope).unwrap_or_default() })
    }
}
