//! Lets a notice tell when what it is about has changed again, and so when its Undo would no longer be one.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_engine::app::call::EngineCall;
use throughline_memory::task::rows::Row;

use super::digest::digest;
use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "of", rename_all = "camelCase")]
#[schemars(rename = "Subject")]
pub enum GetStanding {
    Task { id: String },
    Insight { id: String },
    Rule { key: String },
}

impl Endpoint for GetStanding {
    const NAME: &str = "standing";
    /// Changes with what a user can change, and not with mere use.
    type Reply = String;

    fn answer(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory()?;
        Ok(match self {
            GetStanding::Task { id } => {
                let found = memory.tasks.find(&id)?;
                let own = found.map(|Row { task, .. }| (task.title, task.steps, task.archived, task.trashed_at));
                digest(&(own, memory.bound_task()?.is_some_and(|bound| bound.id == id)))
            }
            GetStanding::Insight { id } => {
                let library = memory.insights.with_ids([&*id])?;
                digest(&library.find(&id).map(|entry| (entry.state(), entry.insight.scope, &entry.insight.content)))
            }
            GetStanding::Rule { key } => {
                digest(&memory.rules()?.get(&key).ok().map(|rule| (rule.state, &rule.triggers)))
            }
        })
    }
}
