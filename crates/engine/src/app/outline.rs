//! The outline of the checkout in view, or of a folder, file or symbol in it, with what memory knows about it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::project::paths;
use throughline_base::text::clip;
use throughline_index::format::Format;
use throughline_index::outline::{Definitions, Entry, Excerpt, Outline, Subject};
use throughline_index::snapshot::Snapshot;
use throughline_index::usages::Name;
use throughline_index::{Freshness, Index};
use throughline_memory::anchor::{Sighting, Status};
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::model::Insight;

use super::call::EngineCall;
use super::project_facts::Facts;
use super::status::caveats_in_words;

const MAX_SYMBOLS: usize = 10;
const MAX_LESSONS: usize = 5;
const MAX_SUGGESTED_PATHS: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct FoundOutline {
    pub outline: Outline,
    /// Only for the project.
    pub facts: Option<Facts>,
    /// Those anchored to the symbols shown.
    pub lessons: Vec<AnchoredLesson>,
    /// What the paths are relative to.
    pub root: PathBuf,
    pub partial: bool,
    /// What was skipped or unchecked.
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct AnchoredLesson {
    pub id: String,
    pub title: String,
    pub text: String,
    pub status: Status,
    #[serde(skip)]
    pub insight: Arc<Insight>,
}

impl FoundOutline {
    /// Whether symbols were asked for and none was found.
    pub fn is_empty(&self) -> bool {
        matches!(&self.outline, Outline::Symbols { symbols } if symbols.iter().all(Definitions::is_empty))
    }

    pub fn has_near_names(&self) -> bool {
        matches!(&self.outline, Outline::Symbols { symbols } if symbols.iter().any(|it| !it.near.is_empty()))
    }
}

impl EngineCall<'_> {
    /// `path` may end in a line or a range, and `symbol` may be several with commas between them.
    pub fn outline(&self, path: Option<&str>, symbol: Option<&str>) -> Result<FoundOutline> {
        let root = self.search_root(None)?;
        let index = self.app.index(&root)?;
        let cited = path.map_or("", str::trim);
        let typed = paths::without_lines(cited);
        let lines: Vec<u32> = cited[typed.len()..]
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|number| number.parse().ok())
            .collect();
        let look = |under: &str| {
            let names = symbol.map(|symbol| names(symbol, under)).transpose()?;
            let subject = match (&names, &lines[..]) {
                (Some(names), _) => Subject::Names(names, under),
                _ if path.is_none() => Subject::Project,
                (None, []) => Subject::Path(under),
                (None, &[first, last]) if cited[typed.len()..].contains('-') => {
                    Subject::Lines(under, first.min(last), first.max(last))
                }
                (None, &[line, ..]) => Subject::Line(under, line),
            };
            index.outline(&subject, self.deadline(), &self.cancel)
        };
        let under = if typed.is_empty() { String::new() } else { self.path_in(&root, typed)? };
        let mut found = look(&under)?;
        if found.answer.is_none() && found.caveats.freshness == Freshness::Complete {
            found = look(&meant_path(&index, &*index.snapshot()?, &under)?)?;
        }
        // A large file that is behind may hold a name that was asked for, but is no part of another file's outline.
        let partial =
            if symbol.is_some() { found.caveats.is_partial() } else { found.caveats.freshness == Freshness::Partial };
        let snapshot = index.snapshot()?;
        let Some(outline) = found.answer else {
            ensure!(
                !partial,
                message!("{typed} is not indexed yet: indexing is still under way. Ask again shortly.", typed)
            );
            bail!(message!("{typed} has no lines to show.", typed));
        };
        let mut answer = FoundOutline { outline, facts: None, lessons: Vec::new(), root, partial, notes: Vec::new() };
        // That some other file could not be read matters only where something was not found.
        if partial || !found.caveats.unchecked.is_empty() || answer.is_empty() {
            answer.notes = caveats_in_words(&found.caveats, &index, &snapshot);
        }
        match &answer.outline {
            Outline::Project(_) => answer.facts = Some(Facts::of(&index, &snapshot)),
            Outline::Symbols { symbols } if self.workplace().is_ok_and(|own| own == answer.root) => {
                let shown: Vec<&Excerpt> = symbols.iter().flat_map(|definitions| &definitions.shown).collect();
                match self.lessons_anchored_to(&shown) {
                    Ok(lessons) => answer.lessons = lessons,
                    Err(error) => answer.notes.push(format!("Lessons were not looked up: {error:#}")),
                }
            }
            _ => {}
        }
        Ok(answer)
    }

    fn lessons_anchored_to(&self, shown: &[&Excerpt]) -> Result<Vec<AnchoredLesson>> {
        let entries = || shown.iter().filter_map(|excerpt| Some((&excerpt.path, excerpt.entry.as_ref()?)));
        if entries().next().is_none() {
            return Ok(Vec::new());
        }
        let memory = self.memory()?;
        let library = memory.insights.filed_under(Cue::anchored())?;
        let (task, checker) = (memory.bound_task()?, memory.checker());
        // By name first, since checking where an anchor is now reads its file.
        let may_be_shown = |symbol: &str| entries().any(|(_, entry)| symbol.split('.').any(|part| part == entry.name));
        let is_shown = |anchor: &Sighting| {
            let lies_in = |(path, entry): (&String, &Entry)| {
                anchor.path.as_ref() == Some(path)
                    && anchor.line.is_some_and(|line| (entry.first_line..=entry.end_line).contains(&line))
            };
            anchor.symbol.is_some() && entries().any(lies_in)
        };
        let mut lessons = Vec::new();
        for entry in library.served(task.as_ref().map(|task| task.id.as_str())).rev() {
            let insight = &entry.insight;
            if !insight.anchors.iter().any(|anchor| anchor.symbol.as_deref().is_some_and(may_be_shown)) {
                continue;
            }
            let Some(anchor) = checker.check(insight).anchors.into_iter().find(is_shown) else { continue };
            let text = insight.content.detail_lines().collect::<Vec<_>>().join("; ");
            let (id, title) = (insight.id.clone(), insight.content.title.clone());
            lessons.push(AnchoredLesson { id, title, text, status: anchor.status, insight: insight.clone() });
            if lessons.len() == MAX_LESSONS {
                break;
            }
        }
        Ok(lessons)
    }
}

