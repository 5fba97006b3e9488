//! The `/insight` verbs.

mod approval;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use throughline_base::text::count;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::library::{State, StoredInsight};
use throughline_memory::insight::model::{BESIDE_OWN, Scope};
use throughline_memory::insight::{Author, Outcome};

use super::insight_view::{PAGE, View};
use super::reply::{Reply, Usage};
use super::words::Words;
use crate::app::call::EngineCall;
use crate::app::memory::Memory;
use crate::app::sharing::Written;
use crate::tools::{parse, save_lesson};

pub const HELP: &str =
    "Verbs: list [task|project|global] [--all] [offset] [limit], review, drafts, failing, show <id>, save [scope] <json>,
  edit <id> <json>, revert <id> [version], confirm <id>, share <id>, promote <id>, demote <id> [task id], archive <id>,
  delete <id>, trash, restore <id>, purge <id>, waiting [scope], trust [scope | <id> | --always | --ask],
  rules [verb], learn [offset]";
const ID: &str = "an insight's id";

pub(super) fn run(call: &EngineCall, mut words: Words) -> Result<Reply> {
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
    let with_notes = |outcome: Outcome| {
        let notes = outcome.sentences();
        (outcome.insight, notes)
    };
    let (did, (insight, notes)) = match verb.as_str() {
        "list" => return list(&memory, scope, words, false),
        "trash" => return list(&memory, scope, words, true),
        "review" | "drafts" | "failing" => return words.end().and_then(|()| shortlist(&memory, scope, &verb)),
        "waiting" => return words.end().and_then(|()| approval::waiting(&memory, scope)),
        "trust" => return approval::trust(&memory, scope, words),
        "help" => return Ok(Reply { text: HELP.into(), json: json!({ "help": HELP }) }),
        "show" | "history" => return about(&memory, words.last(ID)?, |view, entry| view.details(entry)),
        "save" | "edit" => {
            let mut outcome = match verb.as_str() {
                "save" => memory.save(fields(&mut words)?, Author::User, scope, None)?,
                _ => memory.edit(words.expect(ID)?, fields(&mut words)?, Author::User)?,
            };
            outcome.add_details([save_lesson::when_it_comes(call, &outcome)]);
            return about(&memory, &outcome.insight.id, |_, _| save_lesson::saved(&outcome));
        }
        "purge" => {
            let id = words.last(ID)?;
            insights.purge(id)?;
            let mut text = format!("Purged {id} for good, with its history and from the backups.");
            if let Some(file) = insights.folder.file_with_id(id.trim_end_matches(BESIDE_OWN)) {
                text += &format!("\n{} still holds it, and it is listed again until that file is deleted.", file.path);
            }
            return Ok(Reply { text, json: json!({ "purged": id }) });
        }
        "share" => {
            let id = words.last(ID)?;
            let Written { file, is_ignored } = memory.share(id)?;
            let next = match is_ignored {
                true => "git ignores that file, so nobody will get it until your ignore rules let it in.",
                false => "Commit it, and your teammates get it with their next pull.",
            };
            // Opened again, to see the new file.
            return about(&call.memory()?, id, |_, _| format!("Shared {id} as {file}. {next}"));
        }
        "confirm" => ("Confirmed", with_notes(memory.confirm(words.last(ID)?)?)),
        "revert" | "undo" => {
            let (id, version) = (words.expect(ID)?, words.take());
            words.end()?;
            ("Reverted", with_notes(insights.revert(id, version, |_| Ok(()))?))
        }
        "promote" => ("Promoted", with_notes(insights.promote(words.last(ID)?)?)),
        "demote" => {
            let (id, task) = (words.expect(ID)?, words.next());
            words.end()?;
            ("Demoted", with_notes(memory.demote(id, task)?))
        }
        "archive" => ("Archived", (insights.archive(words.last(ID)?)?, Vec::new())),
        "delete" => ("Moved to the trash:", (insights.trash(words.last(ID)?)?, Vec::new())),
        "restore" => ("Restored", (insights.restore(words.last(ID)?)?, Vec::new())),
        _ => bail!(Usage(format!("`{verb}` is not an insight verb.\n{HELP}"))),
    };
    about(&memory, &insight.id, |view, entry| {
        [format!("{did} {}", view.line(entry))].into_iter().chain(notes).collect::<Vec<_>>().join("\n")
    })
}

