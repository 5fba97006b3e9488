//! What every other crate needs: which project this is, text and its secrets, settings, logs and failures.
//!
//! It knows nothing of tasks, insights, indexes or agents.

pub mod bounded;
pub mod cancel;
pub mod child;
pub mod health;
pub mod in_use;
pub mod jsonl;
pub mod layers;
pub mod message;
pub mod panics;
pub mod project;
pub mod text;

/// Opens every message that Throughline adds to a conversation, so that the model and the budget can tell it apart.
pub const MARK: &str = "[Memory Inject]";
