//! Output as a list of lines, each with what can be told from the line alone.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use super::signal::{self, Signal};

/// Bounds memory where lines are only a byte or two long.
const MAX_LINES: usize = 4_000_000;
/// What a line is, its start tells.
const EXAMINED_BYTES: usize = 1000;

pub struct Line<'a> {
    pub text: &'a str,
    /// Where it is in the full text, from 1. The redraws of a progress bar share a number.
    pub number: u32,
    /// How many times it stands here in a row.
    pub times: u32,
    /// The length of the time stamp or other prefix.
    prefix: u16,
    pub indent: u16,
    pub signal: Signal,
    /// It starts an entry of a log: it has a level, such as `INFO`.
    pub logged: bool,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, number: u32, is_redrawn: bool) -> Self {
        let start = examined(text);
        let prefix = PREFIX.find(start).map_or(0, |found| found.end());
        let body = start[prefix..].trim();
        let logged = signal::is_log_entry(body, prefix > 0);
        let margin = start[prefix..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
        let indent = if logged { 0 } else { margin.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum() };
        let signal = match signal::of(body, logged) {
            Signal::Plain if body.starts_with('{') && signal::reports_failure(text) => Signal::Failure,
            Signal::Plain if is_redrawn => Signal::Progress,
            signal => signal,
        };
        Line { text, number, times: 1, prefix: prefix as u16, indent, signal, logged }
    }

    /// The start of the line, without prefix and margin.
    pub fn body(&self) -> &'a str {
        examined(self.text)[self.prefix as usize..].trim()
    }

    pub fn is_blank(&self) -> bool {
        self.signal == Signal::Blank
    }

    pub fn is_stamped(&self) -> bool {
        self.prefix > 0
    }
}

fn examined(text: &str) -> &str {
    &text[..text.floor_char_boundary(EXAMINED_BYTES)]
}

/// A container's name, a build step's clock or pytest's `INTERNALERROR>`; or a time stamp, in CI after job and step.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?: [a-z][a-z0-9_.-]*[-_][0-9]+ \x20+ \| \x20? | \#[0-9]+ \x20 [0-9]+\.[0-9]+ \x20 | INTERNALERROR>\x20? )?
        (?: (?: [^\t]+ \t [^\t]+ \t )?
            \[? (?: [0-9]{2,4} [-/年] [0-9]{1,2} [-/月] [0-9]{1,4} 日? [T\x20] | [A-Z][a-z]{2} \x20+ [0-9]{1,2} (?:,\x20[0-9]{4})? \x20 )?
            [0-9]{1,2}:[0-9]{2}:[0-9]{2} (?:[.,][0-9]+)? (?: Z | \x20?[+-][0-9]{2}:?[0-9]{2} )? \]? \x20? )?",
    )
});

/// `None` if there are too many. A carriage return ends a line too, so that progress folds like any other repeat.
pub fn read(text: &str) -> Option<Vec<Line<'_>>> {
    let mut lines: Vec<Line> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.trim_matches('\r');
        for drawn in line.split('\r').filter(|drawn| !drawn.is_empty() || line.is_empty()) {
            match lines.last_mut() {
                Some(last) if last.text == drawn => last.times += 1,
                _ => lines.push(Line::new(drawn, number, drawn.len() < line.len())),
            }
            if lines.len() > MAX_LINES {
                return None;
            }
        }
    }
    Some(lines)
}

/// For each line, the nearest one above it that is indented less. Quoted source hangs from the line that quotes it.
pub fn parents(lines: &[Line]) -> Vec<Option<u32>> {
    let mut open: Vec<u32> = Vec::new();
    let mut parents = Vec::with_capacity(lines.len());
    for (line, at) in lines.iter().zip(0..) {
        let hangs = matches!(line.signal, Signal::Blank | Signal::Excerpt);
        while !hangs && open.pop_if(|top| lines[*top as usize].indent >= line.indent).is_some() {}
        parents.push(open.last().copied());
        if !hangs && line.signal != Signal::Status {
            open.push(at);
        }
    }
    parents
}

/// The end of the block that the line at `head` starts: what is indented under it, or quoted by it.
pub fn block_end(lines: &[Line], head: usize) -> usize {
    let belongs = |line: &&Line| match line.signal {
        Signal::Blank | Signal::Excerpt | Signal::Frame => true,
        Signal::Status | Signal::Start | Signal::Pass => false,
        _ => line.indent > lines[head].indent,
    };
    head + 1 + lines[head + 1..].iter().take_while(belongs).count()
}
