//! A whole project at a glance: its languages, its layout and the modules that the rest of it leans on.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::cancel::Cancel;
use throughline_base::project::paths::file_name;

use super::Reader;
use super::folder::{common_folder, subfolders};
use crate::record::FileRecord;
use crate::role::Role;
use crate::source::Source;
use crate::usages::dialect::Dialect;
use crate::usages::imports;
use crate::usages::modules::{Modules, folder_of, module_of};

const MAX_LANGUAGES: usize = 4;
const MAX_FOLDERS: usize = 12;
const MAX_MODULES: usize = 8;
/// In a larger project the imports of this many files, evenly spread, stand for all.
const MAX_IMPORTERS: usize = 3000;
/// Imports stand at the top of a file.
const HEAD_BYTES: usize = 12 << 10;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub files: usize,
    /// Files of code, by extension.
    pub languages: Vec<Tally>,
    /// The top-level folders with their files, the project's own code first. Those with code name their largest folders.
    pub layout: Vec<Tally>,
    /// How many top-level folders are left out.
    pub more_folders: usize,
    pub root_files: Vec<String>,
    /// The files or packages that most others import, with their main symbols.
    pub most_used: Vec<Tally>,
    /// Whether the importers were counted in a sample of the files.
    pub is_sampled: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Tally {
    pub name: String,
    pub count: usize,
    pub parts: Vec<String>,
}

fn is_own_code(file: &FileRecord) -> bool {
    file.role == Role::Main && file.skipped.is_none() && Dialect::of(&file.path).is_some()
}

/// The commonest first.
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(name, count)| (Reverse(*count), *name));
    counts
}

/// The folders in `folder` with their files: those with the most code first, hidden ones last.
fn by_weight<'a>(files: &[&'a FileRecord], folder: &str) -> Vec<(&'a str, Vec<&'a FileRecord>)> {
    let mut folders = subfolders(files, folder);
    folders.sort_by_cached_key(|(path, files)| {
        (path.starts_with('.'), Reverse((files.iter().filter(|file| is_own_code(file)).count(), files.len())))
    });
    folders
}

impl Reader<'_> {
    pub(super) fn overview(&mut self, cancel: &Cancel) -> Result<Overview> {
        let mut files: Vec<&FileRecord> = self.snapshot.files.iter().filter(|file| !file.is_outside()).collect();
        files.sort_by_key(|file| &file.path);
        let code = files.iter().filter(|file| Dialect::of(&file.path).is_some());
        let languages = tally(code.filter_map(|file| Some(file_name(&file.path).rsplit_once('.')?.1)));
        let languages = languages.into_iter().take(MAX_LANGUAGES);
        let folders = by_weight(&files, "");
        let described = |(path, files): &(&str, Vec<&FileRecord>)| {
            let own: Vec<&FileRecord> = files.iter().copied().filter(|file| is_own_code(file)).collect();
            let code = common_folder(&own);
            let inner = by_weight(&own, code).into_iter().take(MAX_FOLDERS);
            let mut parts: Vec<String> = inner.map(|(inner, _)| inner[code.len() + 1..].to_owned()).collect();
            // As in Java, where the code begins many folders down.
            if code.len() > path.len() {
                let branches = if parts.is_empty() { String::new() } else { format!("{{{}}}", parts.join(",")) };
                parts = vec![format!("{}/{branches}", &code[path.len() + 1..])];
            }
            Tally { name: (*path).to_owned(), count: files.len(), parts }
        };
        let mut in_root = files.clone();
        in_root.retain(|file| !file.path.contains('/') && !file.path.starts_with('.'));
        in_root.sort_by_key(|file| (file.skipped.is_some(), file.role, file.is_document, !is_own_code(file)));
        let own: Vec<&FileRecord> = files.iter().copied().filter(|file| is_own_code(file)).collect();
        Ok(Overview {
            files: files.len(),
            languages: languages.map(|(name, count)| Tally { name: name.into(), count, parts: Vec::new() }).collect(),
            layout: folders.iter().take(MAX_FOLDERS).map(described).collect(),
            more_folders: folders.len().saturating_sub(MAX_FOLDERS),
            root_files: in_root.iter().map(|file| file.path.clone()).collect(),
            most_used: self.most_used(&own, cancel)?,
            is_sampled: own.len() > MAX_IMPORTERS,
        })
    }

    fn most_used(&mut self, own: &[&FileRecord], cancel: &Cancel) -> Result<Vec<Tally>> {
        let (root, modules) = (self.index.root(), Modules::of(own.iter().map(|file| file.path.as_str())));
        let imported_by = |file: &&FileRecord| {
            let dialect = Dialect::of(&file.path).filter(|_| !cancel.is_cancelled())?;
            let Source::Text(text) = Source::checked(root, file)? else { return None };
            let imports = imports::lexed(dialect, &text, HEAD_BYTES);
            let bindings = imports.iter().flat_map(|import| &import.bindings);
            let resolved = bindings.filter_map(|binding| modules.resolve(&file.path, &binding.source));
            Some(resolved.filter(|module| *module != module_of(&file.path)).collect::<FxHashSet<&str>>())
        };
        let sample = own.par_iter().step_by(own.len().div_ceil(MAX_IMPORTERS).max(1));
        let imported: Vec<&str> = sample.filter_map(imported_by).flatten_iter().collect();
        cancel.check()?;
        let mut most_used = Vec::new();
        for (module, count) in tally(imported.into_iter()).into_iter().take(MAX_MODULES) {
            let mut files: Vec<&FileRecord> =
                own.iter().copied().filter(|file| module_of(&file.path) == module).collect();
            files.retain(|file| file.symbols > 0);
            // A C file and its header are one module, and a Go package is all its files.
            let is_one_file = files.len() == 1 || files.first().is_some_and(|file| folder_of(&file.path) != module);
            most_used.push(match files.last().filter(|_| is_one_file) {
                Some(file) => Tally { name: file.path.clone(), count, parts: self.main_names(file)? },
                None if module.is_empty() => Tally { name: "./".into(), count, parts: Vec::new() },
                None => Tally { name: own_path(own, module), count, parts: Vec::new() },
            });
        }
        Ok(most_used)
    }
}

/// The file that is `module`, or else its folder with a closing `/`.
fn own_path(files: &[&FileRecord], module: &str) -> String {
    let file = files.iter().find(|file| module_of(&file.path) == module && folder_of(&file.path) != module);
    file.map_or_else(|| format!("{module}/"), |file| file.path.clone())
}
