//! For a caller that knows better than the rules which lines are wanted.

use throughline_base::text::without_escapes;

use super::choice::choose;
use super::shrunk::{Shrunk, Thinner};
use super::signal::Signal;
use super::{command, failures, json, lines};

/// For each line of `text`, whether `shrink` would show it. `None` if that would not go by lines.
pub fn lines_to_show(command: &str, exit_code: Option<i32>, text: &str) -> Option<Vec<bool>> {
    let plain = without_escapes(text);
    let lines = lines::read(&plain).filter(|_| json::shrink_document(&plain).is_none())?;
    let mut shown = vec![true; text.lines().count()];
    if let Some(keep) = choose(&lines, command::prints(command), exit_code) {
        shown.fill(false);
        lines.iter().zip(keep).filter(|(_, keep)| *keep).for_each(|(line, _)| shown[line.number as usize - 1] = true);
    }
    Some(shown)
}

/// Folds the lines of `text` that are not `wanted`. Failures and the host's own lines stay, whoever says otherwise.
pub fn fold(text: &str, exit_code: Option<i32>, wanted: &[bool]) -> Option<Shrunk> {
    fold_with(text, exit_code, wanted, |_| None)
}

/// The same, and long lines of JSON are thinned as `shrink` thins them.
pub fn fold_and_thin(text: &str, exit_code: Option<i32>, wanted: &[bool]) -> Option<Shrunk> {
    fold_with(text, exit_code, wanted, json::shrink_line)
}

fn fold_with(text: &str, exit_code: Option<i32>, wanted: &[bool], thin: Thinner) -> Option<Shrunk> {
    let plain = without_escapes(text);
    let lines = lines::read(&plain)?;
    let mut failures = failures::find(&lines);
    failures.retain(|failure| !failure.is_repeat);
    let mut keep = failures::surroundings(&lines, &failures);
    for (line, keep) in lines.iter().zip(&mut keep) {
        // A line stands for its copies too, which may reach into a part that is wanted.
        let mut own = wanted.iter().skip(line.number as usize - 1).take(line.times as usize);
        *keep |= line.signal == Signal::Status || own.any(|wanted| *wanted);
    }
    let shrunk = Shrunk::of_lines(&lines, keep, thin);
    (shrunk.longest_len() < text.len()).then(|| shrunk.exited(exit_code))
}
