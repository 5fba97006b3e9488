//! Tells which of several things with one name a line means, by imports and containers. Types are not resolved.

use throughline_base::project::paths::file_name;

use super::dialect::is_script;
use super::files::{Line, Sighting};
use super::imports::{Binding, DEFAULT, WHOLE};
use super::modules::{Modules, folder_of, is_under, module_of};
use super::{Meaning, UsageKind};
use crate::symbols::Language::{self, *};
use crate::symbols::{Symbol, SymbolKind};

const SELF_WORDS: [&str; 5] = ["self", "this", "cls", "Self", "static"];

/// The different things that the sightings define, the project's own before those of its tests and examples.
pub fn defined_in(sightings: &[Sighting]) -> Vec<Meaning> {
    let mut meanings: Vec<Meaning> = Vec::new();
    for Sighting { file, lines, .. } in sightings {
        for symbol in lines.iter().filter_map(|line| line.declares.as_ref()) {
            if !meanings.iter().any(|meaning| meaning.is_declared_by(&file.path, symbol)) {
                meanings.push(Meaning { path: file.path.clone(), symbol: symbol.clone() });
            }
        }
    }
    meanings
}

impl Meaning {
    /// Overloads, a class and its constructors, and a prototype and its function are each one thing.
    pub fn is_declared_by(&self, path: &str, symbol: &Symbol) -> bool {
        let is_linked = |path, symbol: &Symbol| {
            matches!(Language::of(path), Some(C | Cpp)) && !symbol.signature.starts_with("static")
        };
        let is_one_place =
            module_of(path) == module_of(&self.path) || is_linked(path, symbol) && is_linked(&self.path, &self.symbol);
        let is_constructor = symbol.container.as_ref() == Some(&symbol.name);
        is_one_place && (symbol.container == self.symbol.container || is_constructor)
    }

    fn is_member(&self) -> bool {
        self.symbol.container.is_some() && matches!(self.symbol.kind, SymbolKind::Method | SymbolKind::Constant)
    }

    /// Whether `word` is its class, module or package.
    pub fn belongs_to(&self, word: &str) -> bool {
        self.symbol.container.as_deref() == Some(word) || !self.is_member() && file_name(module_of(&self.path)) == word
    }
}

pub struct Splitter<'a> {
    meanings: &'a [Meaning],
    modules: Modules<'a>,
}

