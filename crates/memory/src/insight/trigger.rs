//! When an insight should reach the model unasked, as its author wrote it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trigger {
    // Any match fires.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
    // All must hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<Guard>,
    // For every conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub always: Option<bool>,
    // The mistake avoided.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub prevents: String,
    /// `false` delivers the insight with a matching call's result, in place of stopping the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub hold: Option<bool>,
    // These five are the form that dsh-project-memory used before `when`, stored as written and converted when read.
    // In a flattened struct of their own, a shared file's `keywords: [404]` would be read as a number and refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub actions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub scope: Vec<String>,
    /// Members of a later release, carried along unread.
    #[serde(flatten)]
    #[schemars(skip)]
    pub extra: Map<String, Value>,
}

impl Trigger {
    pub fn has_legacy_members(&self) -> bool {
        [&self.keywords, &self.symbols, &self.actions, &self.paths, &self.scope].iter().any(|list| !list.is_empty())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct When {
    // Leading words, e.g. "make deploy".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// git-commit git-push release npm-publish deploy migrate file-delete go-public run-bench render-doc fetch-web
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ops: Vec<String>,
    // Paths about to change; * allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<String>,
    // Words in the user's request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub intents: Vec<String>,
    // Error text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    // Text that an edit adds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adds: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub extra: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Guard {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_paths: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_commands: Vec<String>,
    // Commands that must succeed first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unless_ran: Vec<String>,
    /// The files whose change makes `unless_ran` due. Without it, any code does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub after_changing: Vec<String>,
    /// The branches that a commit or push must be for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub branches: Vec<String>,
    /// It does not fire for what the person has asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub unless_asked: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub extra: Map<String, Value>,
}
