//! `throughline mcp`: the plugin's tools for any MCP client, on standard input and output.

mod roots;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use roots::Roots;
use serde_json::Value;
use throughline_base::MARK;
use throughline_base::cancel::Cancel;
use throughline_base::panics::contain;
use throughline_base::project::root;
use throughline_engine::app::App;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::app::model::Answer;
use throughline_engine::tools::{self, Definition, Output, Tier};

use super::hook;
use super::sessions::{self, Session};
use crate::host::REQUEST_STACK_BYTES;

/// Where Claude Code and Codex put the id that their hooks know a call by.
const CALL_ID_KEYS: [&str; 2] = ["claudecode/toolUseId", "callId"];
const NO_PROJECT: &str = "There is no project, so nothing was indexed or saved: this MCP client names no folder as a \
    root. Ask the user to start the server as `throughline mcp --root DIR`.";
const NO_SLASH_COMMANDS: &str = "Where a result names a command such as /insight trust, the user runs it in a terminal, \
    as `throughline insight trust`.";
const TRIGGERS_NEED_HOOKS: &str = "A trigger acts only in agents that run Throughline's hooks. Without those, only \
    query_memory finds a lesson.";

#[derive(Clone)]
struct Server {
    app: Arc<App>,
    /// From `--root`, which outranks the client's roots.
    root: Option<PathBuf>,
    /// The conversation of the calls that no hook announces.
    id: String,
    /// From `--hooks`: the client is meant to run our hooks too.
    expects_hooks: bool,
}

/// Serves until standard input closes.
pub fn run(app: Arc<App>, root: Option<PathBuf>, session: Option<String>, expects_hooks: bool) -> Result<()> {
    let id = session.unwrap_or_else(|| format!("mcp-{}", uuid::Uuid::new_v4()));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().thread_stack_size(REQUEST_STACK_BYTES).build()?;
    let outcome = runtime.block_on(async {
        match (Server { app, root, id, expects_hooks }).serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).context("The MCP server stopped"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("The MCP client did not open a session"),
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("throughline", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(served().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name == hook::TOOL {
            let (app, arguments) = (self.app.clone(), request.arguments.unwrap_or_default());
            let work = move || contain(|| hook::answer_call(&app.switched(), arguments));
            let reply = tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from).flatten();
            return Ok(response(Output::of(reply)));
        }
        let tool = tools::find(&request.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let roots = match &self.root {
            _ if !needs_project(tool) => Vec::new(),
            Some(root) => vec![root.clone()],
            None => match roots::of_client(&request, &context).await {
                Roots::Known(roots) => roots,
                Roots::ToAsk(question) => return Ok(question.into()),
            },
        };
        let call_id = CALL_ID_KEYS.iter().find_map(|key| context.meta.get(*key)?.as_str()).map(String::from);
        let (server, cancel) = (self.clone(), Cancel::default());
        let (arguments, cancel_work) = (Value::Object(request.arguments.unwrap_or_default()), cancel.clone());
        let work = move || contain(|| server.call(tool, arguments, &roots, call_id.as_deref(), cancel));
        let outcome = context.ct.run_until_cancelled(tokio::task::spawn_blocking(work)).await;
        cancel_work.cancel();
        let output = outcome.context("Cancelled.").and_then(|joined| joined?);
        Ok(response(output.unwrap_or_else(|error| Output { text: format!("{error:#}"), failed: true })))
    }
}

impl Server {
    fn call(
        &self,
        tool: &Definition,
        arguments: Value,
        roots: &[PathBuf],
        call_id: Option<&str>,
        cancel: Cancel,
    ) -> Result<Output> {
        let app = &self.app.switched();
        let root = roots::choose(roots, arguments["root"].as_str()).cloned();
        ensure!(root.is_some() || !needs_project(tool), NO_PROJECT);
        let call_id = call_id.map_or_else(|| sessions::stand_in_id(tool.name, &arguments), String::from);
        let caller = sessions::caller(app, &call_id);
        let has_hooks = caller.is_some();
        let session = caller.as_ref().and_then(|caller| Session::open(app, &caller.id).ok());
        let conversation = caller.unwrap_or_else(|| Conversation { id: self.id.clone(), ..Conversation::default() });
        let call = EngineCall {
            named_root: self.root.clone().filter(|root| !is_current_folder(root)),
            has_hooks,
            model_answer: Some(Answer::Error("the MCP server has no model route".into())),
            ..EngineCall::new(app, Conversation { cwd: root.unwrap_or_default(), ..conversation }, cancel)
        };
        let run = || tool.call(&call, arguments).map_err(anyhow::Error::msg);
        match session {
            Some(session) => session.beside(run),
            None => run(),
        }
    }

    fn instructions(&self) -> String {
        let sentences = tools::GUIDANCE.split_inclusive(". ");
        let guidance: String = sentences.filter(|sentence| self.expects_hooks || !sentence.contains(MARK)).collect();
        let caveat = if self.expects_hooks { String::new() } else { format!(" {TRIGGERS_NEED_HOOKS}") };
        format!("{}{caveat} {NO_SLASH_COMMANDS}", guidance.trim_end())
    }
}

fn response(Output { text, failed }: Output) -> CallToolResponse {
    let content = vec![ContentBlock::text(text)];
    if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

/// There is no panel to show outside dsh.
pub fn served() -> impl Iterator<Item = &'static Definition> {
    tools::all().filter(|tool| tool.name != "show_task_panel")
}

/// `--root .`, like a client's root, only says where the agent was started, so the checkout around it is searched.
fn is_current_folder(root: &Path) -> bool {
    root::existing_folder(Path::new(".")).is_ok_and(|here| here == root)
}

/// Whether it takes something out of memory, so that the user should be asked first.
pub fn deletes(tool: &Definition) -> bool {
    matches!(tool.name, "forget" | "archive_task")
}

fn needs_project(tool: &Definition) -> bool {
    tools::JUDGE_TOOLS.iter().all(|of_judge| of_judge.name != tool.name)
}

fn listed(tool: &Definition) -> Tool {
    let schema = (tool.parameters)().as_object().cloned().unwrap_or_default();
    // Left out, the last two hints count as true, and a client then asks the user before every call.
    let hints = ToolAnnotations::new()
        .read_only(tool.concurrency_safe)
        .destructive(deletes(tool))
        .open_world(!needs_project(tool));
    let mut listed = Tool::new(tool.name, tool.description, schema).annotate(hints);
    // Claude Code defers every tool without this, and a model does not search for one where grep would do.
    if tool.tier == Tier::Core && needs_project(tool) {
        listed.meta = serde_json::from_value(serde_json::json!({"anthropic/alwaysLoad": true})).ok();
    }
    listed
}
