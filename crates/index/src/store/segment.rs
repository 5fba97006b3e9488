//! One file of an index: arrays that are used where they are mapped, after a header with their sizes and a checksum.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, cast_slice};
use memmap2::Mmap;
use xxhash_rust::xxh3::Xxh3;

use super::Field;
use super::postings::List;
use crate::record::FileRecord;

const RECORDS: usize = 0;
const TOTALS: usize = 1;
const OWNERS: usize = 2;
const CHUNK_ENDS: usize = 3;
const CHUNKS: usize = 4;
const TERMS: usize = 5;
const POSTINGS: usize = 6;
const NAMES: usize = 7;
const LENGTHS: usize = 8;
const SECTIONS: usize = LENGTHS + Field::RANKED;
const ALIGNMENT: usize = 8;
const HEADER_BYTES: usize = (SECTIONS + 1) * ALIGNMENT;
/// A smaller segment is checked whenever it is opened, so nobody has to wait for it to reach the disk.
const MAX_CHECKED_BYTES: usize = 1 << 20;

/// For each ranked field of one file: how many terms it has, and in how many documents.
pub type Totals = [[u32; 2]; Field::RANKED];
/// A term's key, and where its list begins (the high half) with how long it is.
pub type Entry = [u64; 2];

/// What a segment is written from.
#[derive(Default)]
pub struct Contents {
    pub records: Vec<FileRecord>,
    pub totals: Vec<Totals>,
    /// For each document: its file, its number of terms, and where it ends in `chunks`.
    pub owners: Vec<u32>,
    pub lengths: [Vec<u16>; Field::RANKED],
    pub chunk_ends: Vec<u64>,
    pub chunks: Vec<u8>,
    /// In order of key.
    pub terms: Vec<Entry>,
    pub postings: Vec<u16>,
    /// The terms of [`Field::Defines`] spelt out, each followed by a space.
    pub names: String,
}

pub fn entry(key: u64, start: usize, holders: u32) -> Entry {
    [key, (start as u64) << 32 | u64::from(holders)]
}

pub struct Segment {
    pub id: u64,
    bytes: Mmap,
    sections: [Range<usize>; SECTIONS],
}

pub fn path_of(folder: &Path, id: u64) -> PathBuf {
    folder.join(format!("{id:016x}.segment"))
}

/// Waits until a segment is on disk, unless it has been removed.
pub fn sync(folder: &Path, id: u64) {
    // Windows syncs only what is open for writing.
    let _ = File::options().write(true).open(path_of(folder, id)).and_then(|file| file.sync_data());
}

impl Segment {
    pub fn write(folder: &Path, contents: &Contents) -> Result<Segment> {
        let (records, [body, title, path, lead]) = (postcard::to_allocvec(&contents.records)?, &contents.lengths);
        let sections: [&[u8]; SECTIONS] = [
            &records,
            cast_slice(&contents.totals),
            cast_slice(&contents.owners),
            cast_slice(&contents.chunk_ends),
            &contents.chunks,
            cast_slice(&contents.terms),
            cast_slice(&contents.postings),
            contents.names.as_bytes(),
            cast_slice(body),
            cast_slice(title),
            cast_slice(path),
            cast_slice(lead),
        ];
        let id = uuid::Uuid::new_v4().as_u64_pair().1;
        let mut file = BufWriter::with_capacity(64 << 10, File::create_new(path_of(folder, id))?);
        file.write_all(cast_slice(&sections.map(|section| section.len() as u64)))?;
        file.write_all(&checksum(sections).to_ne_bytes())?;
        for section in sections {
            file.write_all(section)?;
            file.write_all(&[0; ALIGNMENT][..section.len().next_multiple_of(ALIGNMENT) - section.len()])?;
        }
        file.flush()?;
        Segment::open(folder, id)
    }

