//! The ledger's sums, all in characters.

use schemars::JsonSchema;
use serde::Serialize;

/// A request's characters, by where they come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sizes {
    /// The system prompt, less a skill catalogue and Throughline's guidance in it.
    pub system: usize,
    /// The schemas of all tools but Throughline's.
    pub tools: usize,
    pub own_tools: usize,
    pub guidance: usize,
    pub skills: usize,
    /// What the human wrote.
    pub user: usize,
    /// Instructions, notices and summaries from the host and other plugins.
    pub host: usize,
    /// Throughline's lessons and task cards, and its answers to the calls that it held.
    pub injections: usize,
    /// The model's text, reasoning and tool arguments.
    pub assistant: usize,
    pub results: usize,
}

/// Which of the [`Sizes`] a message counts towards.
pub type Source = fn(&mut Sizes) -> &mut usize;

impl Sizes {
    pub fn total(&self) -> usize {
        self.system + self.tools + self.own_tools + self.guidance + self.skills + self.conversation()
    }

    pub fn ours(&self) -> usize {
        self.own_tools + self.guidance + self.injections
    }

    pub fn conversation(&self) -> usize {
        self.user + self.host + self.injections + self.assistant + self.results
    }
}

/// Something that makes requests shorter or longer than they would be without Throughline, or would do so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Hidden,
    CouldHide,
    Pointer,
    CouldPoint,
    Shrunk,
    CouldShrink,
    CouldBatch,
    /// The model has read what shrinking left out.
    Reread,
    OwnCost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Amount {
    /// How many tools, results or steps.
    pub hits: usize,
    /// Characters in the next request.
    pub per_step: i64,
    /// Characters in all requests so far.
    pub total: i64,
}

#[derive(Default)]
pub struct Effects([Amount; Effect::OwnCost as usize + 1]);

impl Effects {
    pub fn get(&self, effect: Effect) -> Amount {
        self.0[effect as usize]
    }

    pub fn of(&mut self, effect: Effect) -> &mut Amount {
        &mut self.0[effect as usize]
    }

    /// A request has gone out, with every effect that is in the context.
    pub fn count_request(&mut self) {
        self.0.iter_mut().for_each(|amount| amount.total += amount.per_step);
    }
}
