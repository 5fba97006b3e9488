//! The `throughline-git` row. It runs nothing itself: each git command goes back to the host's shell.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rows::{Engine, or_failure};
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::layers;
use throughline_base::project::home::Home;
use throughline_context::review::{self, Next, Run, Settings};
use throughline_engine::tools::{self, GIT_REVIEW, GitReview};

pub struct GitRow {
    settings: Settings,
    remarks: Vec<String>,
    health: Health,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase")]
enum Request {
    CallTool(ToolCall),
    Report { feature: String, problem: String },
}

#[derive(Deserialize)]
struct ToolCall {
    #[serde(default)]
    arguments: Value,
    workspace: Option<PathBuf>,
    /// The commands before the one that `answer` is about.
    #[serde(default)]
    progress: Vec<Run>,
    answer: Option<Run>,
}

impl GitRow {
    pub fn open(config: &[Value], home: &Home) -> GitRow {
        let (settings, remarks) = layers::read(config);
        GitRow { settings, remarks, health: Health::new(home) }
    }

    fn review(&self, call: ToolCall) -> Result<Value> {
        tools::parse::<GitReview>(call.arguments)?;
        let workdir = call.workspace.context("No workspace is selected, so there is no repository to review.")?;
        let runs: Vec<Run> = call.progress.into_iter().chain(call.answer).collect();
        Ok(match review::next(&self.settings, &runs)? {
            Next::Done(text) => json!({"text": text, "failed": false, "changed": review::changed_paths(&runs)?}),
            Next::Run(arguments) => json!({
                "progress": runs,
                "askHost": {
                    "command": format!("git {arguments}"),
                    "workdir": workdir,
                    "env": BTreeMap::from(review::ENVIRONMENT),
                    "timeoutMs": self.settings.timeout_ms,
                    "stdoutMaxBytes": self.settings.output_bytes,
                },
            }),
        })
    }
}

impl Engine for GitRow {
    fn describe(&self) -> Value {
        json!({"tools": [GIT_REVIEW], "commands": [], "remarks": self.remarks})
    }

    fn request(&self, request: &str, _cancel: Cancel) -> Result<Value> {
        Ok(match serde_json::from_str(request)? {
            Request::CallTool(call) => or_failure(self.review(call)),
            Request::Report { feature, problem } => json!(self.health.report(&feature, &problem)),
        })
    }
}
