//! One stored insight, of any release.

use jiff::Timestamp;
use serde_json::Value;

use super::fields::{Fields, digest};
use super::file::Item;
use crate::insight::fields::{MAX_NESTING, nesting};
use crate::insight::model::{Content, Insight, Kind, Proposal, Revision, Scope};
use crate::insight::trigger::{Guard, Trigger, When};

/// Where an export keeps the real `source`, since the old plugin tells a note's copy by that member.
pub const REAL_SOURCE: &str = "throughlineSource";
const DEFAULT_CONFIDENCE: f64 = 0.8;
const TITLE_CHARS: usize = 120;
const RECOMPUTED: [&str; 2] = ["triggerDerived", "triggerNormalized"];

/// Where an item lies decides its scope, whatever it says itself.
pub fn read(item: Item, scope: Scope, task_id: Option<String>) -> Option<Insight> {
    let Item { mut fields, is_whole, .. } = item;
    if !is_whole {
        // Its guard or its draft mark may be in the part that is gone.
        fields.complain("skipped, as part of it is lost");
        return None;
    }
    // An export holds a trigger a few levels further down, in the history.
    let too_deep = fields.rest.iter().filter(|(_, member)| nesting(member) > 2 * MAX_NESTING);
    for name in too_deep.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        if let Some(member) = fields.take(&name) {
            fields.keep_unread(&name, member.to_string().into());
        }
    }
    let content = content(&mut fields);
    if content.title.is_empty() {
        fields.complain("skipped, as it has no text");
        return None;
    }
    let id = Some(fields.text("id")).filter(|id| !id.trim().is_empty());
    let last_hit_at = fields.time("lastHitAt");
    let (created_at, updated_at) = fields.lifetime(last_hit_at);
    let source =
        if fields.rest.get("source").is_some_and(Value::is_string) { fields.text("source") } else { "agent".into() };
    for name in RECOMPUTED.iter().chain(&["scope", "taskId", "source", "anchoredIn", "mirrors", "published"]) {
        fields.take(name);
    }
    Some(Insight {
        id: id.unwrap_or_else(|| format!("ins_{}", digest(&(scope, &task_id, &content)))),
        scope,
        task_id,
        source,
        confidence: fields.number("confidence").unwrap_or(DEFAULT_CONFIDENCE).clamp(0.0, 1.0),
        draft: fields.flag("draft").unwrap_or_default(),
        archived: fields.flag("archived").unwrap_or_default(),
        archived_because: Some(fields.text("archivedBecause")).filter(|why| !why.is_empty()),
        deleted_at: fields.time("deletedAt"),
        hit_count: fields.count("hitCount").unwrap_or_default(),
        created_at,
        updated_at,
        last_hit_at,
        source_task_ids: fields.list("sourceTaskIds"),
        history: history(&mut fields, &content, updated_at),
        anchors: exported(&mut fields, "anchors"),
        anchored_in: None,
        proposals: proposals(&mut fields),
        mirrors: None,
        published: Vec::new(),
        occurrences: exported(&mut fields, "occurrences"),
        outcomes: exported(&mut fields, "outcomes"),
        content,
        extra: fields.rest,
    })
}

/// A field that only our own export writes.
fn exported<T: serde::de::DeserializeOwned + Default>(fields: &mut Fields, name: &str) -> T {
    fields.take(name).and_then(|value| serde_json::from_value(value).ok()).unwrap_or_default()
}

/// Projects are numbered by the store that wrote the export, so here a change works nowhere until it is approved.
fn proposals(fields: &mut Fields) -> Vec<Proposal> {
    let exported: Vec<Proposal> = exported(fields, "proposals");
    exported.into_iter().map(|proposal| Proposal { works_in: None, anchored_in: None, ..proposal }).collect()
}

/// Undoes what an export did to `source`.
pub fn restore_source(insight: &mut Insight) {
    if let Some(Value::String(source)) = insight.extra.shift_remove(REAL_SOURCE) {
        insight.source = source;
    }
}

pub fn title_from(text: &str) -> String {
    text.chars().take(TITLE_CHARS).collect()
}

