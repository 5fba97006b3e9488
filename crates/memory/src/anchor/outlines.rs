//! The fingerprints of a file and of what it declares, kept until the file changes.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::{Result, anyhow};
use lru::LruCache;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use throughline_base::panics::{contain, lock};
use throughline_index::format::Format;
use throughline_index::notebook::Notebook;
use throughline_index::record::Stamp;
use throughline_index::symbols::{self, Language, Shaped};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::fingerprint::Fingerprint;

const MAX_CACHED: NonZero<usize> = NonZero::new(4096).unwrap();

pub struct Outline {
    pub code: Fingerprint,
    pub definitions: Vec<Definition>,
}

/// All the declarations of one name in one container: overloads, or a getter with its setter.
pub struct Definition {
    pub name: String,
    pub container: Option<String>,
    pub line: u32,
    pub end_line: u32,
    pub code: Fingerprint,
}

impl Definition {
    pub fn qualified_name(&self) -> String {
        self.container.as_ref().map_or_else(|| self.name.clone(), |container| format!("{container}.{}", self.name))
    }
}

impl Outline {
    pub fn of(path: &str, bytes: &[u8]) -> Result<Outline> {
        let format = Format::of(path).unwrap_or(Format::Text);
        let Some(whole) = format.decode(bytes) else {
            return Ok(Outline { code: Fingerprint::new(bytes, "", Some(xxh3_64(bytes))), definitions: Vec::new() });
        };
        let notebook = if format == Format::Notebook { Notebook::parse(&whole) } else { None };
        let cells = notebook.as_ref().map(Notebook::code);
        let text = cells.as_ref().map_or(&whole, |(code, _)| code);
        let language = notebook.map_or(Language::of(path), |notebook| notebook.language);
        let (shape, declared) = language.map(|language| parse(language, text)).transpose()?.unwrap_or_default();
        let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_of = |at: usize| {
            let above = newlines.partition_point(|&newline| newline < at);
            cells.as_ref().and_then(|(_, lines)| lines.get(above).copied()).unwrap_or(above as u32 + 1)
        };
        let mut groups: BTreeMap<_, Vec<&Shaped>> = BTreeMap::new();
        for one in &declared {
            groups.entry((&one.container, &one.name)).or_default().push(one);
        }
        let definitions = groups.into_iter().map(|((container, name), group)| {
            let source: String = group.iter().map(|one| &text[one.extent.clone()]).collect();
            let shapes: Option<Vec<[u8; 8]>> = group.iter().map(|one| one.shape.map(u64::to_le_bytes)).collect();
            let (first, last) = (&group[0].extent, &group[group.len() - 1].extent);
            Definition {
                name: name.clone(),
                container: container.clone(),
                line: line_of(first.start),
                end_line: line_of(text[..last.end].trim_end().len()),
                code: Fingerprint::new(source.as_bytes(), &source, shapes.map(|shapes| xxh3_64(shapes.as_flattened()))),
            }
        });
        // A notebook is more than its code.
        let code = Fingerprint::new(bytes, &whole, shape.filter(|_| cells.is_none()));
        Ok(Outline { definitions: definitions.collect(), code })
    }
}

fn parse(language: Language, text: &str) -> Result<(Option<u64>, Vec<Shaped>)> {
    /// A parser needs a deep stack, and starting a thread with one takes longer than parsing most files.
    static PARSERS: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
        LazyLock::new(|| ThreadPoolBuilder::new().num_threads(2).stack_size(symbols::STACK_BYTES).build());
    let parsers = PARSERS.as_ref().map_err(|error| anyhow!("{error}"))?;
    parsers.install(|| contain(|| Ok(symbols::shapes(language, text))))
}

pub struct Outlines {
    of_files: Mutex<LruCache<PathBuf, (Stamp, Arc<Outline>)>>,
    /// By a file's name and the hash of what it held. Each review compares with the same commit as the last.
    of_versions: Mutex<LruCache<(String, u128), Arc<Outline>>>,
}

impl Default for Outlines {
    fn default() -> Outlines {
        Outlines {
            of_files: Mutex::new(LruCache::sparse(MAX_CACHED)),
            of_versions: Mutex::new(LruCache::sparse(MAX_CACHED)),
        }
    }
}

impl Outlines {
    pub(super) fn of_version(&self, path: &str, bytes: &[u8]) -> Result<Arc<Outline>> {
        let key = (path.to_owned(), xxh3_128(bytes));
        if let Some(outline) = lock(&self.of_versions).get(&key) {
            return Ok(outline.clone());
        }
        let outline = Arc::new(Outline::of(path, bytes)?);
        lock(&self.of_versions).put(key, outline.clone());
        Ok(outline)
    }

    pub(super) fn get(&self, file: &Path, metadata: &fs::Metadata) -> Result<Arc<Outline>> {
        if let Some((_, outline)) =
            lock(&self.of_files).get(file).filter(|(stamp, _)| *stamp == Stamp::of(file, metadata))
        {
            return Ok(outline.clone());
        }
        let stamp = Stamp::settled(file, metadata);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let outline = self.of_version(&name, &fs::read(file)?)?;
        if let Some(stamp) = stamp {
            lock(&self.of_files).put(file.to_owned(), (stamp, outline.clone()));
        }
        Ok(outline)
    }
}
