//! Groups lines into entries, which are kept or folded as one, so that a message is never parted from its location.

use std::ops::Range;

use super::lines::{self, Line};
use super::signal::{self, LOCATION, Signal};

/// What is indented under a failure past this many lines, such as a whole build log, is judged like any other output.
const MAX_REPORT_LINES: usize = 60;
/// pytest names up to this many tests above one warning.
const MAX_HEADING_LINES: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Pass,
    Warning,
    /// An error from a compiler or a linter.
    Finding,
    LoggedError,
    /// A failed test, or any other failure.
    Failure,
    /// One line that is none of these.
    Single,
}

pub struct Entry {
    pub lines: Range<usize>,
    /// The line with the message.
    pub head: usize,
    pub class: Class,
}

impl Entry {
    pub fn is_error(&self) -> bool {
        matches!(self.class, Class::Finding | Class::LoggedError | Class::Failure)
    }
}

/// In order, and covering every line.
pub fn split(lines: &[Line]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut head = 0;
    while head < lines.len() {
        let class = class_of(lines, head);
        let is_detail = |line: &&Line| line.signal == Signal::Plain && line.indent > lines[head].indent;
        let end = match class {
            // TAP describes each test in a block of YAML.
            Class::Pass if lines.get(head + 1).is_some_and(|line| line.body() == "---") => {
                head + 1 + lines[head + 1..].iter().take_while(is_detail).count()
            }
            Class::Pass | Class::Single => head + 1,
            Class::Warning | Class::Finding => diagnostic_end(lines, head),
            Class::LoggedError => head + 1 + lines[head + 1..].iter().take_while(|line| is_of_trace(line)).count(),
            Class::Failure => lines::block_end(&lines[..lines.len().min(head + MAX_REPORT_LINES)], head),
        };
        let headings = if class == Class::Warning { headings_above(lines, &entries, head) } else { 0 };
        entries.truncate(entries.len() - headings);
        entries.push(Entry { lines: head - headings..end, head, class });
        head = end;
    }
    entries
}

fn class_of(lines: &[Line], at: usize) -> Class {
    let line = &lines[at];
    let is_located_below = |below: &Line| below.signal == Signal::Excerpt && LOCATION.is_match(below.body());
    let is_finding = || signal::is_finding(line.body()) || lines.get(at + 1).is_some_and(is_located_below);
    match line.signal {
        Signal::Pass => Class::Pass,
        Signal::Warning => Class::Warning,
        Signal::Failure if line.logged => Class::LoggedError,
        Signal::Failure if signal::is_diagnostic(line.body()) => Class::Finding,
        Signal::Failure => Class::Failure,
        // Many linters give no severity.
        Signal::Plain | Signal::Progress if !line.logged && is_finding() => Class::Finding,
        _ => Class::Single,
    }
}

/// Where the finding that starts at this line is, if one does.
pub fn place_of_finding<'a>(lines: &[Line<'a>], at: usize) -> Option<&'a str> {
    if class_of(lines, at) != Class::Finding {
        return None;
    }
    lines[at..].iter().take(2).find_map(|line| Some(LOCATION.find(line.body())?.as_str().trim()))
}

/// A diagnostic goes on through the source that it quotes and the notes on it, but never takes in another error.
fn diagnostic_end(lines: &[Line], head: usize) -> usize {
    let is_error = |at: &usize| lines[*at].signal == Signal::Failure;
    let mut part = head;
    loop {
        let end = lines::block_end(lines, part);
        match (part + 1..end).find(is_error) {
            Some(error) => return error,
            None if lines.get(end).is_some_and(|line| signal::is_remark(line.body())) => {
                // What a remark announces with a colon stands on the next line.
                part = (end + usize::from(lines[end].body().ends_with(':'))).min(lines.len() - 1);
            }
            None => return end,
        }
    }
}

/// The first and last lines of a stack trace are not indented.
fn is_of_trace(line: &Line) -> bool {
    match line.signal {
        _ if line.logged => false,
        Signal::Pass | Signal::Warning | Signal::Status => false,
        Signal::Plain | Signal::Progress => line.indent > 0 || line.body().starts_with("During"),
        _ => true,
    }
}

/// How many lines above an indented warning open its paragraph, and so say where it arose.
fn headings_above(lines: &[Line], earlier: &[Entry], head: usize) -> usize {
    let is_heading = |entry: &&Entry| {
        let line = &lines[entry.head];
        entry.class == Class::Single && line.signal == Signal::Plain && line.indent < lines[head].indent
    };
    let headings = earlier.iter().rev().take(MAX_HEADING_LINES).take_while(is_heading).count();
    let opens_paragraph = (head - headings).checked_sub(1).is_some_and(|above| lines[above].is_blank());
    if opens_paragraph { headings } else { 0 }
}
