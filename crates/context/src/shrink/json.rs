//! Folds the passing tests of a report in JSON. What stays is the original text, cut only between members.

use std::ops::Range;

use serde::de::IgnoredAny;
use throughline_base::text::count;

use super::shrunk::Shrunk;
use super::signal::{reports_failure, reports_pass};

/// Each level is one more pass over the text, and one more call on the stack. What lies deeper stays whole.
const MAX_DEPTH: usize = 8;
/// A shorter stretch is not worth a marker.
const MIN_CUT_BYTES: usize = 60;

/// For one JSON value, with a few of the host's or the runner's lines after it. `None` for any other text.
pub fn shrink(text: &str) -> Option<Shrunk> {
    let text = text.trim_start();
    text.starts_with(['{', '[']).then_some(())?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let end = values.byte_offset();
    if text.len() - end > 2000 {
        return None;
    }
    let mut cuts = Vec::new();
    find_passes(text, 0..end, 0, &mut cuts);
    let (mut kept, mut from, mut folded) = (String::new(), 0, 0);
    for (cut, members) in cuts.into_iter().filter(|(cut, _)| cut.len() > MIN_CUT_BYTES) {
        kept += text[from..cut.start].trim_end();
        kept += &format!("\n[… {} folded]\n", count(members, "JSON member"));
        let after = text[cut.end..].trim_start().strip_prefix(',').unwrap_or(&text[cut.end..]);
        from = text.len() - after.trim_start_matches(['\r', '\n']).len();
        folded += members;
    }
    Some(Shrunk::new((kept + &text[from..]).replace("\r\n", "\n"), count(folded, "JSON member")))
}

/// Adds each stretch of a list's members that have passed, with the number of members in it.
fn find_passes(text: &str, value: Range<usize>, depth: usize, cuts: &mut Vec<(Range<usize>, usize)>) {
    let is_list = text[value.clone()].starts_with('[');
    let mut follows_cut = false;
    for member in members(text, value) {
        let own = &text[member.clone()];
        let has_passed = is_list && reports_pass(own) && !reports_failure(own);
        match cuts.last_mut() {
            Some((cut, members)) if has_passed && follows_cut => (cut.end, *members) = (member.end, *members + 1),
            _ if has_passed => cuts.push((member, 1)),
            _ if depth < MAX_DEPTH => find_passes(text, member, depth + 1, cuts),
            _ => {}
        }
        follows_cut = has_passed;
    }
}

/// The values in the array or object at `value`, which must be valid JSON. A scalar has none.
fn members(text: &str, value: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let end = if matches!(bytes[value.start], b'{' | b'[') { value.end - 1 } else { value.start };
    let mut at = value.start + 1;
    std::iter::from_fn(move || {
        let (mut start, mut depth, mut quoted) = (at, 0usize, false);
        while at < end {
            match bytes[at] {
                b'\\' => at += 1,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b':' if depth == 0 => start = at + 1,
                b',' if depth == 0 => break,
                _ => {}
            }
            at += 1;
        }
        let member = bytes.get(start..at.min(end))?.trim_ascii_start();
        let start = at - member.len();
        at += 1;
        Some(start..start + member.trim_ascii_end().len()).filter(|member| !member.is_empty())
    })
}
