//! Replacing files on Windows, which refuses while another program, such as a virus scanner, has one open.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tempfile::NamedTempFile;

/// Scanners and backup programs let go of a file well within this.
const PATIENCE: Duration = Duration::from_secs(2);
const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;

/// Whether `error` may be over once another program closes the file.
pub fn explains(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Renames `from` to `to`, waiting a little while either is in use.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if explains(&error) && started.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(10)),
            outcome => return outcome,
        }
    }
}

/// Puts `staged` in the place of `file`. `NamedTempFile::persist` would fail on Windows if anyone were reading that.
pub fn persist(staged: NamedTempFile, file: &Path) -> io::Result<()> {
    let staged = staged.into_temp_path().keep()?;
    rename(&staged, file).inspect_err(|_| drop(fs::remove_file(&staged)))
}

#[cfg(all(test, windows))]
mod tests {
    use std::io::Write;
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_is_replaced_once_it_is_let_go_and_kept_if_it_never_is() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("meta.json");
        let replace = || {
            let mut staged = NamedTempFile::new_in(&folder).unwrap();
            staged.write_all(b"new").unwrap();
            persist(staged, &file)
        };
        fs::write(&file, "old").unwrap();
        let scanner = fs::File::options().read(true).share_mode(1).open(&file).unwrap();
        assert!(explains(&replace().unwrap_err()));
        assert_eq!((fs::read(&file).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));

        thread::scope(|threads| {
            let replacing = threads.spawn(replace);
            thread::sleep(Duration::from_millis(50));
            drop(scanner);
            replacing.join().unwrap().unwrap();
        });
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }
}
