//! A steady view of an index, with its chunks and files numbered across segments.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use tantivy::schema::{Field, Value};
use tantivy::{DocAddress, ReloadPolicy, Searcher, TantivyDocument};

use super::chunks::Chunk;
use super::history;
use super::record::FileRecord;
use super::schema::{FIELDS, RECORD};

/// A file's document or one of its chunks'.
pub type DocId = usize;
pub type FileId = usize;

const DELETED: u32 = u32::MAX;

pub struct Snapshot {
    pub(super) searcher: Searcher,
    /// The first [`DocId`] of each segment.
    pub(super) bases: Vec<DocId>,
    owners: Vec<u32>,
    pub files: Vec<FileRecord>,
    /// Each file's own document, which its chunks follow directly.
    file_docs: Vec<DocId>,
    by_path_key: OnceLock<FxHashMap<u64, FileId>>,
    /// How many of the files are not skipped.
    pub indexed: usize,
    /// The files that the user should be told about.
    pub troubled: Vec<FileId>,
    /// How many chunks there are.
    pub chunks: usize,
    pub body: RankedField,
    pub title: RankedField,
    pub path: RankedField,
    pub lead: RankedField,
}

/// What BM25 needs to know of a field, counting live documents only.
pub struct RankedField {
    pub field: Field,
    /// Each document's length, in tantivy's one-byte code.
    pub lengths: Vec<u8>,
    pub documents: usize,
    pub mean_length: f32,
    /// The same for whole files.
    pub file_lengths: Vec<u32>,
    pub mean_file_length: f32,
}

impl Snapshot {
    pub fn load(index: &tantivy::Index) -> Result<Snapshot> {
        let reader =
            index.reader_builder().reload_policy(ReloadPolicy::Manual).doc_store_cache_num_blocks(8).try_into()?;
        let searcher = reader.searcher();
        let (mut bases, mut owners, mut files) = (Vec::new(), Vec::new(), Vec::new());
        let mut own_docs = Vec::new();
        for segment in searcher.segment_readers() {
            bases.push(owners.len());
            let column = segment.fast_fields().bytes(RECORD)?.context("a segment has no file records")?;
            let mut records: Vec<Option<FileRecord>> = Vec::with_capacity(column.num_terms());
            let mut stream = column.dictionary().stream()?;
            while stream.advance() {
                records.push(Some(postcard::from_bytes(stream.key())?));
            }
            let mut file_docs = Vec::new();
            column.ords().get_docids_for_value_range(0..=u64::MAX, 0..segment.max_doc(), &mut file_docs);
            let mut ordinals = file_docs.into_iter().zip(column.ords().values.iter()).peekable();
            for doc in 0..segment.max_doc() {
                let ordinal = ordinals.next_if(|(file_doc, _)| *file_doc == doc);
                if segment.is_deleted(doc) {
                    owners.push(DELETED);
                    continue;
                }
                if let Some((_, ordinal)) = ordinal {
                    let record = records.get_mut(ordinal as usize).and_then(Option::take);
                    files.push(record.context("a file record is missing")?);
                    own_docs.push(owners.len());
                }
                owners.push(files.len().checked_sub(1).context("a chunk has no file")? as u32);
            }
        }
        let ranked = |field| RankedField::load(&searcher, &owners, files.len(), field);
        let (body, title, path, lead) =
            (ranked(FIELDS.body)?, ranked(FIELDS.title)?, ranked(FIELDS.path)?, ranked(FIELDS.lead)?);
        let chunks = files.iter().map(|file| file.chunks as usize).sum();
        let indexed = files.iter().filter(|file| file.skipped.is_none()).count();
        let troubled = (0..files.len()).filter(|file| files[*file].trouble().is_some()).collect();
        let (file_docs, by_path_key) = (own_docs, OnceLock::new());
        Ok(Snapshot {
            searcher,
            bases,
            owners,
            files,
            file_docs,
            by_path_key,
            indexed,
            troubled,
            chunks,
            body,
            title,
            path,
            lead,
        })
    }

    pub(super) fn is_live(&self, doc: DocId) -> bool {
        self.owners[doc] != DELETED
    }

    pub fn owner(&self, doc: DocId) -> FileId {
        self.owners[doc] as FileId
    }

    /// Every live chunk. A file's own document comes before its chunks.
    pub(super) fn all_chunks(&self) -> impl Iterator<Item = DocId> {
        (1..self.owners.len()).filter(|doc| self.is_live(*doc) && self.owners[*doc] == self.owners[doc - 1])
    }

    pub fn file(&self, path: &str) -> Option<&FileRecord> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The file whose path has this [`history::key`].
    pub(super) fn file_with_key(&self, key: u64) -> Option<FileId> {
        let keyed = || self.files.iter().enumerate().map(|(id, file)| (history::key(&file.path), id)).collect();
        self.by_path_key.get_or_init(keyed).get(&key).copied()
    }

    /// The chunks of a file, in order.
    pub fn chunks_in(&self, file: FileId) -> std::ops::Range<DocId> {
        let first = self.file_docs[file] + 1;
        first..first + self.files[file].chunks as usize
    }

    /// One more than the highest [`DocId`].
    pub(super) fn doc_count(&self) -> usize {
        self.owners.len()
    }

    pub fn chunk(&self, doc: DocId) -> Result<Chunk> {
        let segment = self.bases.partition_point(|base| *base <= doc) - 1;
        let stored: TantivyDocument =
            self.searcher.doc(DocAddress::new(segment as u32, (doc - self.bases[segment]) as u32))?;
        let bytes = stored.get_first(FIELDS.chunk).and_then(|value| value.as_bytes()).context("a chunk is missing")?;
        Ok(postcard::from_bytes(bytes)?)
    }
}

impl RankedField {
    fn load(searcher: &Searcher, owners: &[u32], files: usize, field: Field) -> Result<RankedField> {
        let mut lengths = Vec::with_capacity(owners.len());
        for segment in searcher.segment_readers() {
            let norms = segment.get_fieldnorms_reader(field)?;
            lengths.extend((0..segment.max_doc()).map(|doc| norms.fieldnorm_id(doc)));
        }
        let (mut documents, mut total, mut file_lengths) = (0, 0, vec![0u32; files]);
        for (code, owner) in lengths.iter().zip(owners).filter(|(code, owner)| **code > 0 && **owner != DELETED) {
            documents += 1;
            total += u64::from(length_of(*code));
            file_lengths[*owner as usize] = file_lengths[*owner as usize].saturating_add(length_of(*code));
        }
        let mean_over = |count: usize| (total as f32 / count.max(1) as f32).max(1.0);
        let mean_file_length = mean_over(file_lengths.iter().filter(|length| **length > 0).count());
        Ok(RankedField { field, lengths, documents, mean_length: mean_over(documents), file_lengths, mean_file_length })
    }
}

/// The number of terms that a one-byte length code stands for.
pub fn length_of(code: u8) -> u32 {
    tantivy::fieldnorm::FieldNormReader::id_to_fieldnorm(code)
}
