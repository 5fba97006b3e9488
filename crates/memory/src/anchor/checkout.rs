//! Finds code in one checkout: what an author has named, and what an anchor was made from.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use throughline_base::message;
use throughline_base::message::{Message, phrase};
use throughline_base::project::paths::{self, file_name};
use throughline_base::text::decode::{decode, read_text};
use throughline_base::text::secrets::is_secret_file;
use throughline_index::role::Role;
use throughline_index::search::definitions::definitions;
use throughline_index::search::query::Name;
use throughline_index::snapshot::Snapshot;

use super::fingerprint::Fingerprint;
use super::lines::{self, cited_line};
use super::model::{Anchor, Checked, Sighting, Status};
use super::outlines::{Definition, Outline, Outlines};

/// How many other files are read in search of one anchor.
const MAX_CANDIDATES: usize = 32;
/// A name with more definitions than this does not say which code is meant.
const MAX_NAMESAKES: usize = 3;
/// A shorter definition in another class is likelier a twin than the same code.
const MIN_LINES_TO_CHANGE_CONTAINER: u32 = 3;

pub struct Searchable {
    pub snapshot: Arc<Snapshot>,
    pub is_complete: bool,
}

pub struct Checkout<'a> {
    pub root: &'a Path,
    pub outlines: &'a Outlines,
    pub excluded: &'a [PathBuf],
    pub max_file_mb: f64,
    /// Called once at most, and only for code that is not where it was said to be.
    pub open_index: Box<dyn Fn() -> Option<Searchable> + 'a>,
    pub index: OnceCell<Option<Searchable>>,
}

#[derive(Default)]
pub struct Anchoring {
    pub anchors: Vec<Anchor>,
    /// What could not be anchored, and why.
    skipped: Vec<(String, String)>,
}

/// The same code or its likeness, and where.
struct Candidate {
    path: String,
    lines: Option<(u32, u32)>,
    code: Fingerprint,
    symbol: Option<String>,
}

impl Candidate {
    fn file(path: &str, outline: &Outline) -> Candidate {
        Candidate { path: path.into(), lines: None, code: outline.code, symbol: None }
    }

    fn definition(path: &str, found: &Definition) -> Candidate {
        let (lines, symbol) = (Some((found.line, found.end_line)), Some(found.qualified_name()));
        Candidate { path: path.into(), lines, code: found.code, symbol }
    }

    fn into_anchor(self) -> Anchor {
        Anchor { file: self.path, symbol: self.symbol, code: self.code }
    }
}

