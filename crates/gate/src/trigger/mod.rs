//! Triggers: compiling them, matching them and explaining them to their author.

mod check;
mod command;
mod compiled;
mod path;
mod tags;

pub use check::{Action, Explanation, check, describe, explain};
pub use command::Invocation;
pub use compiled::{Compiled, Facts, errors_of, names_error};
pub use path::{PathPattern, Target};
pub use tags::project_tags;

#[cfg(test)]
mod tests;
