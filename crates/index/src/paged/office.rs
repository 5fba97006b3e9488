//! The text of a Word, PowerPoint or Excel file, in today's formats or those of Office 97.

use std::io::Cursor;
use std::mem;

use anyhow::{Result, bail, ensure};
use office_oxide::cfb::CfbReader;
use office_oxide::ir::{DocumentIR, Element, Section};
use office_oxide::options::ParseOptions;
use office_oxide::{Document, DocumentFormat};
use throughline_base::message::phrase;
use throughline_base::text::{clip, one_line, secrets};

use super::{Page, Unit};

/// What a file may unpack to. A larger one is refused, whether it is a zip bomb or only huge.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_TEXT_CHARS: usize = 64 << 20;
const OLD_CONTAINER: &[u8] = b"\xD0\xCF\x11\xE0";
const MAX_HEADING_CHARS: usize = 160;

/// Its slides, sheets or sections, and what could not be read.
pub fn read(unit: Unit, bytes: Vec<u8>) -> Result<(Vec<Page>, Option<String>)> {
    let document = open(unit, bytes)?;
    if let Some(workbook) = document.as_xlsx() {
        // The library's general form of a document takes many times the memory for each cell.
        let mut pages = Vec::new();
        for (at, sheet) in workbook.worksheets.iter().enumerate() {
            let mut text = workbook.sheet_plain_text(at).unwrap_or_default();
            text.extend(sheet.comments.iter().map(|comment| format!("\n{}: {}", comment.cell_ref, comment.text)));
            pages.push(page([&sheet.name], &text));
        }
        let lost = workbook.unreadable_sheets.first().map(|(name, reason)| format!("sheet {name}: {reason}"));
        return Ok((pages, lost));
    }
    let mut whole = document.to_ir();
    let lost = whole.metadata.text_truncated.then(|| match &whole.metadata.warnings[..] {
        [] => phrase("some of its text could not be read").to_owned(),
        warnings => warnings.join("; "),
    });
    let mut sections = mem::take(&mut whole.sections);
    // The text of the slide master follows the slides, and is none of them.
    let slides = document.as_pptx().map(|deck| deck.slides.len()).or(document.as_ppt().map(|deck| deck.slides.len()));
    sections.truncate(slides.unwrap_or(usize::MAX));
    if unit == Unit::Section {
        return Ok((cut_at_headings(sections), lost));
    }
    let pages = sections.into_iter().map(|section| page(&section.title.clone(), &text_of(section)));
    Ok((pages.collect(), lost))
}

fn open(unit: Unit, bytes: Vec<u8>) -> Result<Document> {
    // Files are often renamed, so the bytes tell the generation. Today's formats use the old container only to encrypt.
    let is_old = bytes.starts_with(OLD_CONTAINER);
    let is_encrypted =
        is_old && CfbReader::new(Cursor::new(&bytes)).is_ok_and(|file| file.has_stream("EncryptedPackage"));
    ensure!(!is_encrypted, "the Office file is encrypted and needs a password");
    let format = match (unit, is_old) {
        (Unit::Slide, false) => DocumentFormat::Pptx,
        (Unit::Slide, true) => DocumentFormat::Ppt,
        (Unit::Sheet, false) => DocumentFormat::Xlsx,
        (Unit::Sheet, true) => DocumentFormat::Xls,
        (_, false) => DocumentFormat::Docx,
        (_, true) => DocumentFormat::Doc,
    };
    let mut options = ParseOptions::default();
    options.limits.package_bytes = MAX_UNPACKED_BYTES;
    options.limits.part_bytes = MAX_UNPACKED_BYTES;
    options.limits.text_chars = MAX_TEXT_CHARS;
    match Document::from_reader_with(Cursor::new(bytes), format, &options) {
        Ok(document) => Ok(document),
        Err(error) => bail!("the Office file cannot be read: {}", clip(&error.to_string(), 200)),
    }
}

fn cut_at_headings(sections: Vec<Section>) -> Vec<Page> {
    let (mut pages, mut text) = (Vec::new(), String::new());
    let mut trail: Vec<(u8, String)> = Vec::new();
    let mut margins = Vec::new();
    let mut has_body = false;
    for mut section in sections {
        for element in mem::take(&mut section.elements) {
            let level = if let Element::Heading(heading) = &element { Some(heading.clamped_level()) } else { None };
            let paragraph = text_of(Section { elements: vec![element], ..Section::default() });
            if paragraph.trim().is_empty() {
                continue;
            }
            if let Some(level) = level {
                if has_body {
                    pages.push(page(trail.iter().map(|(_, title)| title), &mem::take(&mut text)));
                }
                trail.retain(|(outer, _)| *outer < level);
                trail.push((level, paragraph.clone()));
            }
            has_body = level.is_none();
            text.extend([paragraph.trim_end(), "\n"]);
        }
        // What is left is the headers and footers, which most sections repeat.
        margins.push(text_of(Section { title: None, ..section }));
    }
    margins.dedup();
    text.push_str(&margins.join("\n"));
    pages.push(page(trail.iter().map(|(_, title)| title), &text));
    pages
}

fn text_of(section: Section) -> String {
    DocumentIR { sections: vec![section], ..DocumentIR::default() }.plain_text()
}

fn page<'a>(headings: impl IntoIterator<Item = &'a String>, text: &str) -> Page {
    let title = |heading: &String| clip(&secrets::mask(&one_line(heading)), MAX_HEADING_CHARS).into_owned();
    let text = text.replace(['\r', '\u{b}', '\u{c}'], "\n");
    Page { headings: headings.into_iter().map(title).collect(), text: secrets::mask(&text).into_owned() }
}
