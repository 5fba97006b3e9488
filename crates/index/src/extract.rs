//! Reads one file into everything the index keeps of it.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use throughline_base::panics::contain;
use throughline_base::text::secrets;
use throughline_base::text::terms::Analyzer;
use xxhash_rust::xxh3::xxh3_64;

use super::chunks::{self, Chunk};
use super::folder_kinds::is_checkout;
use super::format::{Format, Skip, is_minified};
use super::mentions::mentions;
use super::notebook::Notebook;
use super::paged::{Page, Pages, Unit, reader};
use super::record::{FileRecord, Stamp};
use super::role::Role;
use super::settings::{Settings, limit};
use super::{headings, symbols};
use crate::symbols::{Language, Outline, Symbol};

/// How much of a document's beginning counts as saying what it is about.
const LEAD_BYTES: usize = 600;

/// Term lists are written as the analyzer appends them: each term followed by a space.
#[derive(Default)]
pub struct Extracted {
    pub record: FileRecord,
    pub path_terms: String,
    pub lead_terms: String,
    pub chunks: Vec<AnalyzedChunk>,
}

#[derive(Default)]
pub struct AnalyzedChunk {
    pub chunk: Chunk,
    pub body_terms: String,
    pub title_terms: String,
    pub defines: String,
    pub mentions: String,
}

pub struct Extractor<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub analyzer: &'a mut Analyzer,
}

