//! The `hooks` member of a settings file, which Claude Code and Codex lay out alike: each event has groups of handlers.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::{Value, json};
use throughline_base::text::pattern;

use super::json::{list_at, remove_at};
use crate::cli::hook;

pub struct Handler<'a> {
    pub event: &'a str,
    /// The index of its group, and its own index in that.
    pub place: (usize, usize),
    pub matcher: &'a Value,
    pub settings: &'a Value,
}

pub fn handlers(settings: &Value) -> Vec<Handler<'_>> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group_at, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (at, settings) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                found.push(Handler { event, place: (group_at, at), matcher: &group["matcher"], settings });
            }
        }
    }
    found
}

pub fn ours(settings: &Value) -> Vec<Handler<'_>> {
    handlers(settings).into_iter().filter(|handler| is_ours(handler.settings)).collect()
}

/// Also one that was merged by hand, but not a command of the user's that does more than call us.
pub fn is_ours(handler: &Value) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"^(?:node +)?(?:['"].*throughline\.c?js['"]|\S*throughline(?:\.c?js)?) hook(?: [^&|;]*)?$"#)
    });
    let calls_our_server = handler["tool"] == hook::TOOL && handler["server"] == super::client::SERVER;
    calls_our_server || handler["command"].as_str().is_some_and(|command| COMMAND.is_match(command))
}

pub fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

/// Puts `handler` in the place of our earlier one for that event, or else last.
pub fn put(settings: &mut Value, event: &str, handler: Value) -> Result<()> {
    let groups = list_at(settings, &["hooks"], event)?;
    let mut present = groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
    match present.find(|old| is_ours(old)) {
        // The user may have given it a timeout.
        Some(old) if handler.as_object().into_iter().flatten().all(|(name, value)| old[name] == *value) => {}
        Some(old) => *old = handler,
        None => groups.push(json!({"hooks": [handler]})),
    }
    Ok(())
}

pub fn remove(settings: &mut Value, original: &Value) -> Result<()> {
    let mut events: Vec<String> = ours(settings).iter().map(|handler| handler.event.into()).collect();
    events.dedup();
    for event in &events {
        let groups = list_at(settings, &["hooks"], event)?;
        groups.retain_mut(|group| {
            let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
            let was_empty = handlers.is_empty();
            handlers.retain(|handler| !is_ours(handler));
            was_empty || !handlers.is_empty()
        });
        if groups.is_empty() && original["hooks"][event] != json!([]) {
            remove_at(settings, &["hooks", event], original);
        }
    }
    Ok(())
}

/// Those of `events` for which there is no handler of ours.
pub fn missing<'a>(settings: &Value, events: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let ours = ours(settings);
    events.into_iter().filter(|event| ours.iter().all(|handler| handler.event != *event)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_just_calls_us_is_ours() {
        for (line, expected) in [
            ("throughline hook", true),
            ("node /opt/dsh-throughline/bin/throughline.js hook claude-code --batches", true),
            (r"node '/home/it'\''s/throughline.cjs' hook codex", true),
            (r#"node "C:/Users/R & D/throughline.cjs" hook codex"#, true),
            ("throughline hook | tee log", false),
            ("audit && throughline hook", false),
            ("/srv/throughline/lint.sh hook", false),
        ] {
            assert_eq!(is_ours(&command(line)), expected, "{line}");
        }
    }
}
