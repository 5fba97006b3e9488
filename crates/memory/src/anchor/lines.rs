//! Anchors to one instruction of a rules file, cited as `AGENTS.md:12`. It is followed by its text, not its number.

use throughline_base::project::paths::without_lines;
use throughline_base::text::one_line;

use super::fingerprint::Fingerprint;

/// The file and the line of a citation, if it is one of a rules file or another document.
pub fn cited_line(typed: &str) -> Option<(&str, u32)> {
    let file = without_lines(typed);
    let is_a_document = [".md", ".mdc", ".mdx", ".txt", ".cursorrules"].iter().any(|end| file.ends_with(end));
    let number = typed[file.len()..].split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    Some((file, number.parse().ok().filter(|_| is_a_document)?))
}

/// Each line that has text, by its number, with the fingerprint of it and the lines that it is wrapped onto.
pub fn instructions(text: &str) -> impl Iterator<Item = (u32, Fingerprint)> {
    const MAX_WRAPPED_LINES: usize = 8;
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    (0..lines.len()).filter_map(move |at| {
        let runs_on = |line: &&&str| line.starts_with(|first: char| first.is_lowercase() || "`(".contains(first));
        let wrapped = lines[at + 1..].iter().take(MAX_WRAPPED_LINES).take_while(runs_on).count();
        // A list may be numbered afresh.
        let words = one_line(
            lines[at..=at + wrapped].join(" ").trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.".contains(c)),
        );
        (!lines[at].is_empty()).then(|| (at as u32 + 1, Fingerprint::new(words.as_bytes(), &words, None)))
    })
}
