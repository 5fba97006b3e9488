//! Tells which of several things with one name a line means, by imports and containers. Types are not resolved.

use rustc_hash::FxHashMap;
use throughline_base::project::paths::file_name;

use super::dialect::is_script;
use super::files::{Line, Sighting};
use super::imports::{Binding, DEFAULT, WHOLE};
use super::modules::{Modules, folder_of, is_under, module_of};
use super::{Meaning, UsageKind};
use crate::symbols::Language::{self, *};
use crate::symbols::{Symbol, SymbolKind};

const SELF_WORDS: [&str; 5] = ["self", "this", "cls", "Self", "static"];

impl Meaning {
    /// Whether `word` is its class, module or package.
    pub fn belongs_to(&self, word: &str) -> bool {
        self.symbol.container.as_deref() == Some(word)
            || !is_member(&self.symbol) && file_name(module_of(&self.path)) == word
    }
}

fn is_member(symbol: &Symbol) -> bool {
    symbol.container.is_some() && matches!(symbol.kind, SymbolKind::Method | SymbolKind::Constant)
}

/// One of the things that have the name. `number` is its place among the meanings.
#[derive(Clone, Copy)]
struct Thing<'a> {
    number: usize,
    path: &'a str,
    module: &'a str,
    symbol: &'a Symbol,
}

#[derive(Default)]
pub struct Splitter<'a> {
    /// In the order of the sightings.
    all: Vec<Thing<'a>>,
    members: Vec<Thing<'a>>,
    /// Those that are reached without an object.
    free: Vec<Thing<'a>>,
    by_container: FxHashMap<&'a str, Vec<Thing<'a>>>,
    /// The number of the first thing in each home, and of each thing by its home and container.
    first_in_home: FxHashMap<&'a str, usize>,
    by_place: FxHashMap<(&'a str, Option<&'a str>), usize>,
    modules: Modules<'a>,
}

/// Where two declarations have to be to declare one thing. In C, a prototype may be in any file.
fn home<'a>(path: &'a str, symbol: &Symbol) -> &'a str {
    let is_linked = matches!(Language::of(path), Some(C | Cpp)) && !symbol.signature.starts_with("static");
    if is_linked { "/" } else { module_of(path) }
}

fn only(things: &[Thing], fits: impl Fn(&Thing) -> bool) -> Option<usize> {
    let mut fitting = things.iter().filter(|thing| fits(thing));
    let first = fitting.next()?;
    fitting.next().is_none().then_some(first.number)
}

