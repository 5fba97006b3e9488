//! Reads the files of an answer again, so that no hit cites text that has changed.

use std::fs::File;

use rustc_hash::FxHashMap;

use crate::chunks::Chunk;
use crate::live::Index;
use crate::snapshot::{FileId, Snapshot};
use crate::source;
use crate::source::Source;

/// Compares the files of one answer with the index, and notes those that differ.
pub(super) struct Checked<'a> {
    index: &'a Index,
    pub(super) snapshot: &'a Snapshot,
    sources: FxHashMap<FileId, Option<Source>>,
    /// Whether the chunks of a file still stand where they did.
    in_place: FxHashMap<FileId, bool>,
    /// The file that was read last.
    open: Option<(FileId, File)>,
    pub(super) stale: Vec<String>,
}

impl<'a> Checked<'a> {
    pub(super) fn new(index: &'a Index, snapshot: &'a Snapshot) -> Checked<'a> {
        let (sources, in_place, open, stale) = Default::default();
        Checked { index, snapshot, sources, in_place, open, stale }
    }

    pub(super) fn text_of(&mut self, file: FileId, chunk: &Chunk) -> Option<String> {
        self.read_alone(file, chunk).or_else(|| self.source(file)?.text_of(chunk))
    }

    fn read_alone(&mut self, file: FileId, chunk: &Chunk) -> Option<String> {
        if self.open.as_ref().is_none_or(|(open, _)| *open != file) {
            let path = self.is_in_place(file).then(|| self.index.root().join(&self.snapshot.files[file].path))?;
            self.open = Some((file, File::open(path).ok()?));
        }
        source::read_alone(&self.open.as_ref()?.1, chunk)
    }

    fn is_in_place(&mut self, file: FileId) -> bool {
        let (index, record) = (self.index, &self.snapshot.files[file]);
        *self.in_place.entry(file).or_insert_with(|| {
            source::has_same_stamp(index.root(), record)
                || (index.backlog().contains(&record.path) && source::has_only_grown(index.root(), record))
        })
    }

    fn source(&mut self, file: FileId) -> Option<&Source> {
        let record = &self.snapshot.files[file];
        let read = || {
            let source = Source::checked(self.index.root(), record);
            self.stale.extend(source.is_none().then(|| record.path.clone()));
            source
        };
        self.sources.entry(file).or_insert_with(read).as_ref()
    }

    /// For a file that is only referred to, whose text is not needed.
    pub(super) fn is_unchanged(&mut self, file: FileId) -> bool {
        self.is_in_place(file) || self.source(file).is_some()
    }
}
