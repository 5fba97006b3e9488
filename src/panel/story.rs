//! What a conversation and its subagents were told, from the audit log. Activity and the chat both show it.

use std::io;

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::text::{clip, hidden};
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::memory::Memory;
use throughline_engine::rules::{ListedRule, RuleState};
use throughline_gate::log::{self, Audit, Call, Channel, Line, News};
use throughline_memory::insight::library::{State, StoredInsight};
use throughline_memory::insight::model::{Content, Scope};

const MAX_ADVICE_CHARS: usize = 400;

/// One message to a model, or one hold.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Episode {
    #[schemars(with = "String")]
    at: Timestamp,
    /// Of the conversation that is asking.
    turn: Option<u32>,
    /// Counted from 1, in the order in which they appear.
    subagent: Option<usize>,
    held: bool,
    call: Option<Call>,
    /// The later calls of the same batch, which were held only because this one was.
    also_held: Vec<Call>,
    news: Option<News>,
    /// The title of the task in `news`, unless that is gone.
    task: Option<String>,
    sent: Vec<Mention>,
    /// The log keeps only the first few.
    left_out: Vec<Mention>,
    left_out_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Mention {
    reminder: Reminder,
    channel: Channel,
    /// The two halves of the log's reason, as in `command:make deploy`.
    cause: String,
    detail: String,
}

/// A lesson or rule as it is now.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Reminder {
    Lesson {
        id: String,
        title: String,
        advice: String,
        scope: Scope,
        state: State,
    },
    /// `id` is its `path:line`, and `file` is absolute.
    Rule {
        id: String,
        key: String,
        text: String,
        file: String,
        line: u32,
        muted: bool,
    },
    LessonGone,
    /// It has been reworded or removed.
    RuleGone {
        id: String,
    },
}

impl Episode {
    pub fn without_the_unsent(self) -> Option<Episode> {
        let was_sent = self.held || self.news.is_some() || !self.sent.is_empty();
        if was_sent { Some(Episode { left_out: Vec::new(), left_out_count: 0, ..self }) } else { None }
    }
}

/// Oldest first. If the store fails, the episodes come without what it would have said of them.
pub fn of(call: &EngineCall) -> io::Result<Vec<Episode>> {
    let id = &call.conversation.id;
    let mut lines = log::read_audit(&call.app.home.logs())?;
    lines.retain(|line| line.origin.session == *id || line.record.occasion.owner.as_ref() == Some(id));
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let memory = call.memory().ok();
    let injected = lines.iter().flat_map(|line| &line.record.injected).map(|item| &*item.id);
    let ids = injected.chain(lines.iter().flat_map(|line| &line.record.dropped).map(|item| &*item.id));
    let library = memory.as_ref().and_then(|memory| memory.insights.with_ids(ids).ok()).unwrap_or_default();
    let rules = memory.as_ref().map(|memory| rules_in(&lines, memory)).unwrap_or_default();
    let mention = |id: String, rule: Option<String>, channel, reason: &str| {
        let reminder = match rule {
            Some(key) => memory
                .as_ref()
                .and_then(|memory| rule_reminder(rules.get(&key)?, memory))
                .unwrap_or(Reminder::RuleGone { id }),
            None => library.find(&id).map_or(Reminder::LessonGone, lesson_reminder),
        };
        let (cause, detail) = reason.split_once(':').unwrap_or((reason, ""));
        Mention { reminder, channel, cause: cause.into(), detail: detail.into() }
    };

    let mut episodes: Vec<Episode> = Vec::new();
    let mut subagents: FxHashMap<String, usize> = FxHashMap::default();
    for Line { origin, record: Audit { mut injected, dropped, dropped_total, occasion, .. } } in lines {
        let next = subagents.len() + 1;
        let subagent =
            if origin.session == *id { None } else { Some(*subagents.entry(origin.session).or_insert(next)) };
        // Release 0.1.0 logged neither turns nor calls.
        let is_old_hold = occasion.turn.is_none() && injected.iter().any(|item| item.channel == Channel::Hold);
        let held = occasion.call.as_ref().map_or(is_old_hold, |call| call.held);
        // A hold inside a program is repeated to the model afterwards, which is not a second hold.
        injected.retain(|item| held || item.channel != Channel::Hold);
        let latest_hold = episodes.iter_mut().rfind(|earlier| earlier.held && earlier.subagent == subagent);
        if let Some(first) = latest_hold.filter(|_| held && injected.is_empty()) {
            first.also_held.extend(occasion.call);
            continue;
        }
        let task = match (&occasion.news, &memory) {
            (Some(News::Task { id }), Some(memory)) => task_title(id, memory),
            _ => None,
        };
        episodes.push(Episode {
            at: origin.at,
            turn: if subagent.is_some() { occasion.owner_turn } else { occasion.turn },
            subagent,
            held,
            call: occasion.call,
            also_held: Vec::new(),
            news: occasion.news,
            task,
            sent: injected.into_iter().map(|it| mention(it.id, it.rule, it.channel, &it.why)).collect(),
            left_out: dropped.into_iter().map(|it| mention(it.id, it.rule, it.channel, &it.reason)).collect(),
            left_out_count: dropped_total,
        });
    }
    episodes.retain(|it| it.held || it.news.is_some() || it.sent.len() + it.left_out.len() > 0);
    Ok(episodes)
}

/// The rules that `lines` may name, by key.
fn rules_in(lines: &[Line<Audit>], memory: &Memory) -> FxHashMap<String, ListedRule> {
    let sent = lines.iter().flat_map(|line| &line.record.injected).filter(|it| it.rule.is_some()).map(|it| &*it.id);
    let unsent = lines.iter().flat_map(|line| &line.record.dropped).filter(|it| it.rule.is_some()).map(|it| &*it.id);
    let mut ids = sent.chain(unsent).peekable();
    if ids.peek().is_none() {
        return FxHashMap::default();
    }
    let rules = memory.rules_around(ids).map(|listing| listing.rules).unwrap_or_default();
    rules.into_iter().map(|rule| (rule.key.clone(), rule)).collect()
}

fn rule_reminder(rule: &ListedRule, memory: &Memory) -> Option<Reminder> {
    let (path, line) = rule.id.rsplit_once(':')?;
    Some(Reminder::Rule {
        id: rule.id.clone(),
        key: rule.key.clone(),
        text: rule.text.clone(),
        file: memory.root.join(path).to_string_lossy().into_owned(),
        line: line.parse().ok()?,
        muted: rule.state == RuleState::Muted,
    })
}

fn lesson_reminder(entry: &StoredInsight) -> Reminder {
    let Content { title, fix, choice, solution, steps, body, .. } = &entry.insight.content;
    let steps = steps.join("\n");
    let advice = [fix, choice, solution, &steps, body].into_iter().find(|text| !text.is_empty() && *text != title);
    Reminder::Lesson {
        id: entry.insight.id.clone(),
        title: hidden::reveal(title),
        advice: hidden::reveal(&clip(advice.map_or("", String::as_str), MAX_ADVICE_CHARS)),
        scope: entry.insight.scope,
        state: entry.state(),
    }
}

fn task_title(id: &str, memory: &Memory) -> Option<String> {
    Some(memory.tasks.get(id).ok()?.task.title)
}
