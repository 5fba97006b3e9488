//! The source of a symbol, a section or some lines.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::project::paths::file_name;

use super::entries::{self, Entry};
use super::{Reader, near};
use crate::extract::definition_key;
use crate::record::FileRecord;
use crate::snapshot::{FileId, Snapshot};
use crate::store::Field;
use crate::symbols::{Symbol, SymbolKind};
use crate::usages::Name;
use crate::usages::modules::{is_under, module_of};

/// With more places to choose from than this, they are only listed.
const MAX_SHOWN_PLACES: usize = 3;
/// Further overloads are only listed.
const MAX_SHOWN_DEFINITIONS: usize = 30;
/// A longer class or module is shown as its beginning and its members.
const MAX_WHOLE_CONTAINER_LINES: u32 = 80;
const MAX_HEAD_LINES: u32 = 20;
/// Around a line that is in no symbol.
const CONTEXT_LINES: u32 = 10;

/// What has one name.
#[derive(Default, Serialize, JsonSchema)]
pub struct Definitions {
    pub name: String,
    pub shown: Vec<Excerpt>,
    /// The other places that define it.
    pub others: Vec<Place>,
    /// If nothing has the name, those that may have been meant.
    pub near: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OutlinePlace")]
pub struct Place {
    pub path: String,
    pub entry: Entry,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub path: String,
    /// Absent for lines that were asked for by number.
    pub entry: Option<Entry>,
    /// Consecutive lines of the file, the first being `source_line`.
    pub source: String,
    pub source_line: u32,
    /// What follows the source, where that is only the beginning of a long class or module.
    pub members: Vec<Entry>,
}

impl Definitions {
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.others.is_empty()
    }

    fn of(excerpt: Excerpt) -> Definitions {
        let name = excerpt.entry.as_ref().map(|entry| entry.name.clone()).unwrap_or_default();
        Definitions { name, shown: vec![excerpt], ..Definitions::default() }
    }
}

impl Excerpt {
    fn of_lines(path: &str, text: &str, first: u32, last: u32) -> Excerpt {
        let first = first.max(1);
        let lines = text.lines().take(last as usize).skip(first as usize - 1);
        let source = lines.collect::<Vec<_>>().join("\n");
        Excerpt { path: path.to_owned(), entry: None, source, source_line: first, members: Vec::new() }
    }

    fn of_entry(path: &str, text: &str, entry: &Entry, all: &[Entry]) -> Excerpt {
        let is_long_container = entry.end_line - entry.first_line > MAX_WHOLE_CONTAINER_LINES
            && !matches!(entry.kind.as_str(), "function" | "method");
        let is_member = |other: &&Entry| is_long_container && other.depth == entry.depth + 1 && entry.holds(other);
        let members: Vec<Entry> = all.iter().filter(is_member).cloned().collect();
        let last =
            members.first().map_or(entry.end_line, |first| (first.first_line - 1).min(entry.line + MAX_HEAD_LINES));
        Excerpt { entry: Some(entry.clone()), members, ..Excerpt::of_lines(path, text, entry.first_line, last) }
    }
}

/// The symbols with this name in any letter case: those spelled so first, and then the project's own.
pub fn declarations_named(snapshot: &Snapshot, name: &str) -> Result<Vec<(FileId, Symbol)>> {
    let (key, mut found) = (definition_key(name), Vec::new());
    for doc in snapshot.postings(Field::Defines, &key).docs() {
        let named = snapshot.chunk(doc)?.symbols.into_iter().filter(|symbol| definition_key(&symbol.name) == key);
        found.extend(named.map(|symbol| (snapshot.owner(doc), symbol)));
    }
    let files = &snapshot.files;
    found.sort_by_key(|(file, symbol)| (symbol.name != name, files[*file].role, &files[*file].path, symbol.line));
    found.dedup();
    Ok(found)
}

/// Keeps those that fit, unless none does.
pub fn prefer<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool) {
    if items.iter().any(&fits) {
        items.retain(fits);
    }
}

