//! The part of a checkout that a scan looks at.

use std::collections::BTreeSet;
use std::ops::Bound;

use throughline_base::project::paths;

use crate::folder_kinds::DEPENDENCY_MARKS;

/// A set of paths, each with everything under it. The empty path is the whole checkout.
#[derive(Clone, Debug, Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    /// Past this many separate changes, one walk of everything is the cheaper way.
    const MAX_PATHS: usize = 2000;
    const FEW_PATHS: usize = 8;

    pub fn everything() -> Scope {
        Scope([String::new()].into())
    }

    pub fn add(&mut self, path: &str) {
        // These decide about everything beside them.
        let name = paths::file_name(path);
        let path = if name == ".gitignore" || DEPENDENCY_MARKS.contains(&name) { parent(path) } else { path };
        self.0.insert(if self.0.len() < Scope::MAX_PATHS { path.to_owned() } else { String::new() });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_everything(&self) -> bool {
        self.0.contains("")
    }

    /// Whether `path` itself was named, and so is read whatever its stamp says.
    pub fn names(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    pub fn covers(&self, path: &str) -> bool {
        // This is asked of every file after each edit.
        if self.0.len() <= Scope::FEW_PATHS {
            let is_under =
                |top: &String| path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            return self.0.iter().any(|top| top.is_empty() || is_under(top));
        }
        self.is_everything() || self.names(path) || path.match_indices('/').any(|(at, _)| self.names(&path[..at]))
    }

    /// Whether `path`, or anything under it, is covered.
    pub fn touches(&self, path: &str) -> bool {
        self.covers(path) || self.leads_into(path)
    }

    fn leads_into(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let mut from_prefix = self.0.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from_prefix.next().is_some_and(|path| path.starts_with(&prefix))
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
