//! Every definition and use of a name.
//!
//! The index says which files may hold the name. Each is then read, and a lexer tells its code from its comments and
//! strings, so nothing but the words of a search has to be stored.

mod aliases;
pub(crate) mod dialect;
mod files;
pub(crate) mod imports;
mod meanings;
pub(crate) mod modules;
mod name;
mod occurrence;
mod prose;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Instant;

pub use aliases::MAX_ALIASES;
use anyhow::Result;
use files::{Line, Reader};
use meanings::Splitter;
pub use modules::is_under;
pub use name::Name;
use rayon::{ThreadPool, ThreadPoolBuilder};
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::cancel::Cancel;

use crate::fresh::{Attempt, Finding, Fresh};
use crate::live::Index;
use crate::outline::declarations_named;
use crate::role::Role;
use crate::snapshot::FileId;
use crate::symbols::{STACK_BYTES, Symbol};

/// Each costs a pass over every file with a use. With more, a file's naming one of them says little anyway.
const MAX_OWNERS: usize = 24;

/// Where a line has the name more than once, it counts as the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UsageKind {
    Definition,
    Import,
    Call,
    Reference,
    /// A mention in a comment, a string, a document or a data file.
    Text,
}

/// One line that holds the name.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Usage {
    pub line: u32,
    pub kind: UsageKind,
    /// The enclosing symbol, as `Cart.total` for a method, or in a document the heading.
    pub within: Option<String>,
    pub test: bool,
    /// The line, trimmed and clipped.
    pub source: String,
    /// Which of the meanings it has, if imports and containers show that.
    pub meaning: Option<usize>,
}

/// One of the things that have the name.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub path: String,
    pub symbol: Symbol,
}

#[derive(Debug, Default)]
pub struct Usages {
    /// As the code spells it.
    pub name: String,
    pub meanings: Vec<Meaning>,
    /// The project's own code first, then by path.
    pub files: Vec<FileUsages>,
    /// Whether it has more other names than [`MAX_ALIASES`], so that the uses of some are missing.
    pub has_more_aliases: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileUsages {
    pub path: String,
    pub usages: Vec<Usage>,
}

impl Usages {
    pub fn all(&self) -> impl Iterator<Item = (&str, &Usage)> {
        self.files.iter().flat_map(|file| file.usages.iter().map(|usage| (file.path.as_str(), usage)))
    }

    /// Definitions and uses, without the mentions.
    pub fn in_code(&self) -> impl Iterator<Item = (&str, &Usage)> {
        self.all().filter(|(_, usage)| usage.kind != UsageKind::Text)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Usage) -> bool) {
        for FileUsages { path, usages } in &mut self.files {
            usages.retain(|usage| keep(path, usage));
        }
        self.files.retain(|file| !file.usages.is_empty());
    }
}

impl Index {
    /// With a container in `name`, what is known to belong to another is left out.
    pub fn usages(&self, name: &Name, deadline: Option<Instant>, cancel: &Cancel) -> Result<Fresh<Usages>> {
        let pool = parsing_pool()?;
        self.answer(deadline, cancel, |snapshot| {
            let mut reader = Reader { index: self, snapshot, cancel, pool: &pool, stale: Vec::new() };
            let declared = declarations_named(snapshot, &name.name)?;
            let mut usages = find(&mut reader, &name.name, &declared)?;
            if let Some((_, other_case)) = declared.first().filter(|_| usages.in_code().next().is_none()) {
                usages = find(&mut reader, &other_case.name, &declared)?;
            }
            let is_meant = |meaning: &Meaning| name.container.as_ref().is_some_and(|word| meaning.belongs_to(word));
            let meant: Vec<bool> = usages.meanings.iter().map(is_meant).collect();
            if meant.contains(&true) {
                usages.retain(|_, usage| usage.meaning.map_or(usage.kind != UsageKind::Definition, |at| meant[at]));
            }
            let finding = if usages.files.is_empty() { Finding::Nothing } else { Finding::All };
            Ok(Attempt { answer: usages, finding, stale: reader.stale })
        })
    }
}

/// A pool of its own, because the parser of scripts needs a large stack, which should go when the work is done.
fn parsing_pool() -> Result<ThreadPool> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    Ok(ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?)
}

fn find(reader: &mut Reader, name: &str, declared: &[(FileId, Symbol)]) -> Result<Usages> {
    let mut direct = reader.sightings(name, &reader.candidates(name)?, &owners(name, declared))?;
    direct.sort_by_key(|sighting| (sighting.file.role, &sighting.file.path));
    let aliased = aliases::follow(reader, name, &direct)?;
    let splitter = Splitter::new(&direct);
    let mut files: BTreeMap<(Role, &str), Vec<Usage>> = BTreeMap::new();
    for sighting in &direct {
        let usage = |line: &Line| Usage { meaning: splitter.meaning_of(sighting, line, name), ..line.usage.clone() };
        files.insert((sighting.file.role, &sighting.file.path), sighting.lines.iter().map(usage).collect());
    }
    for (sighting, (importer, source)) in aliased.uses {
        let meaning = splitter.behind(importer, &source);
        let usages = files.entry((sighting.file.role, &sighting.file.path)).or_default();
        usages.extend(sighting.lines.into_iter().map(|line| Usage { meaning, ..line.usage }));
        usages.sort_by_key(|usage| (usage.line, usage.kind));
        usages.dedup_by_key(|usage| usage.line);
    }
    let files = files.into_iter().filter(|(_, usages)| !usages.is_empty());
    let files = files.map(|((_, path), usages)| FileUsages { path: path.to_owned(), usages }).collect();
    Ok(Usages { name: name.to_owned(), meanings: splitter.meanings(), files, has_more_aliases: aliased.is_cut })
}

/// The containers that define `name`, where there are several to tell apart.
fn owners(name: &str, declared: &[(FileId, Symbol)]) -> Vec<String> {
    let named = declared.iter().filter(|(_, symbol)| symbol.name == name);
    let mut owners: Vec<String> = named.filter_map(|(_, symbol)| symbol.container.clone()).collect();
    owners.sort();
    owners.dedup();
    if (2..=MAX_OWNERS).contains(&owners.len()) { owners } else { Vec::new() }
}
