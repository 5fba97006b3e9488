//! Finds the declarations in a source file.
//!
//! A file is parsed whole by oxc, ruff or tree-sitter. One that has a syntax error, or is too large to parse safely,
//! is cut into [`blocks`] by its indentation, and [`recover`] gives those to the same parser one at a time.

mod blocks;
mod declaration;
mod grammars;
mod javascript;
mod lexical;
mod limits;
mod outline;
mod preprocess;
mod python;
mod recover;
mod shape;
#[cfg(test)]
mod tests;
mod walk;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use outline::{Found, Parsed};
use serde::{Deserialize, Serialize};
pub use shape::{Shaped, shapes};

/// The thread stack that [`extract`] needs.
pub const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
    Kotlin,
    Swift,
    Shell,
}

impl Language {
    /// The language of the file at a `/`-separated path, judged by its name in any letter case.
    pub fn of(path: &str) -> Option<Language> {
        let name = path.rsplit('/').next()?.to_ascii_lowercase();
        let Some((_, extension)) = name.rsplit_once('.') else {
            let ruby = ["rakefile", "gemfile", "guardfile", "podfile", "vagrantfile", "fastfile", "brewfile"];
            return ruby.contains(&name.as_str()).then_some(Language::Ruby);
        };
        Some(match extension {
            "js" | "mjs" | "cjs" | "jsx" => Language::JavaScript,
            "ts" | "mts" | "cts" => Language::TypeScript,
            "tsx" => Language::Tsx,
            "py" | "pyi" | "pyw" => Language::Python,
            "rs" => Language::Rust,
            "go" => Language::Go,
            "java" => Language::Java,
            "c" => Language::C,
            // A `.h` file may be either, and the C++ grammar reads both.
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "ipp" | "inl" => Language::Cpp,
            "cs" => Language::CSharp,
            "rb" | "rake" | "gemspec" | "ru" => Language::Ruby,
            "php" => Language::Php,
            "kt" | "kts" => Language::Kotlin,
            "swift" => Language::Swift,
            "sh" | "bash" | "zsh" | "ksh" => Language::Shell,
            _ => return None,
        })
    }

    fn is_script(self) -> bool {
        matches!(self, Language::JavaScript | Language::TypeScript | Language::Tsx)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Method,
    /// Also a struct, union, record or object.
    Class,
    /// Also a trait or protocol.
    Interface,
    /// An enum or alias.
    Type,
    Module,
    Constant,
    Macro,
}

serde_plain::derive_display_from_serialize!(SymbolKind);

/// One declaration. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// The bare name of the enclosing declaration, or of the type that a method is attached to.
    pub container: Option<String>,
    pub kind: SymbolKind,
    /// Where its doc comment, decorators, attributes or template header begin.
    pub first_line: u32,
    /// The line that holds the name, or the `typedef` of a name that follows its body.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    /// The declaration on one line of at most 200 characters, without body, decorators or comments.
    pub signature: String,
}

#[derive(Default)]
pub struct Outline {
    /// Sorted by first line, outer before inner.
    pub symbols: Vec<Symbol>,
    /// False if the parser ran out of time.
    pub is_complete: bool,
}

/// The declarations in `source`, which has only `\n` line ends.
pub fn extract(language: Language, source: &str) -> Outline {
    extract_within(language, source, limits::time_allowance(source))
}

fn extract_within(language: Language, source: &str, allowance: Duration) -> Outline {
    let (found, is_complete) = declarations(language, source, allowance);
    Outline { symbols: outline::finish(language, source, found), is_complete }
}

/// Also whether there was time to look everywhere.
fn declarations(language: Language, source: &str, allowance: Duration) -> (Vec<Found>, bool) {
    let (text, mut found) = match language {
        Language::C | Language::Cpp => {
            let (text, macros) = preprocess::simplify(source);
            (Cow::Owned(text), macros)
        }
        _ => (Cow::Borrowed(source), Vec::new()),
    };
    let whole = parse(language, &text, Instant::now() + allowance);
    if whole.intact {
        found.extend(whole.found);
        return (found, true);
    }
    let deadline = Instant::now() + allowance;
    let recovered = recover::by_blocks(language, &text, deadline);
    let is_complete = Instant::now() < deadline;
    let guessed = if language.is_script() { walk::parse(language, &text, deadline) } else { whole };
    found.extend(recover::merge(recovered, guessed.found));
    (found, is_complete)
}

fn parse(language: Language, text: &str, deadline: Instant) -> Parsed {
    match language {
        Language::Python => python::parse(text),
        _ if language.is_script() => javascript::parse(language, text),
        _ => walk::parse(language, text, deadline),
    }
}
