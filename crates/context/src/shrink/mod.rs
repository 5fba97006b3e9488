//! Shortens the output of tests, builds, linters and installs, and logs. No model is asked, and nothing is reworded.
//!
//! `command` says what must pass whole. `lines` reads the rest, each line with its `signal` and `template`, and
//! `entries` groups them. `select` then keeps everything that it has no reason to fold, such as being among the `repeats`.

mod command;
mod entries;
mod full_text;
mod json;
mod lines;
mod outcome;
mod outliers;
mod refine;
mod repeats;
mod select;
mod shrunk;
mod signal;
mod stack;
mod template;

use command::Prints;
pub use command::{applies, is_chosen};
pub use full_text::{FOLDER as FULL_TEXT_FOLDER, folder as full_text_folder, keep_full_text, remove_old_full_texts};
pub use outcome::{Outcome, outcome};
pub use refine::{fold, lines_to_show};
pub use shrunk::{Shrunk, head_and_tail, note_in};
use throughline_base::text::without_escapes;

pub const MAX_OUTPUT_BYTES: usize = 64 * 1024 * 1024;
/// Below this, one read of the full text costs more than shrinking saves.
const MIN_OUTPUT_BYTES: usize = 4000;

/// `None` when the text should pass unchanged: it is no run or log, it is short or past the limit, or little would be saved.
pub fn shrink(command: &str, exit_code: Option<i32>, text: &str) -> Option<Shrunk> {
    if !(MIN_OUTPUT_BYTES..=MAX_OUTPUT_BYTES).contains(&text.len()) {
        return None;
    }
    let prints = command::prints(command);
    if prints == Prints::WhatWasAskedFor {
        return None;
    }
    let plain = without_escapes(text);
    let shrunk = match json::shrink(&plain) {
        Some(report) if prints == Prints::Run => report,
        // Most likely the result of a query.
        Some(_) => return None,
        None => {
            let lines = lines::read(&plain)?;
            Shrunk::of_lines(&lines, select::select(&lines, prints, exit_code)?)
        }
    };
    // A small saving is not worth the chance that something mattered.
    (shrunk.longest_len() <= text.len() / 5 * 4).then(|| shrunk.of_result(text, exit_code))
}

#[cfg(test)]
mod tests;
