//! An index's folder in the cache: where it is, who is using it, and when it goes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tantivy::IndexSettings;
use throughline_base::cancel::Cancel;
use throughline_base::in_use;
use throughline_base::project::home::{create_private_dir, private_file};
use throughline_base::text::secrets;
use xxhash_rust::xxh3::xxh3_64;

use super::directory::{self, Unsynced};
use super::record::Stamp;
use super::scan::Scanner;
use super::schema::{FIELDS, ReadyTerms, TOKENIZER, VERSION};

/// Holds the checkout's path; its time is that of the last use. Every user holds a shared lock on it.
const ROOT_FILE: &str = "root";
const GENERATION_FILE: &str = "generation";
const DISCARDED: &str = "discarded";
const UNUSED_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Folder {
    pub path: PathBuf,
    root: PathBuf,
    _in_use: File,
}

/// The right to write or wipe an index, which one process has at a time. The system takes it back after a crash.
pub struct Turn {
    _lock: File,
}

impl Folder {
    pub fn locate(indexes: &Path, scanner: &Scanner) -> PathBuf {
        let Scanner { root, settings, excluded, .. } = scanner;
        let excluded = Vec::from_iter(excluded.iter().filter(|folder| folder.starts_with(root)));
        let versions = format!("{VERSION} {} {}", secrets::REVISION, env!("CARGO_PKG_VERSION"));
        let shape = format!("{root:?} {} {excluded:?} {versions}", settings.shape());
        let name: String = root.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        indexes.join(format!("{name}-{:016x}", xxh3_64(shape.as_bytes())))
    }

    pub fn claim(path: PathBuf, root: &Path) -> Result<Folder> {
        let claim = || {
            create_private_dir(&path)?;
            let mut file = private_file().open(path.join(ROOT_FILE))?;
            if file.metadata()?.len() == 0 {
                // On Windows this fails if another process has meanwhile written the same and taken its lock.
                let written = std::io::Write::write_all(&mut file, root.to_string_lossy().as_bytes());
                if file.metadata()?.len() == 0 {
                    written?;
                }
            }
            file.set_modified(SystemTime::now())?;
            file.lock_shared().map(|()| file)
        };
        let claimed = claim().with_context(|| format!("The index folder {} cannot be written", path.display()))?;
        Ok(Folder { path, root: root.to_owned(), _in_use: claimed })
    }

    fn data(&self) -> PathBuf {
        self.path.join("data")
    }

    /// Changes with every commit, whichever process makes it. `None` when there is no index.
    pub fn commit_stamp(&self) -> Option<Stamp> {
        Stamp::at(&self.data().join("meta.json"))
    }

    /// Changes when the index is started anew, by any process, and so may lack what was once scanned.
    pub fn generation(&self) -> Option<Vec<u8>> {
        fs::read(self.data().join(GENERATION_FILE)).ok()
    }

    /// Opens the index, making an empty one if there is none. No process wipes it until `work` has ended.
    pub fn open<T>(&self, work: impl FnOnce(&tantivy::Index) -> Result<T>) -> Result<T> {
        let _alone = self.lock_layout()?;
        create_private_dir(&self.data())?;
        // Not read, because a read also fails when open files run out, and the index would then pass for a new one.
        let generation = self.data().join(GENERATION_FILE);
        if self.commit_stamp().is_none() || !generation.is_file() {
            fs::write(generation, uuid::Uuid::new_v4().as_bytes())?;
        }
        // Small blocks, since a search reads single chunks from all over.
        let settings = IndexSettings { docstore_blocksize: 4096, ..IndexSettings::default() };
        let builder = tantivy::Index::builder().schema(FIELDS.schema.clone()).settings(settings);
        let index = builder.open_or_create(Unsynced::open(self.data())?)?;
        index.tokenizers().register(TOKENIZER, ReadyTerms::default());
        work(&index)
    }

    /// Waits while another process writes. tantivy's own lock would go with a wipe.
    pub fn take_turn(&self, stop: &Cancel) -> Result<Turn> {
        let file = self.lock_file("writer.lock")?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Turn { _lock: file }),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(15)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            stop.check()?;
        }
    }

    /// Puts a write on disk, and gives back the space of earlier indexes.
    pub fn sync(&self) {
        directory::sync(&self.data());
        self.remove_discarded();
    }

    /// Throws a damaged index away.
    pub fn wipe(&self, _: &Turn) -> Result<()> {
        let _alone = self.lock_layout()?;
        match fs::remove_dir_all(self.data()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            Err(_) if cfg!(windows) => self.discard_files(),
            outcome => Ok(outcome?),
        }
    }

    /// Windows does not remove a file that another process has mapped, but lets it be moved. A later write removes it.
    fn discard_files(&self) -> Result<()> {
        let discarded = self.path.join(DISCARDED);
        create_private_dir(&discarded)?;
        for entry in fs::read_dir(self.data())? {
            in_use::rename(&entry?.path(), &discarded.join(uuid::Uuid::new_v4().to_string()))?;
        }
        Ok(())
    }

    fn remove_discarded(&self) {
        for entry in fs::read_dir(self.path.join(DISCARDED)).into_iter().flatten().flatten() {
            let _ = fs::remove_file(entry.path());
        }
    }

    /// Keeps two processes from creating or wiping at once. The system releases it after a crash.
    fn lock_layout(&self) -> Result<File> {
        let file = self.lock_file("layout.lock")?;
        file.lock()?;
        Ok(file)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        if !self.path.exists() {
            Folder::claim(self.path.clone(), &self.root)?;
        }
        Ok(private_file().open(self.path.join(name))?)
    }
}

/// Removes the indexes that nobody has open and whose checkout is gone or long unsearched.
pub fn remove_unused(indexes: &Path) {
    for folder in fs::read_dir(indexes).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let marker = folder.join(ROOT_FILE);
        let (Ok(root), Ok(file)) = (fs::read_to_string(&marker), File::open(&marker)) else { continue };
        let idle = file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|used| used.elapsed().ok());
        let unwanted = (!root.is_empty() && !Path::new(&root).exists()) || idle.is_some_and(|idle| idle > UNUSED_AFTER);
        if unwanted && file.try_lock().is_ok() {
            let _ = fs::remove_dir_all(&folder);
        }
    }
}
