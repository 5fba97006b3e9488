//! What the engines of all rows have in common.

use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::app::model::Answer;
use throughline_engine::app::peers::Peers;
use throughline_engine::{commands, tools};

use crate::contract::Nothing;
use crate::language::Language;

pub trait Engine: Send + Sync {
    fn describe(&self) -> Description;

    fn request(&self, request: &str, cancel: Cancel, peers: Peers) -> Result<Value>;

    /// Answers on the host's own thread, where it cannot wait. Only for what takes no time.
    fn decide(&self, _question: &str) -> Result<Value> {
        bail!("This row answers nothing at once.")
    }

    /// Adds what other rows may use of this one.
    fn join(&self, _peers: &mut Peers) {}

    fn close(&self) {}
}

/// What a row has to register with dsh.
#[derive(Default, Serialize, JsonSchema)]
pub struct Description {
    pub tools: Vec<tools::Definition>,
    pub commands: Vec<commands::Definition>,
    /// Fixed text for the system prompt.
    pub guidance: &'static str,
    /// What is wrong with the row's config.
    pub remarks: Vec<String>,
}

/// The members that any request may have beside those of its method.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Envelope {
    pub conversation: Conversation,
    /// The conversation's workspace, which its `cwd` may have left.
    pub started_in: Option<PathBuf>,
    /// The sandbox lets nothing be written in the project.
    pub read_only: bool,
    /// The answer to the `askModel` that this same request got the first time.
    pub model_answer: Option<Answer>,
    /// A reply with lessons is to carry a `receipt`, and they count as delivered only once that is `settled`.
    pub confirms: bool,
    /// For the judge: the line on which it may put questions to the host's models.
    pub line: Option<u32>,
}

#[derive(Deserialize)]
pub struct Request<Method> {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(flatten)]
    pub method: Method,
}

impl<Method: DeserializeOwned> Request<Method> {
    pub fn read(json: &str) -> Result<Request<Method>> {
        Ok(serde_json::from_str(json)?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ToolRequest {
    pub name: String,
    /// As the model wrote them, so they may be anything.
    #[serde(default)]
    pub arguments: Value,
}

#[derive(Deserialize, JsonSchema)]
pub struct CommandRequest {
    pub name: String,
    #[serde(default)]
    pub input: String,
    #[serde(default)]
    pub language: Language,
}

/// The reply of a tool that may need the host's services.
#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[schemars(rename = "{Done}Or{Ask}")]
pub enum ToolProgress<Done, Ask, Progress> {
    Done(Done),
    /// Send the call again with `progress` as it is, and the host's `answer`.
    NeedsHost {
        ask_host: Ask,
        progress: Progress,
    },
}

/// A failure of the adapter's, for `memory_stats` and `doctor`.
#[derive(Deserialize, JsonSchema)]
pub struct Degraded {
    feature: String,
    problem: String,
}

impl Degraded {
    pub fn report_to(self, health: &Health) -> Result<Nothing> {
        health.report(&self.feature, &self.problem);
        Ok(Nothing {})
    }
}
