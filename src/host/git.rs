//! The `throughline-git` row. It runs nothing itself: each git command goes back to the host's shell.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::layers;
use throughline_base::project::home::Home;
use throughline_context::review::{self, Next, Review, Run, Settings};
use throughline_engine::app::peers::Peers;
use throughline_engine::tools::{self, GIT_REVIEW, GitReview, Output};

use super::row::{Degraded, Description, Engine, Request, ToolProgress};
use crate::contract::{Nothing, methods};

methods! {
    enum GitMethods for &GitRow {
        CallTool(ReviewRequest) -> ReviewProgress = |row, request| Ok(row.review(request).unwrap_or_else(failure)),
        Report(Degraded) -> Nothing = |row, degraded| degraded.report_to(&row.health),
    }
}

pub struct GitRow {
    settings: Settings,
    remarks: Vec<String>,
    health: Health,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReviewRequest {
    #[serde(default)]
    arguments: Value,
    workspace: Option<PathBuf>,
    /// The commands before the one that `answer` is about.
    #[serde(default)]
    progress: Vec<Run>,
    answer: Option<Run>,
}

type ReviewProgress = ToolProgress<Overview, ShellCommand, Vec<Run>>;

#[derive(Serialize, JsonSchema)]
struct Overview {
    #[serde(flatten)]
    output: Output,
    /// The paths to ask the memory row about. A failure has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShellCommand {
    command: String,
    workdir: PathBuf,
    env: BTreeMap<&'static str, &'static str>,
    timeout_ms: usize,
    stdout_max_bytes: usize,
}

impl GitRow {
    pub fn open(config: &[Value], home: &Home) -> GitRow {
        let (settings, remarks) = layers::read(config);
        GitRow { settings, remarks, health: Health::new(home) }
    }

    fn review(&self, request: ReviewRequest) -> Result<ReviewProgress> {
        let GitReview { base } = tools::parse(request.arguments)?;
        let workdir = request.workspace.context("No workspace is selected, so there is no repository to review.")?;
        let runs: Vec<Run> = request.progress.into_iter().chain(request.answer).collect();
        Ok(match review::next(&self.settings, base.as_deref(), &runs)? {
            Next::Done(Review { overview, changed }) => {
                ToolProgress::Done(Overview { output: Output::of(Ok(overview)), changed: Some(changed) })
            }
            Next::Run(arguments) => {
                let ask_host = ShellCommand {
                    command: review::command_line(&arguments),
                    workdir,
                    env: BTreeMap::from(review::ENVIRONMENT),
                    timeout_ms: self.settings.timeout_ms.0,
                    stdout_max_bytes: self.settings.output_bytes.0,
                };
                ToolProgress::NeedsHost { ask_host, progress: runs }
            }
        })
    }
}

fn failure(error: anyhow::Error) -> ReviewProgress {
    ToolProgress::Done(Overview { output: Output::of(Err(error)), changed: None })
}

impl Engine for GitRow {
    fn describe(&self) -> Description {
        Description { tools: vec![GIT_REVIEW], remarks: self.remarks.clone(), ..Description::default() }
    }

    fn request(&self, request: &str, _cancel: Cancel, _peers: Peers) -> Result<Value> {
        Request::<GitMethods>::read(request)?.method.answer(self)
    }
}
