//! The limits of one review.

use serde::{Deserialize, Serialize};
use throughline_base::bounded::Bounded;
use throughline_base::layers::Layered;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub max_files: Bounded<1, 1000>,
    pub timeout_ms: Bounded<100, 60_000>,
    pub output_bytes: Bounded<1024, 16_777_216>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { max_files: Bounded(100), timeout_ms: Bounded(10_000), output_bytes: Bounded(1 << 20) }
    }
}

impl Layered for Settings {}
