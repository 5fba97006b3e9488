//! What a project, a folder, a file or a symbol holds, in less than it takes to read it.

mod entries;
mod folder;
mod near;
mod overview;
mod pages;
mod sources;

use std::time::Instant;

use anyhow::Result;
pub use entries::{Entry, FileOutline};
pub use folder::{FileSummary, Folder, Subfolder};
pub use overview::{Overview, Tally};
pub use pages::{PagedOutline, TitledPage};
use schemars::JsonSchema;
use serde::Serialize;
pub(crate) use sources::declarations_named;
pub use sources::{Definitions, Excerpt, Place};
use throughline_base::cancel::Cancel;

use crate::fresh::{Attempt, Finding, Fresh};
use crate::live::Index;
use crate::paged::Unit;
use crate::record::FileRecord;
use crate::snapshot::Snapshot;
use crate::source::Source;
use crate::usages::Name;

/// Paths are relative to the root, which is the empty path.
pub enum Subject<'a> {
    Project,
    /// A folder or a file.
    Path(&'a str),
    /// The symbol that holds a line.
    Line(&'a str, u32),
    /// From one line to another, inclusive.
    Lines(&'a str, u32, u32),
    /// Symbols, or in a document headings, at or under a path.
    Names(&'a [Name], &'a str),
}

impl<'a> Subject<'a> {
    fn path(&self) -> &'a str {
        match *self {
            Subject::Project => "",
            Subject::Path(path) | Subject::Line(path, _) | Subject::Lines(path, ..) | Subject::Names(_, path) => path,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "form", rename_all = "camelCase")]
pub enum Outline {
    Project(Overview),
    Folder(Folder),
    File(FileOutline),
    Pages(PagedOutline),
    Symbols { symbols: Vec<Definitions> },
}

/// Reads the files of one answer, and notes those that differ from the index.
struct Reader<'a> {
    index: &'a Index,
    snapshot: &'a Snapshot,
    stale: Vec<String>,
}

impl Reader<'_> {
    /// Empty for a file without lines, such as a PDF.
    fn text(&mut self, file: &FileRecord) -> Option<String> {
        match Source::checked(self.index.root(), file) {
            Some(Source::Text(text)) => Some(text),
            Some(_) => Some(String::new()),
            None => {
                self.stale.push(file.path.clone());
                None
            }
        }
    }
}

impl Index {
    /// `None` if the subject's path is not in the index.
    pub fn outline(
        &self,
        subject: &Subject,
        deadline: Option<Instant>,
        cancel: &Cancel,
    ) -> Result<Fresh<Option<Outline>>> {
        self.answer(deadline, cancel, |snapshot| {
            let mut reader = Reader { index: self, snapshot, stale: Vec::new() };
            let indexed = |path| snapshot.file(path).filter(|file| file.skipped.is_none());
            let lines = |found: Option<Definitions>| found.map(|found| Outline::Symbols { symbols: vec![found] });
            let paged = Unit::of(subject.path()).and_then(|unit| Some((indexed(subject.path())?, unit)));
            let answer = match *subject {
                _ if let Some((file, unit)) = paged => reader.pages(file, unit)?.map(Outline::Pages),
                Subject::Project => Some(Outline::Project(reader.overview(cancel)?)),
                Subject::Path(path) => match indexed(path) {
                    Some(file) => reader.file_outline(file)?.map(Outline::File),
                    None => reader.folder(path)?.map(Outline::Folder),
                },
                Subject::Line(path, line) => lines(indexed(path).map_or(Ok(None), |file| reader.around(file, line))?),
                Subject::Lines(path, first, last) => {
                    lines(indexed(path).and_then(|file| reader.lines(file, first, last)))
                }
                Subject::Names(names, path) => {
                    let symbols = names.iter().map(|name| reader.definitions(name, path)).collect::<Result<_>>()?;
                    Some(Outline::Symbols { symbols })
                }
            };
            let finding = match &answer {
                None => Finding::Nothing,
                Some(Outline::Symbols { symbols }) if symbols.iter().any(Definitions::is_empty) => Finding::Part,
                Some(_) => Finding::All,
            };
            Ok(Attempt { answer, finding, stale: reader.stale })
        })
    }

    /// The text of an indexed file with its secrets masked, unless it has changed since.
    pub fn text_of(&self, file: &FileRecord) -> Option<String> {
        match Source::checked(self.root(), file).filter(|_| file.skipped.is_none())? {
            Source::Text(text) => Some(text),
            _ => None,
        }
    }
}
