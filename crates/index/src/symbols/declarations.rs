//! Parses a file whole, or else block by block.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use super::language::Language;
use super::outline::Found;
use super::parser::parse;
use super::{preprocess, recover, walk};

/// Also whether there was time to look everywhere.
pub(super) fn declarations(language: Language, source: &str, allowance: Duration) -> (Vec<Found>, bool) {
    let (text, mut found) = match language {
        Language::C | Language::Cpp => {
            let (text, macros) = preprocess::simplify(source);
            (Cow::Owned(text), macros)
        }
        _ => (Cow::Borrowed(source), Vec::new()),
    };
    let whole = parse(language, &text, Instant::now() + allowance);
    if whole.intact {
        found.extend(whole.found);
        return (found, true);
    }
    let deadline = Instant::now() + allowance;
    let recovered = recover::by_blocks(language, &text, deadline);
    let is_complete = Instant::now() < deadline;
    let guessed = if language.is_script() { walk::parse(language, &text, deadline) } else { whole };
    found.extend(recover::merge(recovered, guessed.found));
    (found, is_complete)
}
