//! The ignore rules in force in one folder.

use std::borrow::Cow;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::pattern::Pattern;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    ignore_case: bool,
    /// The folder's path from the top of the repository: empty, or ending in `/`.
    folder: Vec<u8>,
    /// The weakest first.
    files: Vec<Arc<IgnoreFile>>,
}

struct IgnoreFile {
    /// The length of the path of the folder that its patterns are relative to.
    base_len: usize,
    patterns: Vec<Pattern>,
}

impl Rules {
    /// Rules that ignore nothing yet.
    pub(super) fn new(ignore_case: bool) -> Rules {
        Rules { ignore_case, ..Rules::default() }
    }

    /// The rules for the subfolder `name`, without its own `.gitignore`.
    pub fn inside(&self, name: &[u8]) -> Rules {
        Rules { folder: [&self.folder, &*self.folded(name), b"/"].concat(), files: self.files.clone(), ..*self }
    }

    /// Adds the `.gitignore` of this folder, which lies at `on_disk`. Like git, it does not follow a link there.
    pub fn add_own_file(&mut self, on_disk: &Path) {
        let file = on_disk.join(".gitignore");
        if !file.is_symlink() {
            self.add(&file);
        }
    }

    pub fn ignores(&self, name: &[u8], is_folder: bool) -> bool {
        let name = self.folded(name);
        let path = [&self.folder, &*name].concat();
        for file in self.files.iter().rev() {
            let matches = |pattern: &&Pattern| pattern.matches(&path[file.base_len..], &name, is_folder);
            if let Some(pattern) = file.patterns.iter().rfind(matches) {
                return !pattern.negated;
            }
        }
        false
    }

    pub(super) fn add(&mut self, file: &Path) {
        // Opening a pipe would wait for ever.
        let Some(bytes) = file.is_file().then(|| fs::read(file).ok()).flatten() else { return };
        let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|&byte| byte == b'\n');
        let patterns = lines.filter_map(|line| Pattern::parse(line, self.ignore_case)).collect();
        self.files.push(Arc::new(IgnoreFile { base_len: self.folder.len(), patterns }));
    }

    fn folded<'a>(&self, name: &'a [u8]) -> Cow<'a, [u8]> {
        if self.ignore_case { name.to_ascii_lowercase().into() } else { name.into() }
    }
}