    pub fn open(folder: &Path, id: u64) -> Result<Segment> {
        let file = File::open(path_of(folder, id))?;
        ensure!(file.metadata()?.len() >= HEADER_BYTES as u64, "a segment is cut short");
        // SAFETY: a segment is never written again, and it lies in a folder that is private to the user.
        let bytes = unsafe { Mmap::map(&file)? };
        let (sizes, mut end) = (cast_slice::<_, u64>(&bytes[..HEADER_BYTES]), HEADER_BYTES);
        let sections = std::array::from_fn(|at| {
            let section = end..end + sizes[at].min(bytes.len() as u64) as usize;
            end = section.end.next_multiple_of(ALIGNMENT);
            section
        });
        ensure!(end == bytes.len(), "a segment is not of the size that it states");
        let segment = Segment { id, bytes, sections };
        if !segment.needs_sync() {
            segment.verify()?;
        }
        Ok(segment)
    }

    /// Whether a power cut could spoil it unnoticed until it is on disk.
    pub fn needs_sync(&self) -> bool {
        self.bytes.len() > MAX_CHECKED_BYTES
    }

    pub fn verify(&self) -> Result<()> {
        let stated = &self.bytes[HEADER_BYTES - ALIGNMENT..HEADER_BYTES];
        let actual = checksum(std::array::from_fn(|at| self.section(at)));
        ensure!(stated == actual.to_ne_bytes(), "a segment does not match its checksum");
        Ok(())
    }

    fn section<T: Pod>(&self, at: usize) -> &[T] {
        cast_slice(&self.bytes[self.sections[at].clone()])
    }

    pub fn records(&self) -> Result<Vec<FileRecord>> {
        postcard::from_bytes(self.section(RECORDS)).context("a segment's list of files is damaged")
    }

    pub fn totals(&self) -> &[Totals] {
        self.section(TOTALS)
    }

    pub fn owners(&self) -> &[u32] {
        self.section(OWNERS)
    }

    /// Empty for a field that is not ranked.
    pub fn lengths(&self, field: Field) -> &[u16] {
        if (field as usize) < Field::RANKED { self.section(LENGTHS + field as usize) } else { &[] }
    }

    pub fn chunk(&self, doc: usize) -> &[u8] {
        let ends = self.section::<u64>(CHUNK_ENDS);
        &self.section(CHUNKS)[doc.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[doc] as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        str::from_utf8(self.section(NAMES)).unwrap_or_default().split_terminator(' ')
    }

    pub fn lists(&self) -> impl Iterator<Item = (u64, List<'_>)> {
        self.section(TERMS).iter().map(|entry: &Entry| (entry[0], self.list_at(entry)))
    }

    pub fn list(&self, field: Field, term_key: u64) -> Option<List<'_>> {
        let (terms, key) = (self.section::<Entry>(TERMS), field.key(term_key));
        // Keys are hashes and so evenly spread: how far one is from another says how many lie between.
        let mut at = 0_usize;
        for _ in 0..3 {
            let ahead = ((i128::from(key) - i128::from(terms.get(at)?[0])) * terms.len() as i128) >> 64;
            at = at.saturating_add_signed(ahead as isize).min(terms.len() - 1);
        }
        let found = match terms[at][0] < key {
            true => terms[at..].iter().find(|entry| entry[0] >= key),
            false => terms[..=at].iter().rfind(|entry| entry[0] <= key),
        };
        found.filter(|entry| entry[0] == key).map(|entry| self.list_at(entry))
    }

    fn list_at(&self, [_, place]: &Entry) -> List<'_> {
        List::new(&self.section(POSTINGS)[(place >> 32) as usize..], *place as u32 as usize)
    }
}

fn checksum(sections: [&[u8]; SECTIONS]) -> u64 {
    let mut hasher = Xxh3::new();
    for section in sections {
        hasher.update(&section.len().to_ne_bytes());
        hasher.update(section);
    }
    hasher.digest()
}
