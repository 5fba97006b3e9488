//! Path patterns: `*` matches anything, `/` included; case and the kind of slash do not matter.

use throughline_base::message::phrase;
use throughline_base::text::terms::fold;
use throughline_shell::Links;
use throughline_shell::call::Write;
use throughline_shell::paths::{UNKNOWN, has_drive, relative, resolve, wildcard};

use crate::progress::is_in;

/// A written path, folded for comparison.
pub struct Target {
    /// From the root if it lies inside, with `/` before and after.
    path: String,
    absolute: String,
    recursive: bool,
    pub is_glob: bool,
    /// In the temporary folder, while the project is not.
    is_scratch: bool,
    /// As the call gave it.
    pub given: String,
}

pub fn folded(path: &str) -> String {
    fold(path).to_lowercase().replace('\\', "/")
}

fn enclosed(path: &str) -> String {
    format!("/{}/", folded(path).trim_start_matches("./").trim_matches('/'))
}

fn is_temporary(path: &str) -> bool {
    ["/tmp/", "/var/tmp/", "/private/tmp/"].iter().any(|folder| path.starts_with(folder))
}

impl Target {
    pub fn new(root: &str, write: &Write) -> Self {
        let Write { path, recursive } = write;
        Target {
            path: enclosed(path),
            absolute: enclosed(&resolve(root, path)),
            recursive: *recursive,
            given: path.clone(),
            is_glob: path.contains('*'),
            is_scratch: is_temporary(path) && !root.is_empty() && !is_temporary(root),
        }
    }

    /// The folders and the file name of its path.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.absolute.split('/').chain(self.path.split('/'))
    }

    /// Its names with `/` before and after, if everything below it changes.
    pub fn whole_folders(&self) -> impl Iterator<Item = &str> {
        [&*self.path, &*self.absolute].into_iter().filter(|_| self.recursive)
    }
}

/// Where the part of a pattern before any star lies, in which a link may stand.
pub enum Head {
    None,
    /// Folded, with `/` before and after.
    InProject(String),
    Elsewhere,
}

pub struct PathPattern {
    pub source: String,
    /// The pattern with `/` before and after.
    enclosed: String,
    /// The text between its stars.
    parts: Vec<String>,
    /// It was written from the top, so it does not match further down.
    anchored: bool,
}

impl PathPattern {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        let enclosed = enclosed(source.trim_start_matches("**/")).replace("/**/", "/*").replace("**", "*");
        if enclosed == "//" || enclosed == "/./" {
            return Err(phrase("it names no file"));
        }
        if enclosed.contains('{') && enclosed.contains(',') {
            return Err(phrase("only * is special, so write each choice as a pattern of its own"));
        }
        let anchored = source.starts_with(['/', '\\']) || has_drive(source);
        Ok(PathPattern {
            source: source.into(),
            parts: enclosed.split('*').map(String::from).collect(),
            enclosed,
            anchored,
        })
    }

    /// As `new`, but refuses the patterns that would fire on a whole class of files.
    pub fn narrow(source: &str) -> Result<Self, &'static str> {
        let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if source.strip_prefix("*.").or(source.strip_suffix('*')).is_some_and(is_word) {
            return Err(phrase(
                "it is too broad (name a folder too, as in db/*.sql, or put **/ before it to mean every folder)",
            ));
        }
        Self::new(source)
    }

    /// The same pattern for where its start leads, if that is a link: a lesson on `CLAUDE.md` is also about the
    /// `AGENTS.md` that it points to.
    pub fn through_links(&self, root: &str, links: &Links) -> Vec<PathPattern> {
        let (head, rest) = self.source.split_at(self.head_len());
        let mut heads = vec![resolve(root, head.trim_start_matches('/'))];
        if self.anchored {
            heads.push(resolve("", head));
        }
        let mut patterns = Vec::new();
        for head in heads.iter().filter(|_| self.head_len() > 0) {
            let others = links.names_of(head, true).into_iter().filter(|name| name != relative(root, head));
            let sources = others.map(|name| if name == "." { rest.into() } else { format!("/{name}{rest}") });
            patterns.extend(sources.filter_map(|source| PathPattern::new(&source).ok()));
        }
        patterns
    }

    pub fn head(&self) -> Head {
        let head = resolve("", &self.source[..self.head_len()]);
        if self.head_len() == 0 {
            Head::None
        } else if self.anchored || head.is_empty() || ["..", "~", UNKNOWN].iter().any(|start| head.starts_with(start)) {
            Head::Elsewhere
        } else {
            Head::InProject(enclosed(&head))
        }
    }

    fn head_len(&self) -> usize {
        self.source.find('*').map_or(self.source.len(), |star| self.source[..star].rfind('/').unwrap_or(0))
    }

    pub fn enclosed(&self) -> &str {
        &self.enclosed
    }

    /// One of the [`Target::names`] of whatever it covers, or nothing if each has a star.
    pub fn key(&self) -> &str {
        self.enclosed.rsplit('/').find(|name| !name.is_empty() && !name.contains('*')).unwrap_or_default()
    }

    /// Whether the target is a path that the pattern names, or lies below one.
    pub fn covers(&self, target: &Target) -> bool {
        let found_in = |path: &str| {
            self.parts.iter().try_fold(path, |rest, part| Some(rest.split_once(part.as_str())?.1)).is_some()
        };
        let starts = |path: &&String| !self.anchored || path.starts_with(&self.parts[0]);
        let paths = [&target.path, &target.absolute];
        paths[..1 + usize::from(self.anchored)].iter().copied().filter(starts).any(|path| found_in(path))
    }

    /// Whether the target is a file that the pattern names, whose text changes, and that a rule for `folder` is about.
    pub fn is_edited(&self, target: &Target, folder: &str) -> bool {
        let may_be_anywhere = self.anchored || self.source.starts_with('~');
        !target.recursive && self.covers(target) && (may_be_anywhere || is_in(folder, &target.given))
    }

    /// Also true when the target is a folder above the pattern that changes whole, or a glob that takes it in.
    pub fn may_touch(&self, target: &Target) -> bool {
        // A spare copy of a file is not the file.
        if target.is_scratch && !self.enclosed.contains("/tmp/") {
            return false;
        }
        let is_above = |path: &str| target.recursive && self.enclosed.starts_with(path);
        let globs_it = || {
            let mut own = self.enclosed.split_terminator('/');
            let fits =
                target.path.split_terminator('/').all(|glob| own.next().is_some_and(|name| wildcard(glob, name)));
            fits && (target.recursive || own.next().is_none())
        };
        self.covers(target)
            || is_above(&target.path)
            || (self.anchored && is_above(&target.absolute))
            || (target.is_glob && globs_it())
    }
}