impl Reader<'_> {
    pub(super) fn definitions(&mut self, name: &Name, under: &str) -> Result<Definitions> {
        let snapshot = self.snapshot;
        if let Some(document) = snapshot.file(under).filter(|file| file.is_document) {
            return self.section(document, &name.name);
        }
        let path = |file: &FileId| snapshot.files[*file].path.as_str();
        let mut found = declarations_named(snapshot, &name.name)?;
        if found.is_empty() {
            let near = near::names(snapshot, &name.name)?;
            return Ok(Definitions { name: name.name.clone(), near, ..Definitions::default() });
        }
        // A guess at the file is often wrong, and where the symbol really is then spares a search.
        prefer(&mut found, |(file, _)| is_under(path(file), under));
        prefer(&mut found, |(_, symbol)| symbol.name == name.name);
        if let Some(container) = &name.container {
            prefer(&mut found, |(_, symbol)| {
                symbol.container.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(container))
            });
            prefer(&mut found, |(file, symbol)| {
                symbol.container.is_some() || file_name(module_of(path(file))) == container
            });
        } else {
            // A class comes with its constructors.
            prefer(&mut found, |(_, symbol)| symbol.container.as_ref() != Some(&symbol.name));
        }
        let mut shown: Vec<&(FileId, Symbol)> = found.iter().collect();
        prefer(&mut shown, |(_, symbol)| symbol.kind != SymbolKind::Module);
        let best_role = shown.first().map(|(file, _)| snapshot.files[*file].role);
        shown.retain(|(file, _)| Some(snapshot.files[*file].role) == best_role);
        // Overloads are one place.
        if shown.chunk_by(|a, b| (a.0, &a.1.container) == (b.0, &b.1.container)).count() > MAX_SHOWN_PLACES {
            shown.clear();
        }
        shown.truncate(MAX_SHOWN_DEFINITIONS);
        let others = found.iter().filter(|one| !shown.contains(one));
        let others = others.map(|(file, symbol)| Place { path: path(file).into(), entry: symbol.clone().into() });
        let mut definitions =
            Definitions { name: name.name.clone(), others: others.collect(), ..Definitions::default() };
        for in_one_file in shown.chunk_by(|a, b| a.0 == b.0) {
            let file = &snapshot.files[in_one_file[0].0];
            let Some(text) = self.text(file) else { continue };
            let all = entries::symbols_of(snapshot, file)?;
            let is_shown = |entry: &&Entry| {
                in_one_file.iter().any(|(_, symbol)| (symbol.line, &symbol.name) == (entry.line, &entry.name))
            };
            definitions
                .shown
                .extend(all.iter().filter(is_shown).map(|entry| Excerpt::of_entry(&file.path, &text, entry, &all)));
        }
        Ok(definitions)
    }

    fn section(&mut self, file: &FileRecord, title: &str) -> Result<Definitions> {
        let text = self.text(file).unwrap_or_default();
        let (all, wanted) = (entries::of(self.snapshot, file, &text)?, title.to_lowercase());
        let mut found: Vec<&Entry> = all.iter().filter(|entry| entry.name.to_lowercase().contains(&wanted)).collect();
        prefer(&mut found, |entry| entry.name.to_lowercase() == wanted);
        let shown = found.iter().take(1).map(|entry| Excerpt::of_entry(&file.path, &text, entry, &all)).collect();
        let others = found.into_iter().skip(1).map(|entry| Place { path: file.path.clone(), entry: entry.clone() });
        Ok(Definitions { name: title.to_owned(), shown, others: others.collect(), near: Vec::new() })
    }

    pub(super) fn around(&mut self, file: &FileRecord, line: u32) -> Result<Option<Definitions>> {
        let Some(text) = self.text(file) else { return Ok(None) };
        let all = entries::of(self.snapshot, file, &text)?;
        let innermost = all.iter().rfind(|entry| (entry.first_line..=entry.end_line).contains(&line));
        let excerpt = innermost.map(|entry| Excerpt::of_entry(&file.path, &text, entry, &all));
        let shows_line = |excerpt: &Excerpt| line < excerpt.source_line + excerpt.source.lines().count() as u32;
        let (first, last) = (line.saturating_sub(CONTEXT_LINES), line.saturating_add(CONTEXT_LINES));
        let nearby = || Excerpt::of_lines(&file.path, &text, first, last);
        Ok(Some(Definitions::of(excerpt.filter(shows_line).unwrap_or_else(nearby))))
    }

    pub(super) fn lines(&mut self, file: &FileRecord, first: u32, last: u32) -> Option<Definitions> {
        Some(Definitions::of(Excerpt::of_lines(&file.path, &self.text(file)?, first, last)))
    }
}
