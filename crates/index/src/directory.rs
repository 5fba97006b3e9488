//! tantivy's files, written without waiting for the disk.
//!
//! A commit would otherwise sync about 18 times before a query could see one edit. [`sync`] does it afterwards. A power
//! cut in between leaves files that fail to open, and the index is rebuilt.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite, WatchCallback,
    WatchHandle, WritePtr,
};
use throughline_base::in_use;

#[derive(Clone, Debug)]
pub struct Unsynced {
    path: PathBuf,
    mapped: MmapDirectory,
}

impl Unsynced {
    pub fn open(path: PathBuf) -> Result<Unsynced> {
        Ok(Unsynced { mapped: MmapDirectory::open(&path)?, path })
    }
}

/// Puts on disk what has been written to `folder`. A file that another process removes meanwhile is passed over.
pub fn sync(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // Windows syncs only what is open for writing.
        let _ = File::options().write(true).open(entry.path()).and_then(|file| file.sync_data());
    }
}

struct Writer(File);

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for Writer {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        Ok(())
    }
}

impl Directory for Unsynced {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        // Writers take turns and a committed name is never used again, so this is what a failed commit left.
        let _ = fs::remove_file(self.path.join(path));
        match File::create_new(self.path.join(path)) {
            Ok(file) => Ok(BufWriter::new(Box::new(Writer(file)))),
            Err(error) => Err(OpenWriteError::wrap_io_error(error, path.to_owned())),
        }
    }

    fn atomic_write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut staged = tempfile::NamedTempFile::new_in(&self.path)?;
        staged.write_all(bytes)?;
        in_use::persist(staged, &self.path.join(path))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.mapped.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.mapped.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.mapped.atomic_read(path)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.mapped.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}
