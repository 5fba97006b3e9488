//! Which files a search looks at.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use throughline_base::project::paths;

use crate::record::FileRecord;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Files {
    #[default]
    All,
    Documents,
    Code,
}

#[derive(Default)]
pub struct Scope {
    files: Files,
    /// None means everywhere.
    within: Vec<Area>,
    without: Vec<Area>,
}

struct Area {
    typed: String,
    shape: Shape,
}

enum Shape {
    /// A file or folder, relative to the root.
    Path(String),
    Glob(Gitignore),
}

impl Scope {
    pub fn of(files: Files) -> Scope {
        Scope { files, ..Scope::default() }
    }

    /// Only `within`, if that names anything, and never `without`. Each entry is a file or folder as seen from `cwd`
    /// or else from `root`; one that is neither is a glob.
    pub fn narrowed(self, within: &[String], without: &[String], root: &Path, cwd: &Path) -> Result<Scope> {
        let areas = |typed: &[String]| -> Result<Vec<Area>> {
            let given = typed.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
            given.map(|text| Ok(Area { typed: text.to_owned(), shape: Shape::of(text, root, cwd)? })).collect()
        };
        Ok(Scope { within: areas(within)?, without: areas(without)?, ..self })
    }

    /// Whether it names where to look.
    pub fn has_path(&self) -> bool {
        !self.within.is_empty()
    }

    /// The places to look in that hold no indexed file, as they were typed.
    pub fn empty_paths(&self, snapshot: &Snapshot) -> Vec<&str> {
        let is_empty = |area: &&Area| !snapshot.files.iter().any(|file| file.skipped.is_none() && area.holds(file));
        self.within.iter().filter(is_empty).map(|area| area.typed.as_str()).collect()
    }

    /// How many indexed files it holds, of either kind.
    pub fn size(&self, snapshot: &Snapshot) -> usize {
        if self.within.is_empty() && self.without.is_empty() {
            return snapshot.indexed;
        }
        snapshot.files.iter().filter(|file| file.skipped.is_none() && self.reaches(file)).count()
    }

    /// For each file, whether it is looked at.
    pub(super) fn wanted(&self, snapshot: &Snapshot) -> Vec<bool> {
        if self.files == Files::All && self.within.is_empty() && self.without.is_empty() {
            return vec![true; snapshot.files.len()];
        }
        let is_of_kind =
            |file: &FileRecord| self.files == Files::All || file.is_document == (self.files == Files::Documents);
        snapshot.files.iter().map(|file| is_of_kind(file) && self.reaches(file)).collect()
    }

    fn reaches(&self, file: &FileRecord) -> bool {
        let is_within = self.within.is_empty() || self.within.iter().any(|area| area.holds(file));
        is_within && !self.without.iter().any(|area| area.holds(file))
    }
}

impl Area {
    fn holds(&self, file: &FileRecord) -> bool {
        match &self.shape {
            Shape::Path(path) => {
                path.is_empty()
                    || file.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            }
            // A document that was added from outside has an absolute path, which no glob is about.
            Shape::Glob(glob) => !file.is_outside() && glob.matched_path_or_any_parents(&file.path, false).is_ignore(),
        }
    }
}

impl Shape {
    fn of(typed: &str, root: &Path, cwd: &Path) -> Result<Shape> {
        let slashed = typed.replace('\\', "/");
        for base in [cwd, root].into_iter().filter(|base| base.starts_with(root)) {
            let path = paths::absolute(&slashed, base)?;
            if path.exists() {
                let inside = paths::relative(root, &paths::resolved(&path));
                let outside = || {
                    format!("`{typed}` lies outside {}. To search another folder, give it as `root`.", root.display())
                };
                return inside.map(Shape::Path).with_context(outside);
            }
        }
        ensure!(
            !slashed.starts_with('!'),
            "`{typed}` starts with `!`. To leave files out, name them in `exclude` without it."
        );
        let under = |base: &Path| paths::relative(root, &paths::absolute(&slashed, base).ok()?);
        // As in .gitignore, a glob without a folder holds at any depth.
        let globs = match slashed.trim_end_matches('/').contains('/') {
            true => [cwd, root].into_iter().filter_map(under).map(|glob| format!("/{glob}")).collect(),
            false => vec![slashed.clone()],
        };
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true)?.allow_unclosed_class(false);
        for glob in globs {
            builder.add_line(None, &glob).with_context(|| format!("`{typed}` is neither a path nor a valid glob"))?;
        }
        Ok(Shape::Glob(builder.build()?))
    }
}
