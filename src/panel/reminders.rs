//! What the chat shows of the story: the end of each turn, and each held call.

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_memory::insight::library::State;
use throughline_memory::store::Conflict;

use super::activity;
use super::digest::digest;
use super::endpoint::Endpoint;
use super::story::{self, Episode};

#[derive(Deserialize, JsonSchema)]
pub struct GetReminders {
    /// That of the last reply.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reminders {
    cursor: String,
    /// Oldest first.
    episodes: Vec<Episode>,
}

impl Endpoint for GetReminders {
    const NAME: &str = "reminders";
    /// Absent if nothing has changed. A page asks again and again, even with the panel closed.
    type Reply = Option<Reminders>;

    fn answer(self, call: &EngineCall) -> Result<Option<Reminders>> {
        let rules = call.memory().map(|memory| memory.rulebook().digest()).ok();
        let cursor = digest(&(activity::cursor(call), call.app.store.cursor().ok(), rules));
        if self.cursor.as_ref() == Some(&cursor) {
            return Ok(None);
        }
        let episodes = story::of(call)?.into_iter().filter_map(Episode::without_the_unsent).collect();
        Ok(Some(Reminders { cursor, episodes }))
    }
}

/// A muted lesson is an archived one.
#[derive(Deserialize, JsonSchema)]
pub struct MuteLesson {
    id: String,
    muted: bool,
}

impl Endpoint for MuteLesson {
    const NAME: &str = "muteLesson";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        let insights = call.memory()?.insights;
        match (insights.with_ids([&*self.id])?.find(&self.id).map(|entry| entry.state()), self.muted) {
            (Some(State::Active), true) => insights.archive(&self.id).map(drop),
            (Some(State::Archived), false) => insights.restore(&self.id).map(drop),
            (Some(State::Active | State::Archived), _) => Ok(()),
            _ => Err(anyhow!(Conflict)),
        }
    }
}