impl<'a> Splitter<'a> {
    pub fn new(sightings: &'a [Sighting]) -> Splitter<'a> {
        let mut splitter = Splitter::default();
        for Sighting { file, lines, .. } in sightings {
            for symbol in lines.iter().filter_map(|line| line.declares.as_ref()) {
                if splitter.declared_by(&file.path, symbol).is_none() {
                    splitter.add(&file.path, symbol);
                }
            }
        }
        splitter.modules = Modules::of(splitter.all.iter().map(|thing| thing.path));
        splitter
    }

    fn add(&mut self, path: &'a str, symbol: &'a Symbol) {
        let thing = Thing { number: self.all.len(), path, module: module_of(path), symbol };
        self.all.push(thing);
        if is_member(symbol) { &mut self.members } else { &mut self.free }.push(thing);
        let home = home(path, symbol);
        self.first_in_home.entry(home).or_insert(thing.number);
        self.by_place.insert((home, symbol.container.as_deref()), thing.number);
        if let Some(container) = &symbol.container {
            self.by_container.entry(container).or_default().push(thing);
        }
    }

    pub fn meanings(&self) -> Vec<Meaning> {
        self.all.iter().map(|thing| Meaning { path: thing.path.to_owned(), symbol: thing.symbol.clone() }).collect()
    }

    /// Overloads, a class and its constructors, and a prototype and its function are each one thing.
    fn declared_by(&self, path: &str, symbol: &Symbol) -> Option<usize> {
        let home = home(path, symbol);
        if symbol.container.as_ref() == Some(&symbol.name) {
            return self.first_in_home.get(home).copied();
        }
        self.by_place.get(&(home, symbol.container.as_deref())).copied()
    }

    /// An index into the meanings. `None` if nothing in the file tells.
    pub fn meaning_of(&self, sighting: &Sighting, line: &Line, name: &str) -> Option<usize> {
        let path = sighting.file.path.as_str();
        let bindings = || sighting.imports.iter().flat_map(|import| &import.bindings);
        let bound = |word: &str| bindings().find(|binding| binding.local == word);
        let member_of = |owner: &str| {
            let alike = self.by_container.get(owner)?;
            only(alike, |_| true).or_else(|| self.in_scope(alike, path, bound(owner)))
        };
        let own_member = || member_of(line.owner.as_deref()?);
        match (line.usage.kind, line.qualifier.as_deref()) {
            (UsageKind::Text, _) => None,
            _ if self.all.len() <= 1 => self.all.first().map(|thing| thing.number),
            (UsageKind::Definition, _) => self.declared_by(path, line.declares.as_ref()?),
            (UsageKind::Import, _) => self.behind(path, &bindings().find(|binding| binding.name == name)?.source),
            (_, None) => {
                let sees_members =
                    matches!(Language::of(path), Some(Java | Kotlin | CSharp | Cpp | Swift | Ruby | Scala | Dart));
                let mut wildcards = bindings().filter(|binding| binding.name == WHOLE);
                (if sees_members { own_member() } else { None }).or_else(|| match bound(name) {
                    Some(binding) => self.behind(path, &binding.source),
                    None => (self.in_scope(&self.free, path, None))
                        .or_else(|| wildcards.find_map(|binding| self.imported(&self.free, path, &binding.source))),
                })
            }
            (_, Some(word)) if SELF_WORDS.contains(&word) => own_member().or_else(|| self.member_named_in(sighting)),
            (_, Some(word)) => member_of(word).or_else(|| match bound(word) {
                Some(binding) if binding.name == WHOLE => self.in_package(path, binding),
                Some(binding) => self.in_package(path, binding).or_else(|| self.member_named_in(sighting)),
                None => self.member_named_in(sighting),
            }),
        }
    }

    /// What an import of `source` in the file `importer` brings in.
    pub fn behind(&self, importer: &str, source: &str) -> Option<usize> {
        match source {
            _ if self.all.len() == 1 => Some(0),
            "" => only(&self.free, |thing| thing.path == importer),
            _ => self.imported(&self.free, importer, source).or_else(|| self.imported(&self.members, importer, source)),
        }
    }

    /// What `package.name` is, if `binding` brings in a module or package.
    fn in_package(&self, path: &str, binding: &Binding) -> Option<usize> {
        let is_whole = [WHOLE, DEFAULT].contains(&binding.name.as_str());
        let source = if is_whole { binding.source.clone() } else { format!("{}/{WHOLE}", binding.source) };
        // The import path of a Go module's root names no folder. The standard library's have no dot.
        let may_be_root = Language::of(path) == Some(Go) && source.contains('.');
        self.imported(&self.free, path, &source)
            .or_else(|| only(&self.free, |thing| may_be_root && thing.module.is_empty()))
    }

    /// The only member with the name, or the only one whose container the file names.
    fn member_named_in(&self, sighting: &Sighting) -> Option<usize> {
        only(&self.members, |_| true).or_else(|| match &sighting.owners_named[..] {
            [owner] => only(self.by_container.get(owner.as_str())?, |thing| is_member(thing.symbol)),
            _ => None,
        })
    }

    /// What the import gives, or without one what the file itself, its folder or the whole project has only once.
    fn in_scope(&self, among: &[Thing], path: &str, binding: Option<&Binding>) -> Option<usize> {
        if let Some(binding) = binding {
            return self.imported(among, path, &binding.source);
        }
        let in_file = only(among, |thing| thing.path == path);
        // In these a name from another file has to be imported, so one that is not is a local variable's.
        if matches!(Language::of(path), Some(Python | Rust)) || is_script(path) {
            return in_file;
        }
        let folder = folder_of(path);
        in_file.or_else(|| only(among, |thing| folder_of(thing.path) == folder)).or_else(|| only(among, |_| true))
    }

    /// A package may hand on what a module inside it defines.
    fn imported(&self, among: &[Thing], path: &str, source: &str) -> Option<usize> {
        let module = self.modules.resolve(path, source)?;
        only(among, |thing| thing.module == module).or_else(|| only(among, |thing| is_under(thing.module, module)))
    }
}
