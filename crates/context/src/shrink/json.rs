//! Folds the routine members of long JSON. What stays is the original text, cut only between members.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use throughline_base::text::count;

use super::outliers::{Column, MAX_COLUMNS};
use super::shrunk::Shrunk;
use super::signal::reports_failure;
use super::template::hash;

/// Each level is one more pass over the text, and one more call on the stack. What lies deeper stays whole.
const MAX_DEPTH: usize = 8;
const MIN_LIST_BYTES: usize = 600;
/// An object with this many members is a table and not a record.
const MIN_TABLE_MEMBERS: usize = 40;

const MAX_FAILURES_IN_LIST: usize = 200;
/// What is shown of a list when nothing in the text has failed.
const LISTING_BYTES: usize = 2000;

/// For one JSON value that spans lines, with the host's lines after it. `None` for any other text.
pub fn shrink_document(text: &str) -> Option<Shrunk> {
    let (value, rest) = leading_value(text)?;
    let rest = rest.trim();
    (value.trim().contains('\n') && rest.len() < 2000).then(|| {
        let (kept, folded) = fold(value.trim());
        Shrunk::new(format!("{kept}\n{rest}").replace("\r\n", "\n"), 0, folded)
    })
}

/// The line with markers in it, and the number of members that went. `None` unless it is long JSON.
pub fn shrink_line(line: &str) -> Option<(String, usize)> {
    let (_, rest) = leading_value(line).filter(|_| line.len() >= 4 * MIN_LIST_BYTES)?;
    rest.trim().is_empty().then(|| fold(line.trim()))
}

fn leading_value(text: &str) -> Option<(&str, &str)> {
    text.trim_start().starts_with(['{', '[']).then_some(())?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(text.split_at(values.byte_offset()))
}

fn fold(text: &str) -> (String, usize) {
    let mut folder = Folder { text, has_failure: reports_failure(text), cuts: Vec::new() };
    folder.visit(0..text.len(), 0);
    let (mut kept, mut from, mut folded) = (String::new(), 0, 0);
    for (cut, members) in folder.cuts {
        kept += text[from..cut.start].trim_end();
        kept += &format!("\n[… {} folded]\n", count(members, "JSON member"));
        let after = text[cut.end..].trim_start_matches([' ', '\t', '\r', '\n']);
        let after = after.strip_prefix(',').unwrap_or(&text[cut.end..]);
        from = text.len() - after.trim_start_matches(['\r', '\n']).len();
        folded += members;
    }
    (kept + &text[from..], folded)
}

struct Folder<'a> {
    text: &'a str,
    has_failure: bool,
    /// In order, each with the number of members in it.
    cuts: Vec<(Range<usize>, usize)>,
}

impl Folder<'_> {
    fn visit(&mut self, value: Range<usize>, depth: usize) {
        if depth == MAX_DEPTH || value.len() < MIN_LIST_BYTES {
            return;
        }
        let members = || members(self.text, value.clone());
        let is_list = self.text[value.clone()].starts_with('[') || members().nth(MIN_TABLE_MEMBERS).is_some();
        let keep = if is_list { self.choose(value.clone()) } else { Vec::new() };
        let mut cut: Option<(Range<usize>, usize)> = None;
        for (at, member) in members().enumerate() {
            if keep.get(at) == Some(&false) {
                let (range, members) = cut.get_or_insert((member.whole.clone(), 0));
                (range.end, *members) = (member.whole.end, *members + 1);
            } else {
                self.cut(cut.take());
                let key = self.text[member.whole.start..member.value.start].trim_start_matches('"');
                if !["expected", "actual", "diff"].iter().any(|compared| key.starts_with(compared)) {
                    self.visit(member.value, depth + 1);
                }
            }
        }
        self.cut(cut);
    }

    fn cut(&mut self, cut: Option<(Range<usize>, usize)>) {
        self.cuts.extend(cut.filter(|(range, _)| range.len() > 60));
    }

    /// The first members, those that failed, the first of each shape, and those with an odd value.
    fn choose(&self, list: Range<usize>) -> Vec<bool> {
        let text = self.text;
        // A list of strings may be the lines of a message.
        let is_of_scalars = members(text, list.clone()).all(|member| !text[member.value].starts_with(['{', '[']));
        let opening_bytes = if self.has_failure && !is_of_scalars { 0 } else { LISTING_BYTES };
        let mut shapes = FxHashMap::<u64, usize>::default();
        let mut columns = FxHashMap::<&str, Column>::default();
        let (mut keep, mut failures) = (Vec::new(), 0);
        for (at, member) in members(text, list.clone()).enumerate() {
            let mut shape = hash(text[member.value.clone()].starts_with(['{', '[']));
            for field in members(text, member.value.clone()).filter(|field| field.whole != field.value) {
                let (key, value) = (&text[field.whole.start..field.value.start], &text[field.value]);
                shape = hash((shape, key));
                if !value.starts_with(['{', '[']) && columns.len() < MAX_COLUMNS {
                    columns.entry(key).or_default().add(at, value);
                }
            }
            let is_new_shape = shapes.len() < 12 && *shapes.entry(shape).or_insert(at) == at;
            let failed = self.has_failure && reports_failure(&text[member.whole.clone()]);
            failures += usize::from(failed);
            let opens = member.whole.start - list.start < opening_bytes || (at < 3 && !self.has_failure);
            keep.push(opens || is_new_shape || (failed && failures <= MAX_FAILURES_IN_LIST));
        }
        columns.values().flat_map(Column::outliers).for_each(|at| keep[at] = true);
        keep
    }
}

struct Member {
    /// With its key, if it has one.
    whole: Range<usize>,
    value: Range<usize>,
}

/// The members of the array or object at `value`, which must be valid JSON. A scalar has none.
fn members(text: &str, value: Range<usize>) -> impl Iterator<Item = Member> {
    let bytes = text.as_bytes();
    let end = if matches!(bytes[value.start], b'{' | b'[') { value.end - 1 } else { value.start };
    let mut at = value.start + 1;
    let trimmed = move |range: Range<usize>| {
        let start = range.end - bytes[range.clone()].trim_ascii_start().len();
        start..start + bytes[range].trim_ascii().len()
    };
    std::iter::from_fn(move || {
        let (start, mut value_start, mut depth, mut quoted) = (at, at, 0usize, false);
        while at < end {
            match bytes[at] {
                b'\\' => at += 1,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b':' if depth == 0 => value_start = at + 1,
                b',' if depth == 0 => break,
                _ => {}
            }
            at += 1;
        }
        let member = (start < end).then(|| Member { whole: trimmed(start..at), value: trimmed(value_start..at) });
        at += 1;
        member.filter(|member| !member.whole.is_empty())
    })
}
