use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_context::review;

use super::tool::Tool;
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("properties" = {}))]
pub struct GitReview {}

impl Tool for GitReview {
    const NAME: &str = "git_review";
    const DESCRIPTION: &str = "Read-only overview of all uncommitted work: staged, unstaged, untracked and conflicted \
                               files with line counts. No diff text.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let (overview, changed) = review::local::review(&call.conversation.cwd, &call.app.config.git, &call.cancel)?;
        call.review_with_memory(&overview, &changed)
    }
}
