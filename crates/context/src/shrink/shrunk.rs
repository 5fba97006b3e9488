//! The text that the model gets: what was kept, a marker for each fold, and a closing note.

use std::path::Path;

use rustc_hash::FxHashSet;
use throughline_base::text::count;

use super::entries;
use super::lines::Line;
use super::signal::{LOCATION, Signal};

const NOTE: &str = "[throughline] Left out ";
/// Room for the note, with a long path in it.
const NOTE_BYTES: usize = 400;
/// A gap no longer than its marker is not worth one.
const MARKER_BYTES: usize = 48;
/// Of folded messages, in all markers together.
const MAX_PLACES: usize = 200;

#[derive(Clone, Debug)]
pub struct Shrunk {
    kept: String,
    /// What went, such as `12 lines`.
    folded: String,
    exit_code: Option<i32>,
    /// How many characters the model would have got.
    pub chars_otherwise: usize,
}

impl Shrunk {
    /// The note states the saving because it stays in the conversation's log, from which the ledger is rebuilt.
    pub fn with_note(&self, full_text_at: &Path) -> String {
        let (kept, folded, file) = (self.kept.trim_end_matches('\n'), &self.folded, full_text_at.display());
        let status = self.exit_code.map(|code| format!(" Exit code {code}.")).unwrap_or_default();
        let saving = |saved: usize| {
            format!("{kept}\n{NOTE}{folded} to save {saved} characters.{status} Read or grep the full text at {file}")
        };
        saving(self.chars_otherwise.saturating_sub(saving(self.chars_otherwise).chars().count()))
    }

    pub(super) fn of_lines(lines: &[Line], keep: Vec<bool>) -> Shrunk {
        let mut kept = String::new();
        let (mut folded, mut named, mut at) = (0, FxHashSet::default(), 0);
        for run in keep.chunk_by(|a, b| a == b) {
            let lines = &lines[at..at + run.len()];
            at += run.len();
            if !run[0] && lines.iter().map(bytes).sum::<usize>() > MARKER_BYTES {
                let gone = lines.iter().map(|line| line.times as usize).sum();
                let messages = messages_among(lines, &mut named);
                kept += &format!("[… {} folded from line {}{messages}]\n", count(gone, "line"), lines[0].number);
                folded += gone;
                continue;
            }
            for line in lines {
                let shown = if bytes(line) - line.text.len() > MARKER_BYTES + 1 { 1 } else { line.times as usize };
                (0..shown).for_each(|_| kept.extend([line.text, "\n"]));
                if let copies @ 1.. = line.times as usize - shown {
                    kept += &format!("[… {} folded, the same as above]\n", count(copies, "line"));
                    folded += copies;
                }
            }
        }
        Shrunk::new(kept, if folded == 0 { "terminal codes".into() } else { count(folded, "line") })
    }

    pub(super) fn new(kept: String, folded: String) -> Shrunk {
        Shrunk { kept, folded, exit_code: None, chars_otherwise: 0 }
    }

    pub(super) fn of_result(self, text: &str, exit_code: Option<i32>) -> Shrunk {
        Shrunk { exit_code, chars_otherwise: text.chars().count(), ..self }
    }

    pub fn kept_len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn longest_len(&self) -> usize {
        self.kept.len() + NOTE_BYTES
    }
}

/// Folded messages are owned up to, so that the ones shown are not taken for all there are. An error keeps its place,
/// and a warning the name of its file. `named` holds those of earlier markers.
fn messages_among<'a>(lines: &[Line<'a>], named: &mut FxHashSet<&'a str>) -> String {
    let (mut messages, mut places) = (0, String::new());
    for (at, line) in lines.iter().enumerate() {
        let place = match line.signal {
            Signal::Warning => LOCATION.find(line.body()).and_then(|place| file_in(place.as_str())),
            _ => entries::place_of_finding(lines, at),
        };
        messages += usize::from(matches!(line.signal, Signal::Failure | Signal::Warning) || place.is_some());
        // A bare line number says nothing without the heading above it.
        if let Some(place) =
            place.filter(|place| place.contains('.') && named.len() < MAX_PLACES && named.insert(place))
        {
            places.extend([if places.is_empty() { ", at " } else { " " }, place]);
        }
    }
    if messages == 0 { places } else { format!(", with {} like those shown{places}", count(messages, "message")) }
}

fn file_in(place: &str) -> Option<&str> {
    place.rsplit(['/', '\\']).next()?.split([':', '(', '[']).next()
}

/// The note that closes `text`, if it has been shrunk. Only the host's own lines may follow it.
pub fn note_in(text: &str) -> Option<&str> {
    text.lines().rev().take(8).find(|line| line.starts_with(NOTE))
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
    let shrunk = Shrunk::new(kept, gone).of_result(text, None);
    (shrunk.longest_len() < text.len()).then_some(shrunk)
}
