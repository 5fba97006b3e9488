//! For a caller that knows better than the rules which lines are wanted.

use throughline_base::text::without_escapes;

use super::select::select;
use super::shrunk::Shrunk;
use super::signal::Signal;
use super::{command, entries, json, lines, repeats};

/// For each line of `text`, whether `shrink` would show it. `None` if that would not go by lines.
pub fn lines_to_show(command: &str, exit_code: Option<i32>, text: &str) -> Option<Vec<bool>> {
    let plain = without_escapes(text);
    let lines = lines::read(&plain).filter(|_| json::shrink(&plain).is_none())?;
    let mut shown = vec![true; text.lines().count()];
    if let Some(keep) = select(&lines, command::prints(command), exit_code) {
        shown.fill(false);
        lines.iter().zip(keep).filter(|(_, keep)| *keep).for_each(|(line, _)| shown[line.number as usize - 1] = true);
    }
    Some(shown)
}

/// Folds the lines of `text` that are not `wanted`. Failures and the host's own lines stay, whoever says otherwise.
pub fn fold(text: &str, exit_code: Option<i32>, wanted: &[bool]) -> Option<Shrunk> {
    let plain = without_escapes(text);
    let lines = lines::read(&plain)?;
    let mut entries = entries::split(&lines);
    let mut is_repeat = repeats::find(&lines, &entries, false).into_iter();
    entries.retain(|_| is_repeat.next() == Some(false));
    let mut keep = repeats::near_failures(&lines, &entries);
    for (line, keep) in lines.iter().zip(&mut keep) {
        // A line stands for its copies too, which may reach into a part that is wanted.
        let mut own = wanted.iter().skip(line.number as usize - 1).take(line.times as usize);
        *keep |= line.signal == Signal::Status || own.any(|wanted| *wanted);
    }
    let shrunk = Shrunk::of_lines(&lines, keep).of_result(text, exit_code);
    (shrunk.longest_len() < text.len()).then_some(shrunk)
}