impl Extractor<'_> {
    /// Never fails: a file that cannot be indexed gives a record that says why.
    pub fn extract(&mut self, path: &str) -> Extracted {
        let record =
            FileRecord { path: path.to_owned(), indexed_at: jiff::Timestamp::now().as_second(), ..Default::default() };
        let mut file = Extracted { record, ..Extracted::default() };
        let outcome = contain(|| self.read_into(&mut file));
        file.record.skipped =
            outcome.unwrap_or_else(|error| Some(Skip::Failed(secrets::mask(&format!("{error:#}")).into())));
        if file.record.skipped.is_some() {
            return Extracted { record: file.record, ..Extracted::default() };
        }
        let cap = limit(self.settings.max_chunks_per_file);
        if file.chunks.len() > cap {
            file.record.cut =
                Some(format!("only {cap} of {} chunks are indexed (maxChunksPerFile)", file.chunks.len()));
            file.chunks.truncate(cap);
        }
        file.record.chunks = file.chunks.len() as u32;
        self.analyzer.append(&naming_part(path), &mut file.path_terms);
        file
    }

    fn read_into(&mut self, file: &mut Extracted) -> Result<Option<Skip>> {
        let record = &mut file.record;
        let format = match Format::of(&record.path) {
            Ok(format) => format,
            Err(skip) => {
                record.stamp = Some(Stamp::UNREAD);
                return Ok(Some(skip));
            }
        };
        record.is_document = format.is_document();
        record.role = Role::of(&record.path, record.is_document);
        let on_disk = self.root.join(&record.path);
        let metadata = fs::symlink_metadata(&on_disk)?;
        record.stamp = Stamp::settled(&on_disk, &metadata);
        if metadata.is_symlink() {
            return Ok(Some(Skip::Symlink));
        }
        // The scan lists a folder only to have it recorded as left out.
        if metadata.is_dir() {
            record.stamp = Some(Stamp::UNREAD);
            return Ok(Some(if is_checkout(&on_disk) { Skip::Worktree } else { Skip::Dependencies }));
        }
        ensure!(metadata.is_file(), "not a regular file");
        let megabytes = self.settings.size_limit(format.holds_images());
        ensure!(metadata.len() as f64 <= megabytes * 1024.0 * 1024.0, "larger than {megabytes} MB (maxFileSizeMb)");
        // A read can fail for reasons that pass without the file changing.
        let bytes = fs::read(&on_disk).inspect_err(|_| record.stamp = None)?;
        (record.size, record.hash) = (bytes.len() as u64, xxh3_64(&bytes));
        if let Format::Paged(unit) = format {
            return self.add_pages(file, unit, bytes).map(|()| None);
        }
        let Some(text) = format.decode(&bytes) else { return Ok(Some(Skip::Binary)) };
        if format == Format::Notebook
            && let Some(notebook) = Notebook::parse(&text)
        {
            self.add_notebook(file, &notebook);
            return Ok(None);
        }
        if is_minified(&record.path, &text) {
            return Ok(Some(Skip::Minified));
        }
        let text = secrets::mask(&text);
        record.has_secrets = matches!(text, Cow::Owned(_));
        let size = self.settings.chunk_size();
        let mut chunks = match format {
            Format::Markdown | Format::AsciiDoc | Format::Prose | Format::Paged(_) => {
                chunks::of_document(&text, &headings::of(format, &text), size)
            }
            Format::Text | Format::Notebook => chunks::of_code(&text, Vec::new(), size / 2),
            Format::Code(language) => chunks::of_code(&text, symbols_of(record, language, &text), size / 2),
        };
        chunks::find_verbatim(&mut chunks, &text, &bytes);
        self.add_chunks(file, &text, chunks);
        Ok(None)
    }

    fn add_pages(&mut self, file: &mut Extracted, unit: Unit, bytes: Vec<u8>) -> Result<()> {
        let Pages { pages, cut } = reader::read(unit, bytes, limit(self.settings.max_pdf_pages))?;
        for (number, page) in (1..).zip(pages) {
            let Some(Page { headings, text }) = page else { continue };
            let chunks = chunks::of_document(&text, &[], self.settings.chunk_size());
            let placed = |chunk| Chunk { page: Some(number), headings: headings.clone(), ..chunk };
            self.add_chunks(file, &text, chunks.into_iter().map(placed).collect());
        }
        file.record.cut = cut.map(|cut| secrets::mask(&cut).into_owned());
        Ok(())
    }

    fn add_notebook(&mut self, file: &mut Extracted, notebook: &Notebook) {
        let symbols = notebook.language.map(|language| symbols_of(&mut file.record, language, &notebook.code().0));
        let chunks = notebook.chunks(symbols.unwrap_or_default(), self.settings.chunk_size() / 2);
        self.add_chunks(file, &notebook.text(), chunks);
    }

    fn add_chunks(&mut self, file: &mut Extracted, text: &str, chunks: Vec<Chunk>) {
        if file.record.is_document && file.chunks.is_empty() {
            self.analyzer.append(&text[..text.floor_char_boundary(LEAD_BYTES)], &mut file.lead_terms);
        }
        for chunk in chunks {
            let body = &text[chunk.bytes.clone()];
            let mut analyzed = AnalyzedChunk { body_terms: String::with_capacity(body.len()), ..Default::default() };
            self.analyzer.append(body, &mut analyzed.body_terms);
            for heading in chunk.headings.iter().rev().take(2) {
                self.analyzer.append(heading, &mut analyzed.title_terms);
            }
            let last_line = chunk.line + memchr::memchr_iter(b'\n', body.trim_end().as_bytes()).count() as u32;
            for symbol in &chunk.symbols {
                self.analyzer.append(&symbol.name, &mut analyzed.title_terms);
                if (chunk.line..=last_line).contains(&symbol.line) {
                    analyzed.defines.extend([definition_key(&symbol.name).as_str(), " "]);
                }
            }
            if file.record.is_document {
                analyzed.mentions.extend(mentions(body).flat_map(|name| [name, " "]));
            }
            file.chunks.push(AnalyzedChunk { chunk, ..analyzed });
        }
    }
}

/// A parser that fails costs the symbols, not the text.
fn symbols_of(record: &mut FileRecord, language: Language, text: &str) -> Vec<Symbol> {
    let Outline { symbols, is_complete } = contain(|| Ok(symbols::extract(language, text))).unwrap_or_default();
    record.cut = (!is_complete).then(|| "some of its symbols, as the parser gave up; its text is searched".into());
    record.symbols = symbols.len() as u32;
    symbols
}

/// The term under which a symbol's definition is filed.
pub fn definition_key(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}

/// The words of a path that name its subject: the folder, and twice the file. A file such as `index.js`
/// or `README.md` is named by its folder.
fn naming_part(path: &str) -> String {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| if stem.is_empty() { name } else { stem });
    let folder = parts.next().unwrap_or_default();
    let first_word = stem.split('.').next().unwrap_or_default().to_lowercase();
    if ["index", "mod", "__init__", "readme"].contains(&first_word.as_str()) && !folder.is_empty() {
        format!("{stem} {folder} {folder}")
    } else {
        format!("{folder} {stem} {stem}")
    }
}
