//! `throughline hook`: one event of Claude Code or Codex on standard input, answered as the plugin would in dsh.

mod event;
mod flow;
mod judging;
mod reply;
mod todos;
mod transcript;

use std::io::{self, Read};

use anyhow::{Result, ensure};
pub use event::Dialect;
use event::{HookEvent, Kind};
use reply::Reply;
use throughline_base::panics::contain;
use throughline_engine::app::App;

const MAX_EVENT_BYTES: u64 = 8 << 20;
const FEATURE: &str = "hooks";

/// Gives the exit code. No failure of ours blocks anything: it is recorded for `doctor`, and the agent goes on.
pub fn run(app: &App, dialect: Option<Dialect>, reports_batches: bool) -> i32 {
    let event = match read_event(dialect).inspect_err(reply::complain) {
        Ok(event) if event.kind != Kind::Other => event,
        _ => return 0,
    };
    let mut reply = Reply::default();
    let outcome = contain(|| {
        let (call, happened);
        (call, reply, happened) = flow::answer(app, &event, reports_batches)?;
        judging::add_verdicts(&call, &event, happened, &mut reply)
    });
    if let Err(error) = outcome {
        app.health.report(FEATURE, &format!("{error:#}"));
        reply::complain(&error);
    }
    reply.print(&event)
}

fn read_event(dialect: Option<Dialect>) -> Result<HookEvent> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)?;
    // The rest is read too, or the agent's write would fail.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    ensure!(bytes.len() as u64 <= MAX_EVENT_BYTES, "The event is larger than the limit of 8 MB.");
    // A stray byte, as in a tool's output that was cut inside a character, must not cost the call its lesson.
    let text = String::from_utf8_lossy(&bytes);
    HookEvent::read(text.trim_start_matches('\u{FEFF}'), dialect)
}
