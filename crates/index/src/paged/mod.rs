//! Documents that are not text files, and so are cited by page, slide, sheet or section.

mod fonts;
mod office;
mod paragraphs;
mod pdf;
pub mod reader;

use std::sync::{Arc, LazyLock, Mutex};

use anyhow::Result;
use lru::LruCache;
pub use pdf::Pdf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::panics::lock;

use crate::format::Format;
use crate::record::FileRecord;

/// An Office file within these is read again in this process, which is quicker than starting another.
const SMALL_FILE_BYTES: u64 = 4 << 20;
const SMALL_FILE_CHUNKS: u32 = 200;
const MAX_KEPT_BYTES: usize = 32 << 20;

/// What a document is divided into.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Page,
    Slide,
    Sheet,
    /// A Word file has no pages until it is laid out, so it is cut at its headings.
    Section,
}

serde_plain::derive_display_from_serialize!(Unit);
serde_plain::derive_fromstr_from_deserialize!(Unit);

impl Unit {
    pub fn of(path: &str) -> Option<Unit> {
        match Format::unless_secret(path) {
            Ok(Format::Paged(unit)) => Some(unit),
            _ => None,
        }
    }
}

/// A page, slide, sheet or section, with its secrets masked.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// Its title, after those that it stands under.
    pub headings: Vec<String>,
    pub text: String,
}

pub struct Pages {
    /// From the first on; `None` for one that cannot be read.
    pub pages: Vec<Option<Page>>,
    /// What was left out.
    pub cut: Option<String>,
}

impl Pages {
    fn size(&self) -> usize {
        self.pages.iter().flatten().map(|page| page.text.len()).sum()
    }
}

/// The text of an indexed Office file, for a hit. It can only be read whole, so the latest are kept, by their hash.
pub fn read_again(unit: Unit, record: &FileRecord, bytes: Vec<u8>) -> Result<Arc<Pages>> {
    static KEPT: LazyLock<Mutex<LruCache<u64, Arc<Pages>>>> = LazyLock::new(|| Mutex::new(LruCache::unbounded()));
    if let Some(pages) = lock(&KEPT).get(&record.hash) {
        return Ok(pages.clone());
    }
    let is_small = record.size <= SMALL_FILE_BYTES && record.chunks <= SMALL_FILE_CHUNKS;
    let read = if is_small { reader::read_here } else { reader::read };
    let pages = Arc::new(read(unit, bytes, usize::MAX)?);
    let mut kept = lock(&KEPT);
    let mut size = pages.size() + kept.iter().map(|(_, pages)| pages.size()).sum::<usize>();
    while size > MAX_KEPT_BYTES
        && let Some((_, oldest)) = kept.pop_lru()
    {
        size -= oldest.size();
    }
    kept.put(record.hash, pages.clone());
    Ok(pages)
}
