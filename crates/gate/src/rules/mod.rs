//! Reads rules that were written for people and models, such as those of AGENTS.md, into triggers.
//!
//! `document` cuts a file into passages, and `tokens` gives their words the senses of `vocabulary`. Three readers then
//! look at each sentence: `bans` (with `condition` and `forbidding`), `order` (with `timing`) and `habits`. What none of them is sure of does nothing.

mod asked;
mod bans;
mod condition;
mod document;
mod forbidding;
mod habits;
mod lessons;
mod list;
mod names;
mod offers;
mod order;
mod reader;
mod timing;
mod tokens;
mod vocabulary;

pub use asked::Asked;
pub use lessons::{Remedies, trigger_from_words};
pub use reader::{Instruction, instructions};

/// A glob such as `src/**/*.{ts,tsx}` as patterns for a trigger. One that takes in every file gives none.
pub fn path_patterns(glob: &str) -> Vec<String> {
    names::paths(glob, true)
}

#[cfg(test)]
mod tests;
