//! Shortens long tool output without losing the failure. No model is asked, and nothing is reworded.
//!
//! `command` says what must pass whole. `lines` reads the rest, each line with its `signal` and `template`. `select`
//! chooses among the lines of a run or a log, `page` among those of a document, and `json` among the members of JSON.

mod choice;
mod command;
mod dense;
mod failures;
mod full_text;
mod json;
mod lines;
mod outcome;
mod outliers;
mod page;
mod refine;
mod routine;
mod select;
mod shrunk;
mod signal;
mod stack;
mod template;

use choice::choose;
use command::Prints;
pub use command::{applies, is_chosen};
pub use full_text::{folder as full_text_folder, keep_full_text, remove_old_full_texts};
pub use outcome::{Outcome, outcome};
pub use refine::{fold, fold_and_thin, lines_to_show};
pub use shrunk::{Shrunk, head_and_tail, is_shrunk};
use throughline_base::text::without_escapes;

pub const MAX_OUTPUT_BYTES: usize = 64 * 1024 * 1024;
/// Below this, one read of the full text costs more than shrinking saves.
const MIN_OUTPUT_BYTES: usize = 4000;

/// `None` when the text should pass unchanged: it is dense, short or past the limit, or little would be saved.
pub fn shrink(command: &str, exit_code: Option<i32>, text: &str) -> Option<Shrunk> {
    if !(MIN_OUTPUT_BYTES..=MAX_OUTPUT_BYTES).contains(&text.len()) {
        return None;
    }
    let prints = command::prints(command);
    if prints == Prints::WhatWasAskedFor {
        return None;
    }
    let plain = without_escapes(text);
    let shrunk = match json::shrink_document(&plain) {
        Some(shrunk) => shrunk,
        None => {
            let lines = lines::read(&plain)?;
            Shrunk::of_lines(&lines, choose(&lines, prints, exit_code)?, json::shrink_line)
        }
    };
    // A small saving is not worth the chance that something mattered.
    (shrunk.longest_len() <= text.len() / 5 * 4).then(|| shrunk.exited(exit_code))
}

#[cfg(test)]
mod tests;
