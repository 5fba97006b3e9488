//! The text of a PDF, page by page.

use anyhow::{Context, Result, ensure};
use pdf_oxide::PdfDocument;
use throughline_base::text::secrets;

use super::{fonts, paragraphs};

pub struct Pdf(PdfDocument);

impl Pdf {
    pub fn open(bytes: Vec<u8>) -> Result<Pdf> {
        let document = PdfDocument::from_bytes(bytes).context("damaged PDF")?;
        ensure!(document.is_authenticated(), "the PDF is encrypted and needs a password");
        let amended = fonts::amended(&document).and_then(|bytes| PdfDocument::from_bytes(bytes).ok());
        Ok(Pdf(amended.unwrap_or(document)))
    }

    pub(super) fn pages(&self) -> Result<usize> {
        self.0.page_count().context("damaged PDF")
    }

    /// The masked text of a page, counted from 1.
    pub fn text(&self, page: u32) -> Result<String> {
        let index = page as usize - 1;
        let text = self.0.extract_text(index)?;
        let is_upright = self.0.get_page_rotation(index).is_ok_and(|degrees| degrees == 0);
        let untangled = self
            .0
            .extract_spans(index)
            .ok()
            .filter(|_| is_upright)
            .and_then(|spans| paragraphs::untangled(spans, &text));
        Ok(secrets::mask(&untangled.unwrap_or(text)).into_owned())
    }
}
