//! The parameters of a chat request, on which providers disagree.
//!
//! A judge has seconds to answer, so a model that reasons is asked to do as little of that as it can. The first request
//! goes by the model's name. A name can be an alias or newer than this code, so a refused parameter is then changed.

use std::sync::{LazyLock, Mutex};

use regex::Regex;
use serde_json::{Map, Value, json};
use throughline_base::panics::lock;
use throughline_base::text::pattern;

use crate::failure::{Failure, FailureKind};
use crate::wire::MAX_TOKENS;

/// Reasoning counts against the limit, and comes before the answer.
const MAX_TOKENS_WITH_REASONING: u32 = 4096;
const MAX_CHANGES: usize = 3;
const OLD_LIMIT: &str = "max_tokens";
const NEW_LIMIT: &str = "max_completion_tokens";
const EFFORT: &str = "reasoning_effort";
const THINKING: &str = "thinking";

pub struct Parameters {
    /// The last that the provider took, or else a guess.
    ours: Mutex<Map<String, Value>>,
    /// `extraBody`, which wins. A null in it leaves one of ours out.
    users: Map<String, Value>,
}

impl Parameters {
    pub fn new(model: &str, users: Map<String, Value>) -> Parameters {
        Parameters { ours: Mutex::new(guess(model)), users }
    }

    /// Calls `send`, and again with other parameters if the provider refuses one of ours. A refusal is not billed.
    pub fn offer<T>(&self, send: impl Fn(Map<String, Value>) -> Result<T, Failure>) -> Result<T, Failure> {
        let mut ours = lock(&self.ours).clone();
        let mut tried = Vec::new();
        loop {
            let sent = self.with_users(&ours);
            let failure = match send(sent.clone()) {
                Ok(reply) => {
                    *lock(&self.ours) = ours;
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            tried.push(sent);
            if let (FailureKind::BadRequest, Some(refusal)) = (failure.kind, &failure.provider_says) {
                change_refused(&mut ours, refusal);
            }
            if tried.len() > MAX_CHANGES || tried.contains(&self.with_users(&ours)) {
                return Err(failure);
            }
        }
    }

    fn with_users(&self, ours: &Map<String, Value>) -> Map<String, Value> {
        let mut all = ours.clone();
        if self.users.contains_key(OLD_LIMIT) || self.users.contains_key(NEW_LIMIT) {
            all.retain(|name, _| name != OLD_LIMIT && name != NEW_LIMIT);
        }
        all.extend(self.users.clone());
        all.retain(|_, value| !value.is_null());
        all
    }
}

fn guess(model: &str) -> Map<String, Value> {
    static OPENAI_REASONER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(gpt-[5-9]|o[1-9]\b)"));
    // Gateways put the maker first, as in `openai/gpt-5`.
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    let mut parameters = Map::new();
    if name.starts_with("deepseek") {
        parameters.insert(OLD_LIMIT.into(), MAX_TOKENS_WITH_REASONING.into());
        parameters.insert(THINKING.into(), json!({"type": "disabled"}));
    } else if OPENAI_REASONER.is_match(&name) {
        let least_effort = match name.strip_prefix("gpt-5") {
            Some(point_release) if point_release.starts_with('.') => "none",
            Some(_) => "minimal",
            None => "low",
        };
        parameters.insert(NEW_LIMIT.into(), MAX_TOKENS_WITH_REASONING.into());
        parameters.insert(EFFORT.into(), least_effort.into());
    } else {
        parameters.insert(OLD_LIMIT.into(), MAX_TOKENS.into());
    }
    parameters
}

fn change_refused(parameters: &mut Map<String, Value>, refusal: &str) {
    // A model that refuses the old limit names the new one, and a server that is too old for the new one names it too.
    if refusal.contains(NEW_LIMIT) {
        let other = if parameters.contains_key(OLD_LIMIT) { NEW_LIMIT } else { OLD_LIMIT };
        parameters.retain(|name, _| name != OLD_LIMIT && name != NEW_LIMIT);
        parameters.insert(other.into(), MAX_TOKENS_WITH_REASONING.into());
    }
    if refusal.contains("effort") && parameters.shift_remove(EFFORT).is_some_and(|effort| effort != "low") {
        parameters.insert(EFFORT.into(), "low".into());
    }
    if refusal.contains(THINKING) {
        parameters.shift_remove(THINKING);
    }
}
