//! The repository's own rules: the files that hold them, and what the user has made of each.

mod book;
mod file;
mod files;
mod learning;
mod listing;

pub use book::Rulebook;
pub use files::{RuleFiles, names_in};
pub use learning::request_to_learn;
pub use listing::{ListedRule, Listing, RuleState};
