//! The Activity view: what the gate did in this conversation, from its audit log, and what is not working.

use anyhow::Result;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::health::Problem;
use throughline_engine::app::call::EngineCall;
use throughline_gate::log::{self, Audit, Channel, Line};
use throughline_memory::anchor::cited_line;
use throughline_memory::insight::library::StoredInsight;
use throughline_memory::insight::model::Outcomes;

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetActivity {
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    /// The latest first.
    deliveries: Vec<Delivery>,
    total: usize,
    /// The title of the task that the model's context holds.
    task_shown: Option<String>,
    /// The project's lessons whose error comes back, the worst first.
    failing: Vec<FailingLesson>,
    open_tasks_named: bool,
    injecting: bool,
    logging: bool,
    degraded: Vec<Problem>,
    config: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    #[schemars(with = "String")]
    at: Timestamp,
    step: u64,
    sent: Vec<Mention>,
    /// The log keeps only the first few.
    left_out: Vec<Mention>,
    left_out_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct FailingLesson {
    id: String,
    title: String,
    outcomes: Outcomes,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Mention {
    id: String,
    /// Absent once the insight is purged.
    title: Option<String>,
    /// It is a rule of the repository, and `id` is its place.
    is_rule: bool,
    channel: Channel,
    /// The two halves of the log's reason, as in `command:make deploy`.
    cause: String,
    detail: String,
}

/// Changes with what this view shows and the store does not hold.
pub fn cursor(call: &EngineCall) -> impl Serialize {
    (log::audit_stamp(&call.app.home.logs()), task_shown(call), call.memo(|memo| memo.shown.named_open_tasks))
}

fn task_shown(call: &EngineCall) -> Option<String> {
    let injection = &call.app.config.auto_context;
    let title = call.memo(|memo| memo.shown.plan.as_ref().map(|(_, title, _)| title.clone()));
    title.filter(|_| injection.gate.enabled && injection.card.entry_on)
}

impl Endpoint for GetActivity {
    const NAME: &str = "activity";
    type Reply = Activity;

    fn answer(self, call: &EngineCall) -> Result<Activity> {
        // This is where a user looks when the store is what fails.
        let library = call.memory().and_then(|memory| memory.insights.library()).unwrap_or_default();
        let titles: FxHashMap<&str, &String> =
            library.entries().map(|entry| (entry.insight.id.as_str(), &entry.insight.content.title)).collect();
        let mention = |id: String, channel, reason: &str| {
            let (cause, detail) = reason.split_once(':').unwrap_or((reason, ""));
            let title = titles.get(id.as_str()).copied().cloned();
            Mention {
                is_rule: title.is_none() && cited_line(&id).is_some(),
                id,
                title,
                channel,
                cause: cause.into(),
                detail: detail.into(),
            }
        };
        let delivery = |Line { origin, record }: Line<Audit>| Delivery {
            at: origin.at,
            step: record.step,
            sent: record.injected.into_iter().map(|item| mention(item.id, item.channel, &item.why)).collect(),
            left_out: record.dropped.into_iter().map(|item| mention(item.id, item.channel, &item.reason)).collect(),
            left_out_count: record.dropped_total,
        };
        let failing = |StoredInsight { insight, .. }: &StoredInsight| FailingLesson {
            id: insight.id.clone(),
            title: insight.content.title.clone(),
            outcomes: insight.outcomes.clone(),
        };
        let (status, settings) = (call.look(call.workplace()), &call.app.config.auto_context.gate);
        let mut degraded = status.degraded;
        let mut lines = log::read_audit(&call.app.home.logs()).unwrap_or_else(|error| {
            degraded.push(Problem { feature: "gate log".into(), problem: error.to_string(), at: Timestamp::now() });
            Vec::new()
        });
        lines.retain(|Line { origin, record }| {
            origin.session == call.conversation.id && record.injected.len() + record.dropped.len() > 0
        });
        Ok(Activity {
            total: lines.len(),
            deliveries: lines.into_iter().rev().take(self.limit).map(delivery).collect(),
            task_shown: task_shown(call),
            failing: library.failing().into_iter().map(failing).collect(),
            open_tasks_named: call.memo(|memo| memo.shown.named_open_tasks),
            injecting: settings.enabled,
            logging: settings.audit_log,
            degraded,
            config: status.config,
        })
    }
}
