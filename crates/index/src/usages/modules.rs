//! Works out which file or folder an import names, from paths alone: no build configuration is read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::is_script;
use super::imports::{DEFAULT, WHOLE};
use crate::symbols::Language;

/// Files that stand for their folder.
const FOLDER_FILES: [&str; 4] = ["index", "__init__", "mod", "lib"];
/// Folders that hold the code without being named by imports.
const UNNAMED_FOLDERS: [&str; 7] = ["src", "lib", "main", "java", "kotlin", "include", "Sources"];
/// First parts that say "in this project".
const OWN: [&str; 6] = ["crate", "super", "self", "@", "~", "#"];
const STANDARD: [&str; 6] = ["std", "core", "alloc", "java", "javax", "System"];
/// How many trailing parts of an import may name things inside a module, as in `cart::Item::Free`.
const MAX_MEMBER_PARTS: usize = 2;

/// The module that a file is: its path without the extension, or its folder.
pub fn module_of(path: &str) -> &str {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem.trim_end_matches(".d"));
    if FOLDER_FILES.contains(&stem) || Language::of(path) == Some(Language::Go) {
        return folder;
    }
    &path[..path.len() - (name.len() - stem.len())]
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether `path` is `folder` or lies in it. The empty folder is the root.
pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn named_parts(module: &str) -> impl DoubleEndedIterator<Item = &str> {
    module.split('/').filter(|part| !part.is_empty() && !UNNAMED_FOLDERS.contains(part))
}

/// The modules of some files and the folders above them, by the last part of their name.
#[derive(Default)]
pub struct Modules<'a>(FxHashMap<&'a str, Vec<&'a str>>);

impl<'a> Modules<'a> {
    pub fn of(paths: impl IntoIterator<Item = &'a str>) -> Modules<'a> {
        let (mut modules, mut known) = (Modules::default(), FxHashSet::default());
        for path in paths {
            let mut module = module_of(path);
            while known.insert(module) {
                modules.0.entry(named_parts(module).next_back().unwrap_or_default()).or_default().push(module);
                module = folder_of(module);
            }
        }
        modules
    }

    /// The module that the `source` of a binding in the file `importer` lies in.
    pub fn resolve(&self, importer: &str, source: &str) -> Option<&'a str> {
        let mut parts: Vec<&str> = source.split('/').filter(|part| !part.is_empty()).collect();
        // After these comes no guess at what is a member: the rest is the module.
        let is_module = parts.pop_if(|last| [WHOLE, DEFAULT].contains(last)).is_some();
        let members = if is_module {
            0
        } else if is_script(importer) {
            1
        } else {
            MAX_MEMBER_PARTS
        };
        for _ in 0..=members {
            let named = parts.join("/");
            let has_extension = parts.last()?.contains('.') && Language::of(&named).is_some();
            let named = if has_extension { module_of(&named) } else { named.trim_end_matches("/index") };
            let found =
                if source.starts_with('.') { self.relative(importer, named) } else { self.by_name(importer, named) };
            if found.is_some() {
                return found;
            }
            parts.pop();
        }
        None
    }

    fn relative(&self, importer: &str, named: &str) -> Option<&'a str> {
        let mut parts: Vec<&str> = folder_of(importer).split('/').filter(|part| !part.is_empty()).collect();
        for part in named.split('/').filter(|part| *part != ".") {
            if part == ".." {
                parts.pop()?;
            } else {
                parts.push(part);
            }
        }
        let wanted = parts.join("/");
        let alike = self.0.get(named_parts(&wanted).next_back().unwrap_or_default())?;
        alike.iter().copied().find(|module| *module == wanted)
    }

    /// Of the modules whose path ends as `named` does, the one that agrees furthest, and then lies nearest.
    fn by_name(&self, importer: &str, named: &str) -> Option<&'a str> {
        let first = named.split('/').next()?;
        let is_own = OWN.contains(&first);
        let language = Language::of(importer);
        if STANDARD.contains(&first) && language != Some(Language::Python) {
            return None;
        }
        let wanted: Vec<&str> = named_parts(named).filter(|part| !OWN.contains(part)).collect();
        // One part alone, such as `errors`, is mostly a library's name, unless it is a header's or a top-level package's.
        let is_header = matches!(language, Some(Language::C | Language::Cpp));
        let fit = |module: &&'a str| {
            let agreeing = named_parts(module).rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == *b).count();
            let is_whole_module = agreeing == named_parts(module).count();
            let is_enough = match language {
                Some(Language::Python) => agreeing == wanted.len() && (agreeing > 1 || is_whole_module),
                Some(Language::Go) => is_whole_module && wanted.len() > agreeing,
                // The first part is the name of a crate, which its folder need not have.
                Some(Language::Rust) if !is_own && wanted.len() == 2 => true,
                // A namespace may begin with a name that no folder has.
                Some(Language::Php | Language::CSharp) if is_whole_module => true,
                _ => agreeing > 1 || agreeing == wanted.len() && (is_whole_module || is_own || is_header),
            };
            let nearness = module.split('/').zip(importer.split('/')).take_while(|(a, b)| a == b).count();
            is_enough.then_some((agreeing, nearness, *module))
        };
        self.0.get(wanted.last()?)?.iter().filter_map(fit).max().map(|(_, _, module)| module)
    }
}
