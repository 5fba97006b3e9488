//! How a file is read, or why it is not, judged by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use throughline_base::project::paths::file_name;
use throughline_base::text::decode::decode;
use throughline_base::text::secrets::{self, is_secret_file};

use crate::paged::Unit;
use crate::symbols::Language;

const BINARY_EXTENSIONS: &str = "7z a aac apk avi avif bin bmp bz2 ckpt class db dll dmg dylib ear eot exe flac gif gguf gz heic \
    icns ico iso jar jpeg jpg lib mkv mo mov mp3 mp4 node npy npz o odp ods odt ogg onnx otf parquet pkl png psd pt pyc pyd rar \
    rlib safetensors so sqlite sqlite3 svg tar tgz tif tiff ttc ttf war wasm wav webm webp whl woff woff2 xz zip zst";
static BINARY: LazyLock<FxHashSet<&str>> = LazyLock::new(|| BINARY_EXTENSIONS.split_whitespace().collect());
const LOCK_FILES: [&str; 7] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "package.resolved",
    "go.sum",
    "go.work.sum",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Code(Language),
    Markdown,
    AsciiDoc,
    /// reStructuredText and plain text, whose headings are underlined.
    Prose,
    /// A PDF, or a Word, PowerPoint or Excel file.
    Paged(Unit),
    Notebook,
    /// Any other source or config file.
    Text,
}

/// Why a file is not in the index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Skip {
    Secret,
    Lock,
    Minified,
    Binary,
    Symlink,
    /// A folder that a package manager or a build tool has filled, where no repository says what to ignore.
    Dependencies,
    /// A folder that is a second checkout of the repository around it.
    Worktree,
    /// It should have been, but could not be read, or is past a limit.
    Failed(String),
}

impl Skip {
    pub(crate) fn failed(error: &anyhow::Error) -> Skip {
        Skip::Failed(secrets::mask(&format!("{error:#}")).into())
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Skip::Secret => "may hold secrets",
            Skip::Lock => "lock file",
            Skip::Minified => "minified",
            Skip::Binary => "binary",
            Skip::Symlink => "symbolic link",
            Skip::Dependencies => "dependencies or a cache; pass it as the root to search it",
            Skip::Worktree => "another worktree of this repository; pass it as the root to search it",
            Skip::Failed(reason) => reason,
        })
    }
}

impl Format {
    pub fn of(path: &str) -> Result<Format, Skip> {
        if is_secret_file(path) { Err(Skip::Secret) } else { Format::unless_secret(path) }
    }

    /// Several times quicker than [`Format::of`], for where a secret file needs no telling apart.
    pub(crate) fn unless_secret(path: &str) -> Result<Format, Skip> {
        let name = file_name(path).to_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        match extension {
            "lock" | "lockb" | "lockfile" => Err(Skip::Lock),
            _ if LOCK_FILES.contains(&name.as_str()) => Err(Skip::Lock),
            "js" | "mjs" | "cjs" | "css" if stem.ends_with(".min") || stem.ends_with("-min") => Err(Skip::Minified),
            "map" if stem.contains('.') => Err(Skip::Minified),
            "md" | "markdown" | "mdx" => Ok(Format::Markdown),
            "txt" if stem == "cmakelists" || stem.starts_with("requirements") => Ok(Format::Text),
            "adoc" | "asciidoc" => Ok(Format::AsciiDoc),
            "rst" | "txt" | "text" => Ok(Format::Prose),
            "" if ["readme", "changelog", "changes", "news", "contributing", "install"].contains(&stem) => {
                Ok(Format::Prose)
            }
            // Office keeps one of these beside each file that is open.
            _ if name.starts_with("~$") => Err(Skip::Lock),
            "pdf" => Ok(Format::Paged(Unit::Page)),
            "docx" | "docm" | "dotx" | "doc" => Ok(Format::Paged(Unit::Section)),
            "pptx" | "pptm" | "ppsx" | "potx" | "ppt" => Ok(Format::Paged(Unit::Slide)),
            "xlsx" | "xlsm" | "xltx" | "xlsb" | "xls" => Ok(Format::Paged(Unit::Sheet)),
            "ipynb" => Ok(Format::Notebook),
            _ => match Language::of(path) {
                Some(language) => Ok(Format::Code(language)),
                None if BINARY.contains(extension) => Err(Skip::Binary),
                None => Ok(Format::Text),
            },
        }
    }

    pub fn is_document(self) -> bool {
        matches!(self, Format::Markdown | Format::AsciiDoc | Format::Prose | Format::Paged(_))
    }

    /// Whether it usually holds images, and so may be larger than a text file.
    pub fn holds_images(self) -> bool {
        matches!(self, Format::Paged(_) | Format::Notebook)
    }

    /// The text of a file in this format; `None` for binary data. Source code and prose may hold a few NULs, which
    /// are read as spaces.
    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        decode(bytes).or_else(|| {
            let text = str::from_utf8(bytes).ok().filter(|_| self != Format::Text)?;
            let is_text = text.matches('\0').count() * 10 <= text.len();
            is_text.then(|| decode(text.replace('\0', " ").as_bytes()))?
        })
    }
}

/// Whether a script, style sheet or JSON file is mostly lines that no person wrote.
pub fn is_minified(path: &str, text: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    let minifiable = ["js", "mjs", "cjs", "css", "json"].iter().any(|known| known.eq_ignore_ascii_case(extension));
    let packed = |line: &&str| line.len() > 1000 && line.matches(' ').count() < line.len() / 12;
    minifiable && text.lines().filter(packed).map(str::len).sum::<usize>() > text.len() / 10 * 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_decide_in_any_letter_case() {
        for (path, expected) in [
            ("docs/指南.MD", Ok(Format::Markdown)),
            ("README", Ok(Format::Prose)),
            ("App.vue", Ok(Format::Code(Language::Component))),
            ("CMakeLists.txt", Ok(Format::Text)),
            ("Cargo.lock", Err(Skip::Lock)),
            ("lib/app.MIN.js", Err(Skip::Minified)),
            ("logo.PNG", Err(Skip::Binary)),
            ("api/.env.local", Err(Skip::Secret)),
        ] {
            assert_eq!(Format::of(path), expected, "{path}");
        }
    }

    #[test]
    fn one_long_line_does_not_make_a_file_minified() {
        let packed = "var a=function(b){return b+1};".repeat(100);
        assert!(is_minified("bundle.js", &packed));
        assert!(!is_minified("app.js", &format!("{}{packed}\n", "const total = price + tax\n".repeat(100))));
        assert!(!is_minified("notes.md", &packed));
    }
}
