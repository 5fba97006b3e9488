//! What is known of a project before anything has been said in a conversation.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::agent::memory::unasked;
use throughline_engine::app::call::EngineCall;
use throughline_engine::config::switches::Switch;
use throughline_engine::rules::{ListedRule, RuleState};
use throughline_memory::insight::library::State;

use super::endpoint::Endpoint;

const QUOTED_RULES: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct GetGlance {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Glance {
    unfinished: usize,
    insights: usize,
    rule_files: Vec<String>,
    /// A switch keeps every rule from firing.
    rules_off: bool,
    /// The first few of those in force.
    rules: Vec<ListedRule>,
    rule_count: usize,
}

impl Endpoint for GetGlance {
    const NAME: &str = "glance";
    /// Absent once the conversation has a task, which is then what matters.
    type Reply = Option<Glance>;

    fn answer(self, call: &EngineCall) -> Result<Option<Glance>> {
        let (memory, config) = (call.memory()?, &call.app.config);
        if memory.bound_task()?.is_some() {
            return Ok(None);
        }
        if config.lazy_indexing {
            unasked(call, "index", || call.app.index(&call.search_root(None)?).map(|index| index.warm()));
        }
        let (listing, rules_off) = (memory.rules()?, !config.in_force(Switch::Rules));
        let mut rules = listing.rules;
        rules.retain(|rule| !rules_off && matches!(rule.state, RuleState::Understood | RuleState::Corrected));
        let rule_count = rules.len();
        rules.truncate(QUOTED_RULES);
        Ok(Some(Glance {
            unfinished: memory.tasks.all()?.iter().filter(|row| !row.task.archived && !row.task.is_finished()).count(),
            insights: memory.insights.catalog()?.cards().filter(|card| card.state == State::Active).count(),
            rule_files: listing.files,
            rules_off,
            rules,
            rule_count,
        }))
    }
}
