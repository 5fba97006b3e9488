//! Small, bounded questions for a small model. The model gives probabilities; the thresholds and actions are here.
//!
//! Open a [`Judge`], keep a [`Turn`] for each conversation, and tell an [`Asker`] what happens:
//!
//! | When | Call | Then |
//! |---|---|---|
//! | the user speaks | [`Turn::new`], or [`Turn::add_request`] in mid-turn | |
//! | a tool is about to run | [`Asker::approval_for`] | ask the user, if there is a reason |
//! | a tool has a result | [`Turn::note`], [`Asker::screen`], [`Asker::revise`] | replace the result, if there is another |
//! | the agent stops | [`Asker::turn_stopping`] | send the nudge and save the lesson, if any |
//!
//! Each of these gives nothing unless the judge is enabled and that point is active, and none of them fails. A
//! [`Turn`] is plain data and all other state is in files, so a process that lives for one event can do the same.

mod asker;
mod cascade;
mod chat;
mod decision;
mod failure;
mod host_model;
mod http;
mod judge;
pub mod ledger;
mod outage;
mod outgoing;
mod point;
pub mod points;
pub mod provider;
mod proxy;
pub mod question;
mod refusal;
pub mod settings;
mod turn;
mod wire;

pub use asker::{Asker, Inquiry};
pub use failure::{Failure, FailureKind};
pub use host_model::{HostModel, HostQuestion};
pub use judge::{Files, HOW_TO_SET_UP, Host, Judge};
pub use ledger::Source;
pub use point::{Mode, Point};
pub use turn::{ToolCall, Turn};
pub use wire::{Completion, Usage};

#[cfg(test)]
mod tests;
