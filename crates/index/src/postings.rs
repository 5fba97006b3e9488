//! The documents that hold one term, read a block at a time.

use anyhow::Result;
use tantivy::Term;
use tantivy::postings::BlockSegmentPostings;
use tantivy::schema::{Field, IndexRecordOption};

use super::schema::FIELDS;
use super::snapshot::{DocId, Snapshot};

pub struct Postings<'a> {
    snapshot: &'a Snapshot,
    /// Each with the first [`DocId`] of its segment.
    segments: Vec<(DocId, BlockSegmentPostings)>,
}

impl Snapshot {
    pub fn postings(&self, field: Field, term: &str) -> Result<Postings<'_>> {
        let term = Term::from_field_text(field, term);
        let mut segments = Vec::new();
        for (segment, base) in self.searcher.segment_readers().iter().zip(&self.bases) {
            let block = segment.inverted_index(field)?.read_block_postings(&term, IndexRecordOption::WithFreqs)?;
            segments.extend(block.map(|block| (*base, block)));
        }
        Ok(Postings { snapshot: self, segments })
    }

    /// Visits the terms that begin with `prefix`, some of them more than once, and those of deleted documents too.
    pub fn for_each_term(&self, field: Field, prefix: &str, mut visit: impl FnMut(&str)) -> Result<()> {
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(field)?;
            let mut terms = index.terms().range().ge(prefix).into_stream()?;
            while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
                visit(str::from_utf8(terms.key())?);
            }
        }
        Ok(())
    }

    /// The chunks of a file, in order.
    pub fn chunks_of(&self, path: &str) -> Result<Vec<DocId>> {
        Ok(self.postings(FIELDS.key, path)?.docs().into_iter().skip(1).collect())
    }
}

impl Postings<'_> {
    /// How many documents hold the term. Deleted ones count until their segment is merged.
    pub fn holders(&self) -> usize {
        self.segments.iter().map(|(_, block)| block.doc_freq() as usize).sum()
    }

    /// Visits each live document in order, with how often it holds the term.
    pub fn for_each(self, mut visit: impl FnMut(DocId, u32)) {
        for (base, mut block) in self.segments {
            while !block.docs().is_empty() {
                for (at, doc) in block.docs().iter().enumerate() {
                    if self.snapshot.is_live(base + *doc as usize) {
                        visit(base + *doc as usize, block.freq(at));
                    }
                }
                block.advance();
            }
        }
    }

    pub fn docs(self) -> Vec<DocId> {
        let mut docs = Vec::with_capacity(self.holders());
        self.for_each(|doc, _| docs.push(doc));
        docs
    }
}
