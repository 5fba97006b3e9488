//! `throughline rules`, and the same verbs after `/insight rules`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::reply::Reply;
use super::words::Words;
use crate::app::call::EngineCall;
use crate::config::switches::Switch;
use crate::rules::{ListedRule, Listing, RuleState, request_to_learn};
use crate::tools::parse;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, Usage, counted};

pub fn help() -> Message {
    let verbs = "list, mute <path:line>, unmute <path:line>,
  correct <path:line> <trigger as JSON>, reset <path:line>";
    message!("Verbs: {verbs}", verbs)
}

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply<Message>> {
    let verb = words.keyword().unwrap_or_else(|| "list".into());
    let memory = call.memory()?;
    let listing = memory.rules()?;
    let rule = match verb.as_str() {
        "list" => return words.end().map(|()| list(call, &listing)),
        "help" => return Ok(Reply::help(help())),
        "correct" => listing.get(words.expect(message!("a rule's path:line"))?)?,
        "mute" | "unmute" | "reset" => listing.get(words.last(message!("a rule's path:line"))?)?,
        _ => bail!(Usage(Message::lines([message!("`{verb}` is not a verb for rules.", verb), help()]))),
    };
    match verb.as_str() {
        "correct" => {
            memory.correct_rule(rule, Some(parse(Value::String(words.text(message!("the trigger as JSON"))?))?))?
        }
        "reset" => memory.correct_rule(rule, None)?,
        _ => memory.mute_rule(rule, verb == "mute")?,
    }
    // Opened again, since the project may only now have been recorded.
    let changed = call.memory()?.rules()?;
    let rule = changed.get(&rule.id)?;
    Ok(Reply { text: Message::lines([described(rule)].into_iter().chain(caveat(call))), json: json!(rule) })
}

/// Hands the instructions that were not understood to the conversation's model.
pub(super) fn learn(call: &EngineCall, mut words: Words) -> Result<Reply<Message>> {
    let offset = words.take().unwrap_or(0);
    words.end()?;
    let Some(request) = request_to_learn(&call.memory()?.rules()?, offset) else {
        return Ok(Reply { text: message!("No instruction is left to learn."), json: json!({ "instructions": 0 }) });
    };
    let json = json!({"instructions": request.handed_over, "request": request.text, "next": request.next});
    let instructions = counted(request.handed_over, "instruction");
    let more = request.next.map(|next| message!("`learn {next}` hands over the next ones.", next));
    let told = |first| Message::sentences([first].into_iter().chain(more).chain(call.app.config.caveat_on_triggers()));
    // Without a conversation there is no model, so the user takes the request to one.
    if call.conversation.is_the_command_line() {
        let head = told(message!("Give your agent this request about {instructions}.", instructions));
        return Ok(Reply { text: Message::joined([head, Message::Verbatim(request.text)], "\n\n"), json });
    }
    call.effects.borrow_mut().request = Some(request.text);
    Ok(Reply { text: told(message!("Asked the model to save lessons for {instructions}.", instructions)), json })
}

fn caveat(call: &EngineCall) -> Option<Message> {
    call.app.config.caveat(Switch::Rules).or_else(|| call.app.config.caveat(Switch::Hold))
}

fn list(call: &EngineCall, Listing { files, rules, unread }: &Listing) -> Reply<Message> {
    let (unclear, read): (Vec<&ListedRule>, Vec<&ListedRule>) =
        rules.iter().partition(|rule| rule.state == RuleState::Unclear);
    let in_force =
        read.iter().filter(|rule| matches!(rule.state, RuleState::Understood | RuleState::Corrected)).count();
    let head = match files.len() {
        0 => message!("This project has no rules file, such as AGENTS.md or CLAUDE.md."),
        _ => message!(
            "{rules} from {files}, and {instructions} not understood.",
            rules = counted(in_force, "rule"),
            files = Message::list(files),
            instructions = counted(unclear.len(), "instruction")
        ),
    };
    let mut parts = vec![Message::sentences([head].into_iter().chain(caveat(call)))];
    parts.extend(
        unread
            .iter()
            .map(|(path, problem)| message!("{path} is not read: {problem}.", path, problem = Message::kept(problem))),
    );
    parts.extend(read.iter().map(|rule| described(rule)));
    if !unclear.is_empty() {
        let head = message!("Not understood, so they do nothing. `insight learn` hands them to your model.");
        let lines = unclear.iter().map(|rule| format!("{}  {}", rule.id, rule.text.replace('\n', "\n    ")));
        parts.push(Message::lines([head].into_iter().chain(lines.map(Message::Verbatim))));
    }
    let unread: Vec<Value> = unread.iter().map(|(path, problem)| json!({"path": path, "problem": problem})).collect();
    let enabled = call.app.config.in_force(Switch::Rules);
    let json = json!({"enabled": enabled, "files": files, "rules": read, "unclear": unclear, "unread": unread});
    Reply { text: Message::joined(parts, "\n\n"), json }
}

fn described(rule: &ListedRule) -> Message {
    let mut head = vec![rule.id.to_message()];
    head.extend(rule.folder.as_ref().map(|folder| message!("for work in {folder}/", folder)));
    head.extend(match rule.state {
        RuleState::Understood => None,
        RuleState::Corrected => Some(message!("corrected")),
        RuleState::Muted => Some(message!("muted")),
        RuleState::Learned => Some(message!("learned as {lessons}", lessons = Message::joined(&rule.lessons, " and "))),
        RuleState::Unclear => Some(message!("not understood")),
    });
    if !rule.does.is_empty() {
        head.push(message!("fired {times}", times = counted(rule.fired as usize, "time")));
    }
    let quoted = Message::Verbatim(format!("  > {}", rule.text.replace('\n', "\n  > ")));
    let does = rule.does.iter().map(|does| message!("It {does}.", does).indented());
    let head = head.into_iter().reduce(|clauses, clause| message!("{clauses}, {clause}", clauses, clause));
    Message::lines(head.into_iter().chain([quoted]).chain(does))
}
