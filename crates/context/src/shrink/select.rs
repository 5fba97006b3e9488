//! Chooses the lines to keep from the output of a build, a test run or a log.
//!
//! Each step overrules those before it: rare lines and examples of routine ones; warnings; failures; stack traces;
//! the ends of each stream; and last the headings above whatever is kept.

use rustc_hash::FxHashMap;

use super::failures::{self, Failure};
use super::lines::{self, Line};
use super::routine::{self, Rarity};
use super::signal::{self, Signal};
use super::{stack, template};

/// Fewer passing tests than this are not noise.
const MIN_PASSES: usize = 5;
/// Lines kept at either end of a stream, and lines searched for a summary at its close.
const END_LINES: usize = 3;
const CLOSING_LINES: usize = 15;
/// Past these, what is indented under a warning or a failure is judged like any other line.
const WARNING_LINES: usize = 24;
const REPORT_LINES: usize = 200;
/// What is shown of a listing, where no line matters more than another.
const LISTING_BYTES: usize = 2500;
/// Lines of one template in a row that a failure's report may have, such as the items of a diff.
const MAX_RUN_IN_REPORT: usize = 40;
/// Rare lines this close to a failure or to the end are always kept. The others share an allowance.
const CLOSE_LINES: usize = 20;
const FAR_BYTES_OF_FAILED_RUN: usize = 3000;
const FAR_BYTES_OF_LOG: usize = 24_000;
/// What a failed run keeps of the lines that only might say why, when none plainly does.
const SUSPECT_BYTES: usize = 4000;
/// Notes on one diagnostic. A C++ compiler lists every overload that it tried.
const MAX_REMARKS: usize = 6;
/// A failure this close to the start of its paragraph is shown with all of that.
const PARAGRAPH_LINES: usize = 6;

pub fn select(lines: &[Line], failed: bool) -> Vec<bool> {
    let failures = failures::find(lines);
    let reported = failures::surroundings(lines, &failures);
    let rarity = routine::rarity(lines, &reported, failures.len(), failed);
    let mut selection = Selection { lines, parents: lines::parents(lines), keep: vec![false; lines.len()] };
    selection.rare_lines(&rarity);
    if !failures.is_empty() {
        selection.limit_far_lines(&failures, if failed { FAR_BYTES_OF_FAILED_RUN } else { FAR_BYTES_OF_LOG });
    } else if failed {
        selection.suspects();
    }
    selection.warnings(if failed && !failures.is_empty() { 2 } else { 6 });
    failures.iter().for_each(|failure| selection.failure(failure));
    selection.remarks();
    selection.stack_traces(&failures);
    selection.ends(&rarity);
    if !failed && is_listing(lines) {
        selection.keep[..lines_within(lines, LISTING_BYTES)].fill(true);
    }
    selection.compared_values();
    selection.headings();
    selection.keep
}

/// For a history, which starts with what is newest: its first entries, whole.
pub fn newest(lines: &[Line]) -> Vec<bool> {
    let least = lines_within(lines, LISTING_BYTES);
    let opening = |line: &Line| template::tokens(line.body()).next().map(|token| token.word().map(template::hash));
    let starts_entry = |line: &Line| line.indent == 0 && opening(line) == opening(&lines[0]);
    let mut starts = (0..lines.len()).filter(|at| starts_entry(&lines[*at])).skip(5);
    let end = starts.find(|at| *at >= least).unwrap_or(lines.len());
    lines.iter().enumerate().map(|(at, line)| at < end || line.signal == Signal::Status).collect()
}

fn lines_within(lines: &[Line], mut bytes: usize) -> usize {
    lines.iter().take_while(|line| bytes.checked_sub(line.text.len() + 1).map(|left| bytes = left).is_some()).count()
}

fn is_listing(lines: &[Line]) -> bool {
    let tells_of_a_run =
        |line: &&Line| line.logged || line.is_stamped() || matches!(line.signal, Signal::Pass | Signal::Warning);
    lines.iter().filter(tells_of_a_run).count() * 20 < lines.len()
}

