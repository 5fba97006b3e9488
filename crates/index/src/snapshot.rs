//! A steady view of an index, with its chunks and live files numbered across segments.

use std::ops::Range;

use anyhow::Result;

use super::chunks::Chunk;
use super::history;
use super::record::FileRecord;
use super::role::Role;
use super::store::Field;
use super::store::layers::{Layers, Slot};

/// A file's document or one of its chunks'.
pub type DocId = usize;
pub type FileId = usize;

pub(super) const DEAD: u32 = u32::MAX;

pub struct Snapshot {
    pub files: Records,
    /// One for each layer.
    pub(super) numbering: Vec<Numbering>,
    pub(super) briefs: Vec<Brief>,
    /// How many of the files are not skipped.
    pub indexed: usize,
    /// The files that the user should be told about.
    pub troubled: Vec<FileId>,
    /// How many chunks there are.
    pub chunks: usize,
    pub(super) ranked: [RankedField; Field::RANKED],
}

/// The live files, by [`FileId`].
pub struct Records {
    pub(super) layers: Layers,
    slots: Vec<Slot>,
}

/// What a search asks of thousands of files, kept close together because their records are large.
#[derive(Clone, Copy)]
pub(super) struct Brief {
    /// Its chunks follow its own document directly.
    first_chunk: u32,
    chunks: u32,
    pub role: Role,
    pub is_document: bool,
    pub has_symbols: bool,
}

pub(super) struct Numbering {
    /// The [`DocId`] of the layer's first document.
    pub base: DocId,
    /// The [`FileId`] of each of its files, or [`DEAD`].
    pub ids: Vec<u32>,
    pub live_docs: usize,
}

/// What BM25 needs to know of a field, counting live documents only.
#[derive(Default)]
pub(super) struct RankedField {
    pub documents: usize,
    pub mean_length: f32,
    /// The same for whole files.
    pub file_lengths: Vec<u32>,
    pub mean_file_length: f32,
}

impl Snapshot {
    pub(super) fn of(layers: Layers) -> Snapshot {
        let (mut slots, mut briefs, mut troubled, mut numbering) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut doc, mut indexed, mut chunks) = (0, 0, 0);
        for (layer, at) in layers.0.iter().zip(0..) {
            let mut own = Numbering { base: doc, ids: vec![DEAD; layer.live.len()], live_docs: 0 };
            for (file, record) in layer.records.iter().enumerate() {
                if layer.live[file] {
                    own.ids[file] = slots.len() as u32;
                    own.live_docs += record.chunks as usize + 1;
                    troubled.extend(record.trouble().map(|_| slots.len()));
                    slots.push(Slot { layer: at, file: file as u32 });
                    let FileRecord { role, is_document, symbols, .. } = *record;
                    let (first_chunk, has_symbols) = (doc as u32 + 1, symbols > 0);
                    briefs.push(Brief { first_chunk, chunks: record.chunks, role, is_document, has_symbols });
                    indexed += usize::from(record.skipped.is_none());
                    chunks += record.chunks as usize;
                }
                doc += record.chunks as usize + 1;
            }
            numbering.push(own);
        }
        let ranked = std::array::from_fn(|field| RankedField::of(&layers, field, slots.len()));
        Snapshot { files: Records { layers, slots }, numbering, briefs, indexed, troubled, chunks, ranked }
    }

    /// The position of the layer that holds `doc`, and its number there.
    fn locate(&self, doc: DocId) -> (usize, usize) {
        let layer = self.numbering.partition_point(|layer| layer.base <= doc) - 1;
        (layer, doc - self.numbering[layer].base)
    }

    pub fn owner(&self, doc: DocId) -> FileId {
        let (layer, doc) = self.locate(doc);
        self.numbering[layer].ids[self.files.layers.0[layer].segment.owners()[doc] as usize] as FileId
    }

    pub(super) fn all_chunks(&self) -> impl Iterator<Item = DocId> {
        (0..self.files.len()).flat_map(|file| self.chunks_in(file))
    }

    /// The keys of the names that are defined, some of them more than once, and those of dead files too.
    pub(super) fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.files.layers.0.iter().flat_map(|layer| layer.segment.names())
    }

    pub fn file(&self, path: &str) -> Option<&FileRecord> {
        self.file_with_key(history::key(path)).map(|id| &self.files[id])
    }

    /// The file whose path has this [`history::key`].
    pub(super) fn file_with_key(&self, key: u64) -> Option<FileId> {
        let slot = self.files.layers.live_version(key)?;
        Some(self.numbering[slot.layer as usize].ids[slot.file as usize] as FileId)
    }

    /// The chunks of a file, in order.
    pub fn chunks_in(&self, file: FileId) -> Range<DocId> {
        let Brief { first_chunk, chunks, .. } = self.briefs[file];
        first_chunk as DocId..(first_chunk + chunks) as DocId
    }

    /// The same by its path; none if there is no such file.
    pub fn chunks_of(&self, path: &str) -> Range<DocId> {
        self.file_with_key(history::key(path)).map_or(0..0, |file| self.chunks_in(file))
    }

    /// One more than the highest [`DocId`].
    pub(super) fn doc_count(&self) -> usize {
        self.files.layers.0.iter().map(|layer| layer.segment.owners().len()).sum()
    }

    pub fn chunk(&self, doc: DocId) -> Result<Chunk> {
        let (layer, doc) = self.locate(doc);
        Ok(postcard::from_bytes(self.files.layers.0[layer].segment.chunk(doc))?)
    }
}

impl Records {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &FileRecord> + Clone {
        self.slots.iter().map(|slot| self.layers.record(*slot))
    }
}

impl std::ops::Index<FileId> for Records {
    type Output = FileRecord;

    fn index(&self, id: FileId) -> &FileRecord {
        self.layers.record(self.slots[id])
    }
}

impl RankedField {
    fn of(layers: &Layers, field: usize, files: usize) -> RankedField {
        let (mut documents, mut total, mut filled, mut file_lengths) = (0, 0, 0, Vec::with_capacity(files));
        for layer in &layers.0 {
            for (totals, _) in layer.segment.totals().iter().zip(&layer.live).filter(|(_, live)| **live) {
                let [length, holding] = totals[field];
                documents += holding as usize;
                total += u64::from(length);
                filled += usize::from(length > 0);
                file_lengths.push(length);
            }
        }
        let mean_over = |count: usize| (total as f32 / count.max(1) as f32).max(1.0);
        RankedField { documents, mean_length: mean_over(documents), file_lengths, mean_file_length: mean_over(filled) }
    }
}
