//! What is kept of anchored code. The code itself cannot be had from it.

use anyhow::{Context, Error};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Of 64 bits. Unrelated texts differ in about 32.
const MAX_SKETCH_DISTANCE: u32 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint {
    /// Of the bytes. It still holds when a syntax error elsewhere in the file spoils the parse.
    pub text: u64,
    shape: u64,
    /// A simhash of the words, which differs little after a small edit.
    sketch: u64,
}

impl Fingerprint {
    /// Where there is no `shape`, only the white space at the ends of lines is layout.
    pub fn new(bytes: &[u8], text: &str, shape: Option<u64>) -> Fingerprint {
        let of_lines = || xxh3_64(text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n").as_bytes());
        Fingerprint { text: xxh3_64(bytes), shape: shape.unwrap_or_else(of_lines), sketch: sketch(text) }
    }

    pub fn is_same_code(&self, other: &Fingerprint) -> bool {
        self.text == other.text || self.shape == other.shape
    }

    pub fn resembles(&self, other: &Fingerprint) -> bool {
        self.distance(other) <= MAX_SKETCH_DISTANCE
    }

    pub fn distance(&self, other: &Fingerprint) -> u32 {
        (self.sketch ^ other.sketch).count_ones()
    }
}

fn sketch(text: &str) -> u64 {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let hashes: FxHashSet<u64> = words.map(|word| xxh3_64(word.as_bytes())).collect();
    let is_mostly_set = |bit: &u32| hashes.iter().filter(|hash| *hash >> bit & 1 == 1).count() * 2 > hashes.len();
    (0..u64::BITS).filter(is_mostly_set).map(|bit| 1 << bit).sum()
}

impl From<Fingerprint> for String {
    fn from(Fingerprint { text, shape, sketch }: Fingerprint) -> String {
        format!("{text:016x}.{shape:016x}.{sketch:016x}")
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = Error;

    fn try_from(written: String) -> Result<Fingerprint, Error> {
        let parts: Option<Vec<u64>> = written.split('.').map(|part| u64::from_str_radix(part, 16).ok()).collect();
        let parts = parts.and_then(|parts| <[u64; 3]>::try_from(parts).ok());
        let [text, shape, sketch] = parts.context("it is not a fingerprint that Throughline wrote")?;
        Ok(Fingerprint { text, shape, sketch })
    }
}
