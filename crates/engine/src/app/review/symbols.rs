//! The symbols that a change touches, each with the code and the tests that use it.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::count;
use throughline_index::Freshness;
use throughline_index::role::Role;
use throughline_index::symbols::Language;
use throughline_index::usages::{Name, Usage, UsageKind};
use throughline_memory::anchor::{Difference, Differing};

use super::{Change, cut, is_zero};
use crate::app::memory::Memory;

/// Each is parsed twice.
const MAX_FILES: usize = 200;
const MAX_SYMBOLS: usize = 20;
const MAX_FILES_EACH: usize = 5;

#[derive(Default, Serialize)]
pub(super) struct Symbols {
    #[serde(rename = "symbols", skip_serializing_if = "Vec::is_empty")]
    listed: Vec<Symbol>,
    #[serde(rename = "omittedSymbols", skip_serializing_if = "is_zero")]
    omitted: usize,
    /// What was left unchecked.
    #[serde(rename = "symbolNotes", skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Symbol {
    name: String,
    change: Difference,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// Each file as `path:line`, with its first use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    users: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<String>,
    /// How many files the two lists leave out.
    #[serde(skip_serializing_if = "is_zero")]
    more: usize,
}

impl Memory<'_> {
    pub(super) fn changed_symbols(&self, change: &Change) -> Symbols {
        let is_own_code = |path: &&str| Language::of(path).is_some() && Role::of(path, false) < Role::Test;
        let mut files: Vec<&str> = change.paths.iter().copied().filter(is_own_code).collect();
        let unread = cut(&mut files, MAX_FILES);
        let (checker, earlier, mut found) = (self.checker(), self.earlier(change, &files), Vec::new());
        for path in files {
            // A file that is excluded, private or too large cannot be read, and has no symbols to show.
            let differences = checker.checkout.differences(path, earlier.get(path).map(Vec::as_slice));
            found.extend(differences.unwrap_or_default().into_iter().map(|differing| (path, differing)));
        }
        drop_moved(&mut found);
        // What is gone or different can break its users, and what is new has none yet.
        found.sort_by_key(|(_, differing)| differing.difference);
        let mut symbols = Symbols { omitted: cut(&mut found, MAX_SYMBOLS), ..Symbols::default() };
        if unread > 0 {
            symbols.notes.push(format!("{} not read for symbols.", count(unread, "more file")));
        }
        let deadline = self.call.deadline();
        for (path, Differing { name, difference, line, .. }) in found {
            let (users, tests) = (Vec::new(), Vec::new());
            let mut symbol = Symbol { name, change: difference, path: path.into(), line, users, tests, more: 0 };
            let note = match self.add_users(&mut symbol, deadline) {
                Ok(Freshness::Complete) => None,
                Ok(_) => Some("The index is not up to date yet, so users and tests may be missing.".to_owned()),
                Err(error) => Some(format!("Users and tests could not be looked up: {error:#}")),
            };
            symbols.notes.extend(note.filter(|note| !symbols.notes.contains(note)));
            symbols.listed.push(symbol);
        }
        symbols
    }

    fn add_users(&self, symbol: &mut Symbol, deadline: Option<Instant>) -> Result<Freshness> {
        // An operator, for one, has no name to look up.
        let Ok(name) = Name::parse(&symbol.name) else { return Ok(Freshness::Complete) };
        let found = self.call.app.index(&self.root)?.usages(&name, deadline, &self.call.cancel)?;
        let meanings = &found.answer.meanings;
        // Where one definition is left, every use is taken for that one's, those of the removed one included.
        let is_split = symbol.change != Difference::Removed || meanings.len() > 1;
        for file in &found.answer.files {
            let is_namesake =
                |at: usize| meanings[at].path != symbol.path && (is_split || meanings[at].path == file.path);
            let is_use = |usage: &&Usage| {
                !matches!(usage.kind, UsageKind::Definition | UsageKind::Text)
                    && !usage.meaning.is_some_and(is_namesake)
            };
            // In Rust and Zig, a file holds its own tests.
            for (list, of_test) in [(&mut symbol.users, false), (&mut symbol.tests, true)] {
                let uses = file.usages.iter().filter(is_use).filter(|usage| usage.test == of_test);
                let first = uses.min_by_key(|usage| (usage.kind == UsageKind::Import, usage.line));
                list.extend(first.map(|usage| format!("{}:{}", file.path, usage.line)));
            }
        }
        symbol.more = cut(&mut symbol.users, MAX_FILES_EACH) + cut(&mut symbol.tests, MAX_FILES_EACH);
        Ok(found.caveats.freshness)
    }
}

/// Code that has only gone to another file, as in a rename, is no news beside the list of files.
fn drop_moved(found: &mut Vec<(&str, Differing)>) {
    let digests = |wanted: Difference| -> HashSet<u64> {
        found.iter().filter(|(_, one)| one.difference == wanted).map(|(_, one)| one.digest).collect()
    };
    let moved = &digests(Difference::Removed) & &digests(Difference::Added);
    found.retain(|(_, one)| !moved.contains(&one.digest));
}
