//! The pages, slides, sheets or sections of a document that has no lines.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::Reader;
use crate::paged::Unit;
use crate::record::FileRecord;
use crate::source::has_same_stamp;

#[derive(Serialize, JsonSchema)]
pub struct PagedOutline {
    pub path: String,
    pub unit: Unit,
    /// Only those that hold text.
    pub pages: Vec<TitledPage>,
}

#[derive(Serialize, JsonSchema)]
pub struct TitledPage {
    pub number: u32,
    /// Its title, after those that it stands under. A PDF's pages have none.
    pub headings: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn pages(&mut self, file: &FileRecord, unit: Unit) -> Result<Option<PagedOutline>> {
        if !has_same_stamp(self.index.root(), file) && self.text(file).is_none() {
            return Ok(None);
        }
        let mut pages = Vec::new();
        for doc in self.snapshot.chunks_of(&file.path) {
            let chunk = self.snapshot.chunk(doc)?;
            pages.extend(chunk.page.map(|number| TitledPage { number, headings: chunk.headings }));
        }
        pages.dedup_by_key(|page| page.number);
        Ok(Some(PagedOutline { path: file.path.clone(), unit, pages }))
    }
}
