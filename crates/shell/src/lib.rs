//! Reads a command line into the commands it would run. It runs nothing and judges nothing.
//!
//! `bash` and `powershell` turn text into a flat list of items, with `lexer` standing in where the grammar
//! fails. `reader` follows `cd` through that list and opens up `wrappers`, `unknown_wrappers` and `packages` scripts.

mod args;
mod bash;
pub mod call;
pub mod checks;
mod command;
mod dry_runs;
mod edits;
mod functions;
mod item;
mod lexer;
mod links;
mod op;
mod packages;
pub mod paths;
mod powershell;
pub mod programs;
mod reader;
mod segments;
mod tree;
mod unknown_wrappers;
mod variables;
mod word_list;
mod wrappers;

pub use args::Args;
pub use command::{Command, Dialect, Redirect, Script, program_and_args, program_name};
pub use edits::Edit;
pub use lexer::is_assignment;
pub use links::Links;
pub use op::Op;
pub use packages::read_small;
pub use reader::{parse, simple_command, wrapper_length};
pub use segments::{Segment, segments, word_lists};
pub use word_list::listed;

#[cfg(test)]
mod tests;
