//! What each tool implements.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::app::call::EngineCall;

/// When a host that can defer tools shows one to the model.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ToolTier")]
pub enum Tier {
    /// In every request.
    Core,
    /// Housekeeping too, but shown where the host has no search for tools, since a call of it loads the others.
    Loader,
    /// Only once it is asked for.
    Housekeeping,
}

/// A tool is its arguments.
pub(super) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    /// Its name where another plugin has taken the first.
    const FALLBACK_NAME: Option<&str> = None;
    const TIER: Tier = Tier::Core;
    const READS_ONLY: bool = false;
    /// Whether its callers expect a failure as `{"success": false, "error"}`.
    const FAILS_AS_JSON: bool = false;

    fn run(self, call: &EngineCall) -> Result<String>;
}
