//! Finds the rules files of a checkout, and reads each again when it changes.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use lru::LruCache;
use rustc_hash::FxHashSet;
use throughline_base::message;
use throughline_base::panics::lock;
use throughline_base::project::paths;
use throughline_base::project::policy::Policy;
use throughline_base::text::decode::read_text;
use throughline_index::record::Stamp;
use throughline_shell::listed;

use super::file::RulesFile;

const IN_ANY_FOLDER: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"];
const IN_THE_ROOT: [&str; 4] = [".claude/CLAUDE.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"];
const CURSOR_FOLDER: &str = ".cursor/rules";
/// Rules in these came with somebody else's code.
const FOREIGN_FOLDERS: &str = "node_modules vendor third_party site-packages .git";
const MAX_FILE_BYTES: u64 = 1024 * 1024;
/// As deep as Claude Code follows them.
const MAX_IMPORT_DEPTH: usize = 5;
const MAX_FILES_OF_A_FOLDER: usize = 200;
const MAX_CACHED: NonZero<usize> = NonZero::new(512).unwrap();

/// By the file and the folder that its rules are for.
type Cache = LruCache<(PathBuf, PathBuf), (Stamp, Arc<RulesFile>)>;

pub struct RuleFiles(Mutex<Cache>);

impl Default for RuleFiles {
    fn default() -> RuleFiles {
        RuleFiles(Mutex::new(LruCache::new(MAX_CACHED)))
    }
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<Arc<RulesFile>>,
    /// Each file that could not be read, and why.
    pub unread: Vec<(String, String)>,
}

impl RuleFiles {
    /// The files of the root and of `folders`, with all that they import.
    pub fn of(&self, root: &Path, folders: &BTreeSet<String>, policy: &Policy) -> Found {
        let mut found = Found::default();
        let own = folders
            .iter()
            .map(String::as_str)
            .filter(|folder| !folder.split('/').any(|name| listed(FOREIGN_FOLDERS, name)));
        for folder in [""].into_iter().chain(own) {
            // CLAUDE.md is often a link to AGENTS.md, or imports it.
            let mut seen = FxHashSet::default();
            let mut pending: Vec<(PathBuf, usize)> =
                candidates(root, folder).into_iter().rev().map(|file| (file, 0)).collect();
            while let Some((file, depth)) = pending.pop() {
                let real = if file.is_file() { paths::resolved(&file) } else { continue };
                let Some(path) = paths::relative(root, &real).filter(|_| seen.insert(real.clone())) else { continue };
                if policy.check_not_excluded(&real).is_err() {
                    continue;
                }
                if seen.len() > MAX_FILES_OF_A_FOLDER {
                    let problem = message!("its folder has more than {most} rules files", most = MAX_FILES_OF_A_FOLDER);
                    found.unread.push((path, problem.to_string()));
                    break;
                }
                if depth > MAX_IMPORT_DEPTH {
                    let problem = message!("it is imported more than {most} deep", most = MAX_IMPORT_DEPTH);
                    found.unread.push((path, problem.to_string()));
                    continue;
                }
                match self.read(root, &path, folder) {
                    Ok(read) => {
                        let beside = file.parent().unwrap_or(root);
                        let imports = read.imports.iter().take(MAX_FILES_OF_A_FOLDER);
                        // On Windows, looking at `//host/share` would go to the network.
                        let local = imports.filter(|import| !import.starts_with(['/', '\\']));
                        pending.splice(
                            ..0,
                            local.map(|import| (beside.join(import), depth + 1)).collect::<Vec<_>>().into_iter().rev(),
                        );
                        found.files.push(read);
                    }
                    Err(error) => found.unread.push((path, error.to_string())),
                }
            }
        }
        found
    }

    /// The folders of `root` whose files have been read lately.
    pub fn folders_read(&self, root: &Path) -> BTreeSet<String> {
        let cache = lock(&self.0);
        let own = cache
            .iter()
            .filter(|((_, folder), (_, file))| !file.folder.is_empty() && *folder == root.join(&file.folder));
        own.map(|(_, (_, file))| file.folder.clone()).collect()
    }

    fn read(&self, root: &Path, path: &str, folder: &str) -> Result<Arc<RulesFile>> {
        let key = (root.join(path), root.join(folder));
        let metadata = key.0.metadata()?;
        ensure!(metadata.len() <= MAX_FILE_BYTES, message!("it is larger than 1 MB"));
        let is_current =
            |(stamp, file): &&(Stamp, Arc<RulesFile>)| *stamp == Stamp::of(&key.0, &metadata) && file.path == path;
        if let Some((_, file)) = lock(&self.0).get(&key).filter(is_current) {
            return Ok(file.clone());
        }
        let stamp = Stamp::settled(&key.0, &metadata);
        let file = Arc::new(RulesFile::parse(path, folder, &read_text(&key.0)?));
        if let Some(stamp) = stamp {
            lock(&self.0).put(key, (stamp, file.clone()));
        }
        Ok(file)
    }
}

/// What a rules file of `folder` may be called. The root is the empty path.
pub fn names_in(folder: &str) -> impl Iterator<Item = &'static str> {
    IN_ANY_FOLDER.into_iter().chain(IN_THE_ROOT.into_iter().filter(|_| folder.is_empty()))
}

/// Where `folder` may have rules files.
fn candidates(root: &Path, folder: &str) -> Vec<PathBuf> {
    let base = root.join(folder);
    let mut files: Vec<PathBuf> = names_in(folder).map(|name| base.join(name)).collect();
    let enough = files.len() + MAX_FILES_OF_A_FOLDER;
    let mut cursor_folders = vec![base.join(CURSOR_FOLDER)];
    while let Some(cursor_folder) = cursor_folders.pop().filter(|_| files.len() <= enough) {
        let mut entries: Vec<_> = fs::read_dir(cursor_folder).into_iter().flatten().flatten().collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            match entry.path() {
                path if entry.file_type().is_ok_and(|kind| kind.is_dir()) => cursor_folders.push(path),
                path => files.extend(path.extension().is_some_and(|extension| extension == "mdc").then_some(path)),
            }
        }
    }
    files
}

/// The folders of the checkout that git does not ignore, and that may have rules of their own.
pub fn folders_with_rules(root: &Path, policy: &Policy) -> BTreeSet<String> {
    let excluded = policy.exclude.clone();
    let is_entered = move |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && !listed(FOREIGN_FOLDERS, &entry.file_name().to_string_lossy())
            && !excluded.iter().any(|folder| entry.path().starts_with(folder))
    };
    let has_rules = |folder: &Path| IN_ANY_FOLDER.iter().chain([&CURSOR_FOLDER]).any(|name| folder.join(name).exists());
    let (sender, found) = mpsc::channel();
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).require_git(false).filter_entry(is_entered).build_parallel().run(|| {
        Box::new(|entry| {
            if let Some(folder) = entry.ok().filter(|entry| has_rules(entry.path())) {
                let _ = sender.send(folder.into_path());
            }
            ignore::WalkState::Continue
        })
    });
    let found = found.try_iter().filter_map(|folder| paths::relative(root, &folder));
    found.filter(|folder| !folder.is_empty() && folder != ".claude").collect()
}
