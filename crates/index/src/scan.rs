//! Lists the files of a checkout that git would not ignore.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use throughline_base::panics::lock;
use throughline_base::project::{git, paths};
use throughline_base::text::secrets::is_secret_file;

use super::format::{Format, Skip};
use super::ignore::Outside;
use super::record::Stamp;
use super::settings::{Settings, limit};
use crate::ignore::Rules;

/// Version control's own data, and stores of memory, which reach a model only under the trust rules.
const NEVER_ENTERED: [&str; 6] = [".git", ".hg", ".svn", ".jj", ".dsh-project-memory", ".throughline"];

/// A set of paths, each with everything under it. The empty path is the whole checkout.
#[derive(Clone, Debug, Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    /// Past this many separate changes, one walk of everything is the cheaper way.
    const MAX_PATHS: usize = 2000;

    pub fn everything() -> Scope {
        Scope([String::new()].into())
    }

    pub fn add(&mut self, path: &str) {
        // An ignore file decides about everything beside it.
        let path = if paths::file_name(path) == ".gitignore" { parent(path) } else { path };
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
        self.is_everything() || self.names(path) || path.match_indices('/').any(|(at, _)| self.names(&path[..at]))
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

#[derive(Default)]
pub struct Listing {
    pub files: FxHashMap<String, Stamp>,
    pub folders: Vec<PathBuf>,
    pub gaps: Vec<Gap>,
}

/// A part of the checkout that was not listed.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// Empty when it is not known what was missed.
    pub path: String,
    pub reason: String,
    /// Whether it was left out on purpose. If not, files known under it are not taken as deleted.
    pub intended: bool,
}

pub struct Scanner {
    pub root: PathBuf,
    pub settings: Settings,
    /// What is never listed, wherever it lies: the user's `roots.exclude`, and the private paths.
    pub excluded: Vec<PathBuf>,
    /// As of the last scan of everything.
    outside: Mutex<Option<Outside>>,
}

/// A folder that is still to be read.
struct Pending {
    on_disk: PathBuf,
    /// Relative to the root; `None` if its name, or one above it, is not valid Unicode.
    path: Option<String>,
    depth: usize,
    rules: Rules,
}

/// What one folder holds.
#[derive(Default)]
struct Contents {
    /// The folder itself, if it was read and lies in the scope.
    listed: Option<PathBuf>,
    files: Vec<(String, Stamp)>,
    subfolders: Vec<Pending>,
    gaps: Vec<Gap>,
}

impl Scanner {
    pub fn new(root: PathBuf, settings: Settings, excluded: &[PathBuf]) -> Scanner {
        Scanner { root, settings, excluded: excluded.to_vec(), outside: Mutex::default() }
    }

    /// Whether git's config, or an ignore file outside the root, has changed since everything was scanned.
    pub fn rules_changed(&self) -> bool {
        lock(&self.outside).as_ref().is_some_and(Outside::has_changed)
    }

    fn in_repository(&self) -> bool {
        self.root.ancestors().any(|folder| folder.join(".git").exists())
    }

    /// Files that git tracks although an ignore rule matches them, which a walk cannot know.
    pub fn tracked_despite_ignore(&self) -> Vec<String> {
        let listed =
            self.in_repository().then(|| git::list_files(&self.root, &["--cached", "--ignored", "--exclude-standard"]));
        let mut tracked = listed.flatten().unwrap_or_default();
        tracked.retain(|path| !path.split('/').any(|part| NEVER_ENTERED.contains(&part)));
        tracked
    }

    pub fn list(&self, scope: &Scope) -> Listing {
        let excluded = self.excluded.iter().filter(|folder| paths::is_within(folder, &self.root)).collect();
        let walk = Walk { scanner: self, scope, excluded, files_seen: AtomicUsize::new(0) };
        let max_files = limit(self.settings.max_scan_files);
        // Starting and stopping threads takes longer than a few folders do.
        let threads = scope.is_everything().then(|| rayon::ThreadPoolBuilder::new().num_threads(cores()).build());
        let mut listing = Listing::default();
        let rules = self.rules_from_outside(scope);
        let mut level = vec![Pending { on_disk: self.root.clone(), path: Some(String::new()), depth: 0, rules }];
        while !level.is_empty() && walk.files_seen.load(Ordering::Relaxed) <= max_files {
            let folders = std::mem::take(&mut level);
            let read: Vec<Contents> = match &threads {
                Some(Ok(threads)) => {
                    threads.install(|| folders.into_par_iter().map(|folder| walk.read(folder)).collect())
                }
                _ => folders.into_iter().map(|folder| walk.read(folder)).collect(),
            };
            for contents in read {
                listing.folders.extend(contents.listed);
                listing.files.extend(contents.files);
                listing.gaps.extend(contents.gaps);
                level.extend(contents.subfolders);
            }
        }
        if walk.files_seen.into_inner() > max_files {
            let reason =
                format!("the project has more than {max_files} files, and the rest are not indexed (maxScanFiles)");
            listing.gaps.push(Gap { path: String::new(), reason, intended: false });
        }
        listing
    }

