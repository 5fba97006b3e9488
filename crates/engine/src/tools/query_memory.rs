use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use throughline_base::text::{clip, one_line, secrets};
use throughline_index::paged::Unit;
use throughline_index::search::hit::Hit;
use throughline_memory::insight::model::Insight;
use throughline_memory::task::model::Task;

use super::links::{self, Spot};
use super::tool::Tool;
use crate::app::call::EngineCall;
use crate::app::past_work::Passage;
use crate::app::recall::{Item, Layer, Question, Recall};

pub const DEFAULT_LIMIT: usize = 8;
const MAX_LIMIT: i64 = 20;

#[derive(Deserialize, JsonSchema)]
pub struct QueryMemory {
    query: String,
    #[serde(rename = "type", default)]
    layer: Layer,
    limit: Option<i64>,
    root: Option<String>,
    /// Folder or glob
    #[schemars(with = "Option<String>")]
    path: Option<Paths>,
    #[schemars(with = "Option<String>")]
    exclude: Option<Paths>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a folder or a glob, or a list of them")]
enum Paths {
    One(String),
    Several(Vec<String>),
}

fn listed(paths: &Option<Paths>) -> &[String] {
    match paths {
        Some(Paths::One(path)) => std::slice::from_ref(path),
        Some(Paths::Several(paths)) => paths,
        None => &[],
    }
}

impl Tool for QueryMemory {
    const NAME: &str = "query_memory";
    const DESCRIPTION: &str =
        "Search this project's code, docs, lessons and past work by question or keywords. Try it before grep.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let limit = self.limit.map_or(DEFAULT_LIMIT, |limit| limit.clamp(1, MAX_LIMIT) as usize);
        let mut found = call.recall(&Question {
            text: &self.query,
            root: self.root.as_deref(),
            layer: self.layer,
            paths: listed(&self.path),
            excluded: listed(&self.exclude),
            limit,
            task: None,
        })?;
        if !self.unknown.is_empty() {
            let names: Vec<String> = self.unknown.keys().map(|name| format!("`{name}`")).collect();
            found.notes.push(format!(
                "Unknown and not used: {}. The arguments are query, type, limit, root, path and exclude.",
                clip(&secrets::mask(&names.join(", ")), 200)
            ));
        }
        let text = render(call, &found, call.app.config.output_limit());
        for item in &found.items {
            match item {
                Item::Insight(saved, _) if text.contains(&insight(saved, DETAILS[0])) => {
                    call.memo(|memo| memo.gate.saw(saved))
                }
                _ => {}
            }
        }
        link_to(call, &found);
        Ok(text)
    }
}

fn link_to(call: &EngineCall, found: &Recall) {
    let mut spots = Vec::new();
    for item in &found.items {
        match item {
            Item::Place(hit) => {
                spots.push(Spot { path: &hit.path, line: hit.snippet_line, page: hit.page, text: &hit.title })
            }
            Item::Insight(saved, _) => links::to_insight(call, saved),
            Item::Task(..) => {}
        }
    }
    links::to_files(call, &found.root, spots.into_iter());
}

/// How much of each item is shown.
#[derive(Clone, Copy)]
struct Detail {
    /// For the first hit, and for the others.
    snippet_lines: [usize; 2],
    references: bool,
    chars: usize,
}

const DETAILS: [Detail; 5] = [
    Detail { snippet_lines: [usize::MAX; 2], references: true, chars: usize::MAX },
    Detail { snippet_lines: [usize::MAX; 2], references: true, chars: 1500 },
    Detail { snippet_lines: [usize::MAX, 2], references: false, chars: 600 },
    Detail { snippet_lines: [3, 2], references: false, chars: 600 },
    Detail { snippet_lines: [1, 1], references: false, chars: 250 },
];

