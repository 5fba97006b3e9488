//! Reads a chunk's text back from its file, but only from the very bytes that were indexed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use throughline_base::panics::contain;
use throughline_base::text::secrets;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::chunks::Chunk;
use super::format::Format;
use super::notebook::Notebook;
use super::paged::{self, Pages, Pdf, Unit};
use super::record::{FileRecord, Stamp};

pub enum Source {
    Text(String),
    Pdf(Box<Pdf>),
    Office(Arc<Pages>),
}

pub fn has_same_stamp(root: &Path, record: &FileRecord) -> bool {
    let path = root.join(&record.path);
    fs::symlink_metadata(&path).is_ok_and(|metadata| record.stamp == Some(Stamp::of(&path, &metadata)))
}

/// Whether a file of plain text still begins with all that was indexed, as a log does that has been added to.
pub fn has_only_grown(root: &Path, record: &FileRecord) -> bool {
    let path = root.join(&record.path);
    let hash_of_beginning = || {
        let mut beginning = BufReader::with_capacity(64 << 10, File::open(&path).ok()?.take(record.size));
        let mut hasher = Xxh3::new();
        while let filled @ [_, ..] = beginning.fill_buf().ok()? {
            let count = filled.len();
            hasher.update(filled);
            beginning.consume(count);
        }
        Some(hasher.digest())
    };
    Format::of(&record.path) == Ok(Format::Text)
        && fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > record.size)
        && hash_of_beginning() == Some(record.hash)
}

/// The text of a chunk of an unchanged file, without reading the rest. `None` when only the whole file can tell.
pub fn read_alone(mut file: &File, chunk: &Chunk) -> Option<String> {
    let (verbatim, mut bytes) = (chunk.verbatim?, vec![0; chunk.bytes.len()]);
    file.seek(SeekFrom::Start(verbatim.offset)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
    (xxh3_64(&bytes) == verbatim.hash).then(|| String::from_utf8(bytes).ok())?
}

impl Source {
    /// `None` when the file is no longer what `record` describes.
    pub fn checked(root: &Path, record: &FileRecord) -> Option<Source> {
        let path = root.join(&record.path);
        // Looked at first, so that a pipe or a huge file put in its place is never opened.
        let metadata = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?;
        if metadata.len() != record.size {
            return None;
        }
        let bytes = fs::read(&path).ok().filter(|bytes| xxh3_64(bytes) == record.hash)?;
        let format = Format::of(&record.path).ok()?;
        let text = match format {
            Format::Paged(Unit::Page) => {
                return contain(|| Pdf::open(bytes)).ok().map(|pdf| Source::Pdf(Box::new(pdf)));
            }
            Format::Paged(unit) => return paged::read_again(unit, record, bytes).ok().map(Source::Office),
            _ => format.decode(&bytes)?,
        };
        if format == Format::Notebook
            && let Some(notebook) = Notebook::parse(&text)
        {
            return Some(Source::Text(notebook.text()));
        }
        Some(Source::Text(if record.has_secrets { secrets::mask(&text).into_owned() } else { text }))
    }

    pub fn text_of(&self, chunk: &Chunk) -> Option<String> {
        match self {
            Source::Text(text) => text.get(chunk.bytes.clone()).map(String::from),
            Source::Office(read) => {
                let page = read.pages.get(chunk.page? as usize - 1)?.as_ref()?;
                page.text.get(chunk.bytes.clone()).map(String::from)
            }
            Source::Pdf(pdf) => {
                let page = chunk.page?;
                contain(|| pdf.text(page)).ok()?.get(chunk.bytes.clone()).map(String::from)
            }
        }
    }
}
