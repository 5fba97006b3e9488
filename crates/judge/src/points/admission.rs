//! `tool.admission`: folds the chunks of a long result that the task plainly does not need.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};
use throughline_base::health::Health;
use throughline_context::shrink;

use super::thresholds::NO;
use crate::asker::{Asker, Inquiry};
use crate::cascade::MAX_CHARS_A_REQUEST;
use crate::ledger::Source;
use crate::point::Point;
use crate::question::{Answers, Question, probability};
use crate::turn::{ToolCall, Turn};

const CHUNK_CHARS: usize = 3000;
const MAX_CHUNKS: usize = 12;

pub struct Output<'a> {
    pub text: &'a str,
    pub exit_code: Option<i32>,
    /// The user has the shrinker on, so the judge sees only what that would keep.
    pub is_shrunk_anyway: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    mode: &'static str,
    kept: usize,
    dropped: usize,
    chunks: usize,
    bytes_before: usize,
    bytes_after: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    head_kept: bool,
}

struct Chunk {
    id: String,
    lines: Range<usize>,
    text: String,
}

impl Asker<'_> {
    /// The text to give the model instead, if any. It names the file that holds the whole output.
    pub fn admit(&self, turn: &Turn, call: ToolCall, output: &Output) -> Option<String> {
        let Output { text, exit_code, .. } = *output;
        if self.is_off(Point::Admission) || turn.request.is_empty() || !self.may_trim(call, text) {
            return None;
        }
        let mut wanted = match output.is_shrunk_anyway {
            true => shrink::lines_to_show(&call.command(), exit_code, text)?,
            false => vec![true; text.lines().count()],
        };
        let chunks = chunks(&self.filter().text(text), &wanted);
        // A chunk that no request can hold is not asked about, and so is kept.
        let asked: Vec<&Chunk> =
            chunks.iter().filter(|chunk| chunk.text.chars().count() <= MAX_CHARS_A_REQUEST).collect();
        if chunks.len() < 2 || asked.is_empty() {
            return None;
        }
        let hearing = self.hear(Inquiry {
            point: Point::Admission,
            subject: Some(call.command()).filter(|command| !command.is_empty()).or(Some(call.name.into())),
            state: json!({
                "task": turn.request,
                "tool": call.name,
                "chunks": asked.iter().map(|chunk| (&chunk.id, chunk.text.as_str())).collect::<Value>(),
            }),
            questions: asked.iter().map(|chunk| (chunk.id.clone(), question(&chunk.id))).collect(),
            listed_under: Some("chunks"),
        });

        let (total, bytes) = (chunks.len(), text.len());
        let whole = || Outcome {
            mode: "keep",
            kept: total,
            dropped: 0,
            chunks: total,
            bytes_before: bytes,
            bytes_after: bytes,
            head_kept: false,
        };
        let mut trimmed = None;
        let verdict = self.decide(&hearing, whole(), |answers| {
            let (noise, head_kept) = noise(&chunks, answers);
            noise.iter().for_each(|chunk| wanted[chunk.lines.clone()].fill(false));
            trimmed = if noise.is_empty() { None } else { shrink::fold(text, exit_code, &wanted) };
            Some(trimmed.as_ref().map_or_else(whole, |trimmed| Outcome {
                mode: "trimmed",
                kept: total - noise.len(),
                dropped: noise.len(),
                bytes_after: trimmed.kept_len(),
                head_kept,
                ..whole()
            }))
        });
        let trimmed = trimmed.filter(|_| verdict.source == Source::Judge)?;
        // Without a way to the full text, nothing may be left out.
        let file = shrink::keep_full_text(&self.judge.home, text)
            .inspect_err(|error| Health::new(&self.judge.home).report("tool.admission", &format!("{error:#}")));
        Some(trimmed.with_note(&file.ok()?))
    }

    fn may_trim(&self, call: ToolCall, text: &str) -> bool {
        let (options, home) = (&self.judge.settings.options.admission, &self.judge.home);
        let name = call.name.to_lowercase();
        let names_it = |pattern: &String| match pattern.to_lowercase().strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => pattern.eq_ignore_ascii_case(&name),
        };
        text.len() <= MAX_CHUNKS * MAX_CHARS_A_REQUEST * 4
            && text.chars().count() >= options.min_chars
            && match &options.tool_names {
                Some(patterns) => patterns.iter().any(names_it) && !shrink::is_chosen(&name, call.arguments, home),
                None => shrink::applies(&name, call.arguments, home),
            }
    }
}

fn question(id: &str) -> Question {
    Question::yes_or_no(
        format!("Would someone working on `task` need anything in the chunk `{id}` of `chunks`?"),
        "It has a failure, an error, a result, or a path, name or value that bears on the task",
        "It is routine throughout: progress, passing tests, repeated log lines or boilerplate",
    )
}

/// The chunks that the judge is sure about, and whether the first was spared so that something is left.
fn noise<'a>(chunks: &'a [Chunk], answers: &Answers) -> (Vec<&'a Chunk>, bool) {
    let is_noise = |chunk: &&Chunk| probability(answers, &chunk.id).is_some_and(|needed| needed <= NO);
    let head_kept = chunks.iter().all(|chunk| is_noise(&chunk));
    (chunks.iter().filter(is_noise).skip(usize::from(head_kept)).collect(), head_kept)
}

/// The lines of `text` that are `shown`, in runs that grow until a dozen cover them all.
fn chunks(text: &str, shown: &[bool]) -> Vec<Chunk> {
    let lines = || text.lines().enumerate().filter(|(at, _)| shown.get(*at) == Some(&true));
    let total: usize = lines().map(|(_, line)| line.chars().count() + 1).sum();
    let size = CHUNK_CHARS.max(total.div_ceil(MAX_CHUNKS));
    let (mut chunks, mut filled) = (Vec::new(), size);
    for (at, line) in lines() {
        if filled >= size {
            chunks.push(Chunk { id: format!("c{}", chunks.len()), lines: at..at, text: String::new() });
            filled = 0;
        }
        if let Some(chunk) = chunks.last_mut() {
            chunk.lines.end = at + 1;
            chunk.text.extend([line, "\n"]);
        }
        filled += line.chars().count() + 1;
    }
    chunks
}
