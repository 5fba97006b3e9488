//! The segments as one checkout sees them: of each path, one version at most is live.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::segment::{Contents, Segment};
use crate::history;
use crate::record::{FileRecord, Stamp};

/// Cheap to copy, since all but `live` is shared until a stamp changes.
#[derive(Clone)]
pub struct Layer {
    pub segment: Arc<Segment>,
    /// With the stamps that the files have in this checkout.
    pub records: Arc<Vec<FileRecord>>,
    pub live: Vec<bool>,
    /// By [`history::key`].
    by_path: Arc<FxHashMap<u64, u32>>,
}

impl Layer {
    /// With every file live.
    pub fn write(folder: &Path, contents: Contents) -> Result<Layer> {
        Layer::new(Segment::write(folder, &contents)?, contents.records, true)
    }

    /// With no file live.
    pub fn open(folder: &Path, id: u64) -> Result<Layer> {
        let segment = Segment::open(folder, id)?;
        let records = segment.records()?;
        Layer::new(segment, records, false)
    }

    fn new(segment: Segment, mut records: Vec<FileRecord>, is_live: bool) -> Result<Layer> {
        let documents: usize = records.iter().map(|record| record.chunks as usize + 1).sum();
        ensure!(documents == segment.owners().len(), "a segment's files and chunks disagree");
        records.shrink_to_fit();
        let by_path = Arc::new(records.iter().map(|record| history::key(&record.path)).zip(0..).collect());
        Ok(Layer {
            segment: Arc::new(segment),
            live: vec![is_live; records.len()],
            records: Arc::new(records),
            by_path,
        })
    }

    pub fn revive(&mut self, file: usize, stamp: Option<Stamp>) {
        self.live[file] = true;
        if self.records[file].stamp != stamp {
            Arc::make_mut(&mut self.records)[file].stamp = stamp;
        }
    }
}

/// Where one version of a file is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub layer: u32,
    pub file: u32,
}

#[derive(Clone, Default)]
pub struct Layers(pub Vec<Layer>);

impl Layers {
    pub fn record(&self, slot: Slot) -> &FileRecord {
        &self.0[slot.layer as usize].records[slot.file as usize]
    }

    pub fn is_live(&self, slot: Slot) -> bool {
        self.0[slot.layer as usize].live[slot.file as usize]
    }

    /// Every version that is kept of the file whose path has this [`history::key`].
    pub fn versions(&self, key: u64) -> impl Iterator<Item = Slot> {
        self.0.iter().zip(0..).filter_map(move |(it, layer)| Some(Slot { layer, file: *it.by_path.get(&key)? }))
    }

    pub fn live_version(&self, key: u64) -> Option<Slot> {
        self.versions(key).find(|slot| self.is_live(*slot))
    }

    pub fn retire(&mut self, key: u64) {
        if let Some(slot) = self.live_version(key) {
            self.0[slot.layer as usize].live[slot.file as usize] = false;
        }
    }

    /// Makes this the live version of its file.
    pub fn revive(&mut self, slot: Slot, stamp: Option<Stamp>) {
        self.retire(history::key(&self.record(slot).path));
        self.0[slot.layer as usize].revive(slot.file as usize, stamp);
    }

    /// Adds a layer whose files are all live.
    pub fn push(&mut self, layer: Layer) {
        layer.by_path.keys().for_each(|key| self.retire(*key));
        self.0.push(layer);
    }
}
