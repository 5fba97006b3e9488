//! The host's own model, as a judge.

use std::time::Duration;

use crate::failure::Failure;
use crate::wire::Completion;

/// A way to the host's own models.
pub trait HostModel: Send + Sync {
    fn complete(&self, question: HostQuestion) -> Result<Completion, Failure>;
}

pub struct HostQuestion {
    pub prompt: String,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub max_tokens: u32,
    pub limit: Duration,
}
