//! The `/insight` verbs.

mod approval;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, Usage, counted};
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::library::{State, StoredInsight};
use throughline_memory::insight::model::{BESIDE_OWN, Scope};
use throughline_memory::insight::{Author, Outcome};

use super::insight_view::{PAGE, View};
use super::reply::Reply;
use super::words::Words;
use crate::app::call::EngineCall;
use crate::app::ids::OF_AN_INSIGHT;
use crate::app::memory::Memory;
use crate::app::sharing::Written;
use crate::config::switches::Switch;
use crate::tools::{parse, save_lesson};

pub fn help() -> Message {
    let verbs = "list [task|project|global] [--all] [offset] [limit], review, drafts, failing,
  show <id>, save [scope] <json>, edit <id> <json>, revert <id> [version], confirm <id>,
  share <id>, promote <id>, demote <id> [task id], archive <id>, delete <id>, trash,
  restore <id>, purge <id>, waiting [scope], trust [scope | <id> | --always | --ask],
  rules [verb], learn [offset]";
    Message::lines([
        message!("Verbs: {verbs}", verbs),
        message!("An id may be shortened to any start that no other id has."),
    ])
}

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply<Message>> {
    let verb = words.keyword().unwrap_or_else(|| "list".into());
    match verb.as_str() {
        "rules" => return super::rules::run(call, words),
        "learn" => return super::rules::learn(call, words),
        _ => {}
    }
    let memory = if matches!(verb.as_str(), "save" | "trust") { call.memory_to_fill()? } else { call.memory()? };
    let insights = &memory.insights;
    // Ids are unique, so a scope before one is accepted and not needed.
    let scope: Option<Scope> = match words.parsed_option("--scope") {
        Some(scope) => Some(scope.to_lowercase().parse()?),
        None => words.take(),
    };
    let next_id = |words: &mut Words| memory.insight_id(words.expect(message!("an insight's id"))?, Author::User);
    let last_id = |words: &mut Words| memory.insight_id(words.last(message!("an insight's id"))?, Author::User);
    let with_notes = |outcome: Outcome| (outcome.insight, outcome.notes);
    let (did, (insight, notes)) = match verb.as_str() {
        "list" => return list(&memory, scope, words, false),
        "trash" => return list(&memory, scope, words, true),
        "review" | "drafts" | "failing" => return words.end().and_then(|()| shortlist(&memory, scope, &verb)),
        "waiting" => return words.end().and_then(|()| approval::waiting(&memory, scope)),
        "trust" => return approval::trust(&memory, scope, words),
        "help" => return Ok(Reply::help(help())),
        "show" | "history" => return about(&memory, &last_id(&mut words)?, |view, entry| view.details(entry)),
        "save" | "edit" => {
            let mut outcome = match verb.as_str() {
                "save" => memory.save(fields(&mut words)?, Author::User, scope, None)?,
                _ => memory.edit(&next_id(&mut words)?, fields(&mut words)?, Author::User)?,
            };
            outcome.add_details(save_lesson::when_it_comes(call, &outcome));
            return about(&memory, &outcome.insight.id, |_, _| save_lesson::saved(&outcome));
        }
        "purge" => {
            let typed = words.last(message!("an insight's id"))?;
            // One name may be the start of another, which the same command must not purge when it is sent again.
            let id = &if typed.starts_with(OF_AN_INSIGHT) { memory.any_id(typed)? } else { typed.into() };
            insights.purge(id)?;
            let mut lines = vec![message!("Purged {id} for good, with its history and from the backups.", id)];
            if let Some(file) = insights.folder.file_with_id(id.trim_end_matches(BESIDE_OWN)) {
                lines.push(message!(
                    "{file} still holds it, and it is listed again until that file is deleted.",
                    file = file.path
                ));
            }
            return Ok(Reply { text: Message::lines(lines), json: json!({ "purged": id }) });
        }
        "share" => {
            let id = &last_id(&mut words)?;
            let Written { file, is_ignored } = memory.share(id)?;
            let next = match is_ignored {
                true => message!("git ignores that file, so nobody will get it until your ignore rules let it in."),
                false => message!("Commit it, and your teammates get it with their next pull."),
            };
            // Opened again, to see the new file.
            return about(&call.memory()?, id, |_, _| message!("Shared {id} as {file}. {next}", id, file, next));
        }
        "confirm" => (message!("Confirmed"), with_notes(memory.confirm(&last_id(&mut words)?)?)),
        "revert" | "undo" => {
            let (id, version) = (&next_id(&mut words)?, words.take());
            words.end()?;
            (message!("Reverted"), with_notes(insights.revert(id, version, |_| Ok(()))?))
        }
        "promote" => (message!("Promoted"), with_notes(insights.promote(&last_id(&mut words)?)?)),
        "demote" => {
            let (id, task) = (&next_id(&mut words)?, words.next().map(|task| memory.task_id(task, Author::User)));
            words.end()?;
            (message!("Demoted"), with_notes(memory.demote(id, task.transpose()?.as_deref())?))
        }
        "archive" => (message!("Archived"), (insights.archive(&last_id(&mut words)?)?, Vec::new())),
        "delete" => (message!("Moved to the trash:"), (insights.trash(&last_id(&mut words)?)?, Vec::new())),
        "restore" => (message!("Restored"), (insights.restore(&last_id(&mut words)?)?, Vec::new())),
        _ => bail!(Usage(Message::lines([message!("`{verb}` is not an insight verb.", verb), help()]))),
    };
    about(&memory, &insight.id, |view, entry| {
        let head = message!("{did} {insight}", did, insight = view.line(entry));
        Message::lines([head].into_iter().chain(notes.iter().map(ToMessage::to_message)))
    })
}

