//! `outline`, and the wording of its answers.

mod listings;
mod project;
mod sources;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_index::outline::Outline;

use super::arguments::given;
use super::links::{self, Spot};
use super::tool::Tool;
use crate::app::call::EngineCall;
use crate::app::outline::FoundOutline;

#[derive(Deserialize, JsonSchema)]
pub struct GetOutline {
    path: Option<String>,
    symbol: Option<String>,
}

impl Tool for GetOutline {
    const NAME: &str = "outline";
    const DESCRIPTION: &str = "Use before read. No arguments: project overview. path: a folder's or file's symbols. \
        symbol (a, B.c): just that source.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let found = call.outline(given(&self.path), given(&self.symbol))?;
        let text = render(call, &found, call.app.config.output_limit());
        for lesson in found.lessons.iter().filter(|lesson| text.contains(&lesson.id) && text.contains(&lesson.text)) {
            call.memo(|memo| memo.gate.saw(&lesson.insight));
        }
        links::to_files(call, &found.root, spots_in(&found.outline).into_iter());
        Ok(text)
    }
}

fn spots_in(outline: &Outline) -> Vec<Spot<'_>> {
    let spot = |path, line, text| Spot { path, line, page: None, text };
    match outline {
        Outline::Project(_) | Outline::Folder(_) | Outline::Pages(_) => Vec::new(),
        Outline::File(file) => file.entries.iter().map(|entry| spot(&file.path, entry.line, &entry.title)).collect(),
        Outline::Symbols { symbols } => {
            let shown = symbols.iter().flat_map(|definitions| &definitions.shown);
            shown.map(|it| spot(&it.path, it.source_line, it.entry.as_ref().map_or("", |entry| &entry.title))).collect()
        }
    }
}

pub fn render(call: &EngineCall, found: &FoundOutline, max_chars: usize) -> String {
    let cite = call.citing(&found.root);
    let notes: String = found.notes.iter().map(|note| format!("{note}\n")).collect();
    let room = max_chars.saturating_sub(notes.chars().count());
    let text = match &found.outline {
        Outline::Project(overview) => project::overview(overview, found.facts.as_ref(), &cite),
        Outline::Folder(folder) => listings::folder(folder, &cite, room),
        Outline::File(file) => listings::file(file, &cite, room),
        Outline::Pages(document) => listings::pages(document, &cite, room),
        Outline::Symbols { symbols } => sources::all(symbols, &found.lessons, &cite, room),
    };
    notes + text.trim_end()
}

/// As many of `lines` as fit in `room` characters, and then what `notice` says about the first that does not.
fn fitting(lines: &[String], room: usize, notice: impl Fn(usize) -> String) -> String {
    let text = lines.join("\n");
    if text.chars().count() <= room {
        return text;
    }
    let mut left = room.saturating_sub(notice(lines.len() - 1).chars().count() + 8);
    let mut fits = |line: &&String| left.checked_sub(line.chars().count() + 1).map(|rest| left = rest).is_some();
    let kept = lines.iter().take_while(|line| fits(line)).count();
    lines[..kept].iter().cloned().chain([notice(kept)]).collect::<Vec<_>>().join("\n")
}

/// `12-40`, or `12`.
fn range(line: u32, end_line: u32) -> String {
    if end_line > line { format!("{line}-{end_line}") } else { line.to_string() }
}
