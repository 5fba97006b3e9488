//! Files that a query names: by being a path, or by quoting one, as a stack trace or an import does.

use rustc_hash::FxHashSet;
use throughline_base::project::paths::{file_name, without_lines};

use crate::snapshot::{FileId, Snapshot};

const MAX_PATH_BYTES: usize = 1024;

/// The files whose path `text` is, each with how much of the path was typed, from 0 to 1.
pub fn files_asked_for(snapshot: &Snapshot, text: &str) -> Vec<(FileId, f32)> {
    if text.len() > MAX_PATH_BYTES || text.contains('\n') || !text.contains(['/', '\\', '.']) {
        return Vec::new();
    }
    let typed = without_lines(unquoted(text)).replace('\\', "/");
    let typed = typed.trim_start_matches("./");
    let mut found = Vec::new();
    for (id, file) in snapshot.files.iter().enumerate() {
        let path = file.path.as_str();
        let as_imported = path.rsplit_once('.').map(|(stem, _)| stem).filter(|_| typed.contains('/'));
        if ends_with_path(path, typed) || as_imported.is_some_and(|stem| ends_with_path(stem, typed)) {
            found.push((id, typed.len() as f32 / path.len() as f32));
        } else if !typed.contains(' ') && ends_with_path(typed, path) {
            // An absolute path, perhaps of another machine.
            found.push((id, path.len() as f32 / typed.len() as f32));
        }
    }
    found
}

/// The line of a query such as `src/cart.js:12`.
pub fn line_asked_for(text: &str) -> Option<u32> {
    let cited = unquoted(text);
    let lines = cited[without_lines(cited).len()..].trim_start_matches([':', '#', 'L']);
    lines.split(['-', ':']).next()?.parse().ok()
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['`', '"', '\'', '@'])
}

fn ends_with_path(path: &str, end: &str) -> bool {
    let Some(start) = path.len().checked_sub(end.len()) else { return false };
    let path = path.as_bytes();
    (start == 0 || path[start - 1] == b'/') && path[start..].eq_ignore_ascii_case(end.as_bytes())
}

/// The pairs of words in a text that are joined as in a path or a qualified name.
pub struct Quoted<'a>(FxHashSet<[&'a str; 2]>);

impl<'a> Quoted<'a> {
    pub fn in_text(text: &'a str) -> Quoted<'a> {
        let mut pairs = FxHashSet::default();
        for span in text.split(|c: char| !c.is_alphanumeric() && !"_-./\\:".contains(c)) {
            let parts: Vec<&str> = span.split(['.', '/', '\\', ':']).filter(|part| !part.is_empty()).collect();
            pairs.extend(parts.windows(2).map(|pair| [pair[0], pair[1]]));
        }
        Quoted(pairs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In how many ways the text names the file: with its extension, and after its folder.
    pub fn names(&self, path: &'a str) -> usize {
        let name = file_name(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let folder = path.rsplit('/').nth(1).unwrap_or_default();
        [[stem, extension], [folder, stem]].iter().filter(|pair| self.0.contains(*pair)).count()
    }
}
