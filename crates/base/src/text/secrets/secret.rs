//! What a check finds, and what takes its place.

use std::ops::Range;

pub const MASK: &str = "[secret]";

/// Its span lies on character boundaries and within one line.
pub(super) struct Secret {
    pub(super) span: Range<usize>,
    pub(super) what: &'static str,
}

pub(super) type Check = fn(text: &[u8], anchor: Range<usize>) -> Option<Secret>;
