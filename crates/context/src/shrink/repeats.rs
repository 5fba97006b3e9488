//! Finds the entries that only say again what earlier ones said.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use throughline_base::text::pattern;

use super::entries::{Class, Entry};
use super::lines::Line;
use super::outliers::{Column, MAX_COLUMNS};
use super::signal::{self, LOCATION, Signal};
use super::template::{self, Token, hash};

/// A single line has to come this often before it counts as routine.
const MIN_ROUTINE: usize = 5;
/// How far a failure's report reaches before and past its indented block.
const REACH_BEFORE: usize = 6;
const REACH_AFTER: usize = 12;
/// A paragraph of up to this many lines is a record, whose values matter. Progress does not come in paragraphs.
const MAX_RECORD_LINES: usize = 15;

/// Entries with the same key are alike, and only so many of them are shown.
#[derive(Clone, Copy)]
struct Kind {
    key: u64,
    shown: usize,
}

/// For each entry, whether it is a repeat. Without `is_all_run`, a line that is not plainly noise never is.
pub fn find(lines: &[Line], entries: &[Entry], is_all_run: bool) -> Vec<bool> {
    let (reported, in_record) = (near_failures(lines, entries), in_records(lines));
    let kinds_of = |entry: &Entry| match (entry.class, &lines[entry.head]) {
        (Class::Pass, line) if !signal::is_total(line.body()) => of_pass(line),
        (Class::Single, line) if line.logged && line.body().contains("DEBUG") => of_event(line, 1, 20),
        (Class::Single, line) if line.logged || line.is_stamped() => of_event(line, 2, 20),
        (Class::Single, line) if line.signal == Signal::Progress => of_event(line, 1, 4),
        (Class::Single, line) if line.signal == Signal::Plain && is_all_run && !reported[entry.head] => {
            match is_data(line.body()) {
                true => [Some(Kind { key: hash(line.text), shown: 2 }), None],
                false if in_record[entry.head] => [None; 2],
                false => [Some(Kind { key: template::of(line), shown: 2 }), None],
            }
        }
        _ => of_message(entry.class, &lines[entry.head..entry.lines.end]),
    };
    let kinds: Vec<[Option<Kind>; 2]> = entries.iter().map(kinds_of).collect();
    let mut totals = FxHashMap::<u64, usize>::default();
    kinds.iter().flatten().flatten().for_each(|kind| *totals.entry(kind.key).or_default() += 1);

    let mut is_repeat = vec![false; entries.len()];
    let (mut seen, mut last) = (FxHashMap::<u64, usize>::default(), FxHashMap::default());
    let mut columns = FxHashMap::<(u64, usize), Column>::default();
    for (at, (entry, kinds)) in entries.iter().zip(&kinds).enumerate() {
        let is_event = matches!(entry.class, Class::Single | Class::LoggedError);
        // The wider kind counts only what the narrower one lets through, so that one common line cannot use it up.
        for Kind { key, shown } in kinds.iter().flatten().filter(|kind| !is_event || totals[&kind.key] >= MIN_ROUTINE) {
            let times = seen.entry(*key).or_default();
            *times += 1;
            if *times > *shown {
                is_repeat[at] = true;
                last.extend(is_event.then_some((*key, at)));
                break;
            }
        }
        let Some(kind) = kinds[0].filter(|kind| is_event && totals[&kind.key] >= MIN_ROUTINE) else { continue };
        for (place, token) in template::tokens(lines[entry.head].body()).enumerate() {
            if let (Token::Value(value), true) = (token, columns.len() < MAX_COLUMNS) {
                columns.entry((kind.key, place)).or_default().add(at, value);
            }
        }
    }
    // The last time that something happened says whether it still does.
    last.into_values().chain(columns.values().flat_map(Column::outliers)).for_each(|at| is_repeat[at] = false);
    is_repeat
}