fn fields(words: &mut Words) -> Result<Fields> {
    let given: Value = parse(Value::String(words.text(message!("the fields as JSON"))?))?;
    ensure!(
        given["scope"].is_null(),
        message!(
            "Nothing was saved: `scope` is no field. Write it before the JSON of `save`, or use `promote` or `demote`."
        )
    );
    Fields::refuse_strays(&given, &[])?;
    parse(given)
}

fn about(memory: &Memory, id: &str, text: impl FnOnce(&View, &StoredInsight) -> Message) -> Result<Reply<Message>> {
    let view = View::of(memory, memory.insights.with_ids([id])?);
    let entry = view.library.get(id)?;
    Ok(Reply { text: text(&view, entry), json: view.json(entry) })
}

/// The insights that want the user's attention in one way.
fn shortlist(memory: &Memory, scope: Option<Scope>, which: &str) -> Result<Reply<Message>> {
    let library = memory.insights.some(|catalog| match which {
        "review" => catalog.filed_under([Cue::anchored()]),
        _ => catalog.keys(|card| card.state == State::Draft || card.does_not_work),
    })?;
    let view = View::of(memory, library);
    let active = || view.library.entries().rev().filter(|entry| entry.state() == State::Active);
    let mut listed: Vec<&StoredInsight> = match which {
        "review" => active().filter(|entry| view.checker.check(&entry.insight).status.needs_review()).collect(),
        "drafts" => view.library.drafts(),
        _ => view.library.failing(),
    };
    listed.retain(|entry| scope.is_none_or(|scope| entry.insight.scope == scope));
    let insights = counted(listed.len(), "insight");
    let head = match which {
        "review" => message!("{insights} whose code has changed or gone. `confirm <id>` anchors one again.", insights),
        "drafts" => message!("{insights} waiting for `confirm <id>`, those that recur first.", insights),
        _ => message!("{insights} whose error comes back after it is shown.", insights),
    };
    let lines: Vec<Message> = [head].into_iter().chain(listed.iter().map(|entry| view.line(entry))).collect();
    let items: Vec<Value> = listed.iter().map(|entry| view.json(entry)).collect();
    Ok(Reply { text: Message::lines(lines), json: json!({"items": items, "total": listed.len()}) })
}

fn list(memory: &Memory, scope: Option<Scope>, mut words: Words, in_trash: bool) -> Result<Reply<Message>> {
    let all = words.flag("--all") || words.take_word("all");
    let (offset, limit): (usize, Option<usize>) = (words.take().unwrap_or(0), words.take());
    words.end()?;
    let (catalog, problems) = (memory.insights.catalog()?, &memory.insights.folder.problems);
    let in_scope = || catalog.cards().rev().filter(|card| scope.is_none_or(|scope| card.scope == scope));
    let in_state = |state| in_scope().filter(|card| card.state == state).count();
    let listed: Vec<i64> = in_scope()
        .filter(|card| match card.state {
            State::Trashed => in_trash,
            State::Active | State::Untrusted => !in_trash,
            State::Draft | State::Archived => !in_trash && all,
        })
        .map(|card| card.key)
        .collect();
    // A program is given them all, and a person one page.
    let most = limit.unwrap_or(if memory.call.wants_json { usize::MAX } else { PAGE });
    let keys: Vec<i64> = listed.iter().copied().skip(offset).take(most).collect();
    let view = View::of(memory, memory.insights.read(&catalog, &keys)?);
    let page = |most: usize| view.library.at(&keys).take(limit.unwrap_or(most));

    let items = counted(listed.len(), "insight");
    let mut head = vec![if in_trash { message!("{items} in the trash.", items) } else { message!("{items}.", items) }];
    let (waiting, drafts, archived) = (in_state(State::Untrusted), in_state(State::Draft), in_state(State::Archived));
    if !in_trash && waiting > 0 {
        head.push(message!("{waiting} untrusted: read them with `waiting`, approve them with `trust`.", waiting));
    }
    if !in_trash && !all && drafts + archived > 0 {
        head.push(message!(
            "`list --all` adds {drafts} and {archived} archived.",
            drafts = counted(drafts, "draft"),
            archived
        ));
    }
    if !problems.is_empty() {
        head.push(message!("{files} cannot be read.", files = counted(problems.len(), "shared file")));
    }
    head.extend(memory.call.app.config.caveat(Switch::Inject).filter(|_| !in_trash));
    let unread = problems.iter().take(PAGE).map(ToMessage::to_message);
    let mut lines: Vec<Message> =
        [Message::sentences(head)].into_iter().chain(unread).chain(page(PAGE).map(|entry| view.line(entry))).collect();
    let next = offset + keys.len().min(limit.unwrap_or(PAGE));
    if next < listed.len() {
        let scope = scope.map(|scope| format!(" {scope}")).unwrap_or_default();
        let command =
            format!("{}{scope}{} {next}", if in_trash { "trash" } else { "list" }, if all { " --all" } else { "" });
        lines.push(message!("More: `{command}`.", command));
    }
    let items: Vec<Value> = page(usize::MAX).map(|entry| view.json(entry)).collect();
    Ok(Reply {
        text: Message::lines(lines),
        json: json!({"items": items, "total": listed.len(), "problems": problems}),
    })
}
