//! What each request of the panel implements.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use throughline_engine::app::call::EngineCall;

/// An endpoint is its arguments.
pub(super) trait Endpoint: DeserializeOwned + JsonSchema {
    const NAME: &str;
    type Reply: Serialize + JsonSchema;

    fn answer(self, call: &EngineCall) -> Result<Self::Reply>;
}
