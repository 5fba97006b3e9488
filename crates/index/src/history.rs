//! What the messages of recent commits say about the files that they changed.
//!
//! Git is asked on a thread of its own, and a search uses whatever has been read by then. Words and paths are kept
//! only as hashes, so the cache holds no message, and no name of a file that is excluded from the index.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use throughline_base::cancel::Cancel;
use throughline_base::in_use;
use throughline_base::panics::lock;
use throughline_base::project::git;
use throughline_base::project::head::Head;
use throughline_base::text::terms::Analyzer;
use throughline_base::text::{clip, secrets};
use xxhash_rust::xxh3::xxh3_64;

use crate::folder;

const CACHE_FILE: &str = "commits";
const MAX_COMMITS: usize = 2000;
/// Read and saved at a time, so that a process that lives briefly still gets further than the one before.
const BATCH: usize = 100;
/// A commit that changes more is a sweep, and its message is about none of them.
const MAX_FILES: usize = 20;
const MAX_MESSAGE_CHARS: usize = 300;

/// How a term or a path is kept.
pub fn key(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Commit {
    id: u64,
    pub terms: Vec<u64>,
    pub files: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Log {
    /// The commit from which all of `commits` have been read, once they have.
    head: Option<String>,
    pub commits: Vec<Commit>,
    /// For each term, the positions of the commits that hold it.
    #[serde(skip)]
    holders: FxHashMap<u64, Vec<usize>>,
}

impl Log {
    fn new(head: Option<String>, commits: Vec<Commit>) -> Log {
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (at, commit) in commits.iter().enumerate() {
            commit.terms.iter().for_each(|term| holders.entry(*term).or_default().push(at));
        }
        Log { head, commits, holders }
    }

    pub fn holders(&self, term: &str) -> &[usize] {
        self.holders.get(&key(term)).map_or(&[], Vec::as_slice)
    }

    /// A cache that is missing or damaged is an empty one.
    fn load(folder: &Path) -> Log {
        let saved = fs::read(folder.join(CACHE_FILE)).ok().and_then(|bytes| postcard::from_bytes::<Log>(&bytes).ok());
        saved.map_or_else(Log::default, |saved| Log::new(saved.head, saved.commits))
    }

    fn save(&self, folder: &Path) -> Result<()> {
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&postcard::to_allocvec(self)?)?;
        Ok(in_use::persist(file, &folder.join(CACHE_FILE))?)
    }
}

/// The log of one checkout, and the thread that keeps it current.
#[derive(Default)]
pub struct History {
    log: Arc<Mutex<Option<Arc<Log>>>>,
    /// The commit that the latest thread was started for, and that thread until it is joined.
    reader: Mutex<(Option<String>, Option<JoinHandle<()>>)>,
}

impl History {
    pub fn so_far(&self) -> Arc<Log> {
        lock(&self.log).clone().unwrap_or_default()
    }

    /// If the checkout is on another commit, this starts to read what is new.
    pub fn follow(&self, root: &Path, folder: &Path, stop: &Cancel) {
        let Some(head) = Head::of(root).commit else {
            *lock(&self.log) = None;
            return;
        };
        let log = lock(&self.log).get_or_insert_with(|| Arc::new(Log::load(folder))).clone();
        let (started_for, thread) = &mut *lock(&self.reader);
        let is_known = [&log.head, &*started_for].contains(&&Some(head.clone()));
        if !is_known && !stop.is_cancelled() && thread.as_ref().is_none_or(JoinHandle::is_finished) {
            *started_for = Some(head.clone());
            let reader = Reader { root: root.into(), folder: folder.into(), stop: stop.clone(), log: self.log.clone() };
            let read = move || {
                // Where git is missing or refuses, files are ranked by their text alone.
                let _ = reader.read(head, &log);
            };
            *thread = thread::Builder::new().name("throughline-commits".into()).spawn(read).ok();
        }
    }

    pub fn wait(&self) {
        let thread = lock(&self.reader).1.take();
        if let Some(thread) = thread {
            let _ = thread.join();
        }
    }
}

struct Reader {
    root: PathBuf,
    folder: PathBuf,
    stop: Cancel,
    log: Arc<Mutex<Option<Arc<Log>>>>,
}

impl Reader {
    fn of_another_worktree(&self) -> Option<Log> {
        let repository = git::common_dir(&self.root)?;
        let related =
            folder::neighbours(&self.folder).filter(|(root, _)| git::common_dir(root).as_ref() == Some(&repository));
        related.map(|(_, folder)| Log::load(&folder)).find(|log| !log.commits.is_empty())
    }

    fn read(&self, head: String, known: &Log) -> Option<()> {
        let listed = git::output(&self.root, &["rev-list", "--no-merges", &format!("-{MAX_COMMITS}"), &head, "--"])?;
        let mut missing: FxHashSet<u64> = listed.lines().map(key).collect();
        let borrowed = known.commits.is_empty().then(|| self.of_another_worktree()).flatten();
        let mut commits: Vec<Commit> = borrowed
            .as_ref()
            .unwrap_or(known)
            .commits
            .iter()
            .filter(|commit| missing.remove(&commit.id))
            .cloned()
            .collect();
        let unread: Vec<&str> = listed.lines().filter(|id| missing.contains(&key(id))).collect();
        let (mut rest, mut analyzer) = (unread.as_slice(), Analyzer::default());
        loop {
            let (batch, later) = rest.split_at(rest.len().min(BATCH));
            rest = later;
            if !batch.is_empty() {
                commits.extend(read_commits(&self.root, batch, &mut analyzer)?);
            }
            let log = Arc::new(Log::new(rest.is_empty().then(|| head.clone()), commits.clone()));
            *lock(&self.log) = Some(log.clone());
            // Unsaved, it still serves this process, and the next one asks git again.
            let _ = log.save(&self.folder);
            if rest.is_empty() || self.stop.is_cancelled() {
                return Some(());
            }
        }
    }
}

fn read_commits(root: &Path, ids: &[&str], analyzer: &mut Analyzer) -> Option<Vec<Commit>> {
    // A repository's own config could otherwise name a program that checks signatures.
    let options = ["log", "--no-walk", "--no-show-signature", "--no-renames", "--name-only", "-z", "--encoding=UTF-8"];
    // No message holds a NUL, and no path begins with a slash.
    let printed = git::output(root, &[&options[..], &["--format=%x00/%H %B"], ids, &["--"]].concat())?;
    let mut commits = Vec::new();
    for entry in printed.split("\0/") {
        let Some((id, rest)) = entry.split_once(' ') else { continue };
        let (message, paths) = rest.split_once('\0').unwrap_or((rest, ""));
        let paths = paths.split('\0').map(|path| path.trim_start_matches('\n')).filter(|path| !path.is_empty());
        let mut commit = Commit { id: key(id), terms: Vec::new(), files: paths.map(key).collect() };
        if commit.files.len() > MAX_FILES {
            commit.files.clear();
        } else {
            let terms = analyzer.terms(&clip(&secrets::mask(message), MAX_MESSAGE_CHARS));
            commit.terms = terms.iter().map(|term| key(term)).collect();
            commit.terms.sort_unstable();
            commit.terms.dedup();
        }
        commits.push(commit);
    }
    Some(commits)
}
