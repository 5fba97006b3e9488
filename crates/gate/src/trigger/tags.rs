//! The tags of a project, which `guard.tags` is checked against: its name, keywords and dependencies.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use throughline_shell::read_small;

type Reader = fn(&str) -> Vec<String>;

/// Each manifest, the tags that it stands for by itself, and how to read the names in it.
const MANIFESTS: [(&str, &str, Reader); 7] = [
    ("package.json", "node npm", json_names),
    ("composer.json", "php", json_names),
    ("Cargo.toml", "rust cargo", toml_names),
    ("pyproject.toml", "python", toml_names),
    ("requirements.txt", "python", |text| text.lines().map(|line| leading_name(line).into()).collect()),
    ("go.mod", "go", go_names),
    ("Gemfile", "ruby", |text| {
        text.lines().filter_map(|line| quoted(line.trim().strip_prefix("gem ")?).next()).collect()
    }),
];

/// Lower case and sorted. A manifest that cannot be read adds nothing.
pub fn project_tags(root: &Path) -> Vec<String> {
    let mut tags = BTreeSet::new();
    for (file, own_tags, read) in MANIFESTS {
        let names = read_small(&root.join(file).to_string_lossy()).map_or(Vec::new(), |text| read(&text));
        for name in names.iter().filter(|name| !name.is_empty()).map(|name| name.to_lowercase()) {
            tags.extend(name.trim_start_matches('@').split('/').chain(own_tags.split(' ')).map(String::from));
            tags.insert(name);
        }
    }
    tags.into_iter().filter(|tag| !tag.is_empty()).collect()
}

fn json_names(text: &str) -> Vec<String> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    let tables =
        ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "require", "require-dev"];
    let dependencies = tables.iter().filter_map(|table| manifest[table].as_object()).flat_map(|table| table.keys());
    let own =
        manifest["keywords"].as_array().into_iter().flatten().chain([&manifest["name"]]).filter_map(Value::as_str);
    own.map(String::from).chain(dependencies.cloned()).collect()
}

/// Reads by line, which is enough for the few shapes that names take in Cargo and Python manifests.
fn toml_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let (mut section, mut in_list) = ("", false);
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') && !in_list {
            section = line.trim_matches(['[', ']']);
            names.extend(section.split_once("dependencies.").map(|(_, name)| name.to_owned()));
            continue;
        }
        let (key, value) =
            line.split_once('=').filter(|_| !in_list).map_or(("", line), |(key, value)| (key.trim(), value.trim()));
        let is_own = matches!(section, "package" | "project" | "tool.poetry");
        let lists_names = section.contains("dependenc") && !section.contains("dependencies.") && value.starts_with('[');
        if in_list || lists_names || (is_own && matches!(key, "name" | "keywords" | "dependencies")) {
            names.extend(quoted(value).map(|text| leading_name(&text).into()));
            in_list = (in_list || value.starts_with('[')) && !value.ends_with(']');
        } else if section.ends_with("dependencies") {
            names.extend(leading_name(key).split('.').next().map(String::from));
        }
    }
    names
}

fn go_names(text: &str) -> Vec<String> {
    let name = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["module", name, ..] | ["require", name, _, ..] => Some(name.to_owned()),
        [name, version, ..] if version.starts_with('v') && name.contains('/') => Some(name.to_owned()),
        _ => None,
    };
    text.lines().filter_map(name).collect()
}

fn quoted(text: &str) -> impl Iterator<Item = String> {
    text.split(if text.contains('"') { '"' } else { '\'' }).skip(1).step_by(2).map(String::from)
}

/// The `Django` of `Django[bcrypt]>=5`.
fn leading_name(requirement: &str) -> &str {
    let name = requirement.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
    name.filter(|name| !name.starts_with('-')).unwrap_or_default()
}
