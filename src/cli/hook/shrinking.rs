//! Shortens a long result by the budget's settings, where the agent lets it be replaced.

use std::path::Path;

use anyhow::Result;
use throughline_context::budget::Budget;
use throughline_context::budget::results::ToolResult;
use throughline_context::shrink::MAX_OUTPUT_BYTES;
use throughline_engine::app::App;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::config::profiles;
use throughline_judge::points::Revised;

use super::event::HookEvent;
use super::reply::Reply;

pub struct Shrinker(Budget);

impl Shrinker {
    /// `None` if shrinking is off, or the event has no result that it could shorten.
    pub fn for_result_of(app: &App, event: &HookEvent) -> Option<Shrinker> {
        if !event.has_a_strangers_result() || event.is_in_a_program() {
            return None;
        }
        let dsh_home = profiles::home_of_dsh().unwrap_or_else(|| app.home.data.clone());
        let budget = Budget::new(app.config.budget.clone(), &dsh_home, app.home.clone(), Vec::new());
        let settings = budget.settings();
        (settings.enabled && settings.tail.enabled).then_some(Shrinker(budget))
    }

    /// Comes after the judge, and starts from what that has left.
    pub fn shrink(&self, conversation: &Conversation, event: &HookEvent, reply: &mut Reply) -> Result<()> {
        let exit_code = event.exit_code();
        if event.is_better_left(exit_code) {
            return Ok(());
        }
        let text = match &reply.result {
            Some(revised) => revised.text.clone(),
            None => event.full_output_file().and_then(read_whole).unwrap_or_else(|| event.output()),
        };
        let result = ToolResult {
            call_id: event.tool_use_id.clone(),
            name: event.tool(),
            arguments: event.tool_input.clone(),
            text,
            exit_code,
            ..ToolResult::default()
        };
        if let Some(text) = self.0.replace(&conversation.id, &conversation.cwd, &result)? {
            reply.result = Some(Revised { text, warning: reply.result.take().and_then(|revised| revised.warning) });
        }
        Ok(())
    }
}

fn read_whole(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_OUTPUT_BYTES as u64 {
        return None;
    }
    Some(String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned())
}
