//! What a project says about itself in its README, manifests, CI and rules files.

mod commands;

use std::sync::LazyLock;

pub use commands::{ProjectCommand, Purpose};
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::text::{clip, one_line, pattern};
use throughline_index::Index;
use throughline_index::snapshot::Snapshot;

const MAX_ABOUT_CHARS: usize = 220;
const MANIFESTS: [&str; 6] =
    ["package.json", "Cargo.toml", "pyproject.toml", "setup.cfg", "composer.json", "pubspec.yaml"];

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ProjectFacts")]
pub struct Facts {
    pub name: String,
    pub about: Option<String>,
    pub commands: Vec<ProjectCommand>,
}

/// The indexed files of a project, so that what is ignored, excluded or secret stays unread.
struct Texts<'a> {
    index: &'a Index,
    snapshot: &'a Snapshot,
}

impl Texts<'_> {
    fn of(&self, path: &str) -> Option<String> {
        self.index.text_of(self.snapshot.file(path)?)
    }

    fn has(&self, path: &str) -> bool {
        self.snapshot.file(path).is_some()
    }

    /// The shortest paths first.
    fn paths(&self, fits: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut paths: Vec<&str> =
            self.snapshot.files.iter().map(|file| &*file.path).filter(|path| fits(path)).collect();
        paths.sort_by_key(|path| (path.len(), *path));
        paths
    }
}

impl Facts {
    pub fn of(index: &Index, snapshot: &Snapshot) -> Facts {
        let texts = Texts { index, snapshot };
        let is_readme = |path: &str| !path.contains('/') && path.to_lowercase().starts_with("readme");
        let about = (MANIFESTS.iter().find_map(|path| description(&texts.of(path)?)))
            .or_else(|| texts.paths(is_readme).into_iter().find_map(|path| opening(&texts.of(path)?)));
        Facts {
            name: index.root().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            about: about.map(|about| clip(&about, MAX_ABOUT_CHARS).into_owned()),
            commands: commands::of(&texts),
        }
    }
}

/// A manifest's `description`, which JSON, TOML, INI and YAML all write on one line.
fn description(manifest: &str) -> Option<String> {
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?m)(?:^|^[ \t]{1,4}"|[{,] ?")description"? *[=:] *(?:"((?:[^"\\\n]|\\.)+)"|(\w.+))"#)
    });
    let found = DESCRIPTION.captures(manifest)?;
    Some(one_line(&found.get(1).or(found.get(2))?.as_str().replace("\\\"", "\"")))
}

/// The first paragraph of a README that is a sentence, and not a title, a badge or a row of links.
fn opening(readme: &str) -> Option<String> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])"));
    for paragraph in readme.split("\n\n").take(30) {
        let lines = paragraph.lines().map(|line| line.trim().trim_start_matches("> "));
        let prose = lines.filter(|line| line.starts_with(|c: char| c.is_alphanumeric() || "*_[`".contains(c)));
        let prose = prose.filter(|line| !line.starts_with("[![") && !line.starts_with("```") && !line.contains("]: "));
        let text = one_line(&LINK.replace_all(&prose.collect::<Vec<_>>().join(" "), "$1").replace("**", ""));
        if text.len() >= 20 && !text.contains('|') && (text.contains(['.', '。']) || text.len() >= 40) {
            return Some(text);
        }
    }
    None
}