/// One passing test stands for those of its file, and a few files for all.
fn of_pass(line: &Line) -> [Option<Kind>; 2] {
    let file = line.body().split_once("::").map(|(file, _)| file).filter(|file| file.contains('.'));
    [Some(Kind { key: hash(file), shown: 1 }), Some(Kind { key: hash("passed"), shown: 4 })]
}

/// A line of a log or of progress is like those with its template, and more loosely like those that open as it does.
fn of_event(line: &Line, opening_words: usize, shown_loosely: usize) -> [Option<Kind>; 2] {
    let words = template::tokens(line.body()).filter_map(Token::word).take(opening_words);
    let is_troubled = signal::hints_at_trouble(line.body());
    let key = words.fold(hash((is_troubled, "opening")), |so_far, word| hash((so_far, word)));
    let opening = Kind { key, shown: if is_troubled { 20 } else { shown_loosely } };
    [Some(Kind { key: template::of(line), shown: 2 }), Some(opening)]
}

/// A message is like those that differ only in place and numbers, and more loosely like those that differ in names.
fn of_message(class: Class, report: &[Line]) -> [Option<Kind>; 2] {
    let (shown, shown_loosely) = match class {
        Class::Pass | Class::Single => return [None; 2],
        Class::Warning => (2, 3),
        Class::LoggedError => (3, 20),
        Class::Finding => (10, 200),
        Class::Failure => (200, usize::MAX),
    };
    // Two different errors often have one heading, as in "mismatched types", so what explains it counts too.
    let explains = |line: &&Line| match (class, line.signal) {
        (Class::Warning, _) | (_, Signal::Blank) => false,
        (_, Signal::Excerpt) => line.body().starts_with(['|', '=']) && line.body().contains(char::is_alphabetic),
        _ => class != Class::Finding,
    };
    let explanation = report[1..].iter().filter(explains).fold(0, |so_far, line| match line.signal {
        Signal::Frame => hash((so_far, line.body())),
        _ => hash((so_far, template::without_numbers(line.body()))),
    });
    let message = template::without_numbers(&LOCATION.replace(report[0].body(), ""));
    let same = Kind { key: hash((message, explanation)), shown };
    let alike = Kind { key: hash((template::of(&report[0]), explanation, "loosely")), shown: shown_loosely };
    [Some(same), Some(alike)]
}

/// An item of a list, a row of a table, a line of a diff or plan, or one side of a comparison.
pub fn is_data(body: &str) -> bool {
    static DATA: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^[^\s"]+$|^(?:[-+~]|-/\+|\+/-|<=)\s|^# \S+ (?:will|must) |\S(?:\s{2,}|\t| [|│] )\S.*(?:\s{2,}|\t| [|│] )\S"#,
        )
    });
    DATA.is_match(body) || signal::is_comparison(body)
}

/// Marks the errors and the lines around them, up to whatever starts something else.
pub fn near_failures(lines: &[Line], entries: &[Entry]) -> Vec<bool> {
    let mut reported = vec![false; lines.len()];
    let goes_on = |at: &usize| {
        !lines[*at].logged && !matches!(lines[*at].signal, Signal::Pass | Signal::Warning | Signal::Status)
    };
    for Entry { lines: report, .. } in entries.iter().filter(|entry| entry.is_error()) {
        let before = (0..report.start).rev().take(REACH_BEFORE).take_while(goes_on);
        let after = (report.end..lines.len()).take(REACH_AFTER).take_while(goes_on);
        before.chain(report.clone()).chain(after).for_each(|at| reported[at] = true);
    }
    reported
}

fn in_records(lines: &[Line]) -> Vec<bool> {
    let is_record = |paragraph: &[Line]| paragraph.len() <= MAX_RECORD_LINES && paragraph[0].signal != Signal::Start;
    let paragraphs = lines.split_inclusive(Line::is_blank);
    paragraphs.flat_map(|paragraph| std::iter::repeat_n(is_record(paragraph), paragraph.len())).collect()
}
