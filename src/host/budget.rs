//! The `throughline-budget` row.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::project::home::Home;
use throughline_base::project::paths;
use throughline_context::budget::Budget;
use throughline_context::budget::entry::{LogEntry, ToolSchema};
use throughline_context::budget::read_many::{Batch, Found, MAX_FILE_BYTES, Reading};
use throughline_context::budget::results::{InlineLimit, ToolResult};
use throughline_engine::app::conversation::Conversation;
use throughline_engine::app::peers::Peers;
use throughline_engine::commands;
use throughline_engine::config::profiles;
use throughline_engine::tools::{self, Output};

use super::row::{CommandRequest, Degraded, Description, Engine, Request, ToolProgress};
use crate::contract::{Nothing, methods};

methods! {
    enum BudgetMethods for &Caller {
        Record(LogStretch) -> Recorded = record,
        ToolResult(ToolResult) -> Rewritten = rewrite,
        Command(CommandRequest) -> BudgetCommandReply = command,
        CallTool(ReadRequest) -> ReadProgress = |caller, request| Ok(read_many(caller, request).unwrap_or_else(failure)),
        Report(Degraded) -> Nothing = |caller, degraded| degraded.report_to(&caller.row.health),
    }
}

methods! {
    enum BudgetQuestions for &Budget {
        RewritesResults(Nothing) -> bool = |budget, _| Ok(budget.settings().rewrites_results()),
        ToolsToHide(ToolTable) -> Vec<ToolSchema> = tools_to_hide,
    }
}

pub struct BudgetRow {
    budget: Arc<Budget>,
    health: Health,
}

struct Caller<'a> {
    row: &'a BudgetRow,
    conversation: Conversation,
    read_only: bool,
    cancel: Cancel,
}

impl BudgetRow {
    pub fn open(config: Vec<Value>, home: Home) -> BudgetRow {
        let descriptions = tools::all().map(|tool| tool.description);
        let own_texts = descriptions.chain([tools::read_many::DESCRIPTION, tools::GUIDANCE]).collect();
        let dsh_home: PathBuf = profiles::home_of_dsh().unwrap_or_else(|| home.data.clone());
        let health = Health::new(&home);
        BudgetRow { budget: Arc::new(Budget::new(config, &dsh_home, home, own_texts)), health }
    }
}

impl Engine for BudgetRow {
    fn describe(&self) -> Description {
        let settings = self.budget.settings();
        let offers_read_many = settings.enabled && settings.read_many.enabled;
        Description {
            tools: if offers_read_many { vec![tools::read_many::DEFINITION] } else { Vec::new() },
            commands: commands::budget::definitions(),
            remarks: settings.remarks.clone(),
            ..Description::default()
        }
    }

    fn request(&self, request: &str, cancel: Cancel, _peers: Peers) -> Result<Value> {
        let Request { envelope, method } = Request::<BudgetMethods>::read(request)?;
        method.answer(&Caller { row: self, conversation: envelope.conversation, read_only: envelope.read_only, cancel })
    }

    fn decide(&self, question: &str) -> Result<Value> {
        serde_json::from_str::<BudgetQuestions>(question)?.answer(&self.budget)
    }

    fn join(&self, peers: &mut Peers) {
        peers.budget = Some(self.budget.clone());
    }
}

/// The tools of a new agent, and the folder that it works in.
#[derive(Deserialize, JsonSchema)]
pub struct ToolTable {
    cwd: PathBuf,
    tools: Vec<ToolSchema>,
}

fn tools_to_hide(budget: &Budget, table: ToolTable) -> Result<Vec<ToolSchema>> {
    Ok(budget.tools_to_hide(&table.cwd, &table.tools).into_iter().cloned().collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogStretch {
    entries: Vec<LogEntry>,
    /// These are the first entries of the log.
    #[serde(default)]
    from_start: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Recorded {
    /// The conversation has no ledger: send its log from the start.
    needs_log: bool,
}

fn record(Caller { row, conversation, .. }: &Caller, stretch: LogStretch) -> Result<Recorded> {
    if stretch.from_start {
        row.budget.open_ledger(&conversation.id, conversation.cwd.clone());
    }
    Ok(Recorded { needs_log: !row.budget.record(&conversation.id, stretch.entries) })
}

#[derive(Serialize, JsonSchema)]
struct Rewritten {
    /// What to give the model in place of the result, if anything.
    text: Option<String>,
}

fn rewrite(Caller { row, conversation, read_only, .. }: &Caller, result: ToolResult) -> Result<Rewritten> {
    // The member belongs to every request, so it has been read with the envelope.
    let result = ToolResult { read_only: *read_only, ..result };
    Ok(Rewritten { text: row.budget.replace(&conversation.id, &conversation.cwd, &result)? })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BudgetCommandReply {
    #[serde(flatten)]
    output: Output,
    /// The host is to undo its hiding of tools.
    restore_tools: bool,
}

fn command(caller: &Caller, CommandRequest { name, input, language }: CommandRequest) -> Result<BudgetCommandReply> {
    let reply = commands::budget::run(&caller.row.budget, &caller.conversation.id, &name, &input);
    let output = language.output(reply.map(|text| language.catalogue().word(&text)));
    Ok(BudgetCommandReply { restore_tools: name == commands::budget::RESTORES_TOOLS && !output.failed, output })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadRequest {
    #[serde(default)]
    arguments: Value,
    #[serde(default)]
    inline_limit: InlineLimit,
    #[serde(default)]
    progress: Batch,
    answer: Option<Found>,
}

type ReadProgress = ToolProgress<Output, FileToRead, Batch>;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FileToRead {
    path: String,
    max_bytes: usize,
}

fn read_many(caller: &Caller, request: ReadRequest) -> Result<ReadProgress> {
    caller.cancel.check()?;
    let (settings, mut batch) = (caller.row.budget.settings(), request.progress);
    let arguments = tools::parse(request.arguments)?;
    let reading = Reading { arguments, settings: &settings.read_many, inline_bytes: request.inline_limit.bytes() };
    if let Some(found) = request.answer {
        reading.add(&mut batch, found);
    }
    let (policy, cwd) = (profiles::policy(), &caller.conversation.cwd);
    while let Some(path) = reading.next_path(&batch)? {
        match paths::absolute(path, cwd).and_then(|file| policy.check_not_excluded(&paths::resolved(&file))) {
            Ok(()) => {
                let ask_host = FileToRead { path: path.into(), max_bytes: MAX_FILE_BYTES };
                return Ok(ToolProgress::NeedsHost { ask_host, progress: batch });
            }
            Err(refusal) => reading.add(&mut batch, Found::Refused(format!("{refusal:#}"))),
        }
    }
    Ok(ToolProgress::Done(Output::of(Ok(reading.finish(batch)))))
}

fn failure(error: anyhow::Error) -> ReadProgress {
    ToolProgress::Done(Output::of(Err(error)))
}
