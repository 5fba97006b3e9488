//! The text that the model gets: what was kept, a marker for each fold, and a closing note.

use std::path::Path;

use throughline_base::text::count;

use super::lines::Line;
use super::signal::Signal;

/// Room for the note, with a long path in it.
const NOTE_BYTES: usize = 400;
/// A gap no longer than its marker is not worth one.
const MARKER_BYTES: usize = 48;

/// Gives a shorter form of one line, and how many JSON members that leaves out.
pub(super) type Thinner = fn(&str) -> Option<(String, usize)>;

#[derive(Clone, Debug)]
pub struct Shrunk {
    kept: String,
    /// What went, such as `12 lines`.
    folded: Vec<String>,
    exit_code: Option<i32>,
}

impl Shrunk {
    pub fn with_note(&self, full_text_at: &Path) -> String {
        let folded = if self.folded.is_empty() { "terminal codes".into() } else { self.folded.join(" and ") };
        let status = self.exit_code.map(|code| format!(" Exit code {code}.")).unwrap_or_default();
        let kept = self.kept.trim_end_matches('\n');
        format!(
            "{kept}\n[throughline] Left out {folded}.{status} Read or grep the full text at {}",
            full_text_at.display()
        )
    }

    pub(super) fn of_lines(lines: &[Line], keep: Vec<bool>, thin: Thinner) -> Shrunk {
        let mut kept = String::new();
        let (mut folded_lines, mut folded_members, mut at) = (0, 0, 0);
        for run in keep.chunk_by(|a, b| a == b) {
            let lines = &lines[at..at + run.len()];
            at += run.len();
            if !run[0] && lines.iter().map(bytes).sum::<usize>() > MARKER_BYTES {
                let gone = lines.iter().map(|line| line.times as usize).sum();
                // Folded failures are owned up to, so that the ones shown are not taken for all there are.
                let alike = match lines.iter().filter(|line| line.signal == Signal::Failure).count() {
                    0 => String::new(),
                    failures => format!(", {failures} like the errors shown"),
                };
                kept += &format!("[… {} folded from line {}{alike}]\n", count(gone, "line"), lines[0].number);
                folded_lines += gone;
                continue;
            }
            for line in lines {
                let thinned = thin(line.text);
                folded_members += thinned.as_ref().map_or(0, |(_, members)| *members);
                let text = thinned.as_ref().map_or(line.text, |(text, _)| text);
                let shown = if bytes(line) - line.text.len() > MARKER_BYTES + 1 { 1 } else { line.times as usize };
                (0..shown).for_each(|_| kept.extend([text, "\n"]));
                if let copies @ 1.. = line.times as usize - shown {
                    kept += &format!("[… {} folded, the same as above]\n", count(copies, "line"));
                    folded_lines += copies;
                }
            }
        }
        Shrunk::new(kept, folded_lines, folded_members)
    }

    pub(super) fn new(kept: String, folded_lines: usize, folded_members: usize) -> Shrunk {
        let folded = [(folded_lines, "line"), (folded_members, "JSON member")];
        let folded = folded.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
        Shrunk { kept, folded: folded.collect(), exit_code: None }
    }

    pub(super) fn exited(self, exit_code: Option<i32>) -> Shrunk {
        Shrunk { exit_code, ..self }
    }

    pub fn kept_len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn longest_len(&self) -> usize {
        self.kept.len() + NOTE_BYTES
    }
}

/// Whether `text` closes with our note, and so is not to be shortened a second time.
pub fn is_shrunk(text: &str) -> bool {
    text.lines().rev().take(3).any(|line| line.starts_with("[throughline] Left out "))
}

fn bytes(line: &Line) -> usize {
    (line.text.len() + 1) * line.times as usize
}

/// The first and last characters, each cut back to a line break if one lies within half its size.
pub fn head_and_tail(text: &str, head_chars: usize, tail_chars: usize) -> Option<Shrunk> {
    let head = &text[..text.char_indices().nth(head_chars)?.0];
    let rest = &text[head.len()..];
    let tail = &rest[rest.char_indices().rev().take(tail_chars).last().map_or(rest.len(), |(at, _)| at)..];
    let head = head.rfind('\n').filter(|at| at * 2 >= head.len()).map_or(head, |at| &head[..=at]);
    let tail = tail.find('\n').filter(|at| at * 2 <= tail.len()).map_or(tail, |at| &tail[at + 1..]);
    let middle = &text[head.len()..text.len() - tail.len()];
    let gone = format!("{} in {}", count(middle.chars().count(), "character"), count(middle.lines().count(), "line"));
    let line_break = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
    let kept = format!("{head}{line_break}[… {gone} folded]\n{tail}");
    let shrunk = Shrunk { kept, folded: vec![gone], exit_code: None };
    (shrunk.longest_len() < text.len()).then_some(shrunk)
}
