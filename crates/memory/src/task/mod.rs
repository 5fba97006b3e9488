//! Tasks: work that outlives its conversation, with its steps, its files and a record of what was said and done.

mod abridge;
pub mod card;
pub mod handoff;
mod history;
pub mod journal;
pub mod likeness;
pub mod listed;
pub mod merge;
pub mod model;
pub mod moment;
pub mod naming;
pub mod period;
pub mod rows;
pub mod standing;
pub mod steps;
mod tasks;
pub mod touches;

pub use naming::checked_title;
pub use tasks::{Settings, Tasks};
