//! One event of Claude Code, Codex or OpenCode, answered as the plugin would in dsh. It comes on the standard input of
//! `throughline hook`, or as a call to the running MCP server.

mod event;
mod flow;
mod jobs;
mod judging;
mod reply;
mod shrinking;
mod steps;
mod template;
mod todos;
mod transcript;

use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};
pub use event::{Dialect, snake_case};
use event::{HookEvent, Kind};
use reply::Reply;
use serde_json::{Map, Value, json};
use shrinking::Shrinker;
pub use template::template;
use throughline_base::panics::contain;
use throughline_engine::app::App;

/// The MCP tool that takes events. It is not listed, so no model is offered it.
pub const TOOL: &str = "hook_event";
/// What `setup --check` sends, and the member of the reply that holds our version.
pub const CHECK_EVENT: &str = "ThroughlineCheck";
const MAX_EVENT_BYTES: u64 = 8 << 20;
const FEATURE: &str = "hooks";

/// Gives the exit code. No failure of ours blocks anything: it is recorded for `doctor`, and the agent goes on.
pub fn run(app: &App, dialect: Option<Dialect>, reports_batches: bool) -> i32 {
    let Ok(event) = read_event(dialect).inspect_err(reply::complain) else { return 0 };
    if event.kind == Kind::ThroughlineCheck {
        let _ = writeln!(io::stdout(), "{}", json!({CHECK_EVENT: env!("CARGO_PKG_VERSION")}));
        return 0;
    }
    answer(app, &event, reports_batches).print(&event)
}

/// The text of the reply to a call of [`TOOL`], whose arguments are a filled [`template()`].
pub fn answer_call(app: &App, arguments: Map<String, Value>) -> Result<String> {
    let event = HookEvent::read(template::members(arguments), Some(Dialect::ClaudeCode))?;
    let reply = answer(app, &event, true).json(&event);
    Ok(if reply.is_null() { "{}".into() } else { reply.to_string() })
}

fn answer(app: &App, event: &HookEvent, reports_batches: bool) -> Reply {
    let mut reply = Reply::default();
    if event.kind == Kind::Other {
        return reply;
    }
    let outcome = contain(|| {
        let (call, happened);
        (call, reply, happened) = flow::answer(app, event, reports_batches)?;
        let shrinker = Shrinker::for_result_of(app, event);
        judging::add_verdicts(&call, event, happened, shrinker.is_some(), &mut reply)?;
        shrinker.map_or(Ok(()), |shrinker| shrinker.shrink(&call.conversation, event, &mut reply))
    });
    if let Err(error) = outcome {
        app.health.report(FEATURE, &format!("{error:#}"));
        reply::complain(&error);
    }
    reply
}

fn read_event(dialect: Option<Dialect>) -> Result<HookEvent> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)?;
    // The rest is read too, or the agent's write would fail.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    ensure!(bytes.len() as u64 <= MAX_EVENT_BYTES, "The event is larger than the limit of 8 MB.");
    // A stray byte, as in a tool's output that was cut inside a character, must not cost the call its lesson.
    let text = String::from_utf8_lossy(&bytes);
    let members = serde_json::from_str(text.trim_start_matches('\u{FEFF}')).context("The event is no JSON object")?;
    HookEvent::read(members, dialect)
}
