//! Lists the files of a checkout, and of the repositories within it, that git would not ignore.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use throughline_base::panics::lock;
use throughline_base::project::{git, paths};
use throughline_base::text::secrets::is_secret_file;

use super::folder_kinds::{DEPENDENCY_FOLDERS, DEPENDENCY_MARKS, GIT_FOLDER_MARKS, NEVER_ENTERED, is_checkout};
use super::format::{Format, Skip};
use super::ignore::Outside;
use super::record::Stamp;
use super::scope::Scope;
use super::settings::{Settings, limit};
use crate::ignore::Rules;

#[derive(Default)]
pub struct Listing {
    pub files: FxHashMap<String, Stamp>,
    pub folders: Vec<PathBuf>,
    /// The repositories under the root that were entered.
    pub repositories: Vec<String>,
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
    /// For the root and each repository under it, as of the last scan of everything.
    outside: Mutex<FxHashMap<PathBuf, Arc<Outside>>>,
}

/// A folder that is still to be read.
struct Pending {
    on_disk: PathBuf,
    /// Relative to the root; `None` if its name, or one above it, is not valid Unicode.
    path: Option<String>,
    depth: usize,
    rules: Rules,
    /// As in [`Outside::repository`].
    repository: Option<Arc<Path>>,
}

/// What one folder holds.
#[derive(Default)]
struct Contents {
    /// The folder itself, if it was read and lies in the scope.
    listed: Option<PathBuf>,
    /// Its path, if it is the top of a repository under the root.
    repository: Option<String>,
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
        lock(&self.outside).values().any(|outside| outside.has_changed())
    }

    /// What git tracks in the folder `top` although an ignore rule matches it, which a walk cannot know.
    pub fn tracked_despite_ignore(&self, top: &str) -> Vec<String> {
        let folder = self.root.join(top);
        let in_repository = folder.ancestors().any(|folder| folder.join(".git").exists());
        let listed = in_repository.then(|| git::list_files(&folder, &["--cached", "--ignored", "--exclude-standard"]));
        let mut tracked = listed.flatten().unwrap_or_default();
        tracked.retain(|path| !path.split('/').any(|part| NEVER_ENTERED.contains(&part)));
        if !top.is_empty() {
            tracked.iter_mut().for_each(|path| *path = format!("{top}/{path}"));
        }
        tracked
    }

    pub fn list(&self, scope: &Scope) -> Listing {
        // A scan of a part keeps the rules of the last whole one, so that `rules_changed` still asks for another.
        if scope.is_everything() {
            lock(&self.outside).retain(|_, outside| !outside.has_changed());
        }
        let mut listing = Listing::default();
        let Outside { rules, repository, .. } = &*self.outside_of(&self.root);
        let (rules, repository) = (rules.clone(), repository.clone());
        let top = Pending { on_disk: self.root.clone(), path: Some(String::new()), depth: 0, rules, repository };
        self.walk(top, scope, &mut listing);
        listing
    }

    fn walk(&self, top: Pending, scope: &Scope, listing: &mut Listing) {
        let excluded = self.excluded.iter().filter(|folder| paths::is_within(folder, &self.root)).collect();
        let walk = Walk { scanner: self, scope, excluded, files_seen: AtomicUsize::new(listing.files.len()) };
        let max_files = limit(self.settings.max_scan_files);
        // Starting and stopping threads takes longer than a few folders do.
        let threads = scope.is_everything().then(threads).flatten();
        let mut level = vec![top];
        while !level.is_empty() && walk.files_seen.load(Ordering::Relaxed) <= max_files {
            let folders = std::mem::take(&mut level);
            let read: Vec<Contents> = match &threads {
                Some(threads) => threads.install(|| folders.into_par_iter().map(|folder| walk.read(folder)).collect()),
                None => folders.into_iter().map(|folder| walk.read(folder)).collect(),
            };
            for contents in read {
                listing.folders.extend(contents.listed);
                listing.repositories.extend(contents.repository);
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
    }

    /// Adds a file or a submodule that no walk would list, unless a symlink or `roots.exclude` stands in the way.
    pub fn add(&self, path: &str, scope: &Scope, listing: &mut Listing) {
        let on_disk = self.root.join(path);
        let allowed = paths::real(&on_disk).is_ok_and(|real| real == on_disk)
            && !self.excluded.iter().any(|folder| paths::is_within(&on_disk, folder))
            && !self.is_secret_by_root(path);
        if allowed && is_checkout(&on_disk) {
            let (path, depth) = (Some(path.to_owned()), path.split('/').count());
            self.walk(Pending { on_disk, path, depth, rules: Rules::default(), repository: None }, scope, listing);
        } else if allowed && scope.covers(path) && on_disk.is_file() {
            listing.files.extend(stamp(path, || Stamp::at(&on_disk)).map(|stamp| (path.to_owned(), stamp)));
            listing.folders.extend(on_disk.parent().map(Path::to_owned));
        }
    }

    fn outside_of(&self, top: &Path) -> Arc<Outside> {
        let known = lock(&self.outside).get(top).cloned();
        known.unwrap_or_else(|| {
            let outside = Arc::new(Outside::of(top));
            lock(&self.outside).insert(top.to_owned(), outside.clone());
            outside
        })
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
        let mut entries: Vec<_> = match fs::read_dir(&folder.on_disk).and_then(|entries| entries.map(named).collect()) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return Contents::default(),
            Err(error) => return left_out(&format!("cannot be read: {}", error.kind()), false),
        };
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let mut contents = Contents::default();
        if folder.depth > 0 && holds(".git") && is_checkout(&folder.on_disk) {
            let outside = self.scanner.outside_of(&folder.on_disk);
            if outside.repository.is_some() && outside.repository == folder.repository {
                return self.passed_over(folder.path);
            }
            (folder.rules, folder.repository) = (outside.rules.clone(), outside.repository.clone());
            contents.repository = folder.path.clone();
        } else if folder.depth > 0 && folder.repository.is_none() {
            let is_reserved = DEPENDENCY_FOLDERS.iter().any(|name| folder.on_disk.ends_with(name));
            if is_reserved || DEPENDENCY_MARKS.into_iter().any(holds) {
                return self.passed_over(folder.path);
            }
        }
        if holds(".gitignore") {
            folder.rules.add_own_file(&folder.on_disk);
        }
        // A bare repository holds nothing to search but the worktrees that were put in it.
        if GIT_FOLDER_MARKS.into_iter().all(holds) && folder.on_disk.join("HEAD").is_file() {
            entries.retain(|(_, entry)| is_checkout(&entry.path()));
        }
        for (name, entry) in &entries {
            self.add_entry(&folder, name, entry, &mut contents);
        }
        if self.scope.is_everything() || folder.path.is_some_and(|path| self.scope.covers(&path)) {
            contents.listed = Some(folder.on_disk);
        }
        contents
    }

    /// Lists a folder as if it were a file, so that the index records it as left out.
    fn passed_over(&self, path: Option<String>) -> Contents {
        let files = path.filter(|path| self.scope.covers(path)).map(|path| (path, Stamp::UNREAD));
        Contents { files: Vec::from_iter(files), ..Contents::default() }
    }

    fn add_entry(&self, folder: &Pending, name: &OsStr, entry: &DirEntry, contents: &mut Contents) {
        let (Walk { scanner, scope, .. }, separator) = (self, if folder.depth == 0 { "" } else { "/" });
        let path = folder.path.as_deref().zip(name.to_str()).map(|(folder, name)| [folder, separator, name].concat());
        let is_in_scope = scope.is_everything() || path.as_ref().is_some_and(|path| scope.touches(path));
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
            let (depth, repository) = (folder.depth + 1, folder.repository.clone());
            return contents.subfolders.push(Pending { on_disk: entry.path(), path, depth, rules, repository });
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

/// A pool whose threads end with it, so that an idle process has none.
pub(crate) fn threads() -> Option<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(cores()).build().ok()
}

pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(12));
    *CORES
}
