//! What each tool implements.

use anyhow::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::app::call::EngineCall;

/// A tool is its arguments.
pub(super) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    /// Its name where another plugin has taken the first.
    const FALLBACK_NAME: Option<&str> = None;
    const READS_ONLY: bool = false;
    /// Whether its callers expect a failure as `{"success": false, "error"}`.
    const FAILS_AS_JSON: bool = false;

    fn run(self, call: &EngineCall) -> Result<String>;
}
