//! A checkout's `.throughline/`, read again only when something in it changes.

use std::fs::{self, Metadata};
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use lru::LruCache;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::in_use;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, phrase, serialize_kept};
use throughline_base::panics::lock;
use throughline_base::text::decode::read_text;
use throughline_base::text::secrets;
use throughline_index::record::Stamp;
use xxhash_rust::xxh3::Xxh3;

use super::document::Document;
use super::malformed::Malformed;

pub const FOLDER: &str = ".throughline";
/// Room for an insight of 32 KB in any encoding.
const MAX_FILE_BYTES: u64 = 256 * 1024;
const MAX_CACHED: NonZero<usize> = NonZero::new(8).unwrap();

pub struct SharedFile {
    /// Relative to the root.
    pub path: String,
    pub document: Document,
    pub version: String,
}

/// It quotes a file that may not be trusted, so it is for the user alone.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FileProblem {
    pub file: String,
    pub line: usize,
    #[serde(serialize_with = "serialize_kept")]
    pub problem: String,
}

impl ToMessage for FileProblem {
    fn to_message(&self) -> Message {
        message!("{file}:{line}: {problem}", file = self.file, line = self.line, problem = Message::kept(&self.problem))
    }
}

impl std::fmt::Display for FileProblem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_message().fmt(out)
    }
}

#[derive(Default)]
pub struct Folder {
    pub files: Vec<Arc<SharedFile>>,
    pub problems: Vec<FileProblem>,
    /// Differs with the files and what they say; 0 for none.
    pub digest: u64,
}

impl Folder {
    fn read(root: &Path, listed: &[(String, Metadata)]) -> Folder {
        let (mut folder, mut hasher, mut holders) = (Folder::default(), Xxh3::new(), FxHashMap::default());
        for (path, metadata) in listed {
            let read = read_file(root, path, metadata).and_then(|document| match holders.get(&document.id) {
                Some(first) => Err(Malformed::new(
                    1,
                    message!("{first} has the same id; remove the `id` line from a copy", first).to_string(),
                )),
                None => Ok(document),
            });
            match read {
                Ok(document) => {
                    holders.insert(document.id.clone(), path);
                    let file = SharedFile { path: path.clone(), version: document.version(), document };
                    [&file.path, &file.version].iter().for_each(|part| hasher.update(part.as_bytes()));
                    folder.digest = hasher.digest();
                    folder.files.push(Arc::new(file));
                }
                Err(malformed) => folder.add_problem(path, malformed),
            }
        }
        folder
    }

    fn add_problem(&mut self, file: &str, Malformed { line, problem }: Malformed) {
        self.problems.push(FileProblem { file: file.into(), line, problem: secrets::mask(&problem).into() });
    }

    pub fn file_with_id(&self, id: &str) -> Option<&SharedFile> {
        self.files.iter().find(|file| file.document.id == id).map(Arc::as_ref)
    }

    /// Writes `document` over `existing`, or else as a new file, and returns its path.
    pub fn write(&self, root: &Path, document: &Document, existing: Option<&SharedFile>) -> Result<String> {
        let is_in_the_way =
            |problem: &&FileProblem| problem.file == FOLDER || problem.file.ends_with(&document.name_ending());
        if let Some(problem) = self.problems.iter().find(is_in_the_way).filter(|_| existing.is_none()) {
            anyhow::bail!(message!("Nothing was shared. Repair or delete this first: {problem}.", problem));
        }
        let path = existing.map_or_else(|| format!("{FOLDER}/{}", document.file_name()), |file| file.path.clone());
        ensure!(
            existing.is_some() || !root.join(&path).exists(),
            message!("Nothing was shared: {path} holds another insight.", path)
        );
        if existing.is_none_or(|file| file.document != *document) {
            replace_file(root, &path, &document.to_markdown()?)
                .with_context(|| message!("{path} cannot be written", path))?;
        }
        Ok(path)
    }
}

fn replace_file(root: &Path, path: &str, text: &str) -> Result<()> {
    fs::create_dir_all(root.join(FOLDER))?;
    // Made as any other file of the project, and not with a temporary file's private mode.
    let mut file = tempfile::Builder::new().make_in(root.join(FOLDER), |name| fs::File::create_new(name))?;
    file.write_all(text.as_bytes())?;
    in_use::persist(file, &root.join(path))?;
    Ok(())
}

fn read_file(root: &Path, path: &str, metadata: &Metadata) -> Result<Document, Malformed> {
    let unread = |why: &str| Malformed::new(1, why);
    if !metadata.is_file() {
        return Err(unread(phrase("it is a link or a folder, and only plain files are read")));
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err(unread(phrase("it is larger than the limit of 256 KB")));
    }
    let text = read_text(&root.join(path))
        .map_err(|error| unread(&message!("it cannot be read: {error}", error).to_string()))?;
    let stem = &path[FOLDER.len() + 1..path.len() - ".md".len()];
    Document::parse(&text, &stem.replace(|c: char| !c.is_alphanumeric(), "-"))
}

/// The files that should each hold an insight, in order of name. A symbolic link could lead anywhere.
fn list(root: &Path) -> Result<Vec<(String, Metadata)>, String> {
    let folder = root.join(FOLDER);
    let Ok(metadata) = folder.symlink_metadata() else { return Ok(Vec::new()) };
    if !metadata.is_dir() {
        return Err(phrase("it is a link or a file, and only a plain folder is read").into());
    }
    let entries = fs::read_dir(folder).map_err(|error| message!("it cannot be read: {error}", error).to_string())?;
    let insight_file = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let lower = name.to_ascii_lowercase();
        let is_insight =
            lower.ends_with(".md") && !lower.starts_with(['.']) && lower.split('.').next() != Some("readme");
        Some((format!("{FOLDER}/{name}"), entry.metadata().ok().filter(|_| is_insight)?))
    };
    let mut listed: Vec<_> = entries.flatten().filter_map(insight_file).collect();
    listed.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(listed)
}

type Stamps = Vec<(String, Stamp)>;

pub struct Folders(Mutex<LruCache<PathBuf, (Stamps, Arc<Folder>)>>);

impl Default for Folders {
    fn default() -> Folders {
        Folders(Mutex::new(LruCache::new(MAX_CACHED)))
    }
}

impl Folders {
    pub fn of(&self, root: &Path) -> Arc<Folder> {
        let listed = match list(root) {
            Ok(listed) => listed,
            Err(why) => {
                let mut folder = Folder::default();
                folder.add_problem(FOLDER, Malformed::new(1, why));
                return Arc::new(folder);
            }
        };
        let stamps: Option<Stamps> = listed
            .iter()
            .map(|(path, metadata)| Some((path.clone(), Stamp::settled(&root.join(path), metadata)?)))
            .collect();
        if let Some((_, folder)) = lock(&self.0).get(root).filter(|(known, _)| Some(known) == stamps.as_ref()) {
            return folder.clone();
        }
        let folder = Arc::new(Folder::read(root, &listed));
        if let Some(stamps) = stamps {
            lock(&self.0).put(root.to_owned(), (stamps, folder.clone()));
        }
        folder
    }
}
