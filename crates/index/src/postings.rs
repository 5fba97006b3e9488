//! The live documents that hold one term.

use throughline_base::text::terms::term_key;

use super::snapshot::{DEAD, DocId, FileId, Snapshot};
use super::store::Field;

/// In a list no longer than this, the live documents are counted one by one.
const MAX_COUNTED: usize = 256;

#[derive(Clone, Copy)]
pub struct Postings<'a> {
    snapshot: &'a Snapshot,
    field: Field,
    key: u64,
}

/// One term in one document.
pub struct Posting {
    pub doc: DocId,
    pub file: FileId,
    pub count: u32,
    /// How many terms the document has in this field, if it is a ranked one.
    pub length: u16,
}

impl Snapshot {
    pub fn postings(&self, field: Field, term: &str) -> Postings<'_> {
        Postings { snapshot: self, field, key: term_key(term) }
    }
}

impl Postings<'_> {
    /// How many documents hold the term. For a common one in a segment with dead files, this is an estimate.
    pub fn holders(self) -> usize {
        let layers = self.snapshot.files.layers.0.iter().zip(&self.snapshot.numbering);
        let in_layers = layers.filter(|(_, numbering)| numbering.live_docs > 0).filter_map(|(layer, numbering)| {
            let (list, owners) = (layer.segment.list(self.field, self.key)?, layer.segment.owners());
            Some(match numbering.live_docs == owners.len() || list.len() > MAX_COUNTED {
                true => (list.len() * numbering.live_docs).div_ceil(owners.len()),
                false => list.filter(|(doc, _)| layer.live[owners[*doc] as usize]).count(),
            })
        });
        in_layers.sum()
    }

    /// No more documents than this hold the term.
    pub fn most(self) -> usize {
        let lists = self.snapshot.files.layers.0.iter().filter_map(|layer| layer.segment.list(self.field, self.key));
        lists.map(|list| list.len()).sum()
    }

    /// Visits the documents in order.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(Posting)) {
        for (layer, numbering) in self.snapshot.files.layers.0.iter().zip(&self.snapshot.numbering) {
            let Some(list) = layer.segment.list(self.field, self.key).filter(|_| numbering.live_docs > 0) else {
                continue;
            };
            let (owners, lengths, ids) =
                (layer.segment.owners(), layer.segment.lengths(self.field), &numbering.ids[..]);
            for (doc, count) in list {
                let file = ids[owners[doc] as usize];
                if file != DEAD {
                    let length = lengths.get(doc).copied().unwrap_or(0);
                    visit(Posting { doc: numbering.base + doc, file: file as FileId, count, length });
                }
            }
        }
    }

    pub fn docs(self) -> Vec<DocId> {
        let mut docs = Vec::new();
        self.for_each(|posting| docs.push(posting.doc));
        docs
    }
}
