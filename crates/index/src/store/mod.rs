//! How an index lies on disk: segments that never change, and a manifest that says which of their files count.
//!
//! A segment depends only on the paths and contents of its files. So an edit adds a small one, a version of a file that
//! comes back is found where it was, and another checkout can link to the same segments.

pub mod builder;
pub mod compaction;
pub mod layers;
pub mod lending;
pub mod manifest;
mod postings;
pub mod segment;
#[cfg(test)]
mod tests;

/// Raise this when what is written changes; indexes of other versions are then left to expire.
pub const VERSION: u32 = 3;

/// A file has one document of its own, directly followed by one for each chunk. These are what they hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Body,
    /// A chunk's headings and the names of its symbols.
    Title,
    /// Of a file: its name and folder.
    Path,
    /// Of a file: how a document begins.
    Lead,
    Defines,
    Mentions,
}

impl Field {
    pub const ALL: [Field; 6] = [Field::Body, Field::Title, Field::Path, Field::Lead, Field::Defines, Field::Mentions];
    /// So many of the first are scored, and have their lengths kept.
    pub const RANKED: usize = 4;

    /// What a term is filed under in this field. Its text is not kept.
    fn key(self, term_key: u64) -> u64 {
        term_key << 3 | self as u64
    }
}
