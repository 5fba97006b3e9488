//! `throughline rules`, and the same verbs after `/insight rules`.

use anyhow::{Result, bail};
use serde_json::{Value, json};
use throughline_base::text::count;

use super::reply::{Reply, Usage};
use super::words::Words;
use crate::app::call::EngineCall;
use crate::rules::{ListedRule, Listing, RuleState, request_to_learn};
use crate::tools::parse;

pub const HELP: &str =
    "Verbs: list, mute <path:line>, unmute <path:line>, correct <path:line> <trigger as JSON>, reset <path:line>";
const ID: &str = "a rule's path:line";

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply> {
    let verb = words.keyword().unwrap_or_else(|| "list".into());
    let memory = call.memory()?;
    let listing = memory.rules()?;
    let rule = match verb.as_str() {
        "list" => return words.end().map(|()| list(call, &listing)),
        "help" => return Ok(Reply { text: HELP.into(), json: json!({ "help": HELP }) }),
        "correct" => listing.get(words.expect(ID)?)?,
        "mute" | "unmute" | "reset" => listing.get(words.last(ID)?)?,
        _ => bail!(Usage(format!("`{verb}` is not a verb for rules.\n{HELP}"))),
    };
    match verb.as_str() {
        "correct" => memory.correct_rule(rule, Some(parse(Value::String(words.text("the trigger as JSON")?))?))?,
        "reset" => memory.correct_rule(rule, None)?,
        _ => memory.mute_rule(rule, verb == "mute")?,
    }
    // Opened again, since the project may only now have been recorded.
    let changed = call.memory()?.rules()?;
    let rule = changed.get(&rule.id)?;
    Ok(Reply { text: described(rule), json: json!(rule) })
}

/// Hands the instructions that were not understood to the conversation's model.
pub(super) fn learn(call: &EngineCall, mut words: Words) -> Result<Reply> {
    let offset = words.take().unwrap_or(0);
    words.end()?;
    let Some(request) = request_to_learn(&call.memory()?.rules()?, offset) else {
        return Ok(Reply { text: "No instruction is left to learn.".into(), json: json!({ "instructions": 0 }) });
    };
    let more = request.next.map(|next| format!(" `learn {next}` hands over the next ones.")).unwrap_or_default();
    let json = json!({"instructions": request.handed_over, "request": request.text, "next": request.next});
    let instructions = count(request.handed_over, "instruction");
    // Without a conversation there is no model, so the user takes the request to one.
    if call.conversation.is_the_command_line() {
        return Ok(Reply {
            text: format!("Give your agent this request about {instructions}.{more}\n\n{}", request.text),
            json,
        });
    }
    call.effects.borrow_mut().request = Some(request.text);
    Ok(Reply { text: format!("Asked the model to save lessons for {instructions}.{more}"), json })
}

fn list(call: &EngineCall, Listing { files, rules, unread }: &Listing) -> Reply {
    let settings = &call.app.config.auto_context.gate;
    let (unclear, read): (Vec<&ListedRule>, Vec<&ListedRule>) =
        rules.iter().partition(|rule| rule.state == RuleState::Unclear);
    let in_force =
        read.iter().filter(|rule| matches!(rule.state, RuleState::Understood | RuleState::Corrected)).count();
    let mut head = match files.len() {
        0 => "This project has no rules file, such as AGENTS.md or CLAUDE.md.".into(),
        _ => format!(
            "{} from {}, and {} not understood.",
            count(in_force, "rule"),
            files.join(", "),
            count(unclear.len(), "instruction")
        ),
    };
    if !settings.enabled || !settings.rules {
        head +=
            &format!(" None is in force: autoContext.{} is off.", if settings.enabled { "rules" } else { "enabled" });
    }
    let mut parts = vec![head];
    parts.extend(unread.iter().map(|(path, problem)| format!("{path} is not read: {problem}.")));
    parts.extend(read.iter().map(|rule| described(rule)));
    if !unclear.is_empty() {
        let lines: Vec<String> =
            unclear.iter().map(|rule| format!("{}  {}", rule.id, rule.text.replace('\n', "\n    "))).collect();
        parts.push(format!(
            "Not understood, so they do nothing. `insight learn` hands them to your model.\n{}",
            lines.join("\n")
        ));
    }
    let unread: Vec<Value> = unread.iter().map(|(path, problem)| json!({"path": path, "problem": problem})).collect();
    let json = json!({"enabled": settings.enabled && settings.rules, "files": files, "rules": read, "unclear": unclear, "unread": unread});
    Reply { text: parts.join("\n\n"), json }
}

fn described(rule: &ListedRule) -> String {
    let state = match rule.state {
        RuleState::Understood => String::new(),
        RuleState::Corrected => ", corrected".into(),
        RuleState::Muted => ", muted".into(),
        RuleState::Learned => format!(", learned as {}", rule.lessons.join(" and ")),
        RuleState::Unclear => ", not understood".into(),
    };
    let folder = rule.folder.as_ref().map(|folder| format!(", for work in {folder}/")).unwrap_or_default();
    let fired =
        if rule.does.is_empty() { String::new() } else { format!(", fired {}", count(rule.fired as usize, "time")) };
    let does = rule.does.iter().map(|does| format!("\n  It {does}."));
    format!("{}{folder}{state}{fired}\n  > {}{}", rule.id, rule.text.replace('\n', "\n  > "), String::from_iter(does))
}