impl<'a> Splitter<'a> {
    pub fn new(meanings: &'a [Meaning]) -> Splitter<'a> {
        Splitter { meanings, modules: Modules::of(meanings.iter().map(|meaning| meaning.path.as_str())) }
    }

    /// An index into the meanings. `None` if nothing in the file tells.
    pub fn meaning_of(&self, sighting: &Sighting, line: &Line, name: &str) -> Option<usize> {
        let path = sighting.file.path.as_str();
        if line.usage.kind == UsageKind::Text {
            return None;
        }
        if self.meanings.len() == 1 {
            return Some(0);
        }
        if let Some(symbol) = &line.declares {
            return self.meanings.iter().position(|meaning| meaning.is_declared_by(path, symbol));
        }
        let bindings = || sighting.imports.iter().flat_map(|import| &import.bindings);
        let bound = |word: &str| bindings().find(|binding| binding.local == word);
        let member_of = |owner: &str| {
            let is_member = |meaning: &Meaning| meaning.symbol.container.as_deref() == Some(owner);
            self.only(is_member).or_else(|| self.in_scope(path, bound(owner), is_member))
        };
        let own_member = || member_of(line.owner.as_deref()?);
        let is_free = |meaning: &Meaning| !meaning.is_member();
        match line.qualifier.as_deref() {
            _ if line.usage.kind == UsageKind::Import => {
                self.imported(path, bindings().find(|binding| binding.name == name)?, |_| true)
            }
            _ if line.usage.kind == UsageKind::Definition => None,
            None => {
                let sees_members = matches!(Language::of(path), Some(Java | Kotlin | CSharp | Cpp | Swift | Ruby));
                let mut wildcards = bindings().filter(|binding| binding.name == WHOLE);
                (if sees_members { own_member() } else { None }).or_else(|| match bound(name) {
                    Some(binding) => self.imported(path, binding, |_| true),
                    None => (self.in_scope(path, None, is_free))
                        .or_else(|| wildcards.find_map(|binding| self.imported(path, binding, is_free))),
                })
            }
            Some(word) if SELF_WORDS.contains(&word) && own_member().is_some() => own_member(),
            Some(word) => member_of(word).or_else(|| match bound(word) {
                Some(binding) if binding.name == WHOLE => self.in_package(path, binding),
                Some(binding) => self.in_package(path, binding).or_else(|| self.member_named_in(sighting)),
                None => self.member_named_in(sighting),
            }),
        }
    }

    /// What `package.name` is, if `binding` brings in a module or package.
    fn in_package(&self, path: &str, binding: &Binding) -> Option<usize> {
        let is_whole = [WHOLE, DEFAULT].contains(&binding.name.as_str());
        let source = if is_whole { binding.source.clone() } else { format!("{}/{WHOLE}", binding.source) };
        // The import path of a Go module's root names no folder. The standard library's have no dot.
        let root = (Language::of(path) == Some(Go) && source.contains('.')).then_some("");
        self.in_module(self.modules.resolve(path, &source).or(root)?, |meaning| !meaning.is_member())
    }

    /// The only member with the name, or the only one whose container the file names.
    fn member_named_in(&self, sighting: &Sighting) -> Option<usize> {
        let is_named = |owner: &String| sighting.owners_named.contains(owner);
        self.only(Meaning::is_member).or_else(|| {
            self.only(|meaning| meaning.is_member() && meaning.symbol.container.as_ref().is_some_and(is_named))
        })
    }

    /// What an import of `source` in the file `importer` brings in.
    pub fn behind(&self, importer: &str, source: &str) -> Option<usize> {
        match source {
            _ if self.meanings.len() == 1 => Some(0),
            "" => self.only(|meaning| meaning.path == importer && !meaning.is_member()),
            _ => self.in_module(self.modules.resolve(importer, source)?, |meaning| !meaning.is_member()),
        }
    }

    fn only(&self, fits: impl Fn(&Meaning) -> bool) -> Option<usize> {
        let mut fitting = self.meanings.iter().enumerate().filter(|(_, meaning)| fits(meaning));
        let (first, _) = fitting.next()?;
        fitting.next().is_none().then_some(first)
    }

    /// What the import gives, or without one what the file itself, its folder or the whole project has only once.
    fn in_scope(&self, path: &str, binding: Option<&Binding>, fits: impl Fn(&Meaning) -> bool + Copy) -> Option<usize> {
        if let Some(binding) = binding {
            return self.imported(path, binding, fits);
        }
        let in_file = self.only(|meaning| fits(meaning) && meaning.path == path);
        // In these a name from another file has to be imported, so one that is not is a local variable's.
        if matches!(Language::of(path), Some(Python | Rust)) || is_script(path) {
            return in_file;
        }
        in_file
            .or_else(|| self.only(|meaning| fits(meaning) && folder_of(&meaning.path) == folder_of(path)))
            .or_else(|| self.only(fits))
    }

    fn imported(&self, path: &str, binding: &Binding, fits: impl Fn(&Meaning) -> bool + Copy) -> Option<usize> {
        if binding.source.is_empty() {
            return self.behind(path, "");
        }
        let module = self.modules.resolve(path, &binding.source)?;
        self.in_module(module, |meaning| fits(meaning) && !meaning.is_member()).or_else(|| self.in_module(module, fits))
    }

    /// A package may hand on what a module inside it defines.
    fn in_module(&self, module: &str, fits: impl Fn(&Meaning) -> bool) -> Option<usize> {
        self.only(|meaning| fits(meaning) && module_of(&meaning.path) == module)
            .or_else(|| self.only(|meaning| fits(meaning) && is_under(module_of(&meaning.path), module)))
    }
}
