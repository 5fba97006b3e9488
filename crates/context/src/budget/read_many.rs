//! `read_many`: several files in one result. The host reads each file, so that its policy applies.

use std::fmt::Write;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::bounded::Bounded;
use throughline_base::text::{count, one_line};

const MAX_FILES: usize = 20;
pub const MAX_FILE_BYTES: usize = 10_000_000;
/// For the closing notes and the last file's header, within the host's limit on a result.
const RESERVED_BYTES: usize = 2000;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    default_limit: Bounded<1, 5000>,
    max_chars_per_file: Bounded<500, 200_000>,
    max_total_chars: Bounded<1000, 400_000>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            enabled: false,
            default_limit: Bounded(400),
            max_chars_per_file: Bounded(20_000),
            max_total_chars: Bounded(60_000),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    files: Vec<Wanted>,
    /// Cap for the whole batch.
    #[schemars(with = "Option<i64>")]
    max_chars: Option<Bounded<1000, 400_000>>,
}

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    #[serde(alias = "file_path")]
    path: String,
    /// First line, from 1.
    #[schemars(with = "Option<i64>")]
    offset: Option<usize>,
    /// Number of lines.
    #[schemars(with = "Option<i64>")]
    limit: Option<usize>,
}

/// What the host's file service made of a path.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Found {
    Text(String),
    Missing,
    NotAFile,
    TooLarge,
    Refused(String),
}

/// The result so far.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    done: usize,
    text: String,
    /// A file was cut short for the batch's sake.
    full: bool,
}

pub struct Reading<'a> {
    pub arguments: Arguments,
    pub settings: &'a Settings,
    /// The host would cut the middle out of a result with more bytes than this.
    pub inline_bytes: usize,
}

impl Reading<'_> {
    /// The path to read next, if there is one and room for it.
    pub fn next_path(&self, batch: &Batch) -> Result<Option<&str>> {
        ensure!(!self.arguments.files.is_empty(), "Invalid argument `files`: give at least one file.");
        let (chars, bytes) = self.room(batch);
        let has_room = batch.done == 0 || (!batch.full && batch.done < MAX_FILES && chars > 0 && bytes > 0);
        Ok(self.arguments.files.get(batch.done).filter(|_| has_room).map(|wanted| wanted.path.as_str()))
    }

    pub fn add(&self, batch: &mut Batch, found: Found) {
        let Some(wanted) = self.arguments.files.get(batch.done) else { return };
        let failed = |reason: &str| (format!("error: {reason}"), String::new());
        let (about, lines) = match found {
            Found::Text(text) => self.window(batch, wanted, text.trim_start_matches('\u{feff}')),
            Found::Missing => failed("not found"),
            Found::NotAFile => failed("not a regular file"),
            Found::TooLarge => failed("over the limit of 10 MB; use read"),
            Found::Refused(reason) => failed(&one_line(&reason)),
        };
        let _ = writeln!(batch.text, "=== {} ({about}) ===\n{lines}", wanted.path);
        batch.done += 1;
    }

    pub fn finish(&self, batch: Batch) -> String {
        let left = self.arguments.files.len().saturating_sub(batch.done);
        let reason = if batch.done == MAX_FILES {
            format!("a call takes {MAX_FILES} files")
        } else {
            "the batch is full".into()
        };
        let note = format!("[The last {} not read: {reason}. Ask again for the rest.]", count(left, "file"));
        if left == 0 { batch.text.trim_end_matches('\n').to_owned() } else { batch.text + &note }
    }

    /// The characters and the bytes that the batch can still take.
    fn room(&self, batch: &Batch) -> (usize, usize) {
        let cap = self.arguments.max_chars.unwrap_or(self.settings.max_total_chars).0;
        let bytes = self.inline_bytes.saturating_sub(RESERVED_BYTES + batch.text.len());
        (cap.saturating_sub(batch.text.chars().count()), bytes)
    }

    /// The header's words, and the numbered lines.
    fn window(&self, batch: &mut Batch, wanted: &Wanted, text: &str) -> (String, String) {
        let (first, total) = (wanted.offset.unwrap_or(1).max(1), text.lines().count());
        if first > total {
            let about = format!("error: offset {first} is past its {}", count(total, "line"));
            return (if total == 0 { "empty".into() } else { about }, String::new());
        }
        let limit = wanted.limit.filter(|limit| *limit > 0).unwrap_or(self.settings.default_limit.0);
        let (batch_chars, max_bytes) = self.room(batch);
        let max_chars = batch_chars.min(self.settings.max_chars_per_file.0);
        let (mut lines, mut chars, mut last, mut mark) = (String::new(), 0, first, String::new());
        for (number, line) in (1..).zip(text.lines()).skip(first - 1).take(limit) {
            let line = format!("{number}: {line}\n");
            chars += line.chars().count();
            if chars <= max_chars && lines.len() + line.len() <= max_bytes {
                lines += &line;
                last = number;
                continue;
            }
            batch.full = chars <= max_chars || max_chars == batch_chars;
            mark = format!(", truncated; continue at offset {number}");
            if number == first {
                lines =
                    line[..line.floor_char_boundary(max_bytes)].chars().take(max_chars).chain(['…', '\n']).collect();
                mark = ", truncated within the line".into();
            }
            break;
        }
        (format!("lines {first}-{last} of {total}{mark}"), lines)
    }
}
