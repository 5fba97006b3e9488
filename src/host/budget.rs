//! The `throughline-budget` row.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::rows::{Engine, or_failure};
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::project::home::Home;
use throughline_base::project::paths;
use throughline_context::budget::entry::{Entry, ToolSchema};
use throughline_context::budget::read_many::{Batch, Found, MAX_FILE_BYTES, Reading};
use throughline_context::budget::results::{InlineLimit, ToolResult};
use throughline_context::budget::{Budget, RUNNING};
use throughline_engine::app::conversation::Conversation;
use throughline_engine::commands;
use throughline_engine::config::profiles;
use throughline_engine::tools;

pub struct BudgetRow {
    budget: Arc<Budget>,
    health: Health,
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    conversation: Conversation,
    #[serde(flatten)]
    method: Method,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Method {
    Record {
        entries: Vec<Entry>,
        /// These are the first entries of the log.
        #[serde(default)]
        from_start: bool,
    },
    ToolResult(ToolResult),
    Command {
        name: String,
        input: String,
    },
    CallTool(ReadCall),
    Report {
        feature: String,
        problem: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReadCall {
    #[serde(default)]
    arguments: Value,
    #[serde(default)]
    inline_limit: InlineLimit,
    #[serde(default)]
    progress: Batch,
    answer: Option<Found>,
}

#[derive(Deserialize)]
#[serde(tag = "question", rename_all = "camelCase")]
enum Question {
    RewritesResults,
    ToolsToHide { conversation: Conversation, tools: Vec<ToolSchema> },
}

impl BudgetRow {
    pub fn open(config: Vec<Value>, home: Home) -> BudgetRow {
        let descriptions = tools::all().map(|tool| tool.description);
        let own_texts = descriptions.chain([tools::read_many::DESCRIPTION, tools::GUIDANCE]).collect();
        let dsh_home: PathBuf = profiles::home_of_dsh().unwrap_or_else(|| home.data.clone());
        let health = Health::new(&home);
        let budget = Arc::new(Budget::new(config, &dsh_home, home, own_texts));
        RUNNING.set(&budget);
        BudgetRow { budget, health }
    }

    fn read_many(&self, call: ReadCall, cwd: &Path, cancel: &Cancel) -> Result<Value> {
        cancel.check()?;
        let (settings, mut batch) = (self.budget.settings(), call.progress);
        let arguments = tools::parse(call.arguments)?;
        let reading = Reading { arguments, settings: &settings.read_many, inline_bytes: call.inline_limit.bytes() };
        if let Some(found) = call.answer {
            reading.add(&mut batch, found);
        }
        let policy = profiles::policy();
        while let Some(path) = reading.next_path(&batch)? {
            match paths::absolute(path, cwd).and_then(|file| policy.check_not_excluded(&paths::resolved(&file))) {
                Ok(()) => return Ok(json!({"askHost": {"path": path, "maxBytes": MAX_FILE_BYTES}, "progress": batch})),
                Err(refusal) => reading.add(&mut batch, Found::Refused(format!("{refusal:#}"))),
            }
        }
        Ok(json!({"text": reading.finish(batch), "failed": false}))
    }
}

impl Engine for BudgetRow {
    fn describe(&self) -> Value {
        let settings = self.budget.settings();
        let tools = Vec::from_iter((settings.enabled && settings.read_many.enabled).then(tools::read_many::definition));
        json!({"tools": tools, "commands": commands::budget::COMMANDS, "remarks": settings.remarks})
    }

    fn request(&self, request: &str, cancel: Cancel) -> Result<Value> {
        let Request { conversation: Conversation { id, cwd, .. }, method } = serde_json::from_str(request)?;
        Ok(match method {
            Method::Record { entries, from_start } => {
                if from_start {
                    self.budget.open_ledger(&id, cwd);
                }
                json!({"needsLog": !self.budget.record(&id, entries)})
            }
            Method::ToolResult(result) => json!({"text": self.budget.replace(&id, &cwd, &result)?}),
            Method::Command { name, input } => {
                or_failure(commands::budget::run(&self.budget, &id, &name, &input).map(|reply| json!(reply)))
            }
            Method::CallTool(call) => or_failure(self.read_many(call, &cwd, &cancel)),
            Method::Report { feature, problem } => json!(self.health.report(&feature, &problem)),
        })
    }

    fn decide(&self, question: &str) -> Result<Value> {
        Ok(match serde_json::from_str(question)? {
            Question::RewritesResults => json!(self.budget.settings().rewrites_results()),
            Question::ToolsToHide { conversation, tools } => {
                json!(self.budget.tools_to_hide(&conversation.cwd, &tools))
            }
        })
    }

    fn close(&self) {
        RUNNING.withdraw(&self.budget);
    }
}
