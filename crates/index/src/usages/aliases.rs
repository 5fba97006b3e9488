//! Follows a name to the files that import it under another.

use anyhow::Result;
use rustc_hash::FxHashSet;
use throughline_base::project::paths::file_name;

use super::UsageKind;
use super::dialect::{Dialect, is_script};
use super::files::{Reader, Sighting};
use super::imports::{self, DEFAULT};
use super::modules::{Modules, is_under, module_of};

/// Each is a search of its own, and `default` is renamed by nearly every file of some projects.
pub const MAX_ALIASES: usize = 100;

/// A name that one file gives to what is looked for.
struct Alias<'a> {
    name: String,
    path: &'a str,
    /// Whether other files can import it from there.
    is_public: bool,
    /// The file whose import first renamed it, and where from.
    origin: Origin<'a>,
}

pub type Origin<'a> = (&'a str, String);

#[derive(Default)]
pub struct Aliased<'a> {
    /// Each with the import that says what it stands for.
    pub uses: Vec<(Sighting<'a>, Origin<'a>)>,
    /// Whether some of the names were not followed.
    pub is_cut: bool,
}

/// The uses of the other names for `name`.
pub fn follow<'a>(reader: &mut Reader<'a>, name: &str, direct: &[Sighting<'a>]) -> Result<Aliased<'a>> {
    let mut pending: Vec<Alias> = direct.iter().flat_map(|sighting| given_in(sighting, name, None)).collect();
    for sighting in direct.iter().filter(|sighting| exports_as_default(sighting, name)) {
        pending.extend(default_imports(reader, &sighting.file.path, name)?);
    }
    let (mut seen, mut found, mut followed) = (FxHashSet::default(), Aliased::default(), 0);
    while let Some(next) = pending.last().map(|alias| alias.name.clone()) {
        let alike = pending.extract_if(.., |alias| alias.name == next);
        let alike: Vec<Alias> = alike.filter(|alias| seen.insert((alias.path, next.clone()))).collect();
        if alike.is_empty() || next == name {
            continue;
        }
        if followed == MAX_ALIASES {
            return Ok(Aliased { is_cut: true, ..found });
        }
        followed += 1;
        let public: Vec<&Alias> = alike.iter().filter(|alias| alias.is_public).collect();
        let modules = Modules::of(public.iter().map(|alias| alias.path));
        let given_at = |path: &str| alike.iter().find(|alias| alias.path == path);
        let mut candidates = reader.candidates(&next)?;
        candidates.retain(|(file, _)| !public.is_empty() || given_at(&reader.snapshot.files[*file].path).is_some());
        for mut sighting in reader.sightings(&next, &candidates, &[])? {
            let path = sighting.file.path.as_str();
            let bindings = || sighting.imports.iter().flat_map(|import| &import.bindings);
            let imported = bindings().filter(|binding| binding.name == next).find_map(|binding| {
                let module = modules.resolve(path, &binding.source)?;
                public.iter().copied().find(|alias| is_under(module_of(alias.path), module))
            });
            let Some(alias) = given_at(path).or(imported) else { continue };
            pending.extend(given_in(&sighting, &next, Some(&alias.origin)));
            // `_` also stands for whatever is not needed, so only its calls count.
            sighting.lines.retain(|line| match line.usage.kind {
                UsageKind::Text | UsageKind::Definition => false,
                UsageKind::Import => next != "_",
                kind => line.qualifier.is_none() && (next != "_" || kind == UsageKind::Call),
            });
            found.uses.push((sighting, alias.origin.clone()));
        }
    }
    Ok(found)
}

fn given_in<'a>(sighting: &Sighting<'a>, name: &str, origin: Option<&Origin<'a>>) -> Vec<Alias<'a>> {
    let (path, mut aliases) = (sighting.file.path.as_str(), Vec::new());
    for import in &sighting.imports {
        for binding in import.bindings.iter().filter(|binding| binding.name == name && binding.local != name) {
            let origin = origin.cloned().unwrap_or_else(|| (path, binding.source.clone()));
            let is_public = import.is_public && !binding.local.starts_with('_');
            aliases.extend((binding.local != DEFAULT).then(|| Alias {
                name: binding.local.clone(),
                path,
                is_public,
                origin,
            }));
        }
    }
    aliases
}

fn exports_as_default(sighting: &Sighting, name: &str) -> bool {
    let exports = |source: &str| {
        let Some(rest) = source.strip_prefix("export default ").or(source.strip_prefix("module.exports = ")) else {
            return source.contains(&format!("{name} as default"));
        };
        let mut words = rest.split([' ', '(', '<', ';', '*', '{']).filter(|word| !word.is_empty());
        !rest.starts_with('{')
            && words.find(|word| !["async", "abstract", "function", "class"].contains(word)) == Some(name)
    };
    is_script(&sighting.file.path)
        && sighting.lines.iter().any(|line| line.usage.kind != UsageKind::Text && exports(&line.usage.source))
}

/// The names other than `name` under which scripts import the default export of the file at `exporter`.
fn default_imports<'a>(reader: &mut Reader<'a>, exporter: &str, name: &str) -> Result<Vec<Alias<'a>>> {
    let (module, modules) = (module_of(exporter), Modules::of([exporter]));
    let mut candidates = reader.candidates(file_name(module))?;
    candidates.retain(|(file, _)| is_script(&reader.snapshot.files[*file].path));
    let found = reader.each(&candidates, |file, text, _| {
        let Some(dialect) = Dialect::of(&file.path) else { return Ok(None) };
        let mut aliases = Vec::new();
        for import in imports::lexed(dialect, text, text.len()) {
            for binding in import.bindings {
                let is_renamed = binding.name == DEFAULT && ![name, DEFAULT].contains(&binding.local.as_str());
                if is_renamed && modules.resolve(&file.path, &binding.source) == Some(module) {
                    let (path, is_public) = (file.path.as_str(), import.is_public);
                    aliases.push(Alias { name: binding.local, path, is_public, origin: (path, binding.source) });
                }
            }
        }
        Ok(Some(aliases))
    })?;
    Ok(found.into_iter().flatten().collect())
}