/// The answer within `max_chars`: first with less of each item, then with fewer items.
pub fn render(call: &EngineCall, found: &Recall, max_chars: usize) -> String {
    let cite = call.citing(&found.root);
    // Anchors lie in the conversation's own checkout, whichever folder was searched.
    let cite_anchor = call.citing(&call.workplace().unwrap_or_default());
    let page = |detail: Detail, shown: usize, is_cut: bool| {
        let mut lines = found.notes.clone();
        let mut previous: Option<&Hit> = None;
        for (at, item) in found.items[..shown].iter().enumerate() {
            let text = match item {
                Item::Place(hit) => {
                    let earlier = previous.replace(hit);
                    if earlier.is_some_and(|earlier| earlier.is_document() != hit.is_document()) {
                        lines.push(if hit.is_document() { "Documents:" } else { "Code:" }.into());
                    }
                    place(hit, &cite, detail.snippet_lines[usize::from(earlier.is_some())], detail.references)
                }
                Item::Insight(saved, checked) => {
                    let status = checked.in_words(&cite_anchor).unwrap_or_else(|| checked.status.to_string());
                    format!("{}\n  status: {status}", insight(saved, detail))
                }
                Item::Task(found, passage) => task(found, passage.as_ref(), detail),
            };
            lines.push(format!("{}. {text}", at + 1));
        }
        if found.items.is_empty() {
            lines.push(format!("No match in {}.", found.searched.join(", ")));
        } else if is_cut {
            lines.push(format!("[cut to fit maxOutputChars: {shown} of {} hits, shortened]", found.items.len()));
        } else if found.open_tasks > 0 {
            lines.push("This project has unfinished tasks (list_tasks).".into());
        }
        lines.extend(found.unsearched.clone());
        lines.join("\n")
    };
    let (all, least) = (found.items.len(), DETAILS[DETAILS.len() - 1]);
    let shorter = DETAILS.into_iter().enumerate().map(|(level, detail)| page(detail, all, level > 0));
    let fewer = (1..all).rev().map(|shown| page(least, shown, true));
    shorter.chain(fewer).find(|page| page.chars().count() <= max_chars).unwrap_or_else(|| page(least, all.min(1), true))
}

/// `path:12-40`, or `path (page 3)`.
pub fn citation(path: &str, line: u32, end_line: u32, page: Option<u32>) -> String {
    match page {
        Some(page) => format!("{path} ({} {page})", Unit::of(path).unwrap_or(Unit::Page)),
        None if end_line > line => format!("{path}:{line}-{end_line}"),
        None => format!("{path}:{line}"),
    }
}

fn place(hit: &Hit, cite: &impl Fn(&str) -> String, snippet_lines: usize, with_references: bool) -> String {
    let within = hit.container.as_ref().map(|container| format!(" of {container}")).unwrap_or_default();
    let cell = hit.cell.map(|cell| format!(" in cell {cell}")).unwrap_or_default();
    let cited = citation(&cite(&hit.path), hit.line, hit.end_line, hit.page);
    let mut text = format!("{cited} {}{within}{cell} · {}", hit.kind, hit.title);
    let filled = hit.snippet.lines().zip(hit.snippet_line..).filter(|(line, _)| !line.is_empty());
    for (line, number) in filled.take(snippet_lines) {
        text.extend(["\n  ", &if hit.page.is_some() { String::new() } else { number.to_string() }, "| ", line]);
    }
    if let [first, rest @ ..] = hit.copies.as_slice() {
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        text += &format!("\n  other versions: {}{more}", cite(first));
    }
    if with_references && !hit.references.is_empty() {
        let named = hit.references.iter().map(|other| {
            let place = citation(&cite(&other.path), other.line, other.line, other.page);
            if hit.symbol.is_some() { place } else { format!("{} ({place})", other.name) }
        });
        let label = if hit.symbol.is_some() { "documented in" } else { "mentions" };
        text += &format!("\n  {label}: {}", named.collect::<Vec<_>>().join(", "));
    }
    text
}

fn insight(Insight { id, scope, content, confidence, .. }: &Insight, detail: Detail) -> String {
    let lists =
        [("files", &content.files), ("symbols", &content.symbols)].into_iter().filter(|(_, list)| !list.is_empty());
    let details = content.detail_lines().chain(lists.map(|(name, list)| format!("{name}: {}", list.join(", "))));
    let body: String = details.map(|line| format!("\n  {line}")).collect();
    let title = clip(&content.title, detail.chars);
    format!("{id} {} ({scope}, confidence {confidence}) · {title}{}", content.kind, clip(&body, detail.chars))
}

fn task(task: &Task, passage: Option<&Passage>, detail: Detail) -> String {
    let mut lines: Vec<String> = passage.iter().map(|passage| passage.line()).collect();
    lines.extend(task.steps.iter().map(|step| one_line(&step.checkbox())));
    if !task.files.is_empty() {
        lines.push(format!("files: {}", task.paths().take(8).collect::<Vec<_>>().join(", ")));
    }
    let body: String = lines.iter().map(|line| format!("\n  {line}")).collect();
    format!("{} task ({}) · {}{}", task.id, task.state_in_words(), task.title, clip(&body, detail.chars))
}
