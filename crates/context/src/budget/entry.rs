//! What the ledger is told of a conversation's log, in one shape for every version of the host.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LogEntry {
    Turn,
    Step,
    /// What precedes the messages of every request from now on.
    Header {
        system: String,
        tools: Vec<ToolSchema>,
        /// Whether a deferred tool stays out of this model's context until a message adds it.
        #[serde(default)]
        defers: bool,
    },
    Call {
        id: String,
        name: String,
        /// JSON text, as the model wrote it.
        arguments: String,
    },
    Message(Message),
    /// The conversation's working folder has changed.
    Moved {
        cwd: PathBuf,
    },
    /// The tools that we keep from this conversation now.
    Hidden {
        tools: Vec<ToolSchema>,
    },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    /// Its place in the log.
    pub seq: u64,
    pub role: Role,
    /// The host's name for who wrote it: `user`, `plugin:throughline` and so on.
    #[serde(default)]
    pub source: String,
    pub text: String,
    /// The tools that it brings into the context.
    #[serde(default)]
    pub adds_tools: Vec<String>,
    /// The first and last of the messages that it takes the place of.
    pub replaces: Option<(u64, u64)>,
    pub call_id: Option<String>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ToolSchema {
    pub name: String,
    #[serde(default, skip_serializing)]
    pub description: String,
    #[serde(default, skip_serializing)]
    pub deferred: bool,
    /// The length of its JSON.
    pub chars: usize,
}

impl ToolSchema {
    /// What it adds to a request.
    pub fn size(&self) -> usize {
        self.chars + r#"{"type":"function","function":},"#.len()
    }
}

/// Tokens, as the provider counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Usage {
    /// Without those read from the cache or written to it.
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    pub reasoning_tokens: u64,
}

impl Usage {
    pub fn prompt_tokens(&self) -> u64 {
        self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
    }

    pub fn add(&mut self, other: &Usage) {
        self.input_tokens += other.input_tokens;
        self.cache_read_tokens += other.cache_read_tokens;
        self.cache_write_tokens += other.cache_write_tokens;
        self.output_tokens += other.output_tokens;
        self.reasoning_tokens += other.reasoning_tokens;
    }
}
