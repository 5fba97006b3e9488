//! Our own folders, which are never inside the user's project.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use xxhash_rust::xxh3::xxh3_64;

use crate::message::phrase;

pub const SESSIONS: &str = "sessions";
/// More than a save needs, so that a disk with its last few blocks free counts as full.
const PROBE_BYTES: usize = 256 * 1024;

#[derive(Clone, Debug)]
pub struct Home {
    /// What must last: the store, its backups and the logs.
    pub data: PathBuf,
    /// What can be rebuilt: the indexes.
    pub cache: PathBuf,
}

impl Home {
    pub fn from_env() -> Home {
        if let Some(home) = env::var_os("THROUGHLINE_HOME").and_then(|home| std::path::absolute(home).ok()) {
            return Home::under(&home);
        }
        let ours = |folder: Option<PathBuf>| folder.unwrap_or_else(env::temp_dir).join("throughline");
        Home { data: ours(dirs::data_local_dir()), cache: ours(dirs::cache_dir()) }
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    /// What the hooks remember of each conversation.
    pub fn sessions(&self) -> PathBuf {
        self.cache.join(SESSIONS)
    }

    /// Every folder in which hooks may have left their state.
    pub fn sessions_to_read(&self) -> impl Iterator<Item = PathBuf> {
        self.caches_to_read().chain([self.data.clone()]).map(|home| home.join(SESSIONS))
    }

    pub fn under(folder: &Path) -> Home {
        Home { data: folder.join("data"), cache: folder.join("cache") }
    }

    /// What stands in for the cache when that is full or read-only. They may not exist.
    pub fn spare_caches(&self) -> Vec<PathBuf> {
        let name = format!("throughline-spare-{:016x}", xxh3_64(self.cache.as_os_str().as_encoded_bytes()));
        let mut spares = vec![env::temp_dir().join(&name)];
        // The temporary folder is often on the same full disk, and this one never is.
        if cfg!(target_os = "linux") {
            spares.push(Path::new("/dev/shm").join(&name));
        }
        spares
    }

    /// The cache, and the spare ones that have been used.
    pub fn caches_to_read(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.cache.clone()].into_iter().chain(self.spare_caches().into_iter().filter(|spare| is_ours_alone(spare)))
    }

    /// The cache, and then the spare ones, each made only when the iterator reaches it.
    pub fn caches_to_write(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let is_ready = |spare: &PathBuf| create_private_dir(spare).is_ok() && is_ours_alone(spare);
        [self.cache.clone()].into_iter().chain(self.spare_caches().into_iter().filter(is_ready))
    }
}

/// Any user can make a folder or a link under our name in the temporary folder.
fn is_ours_alone(folder: &Path) -> bool {
    let Ok(metadata) = fs::symlink_metadata(folder) else { return false };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // SAFETY: it takes no arguments and cannot fail.
        if metadata.uid() != unsafe { libc::geteuid() } || metadata.mode() & 0o077 != 0 {
            return false;
        }
    }
    metadata.is_dir()
}

/// `folder`, or else the one in which it would be made.
pub fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.exists()).unwrap_or(folder)
}

/// Why nothing can be written in `folder`, found by trying. The file that is tried has no name, so none is left.
pub fn why_unwritable(folder: &Path) -> Option<String> {
    let written =
        tempfile::tempfile_in(nearest_existing(folder)).and_then(|mut file| file.write_all(&[1; PROBE_BYTES]));
    written.err().map(|error| in_plain_words(&error))
}

/// Why a write failed, to follow the name of the file or folder.
pub fn in_plain_words(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::StorageFull => phrase("its disk is full").into(),
        ErrorKind::QuotaExceeded => phrase("your share of its disk is full").into(),
        ErrorKind::ReadOnlyFilesystem => phrase("its disk is read-only").into(),
        ErrorKind::PermissionDenied => phrase("it is read-only for this user (permission denied)").into(),
        ErrorKind::NotADirectory => phrase("a file stands where its folder should be").into(),
        _ => error.to_string(),
    }
}

/// Creates a folder, and any above it, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options that write a file, creating it for this user alone.
pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true);
    options
}
