//! The one file of an index that changes: its segments, and the stamp of each live file. Replacing it is the commit.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use throughline_base::in_use;
use xxhash_rust::xxh3::xxh3_64;

use super::layers::{Layer, Layers};
use crate::record::Stamp;

/// The checksum that a manifest begins with, which tells one state of an index from another.
pub type CommitId = [u8; 8];

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub segment: u64,
    /// `None` for a file that is not live.
    stamps: Vec<Option<Option<Stamp>>>,
}

pub fn path_in(folder: &Path) -> PathBuf {
    folder.join("manifest")
}

pub fn commit_id(folder: &Path) -> Option<CommitId> {
    let mut id = CommitId::default();
    File::open(path_in(folder)).and_then(|mut file| file.read_exact(&mut id)).ok().map(|()| id)
}

/// Does not wait for the disk. After a power cut it may fail its checksum, and the index is then built anew.
pub fn commit(folder: &Path, layers: &Layers) -> Result<CommitId> {
    let list = |layer: &Layer| {
        let stamps = layer.records.iter().zip(&layer.live).map(|(record, live)| live.then_some(record.stamp));
        Listed { segment: layer.segment.id, stamps: stamps.collect() }
    };
    let listed = postcard::to_allocvec(&layers.0.iter().map(list).collect::<Vec<_>>())?;
    let (id, mut staged) = (xxh3_64(&listed).to_le_bytes(), NamedTempFile::new_in(folder)?);
    staged.as_file_mut().write_all(&[&id[..], &listed].concat())?;
    in_use::persist(staged, &path_in(folder))?;
    Ok(id)
}

pub fn read(folder: &Path) -> Result<(CommitId, Vec<Listed>)> {
    let bytes = fs::read(path_in(folder))?;
    let (id, listed) = bytes.split_first_chunk().context("the manifest is cut short")?;
    ensure!(*id == xxh3_64(listed).to_le_bytes(), "the manifest does not match its checksum");
    Ok((*id, postcard::from_bytes(listed)?))
}

/// Opens only the segments that are not among those of `known`.
pub fn load(folder: &Path, known: &Layers) -> Result<(CommitId, Layers)> {
    let (id, listed) = read(folder)?;
    let open = |Listed { segment, stamps }| {
        let known = known.0.iter().find(|layer| layer.segment.id == segment).cloned();
        let mut layer = known.map_or_else(|| Layer::open(folder, segment), Ok)?;
        ensure!(stamps.len() == layer.live.len(), "the manifest and a segment disagree");
        for (file, stamp) in stamps.into_iter().enumerate() {
            match stamp {
                Some(stamp) => layer.revive(file, stamp),
                None => layer.live[file] = false,
            }
        }
        Ok(layer)
    };
    Ok((id, Layers(listed.into_iter().map(open).collect::<Result<_>>()?)))
}
