//! The text of a PDF, page by page.

pub mod reader;

use anyhow::{Context, Result, ensure};
use pdf_oxide::PdfDocument;
use throughline_base::text::secrets;

pub struct Pdf(PdfDocument);

impl Pdf {
    pub fn open(bytes: Vec<u8>) -> Result<Pdf> {
        let document = PdfDocument::from_bytes(bytes).context("damaged PDF")?;
        ensure!(document.is_authenticated(), "the PDF is encrypted and needs a password");
        Ok(Pdf(document))
    }

    fn pages(&self) -> Result<usize> {
        self.0.page_count().context("damaged PDF")
    }

    /// The masked text of a page, counted from 1.
    pub fn text(&self, page: u32) -> Result<String> {
        Ok(secrets::mask(&self.0.extract_text(page as usize - 1)?).into_owned())
    }
}
