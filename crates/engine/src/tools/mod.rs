//! The tools that a model can call, defined once for every host.

mod archive_task;
mod arguments;
pub mod find_usages;
pub mod forget;
mod git_review;
mod index_doc;
pub mod index_repo;
mod judge;
mod links;
pub(crate) mod list_tasks;
mod memory_stats;
pub mod outline;
pub mod query_memory;
pub mod read_many;
mod remember;
pub(crate) mod save_lesson;
mod schema;
mod select_task;
mod show_task_panel;
mod tool;
mod watch_repo;

use anyhow::{Context, Result};
pub use arguments::parse;
pub use git_review::GitReview;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use throughline_base::text::{clip, secrets};
pub use tool::Tier;
use tool::Tool;

use crate::app::call::EngineCall;
use crate::app::model::Ask;

/// A fixed part of the system prompt. It must never hold stored text or `{{`, which the host reads as a variable.
pub const GUIDANCE: &str = "Project memory (Throughline): before searching or reading code by hand, \
    try query_memory (where is it?), outline (what is in it? a function's source) and find_usages (who uses it?). \
    When the user corrects you, or something fails in a way that would catch you again, call save_lesson with the mistake, \
    the fix and a trigger.when that names the moment: commands (\"make deploy\"), ops (\"git-push\"), writes (a path), \
    intents (the user's words) or errors (a failure's message). Do not save routine work or secrets. A call answered with [Memory Inject] did not run: \
    read the lesson, then adjust or repeat the call. Before you stop with work unfinished, call select_task with a note: \
    what you found, what you ruled out, what comes next.";

const CUT_NOTICE: &str = "\n[cut at maxOutputChars]";

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ToolDefinition")]
pub struct Definition {
    pub name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback_name: Option<&'static str>,
    pub description: &'static str,
    #[serde(serialize_with = "schema::serialize")]
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub parameters: fn() -> Value,
    pub concurrency_safe: bool,
    pub tier: Tier,
    #[serde(skip)]
    fails_as_json: bool,
    #[serde(skip)]
    run: fn(&EngineCall, Value) -> Result<String>,
}

const fn define<T: Tool>() -> Definition {
    Definition {
        name: T::NAME,
        fallback_name: T::FALLBACK_NAME,
        description: T::DESCRIPTION,
        parameters: schema::of::<T>,
        concurrency_safe: T::READS_ONLY,
        tier: T::TIER,
        fails_as_json: T::FAILS_AS_JSON,
        run: |call, arguments| parse::<T>(arguments)?.run(call),
    }
}

pub const TOOLS: &[Definition] = &[
    define::<query_memory::QueryMemory>(),
    define::<find_usages::FindUsages>(),
    define::<outline::GetOutline>(),
    define::<save_lesson::SaveLesson>(),
    define::<remember::Remember>(),
    define::<forget::Forget>(),
    define::<list_tasks::ListTasks>(),
    define::<select_task::SelectTask>(),
    define::<archive_task::ArchiveTask>(),
    define::<show_task_panel::ShowTaskPanel>(),
    define::<index_repo::IndexRepo>(),
    define::<index_doc::IndexDoc>(),
    define::<watch_repo::WatchRepo>(),
    define::<memory_stats::MemoryStats>(),
];

/// In dsh this has a row of its own, which runs git through the host's shell.
pub const GIT_REVIEW: Definition = define::<GitReview>();

/// In dsh this too has a row of its own, which offers it only while the judge is on.
pub const JUDGE_ITEMS: Definition = define::<judge::JudgeItems>();

/// The other two are for the command line and MCP.
pub const JUDGE_TOOLS: &[Definition] = &[JUDGE_ITEMS, define::<judge::JudgeAsk>(), define::<judge::JudgeLedger>()];

/// Whether `room` is what remains of the `usize::MAX` characters that the command line allows an answer.
fn is_unlimited(room: usize) -> bool {
    room > usize::MAX / 2
}

pub fn all() -> impl Iterator<Item = &'static Definition> {
    TOOLS.iter().chain([&GIT_REVIEW]).chain(JUDGE_TOOLS)
}

pub fn find(name: &str) -> Result<&'static Definition> {
    all().find(|tool| tool.name == name || tool.fallback_name == Some(name)).with_context(|| {
        format!(
            "There is no tool `{name}`. The tools are: {}.",
            all().map(|tool| tool.name).collect::<Vec<_>>().join(", ")
        )
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub text: String,
    pub failed: bool,
}

impl Output {
    /// A failure is an answer like any other.
    pub fn of(outcome: Result<String>) -> Output {
        match outcome {
            Ok(text) => Output { text, failed: false },
            Err(error) => Output { text: secrets::mask(&format!("{error:#}")).into_owned(), failed: true },
        }
    }
}

impl Definition {
    /// What the model gets. The only error is the [`Ask`] of a tool that needs a model's answer first.
    pub fn call(&self, call: &EngineCall, arguments: Value) -> Result<Output, Ask> {
        let outcome = call.cancel.check().and_then(|()| (self.run)(call, arguments));
        let (mut text, failed) = match outcome.map_err(anyhow::Error::downcast::<Ask>) {
            Ok(text) => (text, false),
            Err(Ok(ask)) => return Err(ask),
            Err(Err(error)) => {
                let message = secrets::mask(&format!("{error:#}")).into_owned();
                let is_json = message.starts_with('{');
                (
                    if self.fails_as_json && !is_json {
                        json!({"success": false, "error": message}).to_string()
                    } else {
                        message
                    },
                    true,
                )
            }
        };
        let limit = call.app.config.output_limit();
        // JSON is kept whole: cut, it would be worth nothing.
        if !text.starts_with('{') {
            let notices = call.app.store.take_notices().into_iter().map(|notice| format!("Tell the user: {notice}\n"));
            text = notices.chain([text]).collect();
            if text.chars().nth(limit).is_some() {
                text = format!("{}{CUT_NOTICE}", clip(&text, limit.saturating_sub(CUT_NOTICE.len())));
            }
        }
        Ok(Output { text, failed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tool_table_stays_within_its_rent() {
        let size = |tool: &Definition| {
            json!({"name": tool.name, "description": tool.description, "input_schema": (tool.parameters)()})
                .to_string()
                .len()
        };
        let total: usize = TOOLS.iter().chain([&GIT_REVIEW]).map(size).sum();
        let shown: usize =
            TOOLS.iter().chain([&GIT_REVIEW]).filter(|tool| tool.tier != Tier::Housekeeping).map(size).sum();
        // dsh's adapter adds a sentence to the loader's description.
        assert!(total <= 5500 - 80 && shown <= 3500 - 80, "{total}, of which {shown} are never deferred");
    }
}
