//! What a git folder's files tell by themselves, for when git is missing or refuses the repository.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// A pack's index has a header, then for each first byte the count of the names up to it, then the sorted names.
const PACK_INDEX_HEADER: usize = 8;
const PACK_INDEX_NAMES: usize = PACK_INDEX_HEADER + 256 * 4;
/// Far more than the names of the largest repositories that share a first byte.
const MAX_NAME_BYTES: u64 = 16 << 20;

pub fn has_loose_branch(git_dir: &Path) -> bool {
    fs::read_dir(git_dir.join("refs/heads")).is_ok_and(|mut heads| heads.next().is_some())
}

pub fn has_refs(git_dir: &Path) -> bool {
    has_loose_branch(git_dir) || ["packed-refs", "shallow", "reftable"].iter().any(|name| git_dir.join(name).exists())
}

/// The address of `origin`, as `git clone` writes it.
pub fn origin_url(git_dir: &Path) -> Option<String> {
    let config = fs::read_to_string(git_dir.join("config")).ok()?;
    let section = config.lines().map(str::trim).skip_while(|line| *line != r#"[remote "origin"]"#).skip(1);
    let mut settings = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let (_, url) = settings.find(|(key, _)| key.trim() == "url")?;
    Some(url.trim().trim_matches('"').replace(r"\\", r"\"))
}

/// Whether the repository holds the object with this name in hex, loose or in a pack.
pub fn has_object(git_dir: &Path, hex: &str) -> bool {
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let name: Vec<u8> = (0..).step_by(2).map_while(byte).collect();
    if name.is_empty() || name.len() * 2 != hex.len() {
        return false;
    }
    let objects = git_dir.join("objects");
    if objects.join(&hex[..2]).join(&hex[2..]).exists() {
        return true;
    }
    let packs = fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|entry| entry.path());
    packs.filter(|file| file.extension() == Some("idx".as_ref())).any(|index| lists(&index, &name).unwrap_or(false))
}

fn lists(pack_index: &Path, name: &[u8]) -> io::Result<bool> {
    let (mut file, mut head) = (File::open(pack_index)?, [0; PACK_INDEX_NAMES]);
    file.read_exact(&mut head)?;
    let (counts, _) = head[PACK_INDEX_HEADER..].as_chunks::<4>();
    let bytes_up_to =
        |first_byte: u8| u64::from(u32::from_be_bytes(counts[usize::from(first_byte)])) * name.len() as u64;
    let (start, end) = (name[0].checked_sub(1).map_or(0, bytes_up_to), bytes_up_to(name[0]));
    file.seek(SeekFrom::Start(PACK_INDEX_NAMES as u64 + start))?;
    let mut names = Vec::new();
    file.take(end.saturating_sub(start).min(MAX_NAME_BYTES)).read_to_end(&mut names)?;
    Ok(names.chunks_exact(name.len()).any(|listed| listed == name))
}
