use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_context::review;

use super::tool::Tool;
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitReview {
    /// Git ref
    pub base: Option<String>,
}

impl Tool for GitReview {
    const NAME: &str = "git_review";
    const DESCRIPTION: &str =
        "Changed files and symbols, their users and tests, rules, lessons, and if checks ran since.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let (cwd, settings) = (&call.conversation.cwd, &call.app.config.git);
        let review = review::local::review(cwd, self.base.as_deref(), settings, &call.cancel)?;
        call.review_with_memory(&review.overview, &review.changed)
    }
}
