//! Reads one file into everything the index keeps of it.

use std::borrow::Cow;

use anyhow::Result;
use throughline_base::panics::contain;
use throughline_base::text::secrets;
use throughline_base::text::terms::{Analyzer, TermId};

use super::chunks::{self, Chunk};
use super::format::{Format, Skip, is_minified};
use super::loading::Loaded;
use super::mentions::mentions;
use super::notebook::Notebook;
use super::paged::{Page, Pages, Unit, reader};
use super::record::FileRecord;
use super::role::Role;
use super::settings::{Settings, limit};
use super::store::Field;
use super::{headings, symbols};
use crate::symbols::{Language, Outline, Symbol};

/// How much of a document's beginning counts as saying what it is about.
const LEAD_BYTES: usize = 600;

#[derive(Default)]
pub struct Extracted {
    pub record: FileRecord,
    pub chunks: Vec<Chunk>,
    pub terms: Terms,
}

/// The terms of a file, whose own document is number 0 and whose chunks count from 1.
#[derive(Default)]
pub struct Terms {
    ids: Vec<TermId>,
    /// Each with where it ends in `ids`.
    spans: Vec<(usize, Field, usize)>,
}

impl Terms {
    /// Gives the terms that were added since the last call to one field of one document.
    fn assign(&mut self, doc: usize, field: Field) {
        if self.ids.len() > self.spans.last().map_or(0, |(.., end)| *end) {
            self.spans.push((doc, field, self.ids.len()));
        }
    }

    /// Within each field, in order of document.
    pub fn by_document(&self) -> impl Iterator<Item = (usize, Field, &[TermId])> {
        let mut start = 0;
        self.spans
            .iter()
            .map(move |&(doc, field, end)| (doc, field, &self.ids[std::mem::replace(&mut start, end)..end]))
    }
}

pub struct Extractor<'a> {
    pub settings: &'a Settings,
    pub analyzer: &'a mut Analyzer,
}

impl Extractor<'_> {
    /// Never fails: a file that cannot be indexed gives a record that says why.
    pub fn extract(&mut self, Loaded { mut record, content }: Loaded) -> Extracted {
        record.indexed_at = jiff::Timestamp::now().as_second();
        let mut file = Extracted { record, ..Extracted::default() };
        if let Some((format, bytes)) = content {
            file.record.role = Role::of(&file.record.path, file.record.is_document);
            let outcome = contain(|| self.add_content(&mut file, format, bytes));
            file.record.skipped = outcome.unwrap_or_else(|error| Some(Skip::failed(&error)));
        }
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
        self.analyzer.number(&naming_part(&file.record.path), &mut file.terms.ids);
        file.terms.assign(0, Field::Path);
        file
    }

    fn add_content(&mut self, file: &mut Extracted, format: Format, bytes: Vec<u8>) -> Result<Option<Skip>> {
        let record = &mut file.record;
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
        let (analyzer, terms) = (&mut *self.analyzer, &mut file.terms);
        if file.record.is_document && file.chunks.is_empty() && !chunks.is_empty() {
            analyzer.number(&text[..text.floor_char_boundary(LEAD_BYTES)], &mut terms.ids);
            terms.assign(0, Field::Lead);
        }
        for (chunk, doc) in chunks.iter().zip(file.chunks.len() + 1..=limit(self.settings.max_chunks_per_file)) {
            let body = &text[chunk.bytes.clone()];
            analyzer.number(body, &mut terms.ids);
            terms.assign(doc, Field::Body);
            for title in chunk.headings.iter().rev().take(2).chain(chunk.symbols.iter().map(|symbol| &symbol.name)) {
                analyzer.number(title, &mut terms.ids);
            }
            terms.assign(doc, Field::Title);
            let last_line = chunk.line + memchr::memchr_iter(b'\n', body.trim_end().as_bytes()).count() as u32;
            let defined = chunk.symbols.iter().filter(|symbol| (chunk.line..=last_line).contains(&symbol.line));
            terms.ids.extend(defined.map(|symbol| analyzer.id_of(&definition_key(&symbol.name))));
            terms.assign(doc, Field::Defines);
            if file.record.is_document {
                terms.ids.extend(mentions(body).map(|name| analyzer.id_of(name)));
                terms.assign(doc, Field::Mentions);
            }
        }
        file.chunks.extend(chunks);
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
    let key = name.to_lowercase();
    if key.contains(' ') { key.replace(' ', "") } else { key }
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
