//! Triggers: compiling them, matching them and explaining them to their author.

mod check;
mod command;
mod compiled;
mod exception;
mod path;
mod step;
mod tags;
mod text;

pub use check::{Action, Explanation, check, describe, explain, explain_trigger};
pub use command::{CommandPattern, Invocation};
pub use compiled::{Compiled, Facts, Guards, errors_of, names_error};
pub use exception::{Exception, as_command};
pub use path::{Head, PathPattern, Target, folded};
pub use step::Gist;
pub use tags::project_tags;
pub use text::{GAP, TextPattern, Tightened};

#[cfg(test)]
mod tests;
