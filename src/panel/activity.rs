//! The Activity view: the story of this conversation, and what is not working.

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::health::Problem;
use throughline_base::jsonl::Stamp;
use throughline_base::message::serialize_all_kept;
use throughline_engine::app::call::EngineCall;
use throughline_gate::log;
use throughline_memory::insight::library::StoredInsight;
use throughline_memory::insight::model::Outcomes;

use super::endpoint::Endpoint;
use super::story::{self, Episode};

#[derive(Deserialize, JsonSchema)]
pub struct GetActivity {
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Activity {
    /// The latest first.
    episodes: Vec<Episode>,
    total: usize,
    /// The project's lessons whose error comes back, the worst first.
    failing: Vec<FailingLesson>,
    injecting: bool,
    logging: bool,
    degraded: Vec<Problem>,
    #[serde(serialize_with = "serialize_all_kept")]
    config: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct FailingLesson {
    id: String,
    title: String,
    outcomes: Outcomes,
}

/// Changes with what this view shows and the store does not hold.
pub fn cursor(call: &EngineCall) -> Option<Stamp> {
    log::audit_stamp(&call.app.home.logs())
}

impl Endpoint for GetActivity {
    const NAME: &str = "activity";
    type Reply = Activity;

    fn answer(self, call: &EngineCall) -> Result<Activity> {
        // This is where a user looks when the store is what fails.
        let library = call
            .memory()
            .and_then(|memory| memory.insights.some(|catalog| catalog.keys(|card| card.does_not_work)))
            .unwrap_or_default();
        let failing = |StoredInsight { insight, .. }: &StoredInsight| FailingLesson {
            id: insight.id.clone(),
            title: insight.content.title.clone(),
            outcomes: insight.outcomes.clone(),
        };
        let (status, settings) = (call.look(call.workplace()), &call.app.config.auto_context.gate);
        let mut degraded = status.degraded;
        let episodes = story::of(call).unwrap_or_else(|error| {
            degraded.push(Problem { feature: "gate log".into(), problem: error.to_string(), at: Timestamp::now() });
            Vec::new()
        });
        Ok(Activity {
            total: episodes.len(),
            episodes: episodes.into_iter().rev().take(self.limit).collect(),
            failing: library.failing().into_iter().map(failing).collect(),
            injecting: settings.enabled,
            logging: settings.audit_log,
            degraded,
            config: status.config,
        })
    }
}
