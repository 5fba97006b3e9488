//! Leaves out of a read the lines that an earlier read, still in the context, has shown.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

pub const NOTE: &str = "[throughline] Unchanged: ";
/// A shorter stretch saves too little to send the model looking for it.
const MIN_STRETCH_BYTES: usize = 400;
/// Stands for the result as a whole, where the numbers of its lines start at 1.
const WHOLE: u32 = 0;

/// For each line's number, the digest of that line as the model saw it last.
pub type Seen = FxHashMap<u32, u64>;

/// What a result shows of its file, to be added to [`Seen`].
pub fn shown_by(text: &str) -> Vec<(u32, u64)> {
    let whole = (!text.contains(NOTE)).then(|| (WHOLE, xxh3_64(text.as_bytes())));
    text.lines().filter_map(numbered).chain(whole).collect()
}

fn numbered(line: &str) -> Option<(u32, u64)> {
    Some((line.split_once(": ")?.0.parse().ok()?, xxh3_64(line.as_bytes())))
}

/// `text` with a note in place of each stretch that has been `seen`. `None` if there is no such stretch.
pub fn without_seen(text: &str, file: &str, seen: &Seen) -> Option<String> {
    let is_seen = |(number, digest): &(u32, u64)| seen.get(number) == Some(digest);
    let lines: Vec<(&str, Option<u32>)> =
        text.lines().map(|line| (line, numbered(line).filter(is_seen).map(|(number, _)| number))).collect();
    if !text.contains(NOTE) && shown_by(text).iter().all(is_seen) {
        return note(file, &lines);
    }
    let (mut kept, mut has_note) = (Vec::new(), false);
    for stretch in lines.chunk_by(|a, b| a.1.is_some() == b.1.is_some()) {
        match stretch[0].1.and_then(|_| note(file, stretch)) {
            Some(note) => {
                kept.push(note);
                has_note = true;
            }
            None => kept.extend(stretch.iter().map(|(line, _)| (*line).to_owned())),
        }
    }
    has_note.then(|| kept.join("\n"))
}

/// It states the saving, like the note under shrunk output.
fn note(file: &str, stretch: &[(&str, Option<u32>)]) -> Option<String> {
    if stretch.iter().map(|(line, _)| line.len() + 1).sum::<usize>() < MIN_STRETCH_BYTES + file.len() {
        return None;
    }
    let numbers = || stretch.iter().filter_map(|(_, number)| *number);
    let range = numbers().next().zip(numbers().next_back()).map(|(first, last)| format!(" (lines {first}-{last})"));
    let (range, chars) =
        (range.unwrap_or_default(), stretch.iter().map(|(line, _)| line.chars().count() + 1).sum::<usize>() - 1);
    let saving = |saved: usize| {
        format!(
            "{NOTE}{file}{range} is as you read it above, and is left out to save {saved} characters. Read it again \
             if it is no longer there."
        )
    };
    Some(saving(chars.saturating_sub(saving(chars).chars().count())))
}
