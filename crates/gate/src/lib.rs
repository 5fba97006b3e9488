//! The gate: a lesson arrives before the action it is about, and otherwise nothing does.
//!
//! Make a [`Pool`] of the insights that are served and the [`project_tags`], keep a [`Session`] for each
//! conversation, and tell the session what happens:
//!
//! | When | Call | Then |
//! |---|---|---|
//! | a request is about to go to the model | [`Session::step`] | append the text, if any |
//! | a tool is about to run | [`ParsedCall::read`], [`Session::before_call`] | refuse it on [`GateDecision::Hold`] |
//! | a tool has a result | set [`ParsedCall::exit`] if it ran a command, [`Session::after_call`] | add the text, if any, to the result |
//! | the model saved or recalled an insight | [`Session::saw`] | |
//! | a step was aborted | [`Session::undelivered`] | |
//! | the host gave up on a reply | [`Session::take_back`] | |
//! | the history was compacted | [`Session::compacted`] | |
//!
//! [`rules`] reads a rules file, and [`Pool::with_rules`] puts those in force that a call's [`places`] and
//! [`Session::folders`] lead to.
//!
//! Set [`ParsedCall::nested`] on the inner calls of code mode. Reading a call takes microseconds, but a second or two
//! at the limit of 1 MB.
//!
//! The calls between two steps are a batch. What a hold or a result says counts as read only once a step has
//! followed, so a caller that has no steps of its own must make one after each hold and each delivery. Hand the records of every
//! [`Delivery`] to [`log::append`].
//!
//! [`check`] and [`describe`] explain a trigger to its author, [`replay`] is the work behind `gate ops` and
//! `gate replay`. The gate has no clock, and the only files
//! it opens are manifests, git's `HEAD`, a file that a call is about to replace, the folders that triggers name, and its logs.

mod conditions;
mod cues;
mod failure;
mod hints;
mod human;
mod layer;
mod lessons;
pub mod log;
mod pool;
mod pooled;
mod progress;
pub mod replay;
pub mod rules;
mod session;
mod settings;
mod trigger;

pub use conditions::places;
pub use cues::{error_cues, trigger_cues};
pub use failure::{Verdict, has_failed, own_output, verdict};
pub use pool::{Pool, Rules};
pub use pooled::Rule;
pub use session::{Delivery, Findings, GateDecision, Session, not_held};
pub use settings::Settings;
pub use throughline_base::MARK;
pub use throughline_shell::Op;
pub use throughline_shell::call::{Exit, ParsedCall};
pub use trigger::{Action, Explanation, check, describe, explain, explain_trigger, names_error, project_tags};

#[cfg(test)]
mod tests;
