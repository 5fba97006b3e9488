//! Blanks out parts of a message, with every byte kept in its place.

use std::ops::Range;

/// Replaces each byte of text that does not count.
pub(super) const BLANK: char = '\u{1}';

/// Replaces each byte of a file name.
pub(super) const FILE: char = '\u{2}';

/// `text` with every byte of `ranges` replaced by `filler`.
pub(super) fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>, filler: char) -> String {
    let mut ranges: Vec<_> = ranges.into_iter().collect();
    ranges.sort_by_key(|range| range.start);
    let mut out = String::with_capacity(text.len());
    for range in ranges {
        out.push_str(&text[out.len()..range.start.max(out.len())]);
        out.extend(std::iter::repeat_n(filler, range.end.saturating_sub(out.len())));
    }
    out.push_str(&text[out.len()..]);
    out
}
