//! Keeps the full text of what was shrunk, for a while, where only its user can read it.

use std::cmp::Reverse;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use throughline_base::project::home::{self, Home};

/// Odd enough that a command which names it can only mean ours.
pub const FOLDER: &str = "throughline-output";
const MAX_AGE: Duration = Duration::from_hours(7 * 24);
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 512 * 1024 * 1024;

pub fn folder(home: &Home) -> PathBuf {
    home.cache.join(FOLDER)
}

pub fn keep_full_text(home: &Home, text: &str) -> Result<PathBuf> {
    let folder = folder(home);
    let path = folder.join(format!("{}.txt", uuid::Uuid::new_v4().simple()));
    home::create_private_dir(&folder)
        .and_then(|()| {
            make_room(&folder);
            home::private_file().create_new(true).open(&path)?.write_all(text.as_bytes())
        })
        .inspect_err(|_| drop(fs::remove_file(&path)))
        .with_context(|| format!("The full output cannot be kept in {}", folder.display()))?;
    Ok(path)
}

pub fn remove_old_full_texts(home: &Home) {
    make_room(&folder(home));
}

/// Another process may be doing the same, so a file that is already gone is no failure.
fn make_room(folder: &Path) {
    let described = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((Reverse(metadata.modified().ok()?), metadata.len(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(described).collect();
    files.sort();
    let mut total = 0;
    for (newer, (Reverse(modified), bytes, path)) in files.into_iter().enumerate() {
        total += bytes;
        let is_old = SystemTime::now().duration_since(modified).is_ok_and(|age| age > MAX_AGE);
        if is_old || newer + 1 >= MAX_FILES || total > MAX_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_kept_whole_and_private() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::under(scratch.path());
        let [first, second] = [(); 2].map(|()| keep_full_text(&home, "第一行\r\nsecond").unwrap());
        assert_ne!(first, second);
        assert_eq!(fs::read_to_string(&first).unwrap(), "第一行\r\nsecond");
        #[cfg(unix)]
        for (path, mode) in [(first, 0o600), (folder(&home), 0o700)] {
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777, mode);
        }
    }

    #[test]
    fn old_and_excess_files_go_first() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::under(scratch.path());
        fs::create_dir_all(folder(&home)).unwrap();
        let plant = |name: &str, hours: u64, bytes: u64| {
            let path = folder(&home).join(name);
            let file = fs::File::create(&path).unwrap();
            file.set_len(bytes).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_hours(hours)).unwrap();
            path
        };
        let (expired, recent) = (plant("expired", 8 * 24, 1), plant("recent", 2, 1));
        keep_full_text(&home, "a").unwrap();
        assert!(!expired.exists() && recent.exists());

        let huge = plant("huge", 3, MAX_BYTES);
        keep_full_text(&home, "b").unwrap();
        assert!(!huge.exists() && recent.exists());

        (0..MAX_FILES).for_each(|number| drop(plant(&number.to_string(), 1, 0)));
        assert!(keep_full_text(&home, "c").unwrap().exists() && !recent.exists());
        assert_eq!(fs::read_dir(folder(&home)).unwrap().count(), MAX_FILES);
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = keep_full_text(&Home::under(file.path()), "text").unwrap_err();
        assert!(error.to_string().contains(FOLDER));
    }
}
