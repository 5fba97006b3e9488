//! A project's index as a file in the cache, from which a hook's process starts. It holds no text, only hashes.
//!
//! The store stays the truth, and knows nothing of these files. One that is missing, damaged or of another history
//! is made again, and one that is behind catches up, whichever release wrote the rows.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use throughline_base::in_use;
use throughline_base::project::home::{Home, create_private_dir};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::card::Card;
use super::index::Index;
use super::lists::{Directory, Lists};
use crate::store::meta::Version;
use crate::store::projects::ProjectId;

const FOLDER: &str = "catalogs";
/// Raise it whenever the layout changes, or what any insight is filed under.
const FORMAT: u32 = 3;
const WITNESSES: u32 = 4;
const KEPT_FOR: Duration = Duration::from_hours(90 * 24);

/// One of the last rows written. A store that is put back to a backup by hand keeps its epoch and uses its revisions
/// again, so these tell that its history is another.
#[derive(Serialize, Deserialize)]
struct Witness {
    key: i64,
    revision: i64,
    digest: u64,
}

pub struct SavedIndexes(pub Home);

impl SavedIndexes {
    pub fn read(&self, connection: &Connection, project: ProjectId, version: Version) -> Option<Index> {
        let found = self.0.caches_to_read().filter_map(|cache| unpack(fs::read(file_in(&cache, project)).ok()?));
        let fits = |(index, witnesses): &(Index, Vec<Witness>)| {
            index.can_reach(version)
                && witnesses.iter().all(|witness| agrees(connection, witness, index.version).unwrap_or(false))
        };
        found.filter(fits).map(|(index, _)| index).max_by_key(|index| index.version.revision)
    }

    /// `index` has to be packed, and level with `connection`. A failure only costs time.
    pub fn write(&self, connection: &Connection, project: ProjectId, index: &Index) -> Result<()> {
        let Version { epoch, revision } = index.version;
        let head = (epoch, revision, witnesses(connection)?, &index.cards, &index.packed.directory);
        let (head, lists) = (postcard::to_allocvec(&head)?, index.packed.packed());
        let mut checksum = Xxh3::new();
        checksum.update(&head);
        checksum.update(lists);
        let parts = [&checksum.digest().to_le_bytes()[..], &head, lists];
        self.0.caches_to_write().find_map(|cache| replace(&file_in(&cache, project), &parts).ok());
        Ok(())
    }

    pub fn remove_all(&self) {
        for cache in self.0.caches_to_read() {
            let _ = fs::remove_dir_all(cache.join(FOLDER));
        }
    }
}

/// Releases that share a cache each have their own.
fn file_in(cache: &Path, project: ProjectId) -> PathBuf {
    cache.join(FOLDER).join(format!("{project}-{}-{FORMAT}", env!("CARGO_PKG_VERSION")))
}

fn unpack(bytes: Vec<u8>) -> Option<(Index, Vec<Witness>)> {
    let (checksum, rest) = bytes.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != xxh3_64(rest) {
        return None;
    }
    let ((epoch, revision, witnesses, cards, directory), lists) =
        postcard::take_from_bytes::<(i64, i64, Vec<Witness>, Vec<Card>, Directory)>(rest).ok()?;
    let first = bytes.len() - lists.len();
    Some((Index::of_packed(Version { epoch, revision }, cards, Lists::within(bytes, first, directory)), witnesses))
}

fn replace(file: &Path, parts: &[&[u8]]) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    create_private_dir(folder)?;
    for other in fs::read_dir(folder)?.flatten() {
        if other.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok()).is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(other.path());
        }
    }
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| staged.write_all(part))?;
    Ok(in_use::persist(staged, file)?)
}

fn witnesses(connection: &Connection) -> Result<Vec<Witness>> {
    let mut select = connection.prepare("SELECT key, revision, data FROM insights ORDER BY revision DESC LIMIT ?")?;
    Ok(select.query_map([WITNESSES], witness)?.collect::<rusqlite::Result<_>>()?)
}

/// Whether the row is as it was at `saved`, or has been written since.
fn agrees(connection: &Connection, then: &Witness, saved: Version) -> Result<bool> {
    let mut select = connection.prepare_cached("SELECT key, revision, data FROM insights WHERE key = ?")?;
    let Some(now) = select.query_row([then.key], witness).optional()? else { return Ok(false) };
    Ok(now.revision > saved.revision || (now.revision, now.digest) == (then.revision, then.digest))
}

fn witness(row: &rusqlite::Row) -> rusqlite::Result<Witness> {
    let digest = xxh3_64(row.get_ref("data")?.as_bytes().unwrap_or_default());
    Ok(Witness { key: row.get("key")?, revision: row.get("revision")?, digest })
}
