//! Finds each failure's report, and those that only say again what an earlier one said.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{self, Line};
use super::outliers::{Column, MAX_COLUMNS};
use super::signal::{self, LOCATION, Signal};
use super::template::{self, Token, hash};

/// How far a report reaches past its indented block, and how far before its first line.
const REACH_AFTER: usize = 12;
const REACH_BEFORE: usize = 6;

/// Entries of a log that differ only in their numbers, and those that differ in names too.
const SAME_EVENTS: usize = 3;
const SIMILAR_EVENTS: usize = 20;
/// Places for one message of a compiler. After those, the first place in each further file.
const SAME_DIAGNOSTICS: usize = 10;
const FURTHER_FILES: usize = 20;
/// Anything else is a failed test, and each of those is news.
const SIMILAR_FAILURES: usize = 200;

pub struct Failure {
    pub lines: Range<usize>,
    pub is_repeat: bool,
}

/// In order, and not overlapping.
pub fn find(lines: &[Line]) -> Vec<Failure> {
    let mut seen = Seen::default();
    let mut failures = Vec::new();
    let mut last_events = FxHashMap::default();
    let mut columns = FxHashMap::<(u64, usize), Column>::default();
    let mut at = 0;
    while at < lines.len() {
        let head = &lines[at];
        if head.signal != Signal::Failure {
            at += 1;
            continue;
        }
        let end = if head.logged { entry_end(lines, at) } else { lines::block_end(lines, at) };
        let report = &lines[at..end];
        let is_repeat = if head.logged {
            let details = digest(&report[1..], event_detail);
            let event = hash((template::without_numbers(head.body()), details));
            let similar = hash((template::of(head), details, "similar"));
            last_events.insert(similar, failures.len());
            for (place, token) in template::tokens(head.body()).enumerate() {
                if let (Token::Value(value), true) = (token, columns.len() < MAX_COLUMNS) {
                    columns.entry((similar, place)).or_default().add(failures.len(), value);
                }
            }
            seen.count(event) > SAME_EVENTS || seen.count(similar) > SIMILAR_EVENTS
        } else if signal::is_diagnostic(head.body()) {
            seen.repeats_diagnostic(report)
        } else {
            seen.count(digest(report, |line| template::without_numbers(line.body()))) > SIMILAR_FAILURES
        };
        failures.push(Failure { lines: at..end, is_repeat });
        at = end;
    }
    // The last time that something happened says whether it still does.
    let odd_events = columns.values().flat_map(Column::outliers);
    last_events.into_values().chain(odd_events).for_each(|event| failures[event].is_repeat = false);
    failures
}

/// Marks the failures and the lines around them, up to whatever starts something else.
pub fn surroundings(lines: &[Line], failures: &[Failure]) -> Vec<bool> {
    let mut reported = vec![false; lines.len()];
    let goes_on = |at: &usize| !starts_something_else(&lines[*at]);
    for Failure { lines: report, .. } in failures {
        let before = (0..report.start).rev().take(REACH_BEFORE).take_while(goes_on);
        let after = (report.end..lines.len()).take(REACH_AFTER).take_while(goes_on);
        before.chain(report.clone()).chain(after).for_each(|at| reported[at] = true);
    }
    reported
}

fn starts_something_else(line: &Line) -> bool {
    line.logged || matches!(line.signal, Signal::Pass | Signal::Warning | Signal::Status)
}

/// An entry of a log goes on through its stack traces, whose first and last lines are not indented.
fn entry_end(lines: &[Line], head: usize) -> usize {
    let belongs = |line: &&Line| {
        !starts_something_else(line)
            && (line.indent > 0 || line.signal != Signal::Plain || line.body().starts_with("During"))
    };
    head + 1 + lines[head + 1..].iter().take_while(belongs).count()
}

fn event_detail(line: &Line) -> u64 {
    if line.signal == Signal::Frame { hash(line.body()) } else { template::without_numbers(line.body()) }
}

fn digest(lines: &[Line], of: impl Fn(&Line) -> u64) -> u64 {
    lines.iter().filter(|line| !line.is_blank()).fold(0, |so_far, line| hash((so_far, of(line))))
}

#[derive(Default)]
struct Seen {
    counts: FxHashMap<u64, usize>,
    files: FxHashSet<u64>,
}

impl Seen {
    fn count(&mut self, key: u64) -> usize {
        *self.counts.entry(key).and_modify(|count| *count += 1).or_insert(1)
    }

    fn repeats_diagnostic(&mut self, report: &[Line]) -> bool {
        // The heading of two different errors is often the same, as in "mismatched types".
        let explanation = digest(&report[1..], |line| match line.body() {
            quoted if quoted.starts_with(|c: char| c.is_ascii_digit() || c == '-') => 0,
            said => template::without_numbers(said),
        });
        let message = hash((LOCATION.replace(report[0].body(), ""), explanation));
        let place = report.iter().take(2).find_map(|line| LOCATION.find(line.body()));
        let file = place.map(|place| place.as_str().trim_end_matches(|c: char| !c.is_alphabetic()));
        let is_new_file = self.files.insert(hash((message, file)));
        let is_news = self.count(message) <= SAME_DIAGNOSTICS
            || (is_new_file && self.count(hash((message, "files"))) <= FURTHER_FILES);
        !is_news || self.count(template::of(&report[0])) > SIMILAR_FAILURES
    }
}