struct Selection<'a> {
    lines: &'a [Line<'a>],
    parents: Vec<Option<u32>>,
    keep: Vec<bool>,
}

impl Selection<'_> {
    fn parent(&self, at: usize) -> Option<usize> {
        self.parents[at].map(|parent| parent as usize)
    }

    fn rare_lines(&mut self, rarity: &[Rarity]) {
        let few_passes = self.lines.iter().filter(|line| line.signal == Signal::Pass).count() < MIN_PASSES;
        let (mut shown_a_pass, mut follows_noise) = (false, false);
        for (at, line) in self.lines.iter().enumerate() {
            let parent = self.parent(at);
            self.keep[at] = match (line.signal, rarity[at]) {
                (Signal::Pass, _) => !std::mem::replace(&mut shown_a_pass, true) || few_passes,
                (Signal::Excerpt, _) => parent.is_none_or(|parent| self.keep[parent]),
                (Signal::Plain, Rarity::Example) => {
                    parent.is_none_or(|parent| self.lines[parent].signal != Signal::Pass)
                }
                // Some runners say where each logged line came from.
                (Signal::Frame, _) => !(follows_noise && line.body().starts_with("at ")),
                (Signal::Plain, Rarity::Rare) => true,
                _ => false,
            };
            if !line.is_blank() {
                follows_noise = !self.keep[at] && matches!(line.signal, Signal::Plain | Signal::Frame);
            }
        }
    }

    /// The lines with a word for trouble, the latest first, each between its neighbours.
    fn suspects(&mut self) {
        let mut allowance = SUSPECT_BYTES;
        for at in (0..self.lines.len()).rev().filter(|at| routine::is_suspect(&self.lines[*at])) {
            for near in at.saturating_sub(1)..self.lines.len().min(at + 2) {
                if !std::mem::replace(&mut self.keep[near], true) {
                    allowance = allowance.saturating_sub(self.lines[near].text.len());
                }
            }
            if allowance == 0 {
                return;
            }
        }
    }

    /// Where the failures are known, unrepeated chatter far from them must not crowd them out.
    fn limit_far_lines(&mut self, failures: &[Failure], mut allowance: usize) {
        let mut by_distance: Vec<(bool, usize, usize)> = Vec::new();
        let mut next = 0;
        for at in (0..self.lines.len()).filter(|at| self.keep[*at]) {
            next += failures[next..].iter().take_while(|failure| failure.lines.end <= at).count();
            let ahead = failures.get(next).map_or(self.lines.len(), |failure| failure.lines.start).saturating_sub(at);
            let distance = next.checked_sub(1).map_or(ahead, |last| ahead.min(at - failures[last].lines.end));
            if distance > CLOSE_LINES {
                by_distance.push((!signal::hints_at_trouble(self.lines[at].body()), distance, at));
            }
        }
        by_distance.sort_unstable();
        for (_, _, at) in by_distance {
            allowance = allowance.saturating_sub(self.lines[at].text.len());
            self.keep[at] = allowance > 0;
        }
    }

    /// The first few of each kind, each with its block.
    fn warnings(&mut self, of_a_kind: usize) {
        let mut kinds = FxHashMap::<u64, usize>::default();
        let mut at = 0;
        while at < self.lines.len() {
            if self.lines[at].signal != Signal::Warning {
                at += 1;
                continue;
            }
            let seen = kinds.entry(template::of(&self.lines[at])).or_default();
            *seen += 1;
            let mut end = lines::block_end(self.lines, at);
            while self.lines.get(end).is_some_and(|line| signal::is_remark(line.body())) {
                end = lines::block_end(self.lines, end);
            }
            self.keep[at..end.min(at + WARNING_LINES)].fill(*seen <= of_a_kind);
            at = end;
        }
    }

    fn failure(&mut self, failure: &Failure) {
        let report = failure.lines.clone();
        if failure.is_repeat {
            return self.keep[report].fill(false);
        }
        let mut at = report.start;
        let is_alike = |a: &Line, b: &Line| a.signal != Signal::Failure && template::of(a) == template::of(b);
        for run in self.lines[report.start..report.end.min(report.start + REPORT_LINES)].chunk_by(is_alike) {
            let ends = if run.len() > MAX_RUN_IN_REPORT { 5 } else { run.len() };
            self.keep[at..at + ends].fill(true);
            at += run.len();
            self.keep[at - ends..at].fill(true);
        }
        for nested in report.clone().filter(|at| self.lines[*at].signal == Signal::Failure).take(REPORT_LINES) {
            self.keep[nested] = true;
        }
        let before = report.start.saturating_sub(PARAGRAPH_LINES)..report.start;
        if let Some(start) = before.rev().find(|at| self.lines[*at].is_blank())
            && self.lines[start..report.start].iter().all(|line| !line.logged && line.signal != Signal::Failure)
        {
            self.keep[start + 1..report.start].fill(true);
        }
        // The line before often says where, and the line after a colon says what.
        let after = self.lines[report.end - 1].body().ends_with([':', '：']).then_some(report.end);
        for beside in report.start.checked_sub(1).into_iter().chain(after) {
            if self.lines.get(beside).is_some_and(|line| line.signal == Signal::Plain) {
                self.keep[beside] = true;
            }
        }
    }

    fn remarks(&mut self) {
        // Without a diagnostic above them, notes are lines like any other.
        let mut remarks = None;
        for (at, line) in self.lines.iter().enumerate() {
            if matches!(line.signal, Signal::Failure | Signal::Warning) {
                remarks = Some(0);
            } else if signal::is_remark(line.body()) {
                remarks = remarks.map(|seen| seen + 1);
                if remarks > Some(MAX_REMARKS) {
                    let quoted = self.lines[at + 1..].iter().take_while(|line| line.signal == Signal::Excerpt);
                    self.keep[at..=at + quoted.count()].fill(false);
                }
            }
        }
    }

    fn stack_traces(&mut self, failures: &[Failure]) {
        let mut in_report = vec![false; self.lines.len()];
        failures.iter().for_each(|failure| in_report[failure.lines.clone()].fill(true));
        let mut seen = FxHashMap::<&str, usize>::default();
        stack::thin(self.lines, |at, matters| {
            let times = seen.entry(self.lines[at].body()).or_default();
            *times += 1;
            self.keep[at] &= matters && (in_report[at] || *times <= 3);
        });
    }

    /// Each stream opens with what is being done and closes with how it went.
    fn ends(&mut self, rarity: &[Rarity]) {
        let mut start = 0;
        for stream in self.lines.split_inclusive(|line| line.signal == Signal::Status) {
            let end = start + stream.len();
            let written = || (start..end).filter(|at| !self.lines[*at].is_blank());
            for at in written().rev().take(CLOSING_LINES) {
                let line = &self.lines[at];
                self.keep[at] |=
                    rarity[at] == Rarity::Rare || (line.signal == Signal::Pass && signal::is_total(line.body()));
            }
            for at in written().take(END_LINES).chain(written().rev().take(END_LINES)) {
                self.keep[at] |= matches!(self.lines[at].signal, Signal::Plain | Signal::Status);
            }
            if let Some(last) = written().rfind(|at| self.lines[*at].signal != Signal::Status) {
                self.keep[last] |= !matches!(self.lines[last].signal, Signal::Excerpt | Signal::Frame);
            }
            start = end;
        }
    }

    /// The value under a kept `Got:` may look like any routine line.
    fn compared_values(&mut self) {
        for (at, line) in self.lines.iter().enumerate().take(self.lines.len().saturating_sub(1)) {
            if self.keep[at] && line.body().ends_with([':', '：']) && signal::is_comparison(line.body()) {
                let below = self.lines[at + 2..].iter().take(MAX_RUN_IN_REPORT);
                let further = below.take_while(|value| value.indent > line.indent).count();
                self.keep[at + 1..at + 2 + further].fill(true);
            }
        }
    }

    /// A kept line must not seem to stand under another file's or test's name.
    fn headings(&mut self) {
        for at in (0..self.lines.len()).rev() {
            if let Some(parent) = self.parent(at).filter(|_| self.keep[at] && !self.lines[at].is_blank()) {
                self.keep[parent] = true;
            }
        }
    }
}
