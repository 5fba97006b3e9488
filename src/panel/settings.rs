//! The settings card, and which of its switches are in force.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_engine::config::switches::Switch;

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetSwitches {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SwitchState {
    key: Switch,
    on: bool,
    /// Set in the card, and no longer by the config.
    chosen: bool,
    needs: Option<Switch>,
    /// The switch that keeps it from having its effect, which may be itself. Absent while it is in force.
    stopped_by: Option<Switch>,
}

impl Endpoint for GetSwitches {
    const NAME: &str = "switches";
    type Reply = Vec<SwitchState>;

    fn answer(self, call: &EngineCall) -> Result<Vec<SwitchState>> {
        let (chosen, config) = (call.app.switches.chosen()?, &call.app.config);
        let state = |key: Switch| SwitchState {
            key,
            on: key.is_on(config),
            needs: key.needs(),
            stopped_by: config.stopped_by(key),
            chosen: chosen.iter().any(|(switch, _)| *switch == key),
        };
        Ok(Switch::ALL.map(state).into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SetSwitch {
    key: Switch,
    /// Absent to follow the config again.
    on: Option<bool>,
}

impl Endpoint for SetSwitch {
    const NAME: &str = "setSwitch";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        call.app.switches.set(self.key, self.on)
    }
}
