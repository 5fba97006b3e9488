//! The settings card.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_engine::config::switches::Switch;

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetSwitches {}

#[derive(Serialize, JsonSchema)]
pub struct SwitchState {
    key: Switch,
    on: bool,
    /// Set in the card, and no longer by the config.
    chosen: bool,
}

impl Endpoint for GetSwitches {
    const NAME: &str = "switches";
    type Reply = Vec<SwitchState>;

    fn answer(self, call: &EngineCall) -> Result<Vec<SwitchState>> {
        let (chosen, mut config) = (call.app.switches.chosen()?, call.app.config.clone());
        let state = |key: Switch| SwitchState {
            key,
            on: *key.of(&mut config),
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
