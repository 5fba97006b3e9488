//! What the user types: `/tasks`, `/task …` and `/insight …` in dsh, and the same verbs on the command line.

pub mod budget;
pub mod insight;
mod insight_view;
pub mod task;
mod words;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;
use throughline_base::text::hidden;
use words::Words;

use crate::app::call::EngineCall;

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "CommandDefinition")]
pub struct Definition {
    name: &'static str,
    description: &'static str,
    /// A command without one takes no input, and runs on one Enter.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
}

pub const COMMANDS: &[Definition] = &[
    Definition { name: "tasks", description: "Show this project's tasks", hint: None },
    Definition {
        name: "task",
        description: "Resume, rename, edit, archive or delete a task",
        hint: Some("switch <id> | archive <id> | unbind | help"),
    },
    Definition {
        name: "insight",
        description: "List and look after saved insights",
        hint: Some("list | review | drafts | share <id> | trust | help"),
    },
];

/// An answer for people, and the same for programs. The first line of `text` stands alone: dsh may show no more.
pub struct Reply {
    pub text: String,
    pub json: Value,
}

pub fn run(call: &EngineCall, name: &str, input: &str) -> Result<Reply> {
    let mut words = Words::new(input);
    let reply = match name {
        "tasks" if words.take_word("insight") => insight::run(call, words),
        "tasks" | "task" => task::run(call, words),
        "insight" => insight::run(call, words),
        _ => bail!("There is no command /{name}."),
    }?;
    Ok(Reply { text: hidden::reveal(&reply.text), ..reply })
}

/// The input was not understood, as opposed to understood and refused.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}
