//! The Budget view. Its figures belong to the budget's own row, which may be disabled.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_context::budget::overrides::Change;
use throughline_context::budget::report::{FeatureName, Report};
use throughline_engine::app::call::EngineCall;

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetBudget {}

#[derive(Serialize, JsonSchema)]
pub struct BudgetPage {
    report: Report,
    overruled: Vec<Overruled>,
}

/// A feature that has no effect in this conversation's folder, however its switch stands.
#[derive(Serialize, JsonSchema)]
struct Overruled {
    feature: FeatureName,
    /// The config key that decides so.
    by: &'static str,
}

impl Endpoint for GetBudget {
    const NAME: &str = "budget";
    type Reply = Option<BudgetPage>;

    fn answer(self, call: &EngineCall) -> Result<Option<BudgetPage>> {
        let Some(budget) = &call.peers.budget else { return Ok(None) };
        let report = budget.report(&call.conversation.id);
        let by = budget.settings().toolset.overruled_in(&call.conversation.cwd);
        let overruled = Vec::from_iter(by.map(|by| Overruled { feature: FeatureName::Toolset, by }));
        Ok(Some(BudgetPage { report, overruled }))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SwitchBudget {
    /// Absent for the master switch.
    feature: Option<FeatureName>,
    on: bool,
}

impl Endpoint for SwitchBudget {
    const NAME: &str = "switchBudget";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        let budget = call.peers.budget.as_ref().with_context(|| message!("The row throughline-budget is disabled."))?;
        let key = self.feature.map_or("enabled", FeatureName::switch);
        budget.set(&[Change { key: key.into(), value: self.on.into() }]).map(drop)
    }
}

/// Changes with what this view shows.
pub fn cursor(call: &EngineCall) -> impl Serialize {
    call.peers.budget.as_ref().map(|budget| budget.revision(&call.conversation.id))
}
