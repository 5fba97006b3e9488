//! Gathers files, and turns them into the contents of one segment.

use std::mem;

use anyhow::Result;
use throughline_base::text::terms::{Analyzer, TermId};

use super::segment::{Contents, Totals, entry};
use super::{Field, postings};
use crate::extract::Extracted;

/// About what an analyzer and a builder hold for one term.
const BYTES_A_TERM: usize = 120;

#[derive(Default)]
pub struct Builder {
    /// Numbers the terms of the files that are added.
    pub analyzer: Analyzer,
    contents: Contents,
    fields: [Counts; Field::ALL.len()],
}

/// The terms of one field, by document.
#[derive(Default)]
struct Counts {
    /// Each document's terms, with how often it holds them.
    counts: Vec<(TermId, u32)>,
    /// Each document, and where it ends in `counts`.
    docs: Vec<(u32, usize)>,
    /// For each term, one more than its latest position in `counts`.
    latest: Vec<u32>,
}

impl Builder {
    pub fn is_empty(&self) -> bool {
        self.contents.records.is_empty()
    }

    /// Roughly, in bytes.
    pub fn memory(&self) -> usize {
        let counts: usize = self.fields.iter().map(|field| size_of_val(field.counts.as_slice())).sum();
        counts + self.contents.chunks.len() + self.analyzer.terms_known() * BYTES_A_TERM
    }

    pub fn add(&mut self, file: Extracted) -> Result<()> {
        let Builder { analyzer, contents, fields } = self;
        let first = contents.owners.len();
        let end = first + 1 + file.chunks.len();
        contents.owners.resize(end, contents.records.len() as u32);
        contents.lengths.iter_mut().for_each(|lengths| lengths.resize(end, 0));
        contents.chunk_ends.push(contents.chunks.len() as u64);
        for chunk in &file.chunks {
            contents.chunks = postcard::to_extend(chunk, mem::take(&mut contents.chunks))?;
            contents.chunk_ends.push(contents.chunks.len() as u64);
        }
        let mut totals = Totals::default();
        for (doc, field, terms) in file.terms.by_document() {
            fields[field as usize].add((first + doc) as u32, terms, analyzer.terms_known());
            if let Some([length, documents]) = totals.get_mut(field as usize) {
                contents.lengths[field as usize][first + doc] = terms.len().min(u16::MAX.into()) as u16;
                (*length, *documents) = (length.saturating_add(terms.len() as u32), *documents + 1);
            }
        }
        contents.totals.push(totals);
        contents.records.push(file.record);
        Ok(())
    }

    pub fn finish(self) -> Contents {
        let Builder { analyzer, mut contents, fields } = self;
        let defined = (0..).zip(&fields[Field::Defines as usize].latest).filter(|(_, latest)| **latest > 0);
        contents.names = defined.flat_map(|(term, _)| [analyzer.spelling(term), " "]).collect();
        for (field, counts) in Field::ALL.into_iter().zip(fields) {
            counts.invert(|term| field.key(analyzer.key(term)), &mut contents);
        }
        contents.terms.sort_unstable_by_key(|entry| entry[0]);
        contents
    }
}

/// One term's list while it is measured, and then while it is written.
#[derive(Clone, Copy, Default)]
struct Cursor {
    doc: u32,
    words: u32,
    holders: u32,
}

impl Counts {
    fn add(&mut self, doc: u32, terms: &[TermId], terms_known: usize) {
        self.latest.resize(terms_known, 0);
        let start = self.counts.len();
        let mut end = start;
        // Written without a branch, as whether a term is new to its document cannot be guessed.
        self.counts.resize(start + terms.len(), (0, 0));
        for &term in terms {
            let latest = &mut self.latest[term as usize];
            let is_new = *latest as usize <= start;
            end += usize::from(is_new);
            *latest = std::hint::select_unpredictable(is_new, end as u32, *latest);
            let counted = &mut self.counts[*latest as usize - 1];
            *counted = (term, counted.1 + 1);
        }
        self.counts.truncate(end);
        self.docs.push((doc, end));
    }

    /// Adds a list of documents for each term.
    fn invert(self, key_of: impl Fn(TermId) -> u64, contents: &mut Contents) {
        let mut cursors = vec![Cursor::default(); self.latest.len()];
        self.each(&mut cursors, |cursor, distance, count| {
            cursor.holders += 1;
            postings::encode(distance, count, |_| cursor.words += 1);
        });
        let mut start = contents.postings.len();
        for (term, cursor) in (0..).zip(&mut cursors).filter(|(_, cursor)| cursor.holders > 0) {
            contents.terms.push(entry(key_of(term), start, cursor.holders));
            start += mem::replace(cursor, Cursor { words: start as u32, ..Cursor::default() }).words as usize;
        }
        contents.postings.resize(start, 0);
        self.each(&mut cursors, |cursor, distance, count| {
            postings::encode(distance, count, |word| {
                contents.postings[cursor.words as usize] = word;
                cursor.words += 1;
            });
        });
    }

    /// Visits each term of each document, with the distance from the last document that held it.
    #[inline(always)]
    fn each(&self, cursors: &mut [Cursor], mut visit: impl FnMut(&mut Cursor, u32, u32)) {
        let mut start = 0;
        for &(doc, end) in &self.docs {
            for &(term, count) in &self.counts[mem::replace(&mut start, end)..end] {
                let cursor = &mut cursors[term as usize];
                let distance = doc - mem::replace(&mut cursor.doc, doc);
                visit(cursor, distance, count);
            }
        }
    }
}