impl Checkout<'_> {
    /// A symbol is looked for in `files`, then everywhere. A file counts whole unless it holds one of the symbols.
    /// A cited line is looked for where the `earlier` anchor to it has gone.
    pub fn anchor(&self, files: &[String], symbols: &[String], earlier: &[Anchor]) -> Anchoring {
        let mut anchoring = Anchoring::default();
        for typed in symbols {
            if let Some((file, cited)) = cited_line(typed) {
                let line = match earlier.iter().find(|anchor| anchor.symbol.as_ref() == Some(typed)) {
                    Some(anchor) => self.sight(anchor).line,
                    None => Some(cited),
                };
                match self.lines_of(file, typed).into_iter().find(|found| found.lines.map(|(first, _)| first) == line) {
                    Some(found) => anchoring.add(vec![found]),
                    None => anchoring.skip(typed, phrase("that line has no text")),
                }
                continue;
            }
            let name = name_of(typed);
            let mut found = self.meant_by(&name, files);
            if found.is_empty() {
                found = self.meant_by(&name, &self.files_defining(&name));
                let role = |candidate: &Candidate| Role::of(&candidate.path, false);
                let best = found.iter().map(role).min();
                found.retain(|candidate| Some(role(candidate)) == best);
            }
            match found.len() {
                0 if self.is_partial() => anchoring.skip(typed, phrase("it is not among the files indexed so far")),
                0 => anchoring.skip(typed, phrase("no definition of it was found")),
                1..=MAX_NAMESAKES => anchoring.add(found),
                _ => {
                    anchoring.skip(typed, phrase("many definitions have that name; add its file, or write Class.name"))
                }
            }
        }
        for file in files {
            if anchoring.anchors.iter().all(|anchor| anchor.file != *file) {
                match self.outline(file) {
                    Ok(Some(outline)) => anchoring.add(vec![Candidate::file(file, &outline)]),
                    Ok(None) if self.root.join(file).is_dir() => {}
                    Ok(None) => anchoring.skip(file, phrase("there is no such file")),
                    Err(error) => anchoring.skip(file, &error.to_string()),
                }
            }
        }
        anchoring
    }

    pub fn check(&self, anchors: &[Anchor]) -> Checked {
        anchors.iter().map(|anchor| self.sight(anchor)).collect()
    }

    /// Whether the code at `anchor`'s place is not what it was when its file read `earlier`, or did not exist.
    pub fn differs_from(&self, anchor: &Anchor, earlier: Option<&[u8]>) -> bool {
        if anchor.is_a_line() {
            let text = earlier.and_then(decode).unwrap_or_default();
            let was_there = lines::instructions(&text).any(|(_, code)| code.is_same_code(&anchor.code));
            return was_there != (self.sight(anchor).status == Status::Exact);
        }
        let then = earlier.and_then(|bytes| in_place(anchor, &*self.outlines.of_version(&anchor.file, bytes).ok()?));
        match (then, self.outline(&anchor.file).ok().flatten().and_then(|outline| in_place(anchor, &outline))) {
            (Some(then), Some(now)) => !then.code.is_same_code(&now.code),
            (then, now) => then.is_some() || now.is_some() || earlier.is_none(),
        }
    }

    fn sight(&self, anchor: &Anchor) -> Sighting {
        let sighting = |status, found: Option<Candidate>| {
            let (line, end_line) = found.as_ref().and_then(|found| found.lines).unzip();
            let partial = status == Status::Gone && !anchor.is_a_line() && self.is_partial();
            let (symbol, file) = (anchor.symbol.clone(), anchor.file.clone());
            Sighting { status, symbol, file, path: found.map(|found| found.path), line, end_line, partial }
        };
        if let Some(cited) = anchor.symbol.as_deref().filter(|_| anchor.is_a_line()) {
            let lines =
                self.lines_of(&anchor.file, cited).into_iter().filter(|found| found.code.resembles(&anchor.code));
            return match lines
                .min_by_key(|found| (!found.code.is_same_code(&anchor.code), found.code.distance(&anchor.code)))
            {
                Some(found) if found.code.is_same_code(&anchor.code) => sighting(Status::Exact, Some(found)),
                Some(found) => sighting(Status::Changed, Some(found)),
                None => sighting(Status::Gone, None),
            };
        }
        let here = match self.outline(&anchor.file) {
            Ok(outline) => outline.and_then(|outline| in_place(anchor, &outline)),
            Err(_) => {
                let unread = Candidate { path: anchor.file.clone(), lines: None, code: anchor.code, symbol: None };
                return sighting(Status::Changed, Some(unread));
            }
        };
        if let Some(found) = here {
            return sighting(
                if found.code.is_same_code(&anchor.code) { Status::Exact } else { Status::Changed },
                Some(found),
            );
        }
        let (same, others): (Vec<_>, Vec<_>) =
            self.elsewhere(anchor).into_iter().partition(|found| found.code.is_same_code(&anchor.code));
        let is_edited = |found: &Candidate| found.symbol == anchor.symbol && found.code.resembles(&anchor.code);
        match (same.into_iter().min_by_key(|found| found.symbol != anchor.symbol), others.into_iter().find(is_edited)) {
            (Some(found), _) => sighting(Status::Moved, Some(found)),
            (None, Some(found)) => sighting(Status::Changed, Some(found)),
            (None, None) => sighting(Status::Gone, None),
        }
    }

    /// Every line of `file`, as a candidate for the citation `cited`.
    fn lines_of(&self, file: &str, cited: &str) -> Vec<Candidate> {
        let is_readable = self.outline(file).is_ok_and(|outline| outline.is_some());
        let text = is_readable.then(|| read_text(&self.root.join(file)).ok()).flatten().unwrap_or_default();
        let candidate =
            |(line, code)| Candidate { path: file.into(), lines: Some((line, line)), code, symbol: Some(cited.into()) };
        lines::instructions(&text).map(candidate).collect()
    }

    fn elsewhere(&self, anchor: &Anchor) -> Vec<Candidate> {
        let Some(symbol) = &anchor.symbol else {
            let records = self.searchable().into_iter().flat_map(|index| index.snapshot.files.iter());
            let mut alike: Vec<_> = records
                .filter(|file| {
                    file.size > 0 && (file.hash == anchor.code.text || file_name(&file.path) == file_name(&anchor.file))
                })
                .collect();
            alike.sort_by_key(|file| (file.hash != anchor.code.text, &file.path));
            let read = |path: &str| Some(Candidate::file(path, &*self.outline(path).ok()??));
            return alike.into_iter().take(MAX_CANDIDATES).filter_map(|file| read(&file.path)).collect();
        };
        let name = name_of(symbol);
        let mut files = self.files_defining(&name);
        files.retain(|file| *file != anchor.file);
        files.insert(0, anchor.file.clone());
        self.definitions_in(&files, |found| {
            bare(&found.name) == name.name
                && (found.qualified_name() == *symbol
                    || found.end_line + 1 - found.line >= MIN_LINES_TO_CHANGE_CONTAINER)
        })
    }

    /// The definitions in `files` that fit `name` best.
    fn meant_by(&self, name: &Name, files: &[String]) -> Vec<Candidate> {
        let is_named = |found: &Definition| bare(&found.name) == name.name;
        let in_container = |found: &Definition| match (&found.container, &name.container) {
            (Some(actual), Some(asked)) => actual.eq_ignore_ascii_case(asked),
            (actual, asked) => actual == asked,
        };
        let readings: [&dyn Fn(&Definition) -> bool; 3] = [
            &|found| is_named(found) && in_container(found),
            // A member named alone, or a function named with its module.
            &|found| is_named(found) && (name.container.is_none() || found.container.is_none()),
            &|found| found.name.eq_ignore_ascii_case(&name.name) && (name.container.is_none() || in_container(found)),
        ];
        readings.iter().map(|fits| self.definitions_in(files, fits)).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn definitions_in(&self, files: &[String], fits: impl Fn(&Definition) -> bool) -> Vec<Candidate> {
        let mut found = Vec::new();
        for (file, outline) in files.iter().filter_map(|file| Some((file, self.outline(file).ok()??))) {
            found
                .extend(outline.definitions.iter().filter(|one| fits(one)).map(|one| Candidate::definition(file, one)));
        }
        found
    }

    /// The likeliest first.
    pub(super) fn files_defining(&self, name: &Name) -> Vec<String> {
        let Some(Searchable { snapshot, .. }) = self.searchable() else { return Vec::new() };
        let path = |doc| &snapshot.files[snapshot.owner(doc)].path;
        let mut docs = definitions(snapshot, name).unwrap_or_default();
        docs.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| path(a.0).cmp(path(b.0))));
        let mut seen = rustc_hash::FxHashSet::default();
        docs.into_iter()
            .map(|(doc, _)| path(doc))
            .filter(|path| seen.insert(*path))
            .take(MAX_CANDIDATES)
            .cloned()
            .collect()
    }

    pub(super) fn searchable(&self) -> Option<&Searchable> {
        self.index.get_or_init(&self.open_index).as_ref()
    }

    fn is_partial(&self) -> bool {
        self.searchable().is_none_or(|index| !index.is_complete)
    }

    /// `None` if there is no such file. An anchor may come from anyone, so nothing outside the checkout is opened.
    pub(super) fn outline(&self, path: &str) -> Result<Option<Arc<Outline>>> {
        ensure!(paths::stays_inside(path), message!("it is outside the project"));
        let file = paths::resolved(&self.root.join(path));
        let is_inside = file.starts_with(self.root) && !self.excluded.iter().any(|folder| file.starts_with(folder));
        ensure!(is_inside, message!("it is outside the project or excluded"));
        let Some(metadata) = file.metadata().ok().filter(|metadata| metadata.is_file()) else { return Ok(None) };
        ensure!(!is_secret_file(path), message!("it may hold secrets"));
        let limit = self.max_file_mb;
        ensure!(
            metadata.len() as f64 <= limit * 1024.0 * 1024.0,
            message!("it is larger than {limit} MB (maxFileSizeMb)", limit)
        );
        self.outlines.get(&file, &metadata).map(Some)
    }
}