fn content(fields: &mut Fields) -> Content {
    let kind = fields.read("kind", |kind| serde_plain::from_str(&kind.as_str()?.trim().to_lowercase()).ok());
    let mut content = Content {
        kind: Kind::default(),
        title: fields.text("title"),
        pattern: fields.text("pattern"),
        fix: fields.text("fix"),
        topic: fields.text("topic"),
        choice: fields.text("choice"),
        reason: fields.text("reason"),
        problem: fields.text("problem"),
        solution: fields.text("solution"),
        body: fields.text("body"),
        steps: fields.list("steps"),
        tags: fields.list("tags"),
        files: fields.list("files"),
        symbols: fields.list("symbols"),
        trigger: trigger(fields),
    };
    content.kind = kind.unwrap_or(match &content {
        Content { choice, .. } if !choice.is_empty() => Kind::Decision,
        Content { steps, .. } if !steps.is_empty() => Kind::Procedure,
        Content { solution, .. } if !solution.is_empty() => Kind::Experience,
        _ => Kind::Lesson,
    });
    if content.title.trim().is_empty() {
        let mut texts = content.details().map(|(_, text)| text).chain(content.steps.iter().map(String::as_str));
        let title = texts.find(|text| !text.trim().is_empty()).map(title_from);
        drop(texts);
        content.title = title.unwrap_or_default();
    }
    content
}

/// A trigger is read whole or not at all: without its guard it would fire too often.
fn trigger(owner: &mut Fields) -> Option<Trigger> {
    let is_part = |part: Option<&Value>| part.is_none_or(|part| part.is_object() || part.is_null());
    let members = owner.read("trigger", |trigger| {
        trigger.as_object().filter(|members| is_part(members.get("when")) && is_part(members.get("guard"))).cloned()
    })?;
    let mut fields = owner.part(members, "trigger");
    let mut part = |name| fields.read(name, |part| part.as_object().cloned()).map(|members| owner.part(members, name));
    let (when, guard) = (part("when"), part("guard"));
    Some(Trigger {
        when: when.map(|mut when| When {
            commands: when.list("commands"),
            ops: when.list("ops"),
            writes: when.list("writes"),
            intents: when.list("intents"),
            errors: when.list("errors"),
            adds: when.list("adds"),
            extra: when.rest,
        }),
        guard: guard.map(|mut guard| Guard {
            paths: guard.list("paths"),
            not_paths: guard.list("not_paths"),
            hosts: guard.list("hosts"),
            tags: guard.list("tags"),
            not_commands: guard.list("not_commands"),
            unless_ran: guard.list("unless_ran"),
            after_changing: guard.list("after_changing"),
            branches: guard.list("branches"),
            unless_asked: guard.flag("unless_asked").unwrap_or_default(),
            extra: guard.rest,
        }),
        always: fields.flag("always"),
        prevents: fields.text("prevents"),
        hold: fields.flag("hold"),
        keywords: fields.list("keywords"),
        symbols: fields.list("symbols"),
        actions: fields.list("actions"),
        paths: fields.list("paths"),
        scope: fields.list("scope"),
        extra: fields.rest,
    })
}

/// The `history` of an export, then `prev`, in which later releases keep one old value a field.
fn history(fields: &mut Fields, current: &Content, updated_at: Timestamp) -> Vec<Revision> {
    let mut history: Vec<Revision> =
        fields.read("history", |history| serde_json::from_value(history.clone()).ok()).unwrap_or_default();
    for earlier in &mut history {
        earlier.anchored_in = None;
    }
    let Some(prev) = fields.read("prev", |prev| prev.as_object().cloned()) else { return history };
    let mut members = serde_json::to_value(current).ok().and_then(|now| now.as_object().cloned()).unwrap_or_default();
    members.extend(prev);
    let mut earlier = fields.part(members, "prev");
    let replaced_at = earlier.time("at").unwrap_or(updated_at);
    let revision = Revision::unanchored(content(&mut earlier), replaced_at);
    if revision.content != *current {
        history.push(revision);
    }
    if !earlier.rest.is_empty() {
        fields.rest.insert("prevUnread".into(), earlier.rest.into());
    }
    history
}