    /// Adds a file that no walk would list, unless a symlink or `roots.exclude` stands in the way.
    pub fn add(&self, path: &str, listing: &mut Listing) {
        let on_disk = self.root.join(path);
        let allowed = paths::real(&on_disk).is_ok_and(|real| real == on_disk)
            && !self.excluded.iter().any(|folder| paths::is_within(&on_disk, folder))
            && !self.is_secret_by_root(path);
        if allowed && on_disk.is_file() {
            listing.files.extend(stamp(path, || Stamp::at(&on_disk)).map(|stamp| (path.to_owned(), stamp)));
            listing.folders.extend(on_disk.parent().map(Path::to_owned));
        }
    }

    /// A scan of a part keeps the rules of the last whole one, so that `rules_changed` still asks for another.
    fn rules_from_outside(&self, scope: &Scope) -> Rules {
        let mut outside = lock(&self.outside);
        outside.take_if(|outside| scope.is_everything() && outside.has_changed());
        outside.get_or_insert_with(|| Outside::of(&self.root)).rules.clone()
    }

    /// Whether only the folders above the root show what the file is, as for `config` in a copy of `.kube`.
    fn is_secret_by_root(&self, path: &str) -> bool {
        is_secret_file(&self.root.join(path).to_string_lossy().replace('\\', "/")) && !is_secret_file(path)
    }

    fn gap(&self, on_disk: &Path, reason: impl ToString, intended: bool) -> Gap {
        let path = paths::relative(&self.root, Path::new(&*on_disk.to_string_lossy())).unwrap_or_default();
        Gap { path, reason: reason.to_string(), intended }
    }
}

struct Walk<'a> {
    scanner: &'a Scanner,
    scope: &'a Scope,
    /// Those under the root.
    excluded: Vec<&'a PathBuf>,
    files_seen: AtomicUsize,
}

impl Walk<'_> {
    fn read(&self, mut folder: Pending) -> Contents {
        let left_out = |reason: &str, intended| Contents {
            gaps: vec![self.scanner.gap(&folder.on_disk, reason, intended)],
            ..Contents::default()
        };
        if folder.depth > limit(self.scanner.settings.max_scan_depth) {
            return left_out("deeper than maxScanDepth", true);
        }
        let named = |entry: io::Result<DirEntry>| entry.map(|entry| (entry.file_name(), entry));
        let entries: Vec<_> = match fs::read_dir(&folder.on_disk).and_then(|entries| entries.map(named).collect()) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return Contents::default(),
            Err(error) => return left_out(&format!("cannot be read: {}", error.kind()), false),
        };
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
        if folder.depth > 0 && holds(".git") && folder.on_disk.join(".git").exists() {
            return left_out("a repository of its own; pass it as the root to search it", true);
        }
        if holds(".gitignore") {
            folder.rules.add_own_file(&folder.on_disk);
        }
        let mut contents = Contents::default();
        for (name, entry) in &entries {
            self.add_entry(&folder, name, entry, &mut contents);
        }
        if self.scope.is_everything() || folder.path.is_some_and(|path| self.scope.covers(&path)) {
            contents.listed = Some(folder.on_disk);
        }
        contents
    }

    fn add_entry(&self, folder: &Pending, name: &OsStr, entry: &DirEntry, contents: &mut Contents) {
        let (Walk { scanner, scope, .. }, separator) = (self, if folder.depth == 0 { "" } else { "/" });
        let path = folder.path.as_deref().zip(name.to_str()).map(|(folder, name)| [folder, separator, name].concat());
        let is_in_scope =
            scope.is_everything() || path.as_ref().is_some_and(|path| scope.covers(path) || scope.leads_into(path));
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_in_scope
            || NEVER_ENTERED.iter().any(|never| name == *never)
            || folder.rules.ignores(name.as_encoded_bytes(), is_folder)
            || self.excluded.iter().any(|excluded| paths::is_within(&entry.path(), excluded))
        {
            return;
        }
        if is_folder {
            let rules = folder.rules.inside(name.as_encoded_bytes());
            return contents.subfolders.push(Pending { on_disk: entry.path(), path, depth: folder.depth + 1, rules });
        }
        if self.files_seen.fetch_add(1, Ordering::Relaxed) >= limit(scanner.settings.max_scan_files) {
            return;
        }
        match path {
            None => contents.gaps.push(scanner.gap(&entry.path(), "its name is not valid Unicode", false)),
            // No secret file is known by more than two folders above it.
            Some(path) if folder.depth < 2 && scanner.is_secret_by_root(&path) => {
                contents.gaps.push(scanner.gap(&entry.path(), Skip::Secret, true));
            }
            Some(path) => {
                let on_disk = || Some(Stamp::of(&entry.path(), &entry.metadata().ok()?));
                contents.files.extend(stamp(&path, on_disk).map(|stamp| (path, stamp)));
            }
        }
    }
}

fn stamp(path: &str, on_disk: impl FnOnce() -> Option<Stamp>) -> Option<Stamp> {
    if Format::of(path).is_ok() { on_disk() } else { Some(Stamp::UNREAD) }
}

pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(12));
    *CORES
}