impl Anchor {
    /// Whether it is to one line of a rules file.
    pub fn is_a_line(&self) -> bool {
        self.symbol.as_deref().and_then(cited_line).is_some()
    }

    /// Whether an insight with these `files` and `symbols` still speaks of its code.
    pub fn is_named_in(&self, files: &[String], symbols: &[String]) -> bool {
        let Some(symbol) = &self.symbol else { return files.contains(&self.file) };
        let name = name_of(symbol).name;
        symbols.iter().any(|typed| name_of(typed).name.eq_ignore_ascii_case(&name))
    }
}

impl Anchoring {
    /// Adds those of the `earlier` anchors whose code was not found again, and returns their names. Dropping them,
    /// or anchoring a lost symbol's file in its place, would report the code as unchanged.
    pub fn keep_lost(&mut self, earlier: Vec<Anchor>) -> Vec<String> {
        let mut names = Vec::new();
        for anchor in earlier {
            let name = anchor.symbol.clone().unwrap_or_else(|| anchor.file.clone());
            let is_found = self.anchors.iter().any(|found| match &anchor.symbol {
                Some(symbol) => found.symbol.is_some() && found.is_named_in(&[], std::slice::from_ref(symbol)),
                None => found.file == anchor.file,
            });
            if !is_found {
                self.anchors.retain(|found| found.symbol.is_some() || found.file != anchor.file);
                self.skipped
                    .retain(|(what, _)| !anchor.is_named_in(std::slice::from_ref(what), std::slice::from_ref(what)));
                self.anchors.push(anchor);
                names.push(name);
            }
        }
        names
    }