fn names(symbol: &str, under: &str) -> Result<Vec<Name>> {
    if Format::of(under).is_ok_and(|format| format.is_document()) {
        return Ok(vec![Name { name: symbol.trim().trim_start_matches(['#', ' ']).to_owned(), container: None }]);
    }
    // The commas of `total(items, tax)` part no names.
    let listed = if symbol.contains('(') && !symbol.contains("()") {
        vec![symbol]
    } else {
        symbol.split([',', '，']).collect()
    };
    let listed: Vec<&str> = listed.into_iter().filter(|name| !name.trim().is_empty()).collect();
    ensure!((1..=MAX_SYMBOLS).contains(&listed.len()), message!("Give from 1 to {max} symbols.", max = MAX_SYMBOLS));
    listed.into_iter().map(Name::parse).collect()
}

/// The one indexed file whose path ends in `path`. Otherwise the error says why `path` has no outline.
fn meant_path(index: &Index, snapshot: &Snapshot, path: &str) -> Result<String> {
    if let Some(file) = snapshot.file(path) {
        return file.skipped.as_ref().map_or(Ok(path.to_owned()), |skip| {
            bail!(message!("{path} is not indexed: {reason}.", path, reason = Message::kept(skip)))
        });
    }
    ensure!(
        !index.root().join(path).exists(),
        message!("{path} is not indexed: it is empty, ignored or excluded.", path)
    );
    let ending = |end: &str| {
        let end = format!("/{}", end.to_lowercase());
        let files = snapshot.files.iter().filter(|file| format!("/{}", file.path.to_lowercase()).ends_with(&end));
        files.map(|file| file.path.as_str()).collect::<Vec<_>>()
    };
    let mut alike = ending(path);
    if let [only] = alike[..] {
        return Ok(only.to_owned());
    }
    if alike.is_empty() {
        alike = ending(paths::file_name(path));
    }
    alike.sort_by_key(|path| (path.len(), *path));
    alike.truncate(MAX_SUGGESTED_PATHS);
    ensure!(!alike.is_empty(), message!("{path} does not exist.", path = clip(path, 200)));
    bail!(message!("{path} does not exist. Files of that name: {alike}.", path, alike = alike.join(", ")))
}
