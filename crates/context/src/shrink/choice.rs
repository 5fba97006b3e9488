//! Chooses the lines of an output that are kept.

use super::command::Prints;
use super::{dense, lines, page, select};

/// The lines to keep, or `None` if all of them matter.
pub(super) fn choose(lines: &[lines::Line], prints: Prints, exit_code: Option<i32>) -> Option<Vec<bool>> {
    let failed = exit_code.is_some_and(|code| code != 0);
    Some(match page::select(lines) {
        _ if prints == Prints::History && !failed => select::newest(lines),
        Some(keep) if !failed => keep,
        _ if dense::is_dense(lines, failed) => return None,
        _ => select::select(lines, failed),
    })
}
