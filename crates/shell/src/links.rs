//! The other names that symbolic links give to a path.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use throughline_base::project::paths::expand_home;

use crate::paths::{relative, resolve};

/// As many as Linux follows before it reports a loop.
const MAX_LINKS: usize = 40;

#[derive(Clone)]
enum OnDisk {
    Missing,
    Plain,
    Link(PathBuf),
}

/// Looks at each path once, so it serves one call and no more.
pub struct Links {
    /// The project's real path.
    root: String,
    seen: RefCell<FxHashMap<PathBuf, OnDisk>>,
}

impl Links {
    pub fn new(root: &str) -> Links {
        Links { root: root.into(), seen: RefCell::default() }
    }

    /// `path`, and then its name after each link on its way is followed, each relative to the root where it lies inside.
    /// A name that only reaches the project by another way is left out. `path` may still hold `..`, which after a link
    /// leads to the parent of the link's target.
    pub fn names_of(&self, path: &str, follows_last: bool) -> Vec<String> {
        let name = |path: &str| relative(&self.root, &resolve(&self.root, path)).to_owned();
        let mut names = vec![name(path)];
        let mut whole = expand_home(path);
        // On Windows, looking at `//host/share` would go to the network.
        if !whole.is_absolute() || path.starts_with("//") {
            return names;
        }
        for _ in 0..MAX_LINKS {
            let Some((target, rest)) = self.first_link(&whole, follows_last) else { break };
            if Path::new(&self.root).starts_with(resolve("", &target.to_string_lossy())) {
                names.pop();
            }
            whole = target.join(rest);
            names.push(name(&whole.to_string_lossy()));
        }
        if path.starts_with('~') {
            names.push(name(&whole.to_string_lossy()));
        }
        names.dedup();
        names
    }

    /// Where the first link in `path` leads, and the part of `path` after it.
    fn first_link<'a>(&self, path: &'a Path, follows_last: bool) -> Option<(PathBuf, &'a Path)> {
        let (mut real, mut rest) = (PathBuf::new(), path.components());
        while let Some(component) = rest.next() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if Path::new(&self.root).starts_with(&real) || (!follows_last && rest.as_path() == Path::new("")) {
                continue;
            }
            match self.entry(&real) {
                OnDisk::Missing => return None,
                OnDisk::Plain => {}
                OnDisk::Link(target) => return Some((real.parent()?.join(target), rest.as_path())),
            }
        }
        None
    }

    fn entry(&self, path: &Path) -> OnDisk {
        let look = || match path.read_link() {
            Ok(target) => OnDisk::Link(target),
            Err(error) if error.kind() == ErrorKind::NotFound => OnDisk::Missing,
            Err(_) => OnDisk::Plain,
        };
        self.seen.borrow_mut().entry(path.to_owned()).or_insert_with(look).clone()
    }
}
