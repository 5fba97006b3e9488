//! Lessons, decisions, procedures and notes: saving, recalling and looking after them.

mod approval;
pub mod catalog;
pub mod fields;
mod imported;
mod insights;
pub mod library;
mod lifecycle;
mod likeness;
pub mod model;
mod note;
mod outcomes;
mod proposal;
pub mod ranking;
pub mod recall;
pub mod reflection;
pub mod rows;
mod save;
mod settings;
pub mod shared;
pub mod trigger;
mod upkeep;
mod versions;
mod wording;

pub use insights::Insights;
pub use note::Note;
pub use save::{Author, Outcome, Save};
pub use settings::Settings;