fn fields(words: &mut Words) -> Result<Fields> {
    let given: Value = parse(Value::String(words.text("the fields as JSON")?))?;
    ensure!(
        given["scope"].is_null(),
        "Nothing was saved: `scope` is no field. Write it before the JSON of `save`, or use `promote` or `demote`."
    );
    Fields::refuse_strays(&given, &[])?;
    parse(given)
}

fn about(memory: &Memory, id: &str, text: impl FnOnce(&View, &StoredInsight) -> String) -> Result<Reply> {
    let view = View::onto(memory, memory.insights.with_ids([id])?);
    let entry = view.library.get(id)?;
    Ok(Reply { text: text(&view, entry), json: view.json(entry) })
}

/// The insights that want the user's attention in one way.
fn shortlist(memory: &Memory, scope: Option<Scope>, which: &str) -> Result<Reply> {
    let view = View::of(memory)?;
    let active = || view.library.entries().rev().filter(|entry| entry.state() == State::Active);
    let (mut listed, about): (Vec<&StoredInsight>, _) = match which {
        "review" => (
            active().filter(|entry| view.checker.check(&entry.insight).status.needs_review()).collect(),
            "whose code has changed or gone. `confirm <id>` anchors one again",
        ),
        "drafts" => (view.library.drafts(), "waiting for `confirm <id>`, those that recur first"),
        _ => (view.library.failing(), "whose error comes back after it is shown"),
    };
    listed.retain(|entry| scope.is_none_or(|scope| entry.insight.scope == scope));
    let head = format!("{} {about}.", count(listed.len(), "insight"));
    let lines: Vec<String> = [head].into_iter().chain(listed.iter().map(|entry| view.line(entry))).collect();
    let items: Vec<Value> = listed.iter().map(|entry| view.json(entry)).collect();
    Ok(Reply { text: lines.join("\n"), json: json!({"items": items, "total": listed.len()}) })
}

fn list(memory: &Memory, scope: Option<Scope>, mut words: Words, in_trash: bool) -> Result<Reply> {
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
    let view = View::onto(memory, memory.insights.read(&catalog, &keys)?);
    let page = |most: usize| view.library.at(&keys).take(limit.unwrap_or(most));

    let mut head = format!("{}{}.", count(listed.len(), "insight"), if in_trash { " in the trash" } else { "" });
    let (waiting, hidden) = (in_state(State::Untrusted), in_state(State::Draft) + in_state(State::Archived));
    if !in_trash && waiting > 0 {
        head += &format!(" {waiting} untrusted: read them with `waiting`, approve them with `trust`.");
    }
    if !in_trash && !all && hidden > 0 {
        head += &format!(
            " `list --all` adds {} and {} archived.",
            count(in_state(State::Draft), "draft"),
            in_state(State::Archived)
        );
    }
    if !problems.is_empty() {
        head += &format!(" {} cannot be read.", count(problems.len(), "shared file"));
    }
    let unread = problems.iter().take(PAGE).map(ToString::to_string);
    let mut lines: Vec<String> =
        [head].into_iter().chain(unread).chain(page(PAGE).map(|entry| view.line(entry))).collect();
    let next = offset + keys.len().min(limit.unwrap_or(PAGE));
    if next < listed.len() {
        let scope = scope.map(|scope| format!(" {scope}")).unwrap_or_default();
        lines.push(format!(
            "More: `{}{scope}{} {next}`.",
            if in_trash { "trash" } else { "list" },
            if all { " --all" } else { "" }
        ));
    }
    let items: Vec<Value> = page(usize::MAX).map(|entry| view.json(entry)).collect();
    Ok(Reply { text: lines.join("\n"), json: json!({"items": items, "total": listed.len(), "problems": problems}) })
}
