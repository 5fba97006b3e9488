//! Finds the code and values of English that was kept as text: in the index, the store, or another process's report.

use super::catalogue::{Catalogue, fill, pieces};

/// The names of values that are themselves messages. Any other may be the user's text, and is left as it is.
const NESTED: [&str; 7] = ["cause", "error", "failure", "problem", "reason", "remark", "switch"];
/// Where one message may end and the next begin, the loosest first.
const JOINTS: [&str; 4] = ["\n", ". ", ": ", "; "];
/// A code with fewer letters of its own would fit text that it never made.
const LEAST_LETTERS: usize = 8;
const MAX_DEPTH: usize = 12;
/// Longer text is some library's dump.
const MAX_BYTES: usize = 4000;

impl Catalogue {
    pub(super) fn reword(&self, english: &str) -> String {
        let reworded = if english.len() > MAX_BYTES { None } else { self.recognise(english, 0) };
        reworded.unwrap_or_else(|| english.to_owned())
    }

    fn recognise(&self, english: &str, depth: usize) -> Option<String> {
        if depth > MAX_DEPTH {
            return None;
        }
        if let Some(wording) = self.as_one_message(english, depth) {
            return Some(wording);
        }
        if let Some(wording) = english.strip_suffix('.').and_then(|clause| self.as_one_message(clause, depth)) {
            return Some(wording + self.wording("."));
        }
        self.as_several_messages(english, depth)
    }

    fn as_one_message(&self, english: &str, depth: usize) -> Option<String> {
        if let Some(wording) = self.wordings.get(english) {
            return Some(wording.clone());
        }
        let fitting = self.wordings.iter().filter_map(|(code, wording)| Some((values_of(code, english)?, wording)));
        let (values, wording) =
            fitting.min_by_key(|(values, _)| values.iter().map(|(_, value)| value.len()).sum::<usize>())?;
        let mut text = String::new();
        fill(wording, &mut text, |name, out| {
            let Some(&(_, value)) = values.iter().find(|(known, _)| *known == name) else { return };
            let reworded = if NESTED.contains(&name) { self.recognise(value, depth + 1) } else { self.as_count(value) };
            out.push_str(reworded.as_deref().unwrap_or(value));
        });
        Some(text)
    }

    fn as_count(&self, english: &str) -> Option<String> {
        let (number, noun) = english.split_once(' ')?;
        self.counted(number.parse().ok()?, noun.strip_suffix('s').unwrap_or(noun))
    }

    fn as_several_messages(&self, english: &str, depth: usize) -> Option<String> {
        let (joint, at) = JOINTS.into_iter().find_map(|joint| Some((joint, english.find(joint)?)))?;
        // A full stop belongs to its sentence.
        let (joint, at) = joint.strip_prefix('.').map_or((joint, at), |space| (space, at + 1));
        let (head, tail) = (&english[..at], &english[at + joint.len()..]);
        let (first, rest) = (self.recognise(head, depth + 1), self.recognise(tail, depth + 1));
        if first.is_none() && rest.is_none() {
            return None;
        }
        let mut text = first.unwrap_or_else(|| head.to_owned());
        self.write_joint(joint, &mut text);
        Some(text + rest.as_deref().unwrap_or(tail))
    }
}

/// The values with which `code` reads as `english`.
fn values_of<'a>(code: &'a str, english: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let (pieces, end) = pieces(code);
    let mut rest = english.strip_suffix(end)?.strip_prefix(pieces.first()?.0)?;
    let mut values = Vec::new();
    for (at, &(_, name)) in pieces.iter().enumerate() {
        let (value, after) = match pieces.get(at + 1) {
            Some((next, _)) => rest.split_once(next)?,
            None => (rest, ""),
        };
        let spans_messages = JOINTS.iter().any(|joint| value.contains(joint));
        if value.is_empty() || (spans_messages && !NESTED.contains(&name)) {
            return None;
        }
        values.push((name, value));
        rest = after;
    }
    let own_text = pieces.iter().map(|(text, _)| *text).chain([end]);
    let letters = own_text.flat_map(str::chars).filter(char::is_ascii_alphabetic).count();
    (letters >= LEAST_LETTERS).then_some(values)
}
