//! The one loop that every agent drives. An adapter turns what its agent does into [`Event`]s, and carries out each
//! [`Reaction`] as far as that agent allows.
//!
//! Two parties react, and either works without the other: [`memory`], with tasks and lessons, and the [`Referee`],
//! which puts questions to the judge.

mod event;
pub mod memory;
mod reaction;
mod referee;
pub mod reflect;
mod shadows;
pub(crate) mod shell_work;
mod step;
mod tool_use;
mod tracking;

pub use event::{AgentWords, Event, Fork, LessonCaptured, StepStart, TodosWritten, ToolUse, TurnStop};
pub use reaction::Reaction;
pub use referee::{Referee, Turns};
pub use shadows::Shadows;
