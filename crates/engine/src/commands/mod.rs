//! What the user types: `/tasks`, `/task …` and `/insight …` in dsh, and the same verbs on the command line.

pub mod budget;
pub mod insight;
mod insight_view;
mod reply;
pub mod rules;
pub mod task;
mod words;

use anyhow::{Result, bail};
pub use reply::Reply;
use serde::Serialize;
pub use words::Words;

use crate::app::call::EngineCall;
use throughline_base::message;
use throughline_base::message::Message;

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "CommandDefinition")]
pub struct Definition {
    name: &'static str,
    description: Message,
    /// A command without one takes no input, and runs on one Enter.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
}

pub fn definitions() -> Vec<Definition> {
    vec![
        Definition { name: "tasks", description: message!("Show this project's tasks"), hint: None },
        Definition {
            name: "task",
            description: message!("Resume, rename, edit, archive or delete a task"),
            hint: Some("switch <id> | archive <id> | unbind | help"),
        },
        Definition {
            name: "insight",
            description: message!("List and look after saved insights"),
            hint: Some("list | rules | learn | review | drafts | share <id> | trust | help"),
        },
    ]
}

pub fn run(call: &EngineCall, name: &str, mut words: Words) -> Result<Reply<Message>> {
    match name {
        "tasks" if words.take_word("insight") => insight::run(call, words),
        "tasks" | "task" => task::run(call, words),
        "rules" => rules::run(call, words),
        "insight" => insight::run(call, words),
        _ => bail!(message!("There is no command /{name}.", name)),
    }
}
