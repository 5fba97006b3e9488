//! How a run ended, in a few of its own lines.

use throughline_base::text::{clip, one_line, without_escapes};

use super::lines;
use super::signal::{self, Signal};

/// Failures are summed up at the end, so that is the part of a long output to read.
const MAX_READ_BYTES: usize = 256 * 1024;
const MAX_LINE_CHARS: usize = 180;
/// From each end: the first failure is usually the cause, and the last lines name the failed tests.
const LINES_FROM_EACH_END: usize = 3;

#[derive(Default)]
pub struct Outcome {
    /// The most telling of the lines that report a failure.
    pub failures: Vec<String>,
    pub reports_a_pass: bool,
    /// For a failure that no line words as one.
    pub last_lines: Vec<String>,
}

pub fn outcome(output: &str) -> Outcome {
    let plain = without_escapes(&output[output.ceil_char_boundary(output.len().saturating_sub(MAX_READ_BYTES))..]);
    let lines = lines::read(&plain).unwrap_or_default();
    let shown = |body: &str| clip(&one_line(body.trim_matches(['=', '_', '*', ' '])), MAX_LINE_CHARS).into_owned();
    let mut outcome = Outcome::default();
    for line in &lines {
        outcome.reports_a_pass |= line.signal == Signal::Pass || signal::is_total(line.body());
        // Passing tests log errors too.
        if line.signal == Signal::Failure && !line.logged {
            let text = shown(line.body());
            if !outcome.failures.iter().rev().take(50).any(|known| *known == text) {
                outcome.failures.push(text);
            }
        }
    }
    // A bare heading such as `FAILURES` says nothing that the others do not.
    if outcome.failures.iter().any(|line| line.contains(' ')) {
        outcome.failures.retain(|line| line.contains(' '));
    }
    if outcome.failures.len() > 2 * LINES_FROM_EACH_END {
        outcome.failures.drain(LINES_FROM_EACH_END..outcome.failures.len() - LINES_FROM_EACH_END);
    }
    let telling = lines.iter().rev().filter(|line| !matches!(line.signal, Signal::Blank | Signal::Status));
    outcome.last_lines = telling.take(LINES_FROM_EACH_END).map(|line| shown(line.body())).collect();
    outcome.last_lines.reverse();
    outcome
}