    /// What could not be anchored and why, as sentences.
    pub fn notes(&self) -> Vec<Message> {
        let note = |(what, why): &(String, String)| {
            message!("`{what}` is not anchored: {reason}.", what, reason = Message::kept(why))
        };
        self.skipped.iter().map(note).collect()
    }

    fn add(&mut self, found: Vec<Candidate>) {
        for anchor in found.into_iter().map(Candidate::into_anchor) {
            if !self.anchors.contains(&anchor) {
                self.anchors.push(anchor);
            }
        }
    }

    fn skip(&mut self, what: &str, why: &str) {
        self.skipped.push((what.into(), why.into()));
    }
}

fn in_place(anchor: &Anchor, outline: &Outline) -> Option<Candidate> {
    let Some(symbol) = &anchor.symbol else { return Some(Candidate::file(&anchor.file, outline)) };
    let found =
        outline.definitions.iter().find(|found| symbol.ends_with(&found.name) && found.qualified_name() == *symbol);
    found.map(|found| Candidate::definition(&anchor.file, found))
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('#')
}

/// Reads `total`, `Cart.total()`, `Cart::total`, `Cart#total`, `Cart->total`, `(*Cart).total` or `def total`.
pub(super) fn name_of(typed: &str) -> Name {
    let folded = throughline_base::text::terms::fold(typed);
    let typed = if typed.chars().any(throughline_base::text::terms::is_cjk) { typed } else { &folded };
    let dotted = typed.trim_start_matches(['(', '*']).replacen(").", ".", 1).replace("->", ".");
    let head = dotted.split(['(', '<']).next().and_then(|head| head.split_whitespace().next_back()).unwrap_or(typed);
    let mut parts =
        head.trim_matches('`').rsplit(['.', ':', '#', '\\']).filter(|part| !matches!(*part, "" | "prototype"));
    Name { name: parts.next().unwrap_or(typed).into(), container: parts.next().map(String::from) }
}
