//! An index's folder in the cache: where it is, who is using it, and when it goes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use throughline_base::cancel::Cancel;
use throughline_base::in_use;
use throughline_base::project::home::{create_private_dir, private_file};
use throughline_base::text::secrets;
use xxhash_rust::xxh3::xxh3_64;

use super::scan::Scanner;
use super::store::layers::Layers;
use super::store::{VERSION, manifest, segment};

/// Holds the checkout's path; its time is that of the last use. Every user holds a shared lock on it.
const ROOT_FILE: &str = "root";
const DATA: &str = "data";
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

    /// Where the manifest and the segments are.
    pub fn data(&self) -> PathBuf {
        self.path.join(DATA)
    }

    /// The other indexes in this cache that are made as this one is, each as its root and its [`Folder::data`].
    pub fn peers(&self, scanner: &Scanner) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        let indexes = self.path.parent().unwrap_or(&self.path);
        neighbours(&self.path).filter_map(|(root, folder)| {
            let like_ours = Scanner::new(root, scanner.settings.clone(), &scanner.excluded);
            (Folder::locate(indexes, &like_ours) == folder).then(|| (like_ours.root, folder.join(DATA)))
        })
    }

    /// Changes when the index is started anew, by any process, and so may lack what was once scanned.
    pub fn generation(&self) -> Option<Vec<u8>> {
        fs::read(self.data().join(GENERATION_FILE)).ok()
    }

    /// Gives `work` the [`Folder::data`], making an empty index if there is none. No process removes a file of it meanwhile.
    pub fn open<T>(&self, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let (_alone, data) = (self.lock_layout()?, self.data());
        create_private_dir(&data)?;
        // Not read, because a read also fails when open files run out, and the index would then pass for a new one.
        let (generation, is_new) = (data.join(GENERATION_FILE), !manifest::path_in(&data).exists());
        if is_new || !generation.is_file() {
            fs::write(generation, uuid::Uuid::new_v4().as_bytes())?;
        }
        if is_new {
            manifest::commit(&data, &Layers::default())?;
        }
        work(&data)
    }

    /// Waits while another process writes.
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

    /// Gives back the space of failed writes, merged segments and earlier indexes. What Windows finds in use goes later.
    pub fn sweep(&self, _: &Turn) -> Result<()> {
        self.remove_discarded();
        self.open(|data| {
            let segments = manifest::read(data)?.1.into_iter().map(|listed| segment::path_of(data, listed.segment));
            let kept: Vec<PathBuf> = segments.chain([manifest::path_in(data), data.join(GENERATION_FILE)]).collect();
            for file in fs::read_dir(data)?.flatten().map(|entry| entry.path()).filter(|file| !kept.contains(file)) {
                let _ = fs::remove_file(file);
            }
            Ok(())
        })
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

/// The other indexes in the cache that holds `own`, each as its root and its folder.
pub fn neighbours(own: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let folders = own.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let others = folders.filter(move |folder| folder != own);
    others.filter_map(|folder| Some((fs::read_to_string(folder.join(ROOT_FILE)).ok()?.into(), folder)))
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
