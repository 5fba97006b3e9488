//! Finds the code that an insight's own words name, for one that was saved without `files` or `symbols`.
//!
//! A name counts only if it can mean one thing. A small project is read directly, so that this works before there is
//! an index. A larger one is looked up in the index as it stands.

use std::cell::OnceCell;

use memchr::memmem;
use throughline_base::project::paths::{self, file_name};
use throughline_index::role::Role;
use throughline_index::symbols::Language;

use super::checkout::{Checkout, name_of};
use super::mentions::Mentions;

/// Beyond these, reading the project would slow the save down.
const MAX_WALKED_FILES: usize = 3000;
const MAX_READ_BYTES: u64 = 8 << 20;
/// Each file that holds a name has to be parsed, to see whether it declares it.
const MAX_PARSED_FILES: usize = 12;

#[derive(Debug, Default, PartialEq)]
pub struct Named {
    pub files: Vec<String>,
    pub symbols: Vec<String>,
}

impl Checkout<'_> {
    pub fn named_in(&self, text: &str) -> Named {
        let mentions = Mentions::of(text);
        let search = Search { checkout: self, walked: OnceCell::new(), sources: OnceCell::new() };
        let mut named = Named::default();
        for file in mentions.files.iter().filter_map(|name| search.file(name)) {
            named.add_file(file);
        }
        let in_named_files = named.files.clone();
        for symbol in mentions.symbols.iter().chain(&mentions.capitalised) {
            if in_named_files.iter().any(|file| search.declares(file, symbol)) {
                named.symbols.push(symbol.clone());
            } else if let Some(file) = mentions.symbols.contains(symbol).then(|| search.home_of(symbol)).flatten() {
                named.add_file(file);
                named.symbols.push(symbol.clone());
            }
        }
        named
    }
}

impl Named {
    fn add_file(&mut self, file: String) {
        if !self.files.contains(&file) {
            self.files.push(file);
        }
    }
}

/// A path, and the contents of its file.
type Source = (String, Vec<u8>);

struct Search<'a> {
    checkout: &'a Checkout<'a>,
    /// Every file with its size, unless there are too many.
    walked: OnceCell<Option<Vec<(String, u64)>>>,
    /// The project's own source files, unless there is too much.
    sources: OnceCell<Option<Vec<Source>>>,
}

impl Search<'_> {
    /// The file at `name`, or else the only one whose path ends so.
    fn file(&self, name: &str) -> Option<String> {
        let is_readable = |path: &str| matches!(self.checkout.outline(path), Ok(Some(_)));
        let name = paths::relative(self.checkout.root, name.as_ref()).unwrap_or_else(|| name.into());
        if changes_all_the_time(&name) {
            return None;
        }
        if is_readable(&name) {
            return Some(name);
        }
        let ending = format!("/{name}");
        let paths: Vec<&String> = match self.walked() {
            Some(files) => files.iter().map(|(path, _)| path).collect(),
            None => self.checkout.searchable()?.snapshot.files.iter().map(|file| &file.path).collect(),
        };
        let path =
            only(paths.into_iter().filter(|path| path.ends_with(&ending) && Role::of(path, false) != Role::Vendored))?;
        is_readable(path).then(|| path.clone())
    }

    /// Whether `file` declares exactly one thing of that name.
    fn declares(&self, file: &str, symbol: &str) -> bool {
        let (name, Ok(Some(outline))) = (name_of(symbol), self.checkout.outline(file)) else { return false };
        let fits = outline.definitions.iter().filter(|found| found.name == name.name);
        fits.filter(|found| name.container.is_none() || found.container == name.container).count() == 1
    }

    /// The only source file that declares `symbol`.
    fn home_of(&self, symbol: &str) -> Option<String> {
        // A plain word in backticks, such as `test`, is more often a command or a value.
        if symbol.chars().all(|c| c.is_ascii_lowercase()) || Language::of(symbol).is_some() {
            return None;
        }
        let name = name_of(symbol);
        let holders = self.sources().map(|sources| {
            let holding = sources.iter().filter(|(_, text)| memmem::find(text, name.name.as_bytes()).is_some());
            holding.map(|(path, _)| path.clone()).collect::<Vec<_>>()
        });
        let candidates = holders
            .filter(|paths| paths.len() <= MAX_PARSED_FILES)
            .unwrap_or_else(|| self.checkout.files_defining(&name));
        let own = candidates.into_iter().filter(|path| Role::of(path, false) == Role::Main).take(MAX_PARSED_FILES);
        only(own.filter(|path| self.declares(path, symbol)))
    }

    fn walked(&self) -> Option<&Vec<(String, u64)>> {
        let walk = || {
            let (root, excluded) = (self.checkout.root, self.checkout.excluded.to_vec());
            let mut walker = ignore::WalkBuilder::new(root);
            walker.require_git(false).hidden(false).filter_entry(move |entry| {
                let is_skipped = [".git", "node_modules"].iter().any(|name| entry.file_name() == *name);
                !is_skipped && !excluded.iter().any(|folder| entry.path().starts_with(folder))
            });
            let mut files = Vec::new();
            for (count, entry) in walker.build().flatten().enumerate() {
                if count > MAX_WALKED_FILES {
                    return None;
                }
                let size = entry.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
                files.extend(paths::relative(root, entry.path()).zip(size));
            }
            Some(files)
        };
        self.walked.get_or_init(walk).as_ref()
    }

    fn sources(&self) -> Option<&Vec<Source>> {
        let read = || {
            let is_source = |path: &str| Language::of(path).is_some() && Role::of(path, false) == Role::Main;
            let sources: Vec<_> = self.walked()?.iter().filter(|(path, _)| is_source(path)).collect();
            if sources.iter().map(|(_, size)| size).sum::<u64>() > MAX_READ_BYTES {
                return None;
            }
            let contents = |path: &String| Some((path.clone(), std::fs::read(self.checkout.root.join(path)).ok()?));
            Some(sources.into_iter().filter_map(|(path, _)| contents(path)).collect())
        };
        self.sources.get_or_init(read).as_ref()
    }
}

/// An insight that names a change log or a lock file is about keeping it, and would be marked `changed` for ever.
fn changes_all_the_time(path: &str) -> bool {
    let name = file_name(path);
    let is_document = name.ends_with(".md") || name.ends_with(".rst") || name.ends_with(".txt");
    (is_document && Role::of(path, true) == Role::History)
        || name.split(['.', '-']).skip(1).any(|part| matches!(part, "lock" | "lockb" | "sum" | "log"))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
