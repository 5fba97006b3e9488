//! Chooses the lines to keep: all but passing tests, repeats, the frames of libraries, and an excess of chatter.

use rustc_hash::FxHashSet;

use super::command::Prints;
use super::entries::{self, Class, Entry};
use super::lines::{self, Line};
use super::signal::{self, Signal};
use super::{repeats, stack, template};

/// In a run without errors the last passing tests are shown, since a new test mostly stands at the end of its file.
const LAST_PASSES: usize = 8;
/// Of one diagnostic. A C++ compiler lists every overload that it tried.
const MAX_DIAGNOSTIC_LINES: usize = 30;
/// Enough to say where it arose. pytest names every test that met a warning.
const MAX_LINES_ABOVE_DIAGNOSTIC: usize = 2;
const LEAD_UP_LINES: usize = 6;
/// Lines this close to an error or to either end are never crowded out. The others share an allowance.
const CLOSE_LINES: usize = 20;
const FAR_BYTES_OF_FAILED_RUN: usize = 8000;
const FAR_BYTES: usize = 24_000;

/// `None` if this is neither a run nor a log.
pub fn select(lines: &[Line], prints: Prints, exit_code: Option<i32>) -> Option<Vec<bool>> {
    if prints == Prints::WhatWasAskedFor || (prints == Prints::Unknown && !looks_like_a_run_or_log(lines)) {
        return None;
    }
    let mut entries = entries::split(lines);
    // When a run fails and no line says why, any line may be the reason, and a warning most likely.
    let has_errors = entries.iter().any(Entry::is_error);
    let failed = exit_code.is_some_and(|code| code != 0);
    let is_unexplained = failed && !has_errors;
    for entry in entries.iter_mut().filter(|entry| is_unexplained && entry.class == Class::Warning) {
        entry.class = Class::Finding;
    }
    let is_all_run = prints == Prints::Run && !is_unexplained;
    let mut is_repeat = repeats::find(lines, &entries, is_all_run);
    let passes = (0..entries.len()).rev().filter(|at| entries[*at].class == Class::Pass);
    passes.take(if has_errors { 0 } else { LAST_PASSES }).for_each(|at| is_repeat[at] = false);

    let (mut keep, mut quoted) = (vec![false; lines.len()], FxHashSet::default());
    for (entry, _) in entries.iter().zip(is_repeat).filter(|(_, is_repeat)| !is_repeat) {
        let (start, end) = (entry.lines.start, entry.lines.end);
        match entry.class {
            // A linter's message says it all, while a compiler explains itself in the source that it quotes.
            Class::Finding if lines[start].signal == Signal::Plain && !quoted.insert(template::of(&lines[start])) => {
                keep[start..end.min(start + 1 + usize::from(!signal::is_finding(lines[start].body())))].fill(true);
            }
            Class::Warning | Class::Finding => {
                let shown_above = (entry.head - start).min(MAX_LINES_ABOVE_DIAGNOSTIC);
                keep[entry.head - shown_above..end.min(entry.head + MAX_DIAGNOSTIC_LINES)].fill(true);
            }
            // These go with the line above them.
            Class::Single if matches!(lines[start].signal, Signal::Blank | Signal::Frame | Signal::Excerpt) => {
                keep[start] = start == 0 || keep[start - 1];
            }
            _ => keep[start..end].fill(true),
        }
        if matches!(entry.class, Class::Failure | Class::LoggedError) {
            keep[lead_up(lines, start)..start].fill(true);
        }
    }
    if is_all_run {
        limit_far_lines(lines, &entries, if failed { FAR_BYTES_OF_FAILED_RUN } else { FAR_BYTES }, &mut keep);
    }
    stack::thin(lines, &mut keep);
    keep_headings(lines, &mut keep);
    Some(keep)
}

/// Where the lines begin that lead up to a failure: its paragraph if that has just begun, or else the line before it.
fn lead_up(lines: &[Line], failure: usize) -> usize {
    let is_lead = |at: &usize| !lines[*at].is_blank() && lines[*at].signal != Signal::Failure;
    let first = (0..failure).rev().take(LEAD_UP_LINES).take_while(is_lead).last().unwrap_or(failure);
    if first > 0 && lines[first - 1].is_blank() {
        return first;
    }
    let is_told = |at: &usize| matches!(lines[*at].signal, Signal::Plain | Signal::Progress);
    failure.checked_sub(1).filter(is_told).unwrap_or(failure)
}

/// A host cuts the middle out of a long result, so chatter that never repeats must not crowd out the errors.
fn limit_far_lines(lines: &[Line], entries: &[Entry], mut allowance: usize, keep: &mut [bool]) {
    let errors = entries.iter().filter(|entry| entry.is_error()).flat_map(|entry| [entry.head, entry.lines.end]);
    let marks: Vec<usize> = [0].into_iter().chain(errors).chain([lines.len()]).collect();
    let mut far = Vec::new();
    for at in entries.iter().filter(|entry| entry.class == Class::Single && keep[entry.head]).map(|entry| entry.head) {
        let next = marks.partition_point(|mark| *mark <= at);
        let (line, distance) = (&lines[at], (at - marks[next - 1]).min(marks[next] - at));
        let is_chatter =
            line.signal == Signal::Progress || (line.signal == Signal::Plain && !repeats::is_data(line.body()));
        if is_chatter && distance > CLOSE_LINES {
            far.push((!signal::hints_at_trouble(line.body()), distance, at));
        }
    }
    far.sort_unstable();
    for (_, _, at) in far {
        allowance = allowance.saturating_sub(lines[at].text.len());
        keep[at] = allowance > 0;
    }
}

/// For a program that we do not know. A table may have dates or ticks too, but no levels and no count of tests.
fn looks_like_a_run_or_log(lines: &[Line]) -> bool {
    let has_total = lines.iter().any(|line| signal::is_total(line.body()));
    let is_telling = |line: &&Line| match line.signal {
        Signal::Pass => has_total,
        Signal::Warning | Signal::Failure if signal::LOCATION.is_match(line.body()) => true,
        _ => line.logged && (line.is_stamped() || line.body().starts_with(['{', 't'])),
    };
    lines.iter().filter(is_telling).count() * 10 >= lines.len()
}

/// A kept line must not seem to stand under another file's or test's name.
fn keep_headings(lines: &[Line], keep: &mut [bool]) {
    let is_told = |keep: &[bool], at: usize| keep.get(at) == Some(&true) && !lines[at].is_blank();
    for at in (0..lines.len()).rev().filter(|at| lines[*at].signal == Signal::Start) {
        keep[at] = is_told(keep, at + 1) && lines[at + 1].signal != Signal::Start;
    }
    for (at, parent) in lines::parents(lines).into_iter().enumerate().rev() {
        if let Some(parent) = parent.filter(|_| is_told(keep, at)) {
            keep[parent as usize] = true;
        }
    }
}
