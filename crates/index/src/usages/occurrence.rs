//! Finds a name in one text, and tells from the words around it what it does there.

use memchr::memmem;
use throughline_base::text::terms::is_cjk;

use super::UsageKind;
use super::dialect::Dialect;
use super::imports::{self, Import};
use super::prose::Prose;
use crate::symbols::Language::{self, *};
use crate::symbols::lexical::{line_end, line_start};

/// How far before and after a name its surroundings are read.
const CONTEXT_BYTES: usize = 200;
/// For what the parsers do not list, such as a function inside a function, and for languages without a parser.
const DEFINING_WORDS: [&str; 13] =
    ["def", "defp", "defn", "defmodule", "fn", "fun", "func", "function", "sub", "proc", "class", "trait", "interface"];
/// In `a b(…)` of Java and C#, `b` is being declared unless `a` is one of these.
const WORDS_BEFORE_A_CALL: [&str; 14] =
    ["new", "return", "throw", "else", "do", "assert", "yield", "await", "case", "in", "is", "when", "select", "where"];

pub struct Occurrence {
    pub at: usize,
    pub kind: UsageKind,
    /// `Some` after `.`, `::` or `->`: the word before that, which is empty after a call or an index.
    pub qualifier: Option<String>,
}

#[derive(Default)]
pub struct Reading {
    pub occurrences: Vec<Occurrence>,
    /// Those that begin before the last occurrence.
    pub imports: Vec<Import>,
}

pub fn read(dialect: Option<Dialect>, text: &str, name: &str) -> Reading {
    let places: Vec<usize> = whole_words(text, name, dialect).collect();
    let Some(until) = places.last().map(|last| last + name.len()) else { return Reading::default() };
    let mention = |at| Occurrence { at, kind: UsageKind::Text, qualifier: None };
    let Some(dialect) = dialect else {
        return Reading { occurrences: places.into_iter().map(mention).collect(), imports: Vec::new() };
    };
    let markup = (dialect.language == Component).then(|| Prose::of_markup(text));
    let ((dialect, code), until) = (dialect.code_of(text), line_end(text.as_bytes(), until));
    let prose = Prose::of(dialect, &code, until);
    let imports = imports::of(dialect.language, &code, &prose, until);
    let mut occurrences = Vec::new();
    for at in places {
        let is_markup = code.as_bytes()[at] == b' ';
        if markup.as_ref().filter(|_| is_markup).unwrap_or(&prose).around(at).is_some() {
            occurrences.push(mention(at));
            continue;
        }
        let end = at + name.len();
        let before = &text[text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
        let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
        if !is_whole_in_code(dialect.language, before, after) {
            continue;
        }
        // The full stop that ends a comment does not make a member of the next line's first word.
        let last_mark = at - (before.len() - before.trim_end().len());
        let before = if last_mark > 0 && prose.around(last_mark - 1).is_some() { "\n" } else { before };
        let qualifier = qualifier(dialect.language, before);
        let import = imports[..imports.partition_point(|import| import.bytes.start <= at)].last();
        let kind = if import.is_some_and(|import| import.bytes.contains(&at)) {
            UsageKind::Import
        } else if qualifier.is_none() && is_definition(dialect.language, before, after) {
            UsageKind::Definition
        } else if is_call(dialect.language, before, after) {
            UsageKind::Call
        } else {
            UsageKind::Reference
        };
        occurrences.push(Occurrence { at, kind, qualifier });
    }
    Reading { occurrences, imports }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Chinese has no spaces, so in a comment a name may touch the words around it.
pub fn whole_words(text: &str, name: &str, dialect: Option<Dialect>) -> impl Iterator<Item = usize> {
    let has_dollars = dialect.is_some_and(|dialect| dialect.language.is_script() || dialect.language == Java);
    let continues = move |c: char| is_name_character(c) && !is_cjk(c) || c == '$' && has_dollars;
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(continues) && !text[at + name.len()..].starts_with(continues);
    memmem::find_iter(text.as_bytes(), name).filter(is_whole)
}

/// False for a part of a longer name, and for the prefix of a string such as `f"…"`.
fn is_whole_in_code(language: Language, before: &str, after: &str) -> bool {
    let is_longer = match language {
        Ruby => after.starts_with(['?', '!']) && !after[1..].starts_with('='),
        Shell => before.ends_with('-') || after.starts_with('-'),
        Python | Rust => after.starts_with(['"', '\'']) || before.ends_with('\''),
        _ => false,
    };
    !is_longer && !before.ends_with(is_cjk) && !after.starts_with(is_cjk)
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_name_character).len()..]
}

fn qualifier(language: Language, before: &str) -> Option<String> {
    let before = before.trim_end();
    let owner = match before.strip_suffix("->") {
        Some(owner) if matches!(language, C | Cpp | Php) => owner,
        _ if before.ends_with("..") => return None,
        _ => before.strip_suffix("::").or(before.strip_suffix('.').filter(|_| language != Php))?,
    };
    Some(last_word(owner.trim_end_matches(['?', '&']).trim_end().trim_end_matches("super()")).to_owned())
}

fn is_definition(language: Language, before: &str, after: &str) -> bool {
    let line = &before[line_start(before.as_bytes(), before.len())..];
    let word = last_word(line.trim_end());
    // In Go, `func` is followed by a name only in the declarations that the parser lists.
    DEFINING_WORDS.contains(&word) && language != Go
        || matches!(language, Java | CSharp)
            && after.starts_with('(')
            && !word.is_empty()
            && !WORDS_BEFORE_A_CALL.contains(&word)
}

fn is_call(language: Language, before: &str, after: &str) -> bool {
    let arguments = without_type_arguments(after.trim_start_matches(['?', '.', '!']).trim_start_matches("::"));
    arguments.trim_start_matches(' ').starts_with('(') && !after.starts_with(".(")
        || before.ends_with("new ")
        || match language {
            Rust => after.starts_with('!') && !after.starts_with("!="),
            JavaScript | Tsx => before.strip_suffix('<').is_some_and(|tag| !tag.ends_with(is_name_character)),
            Ruby => before.ends_with('.'),
            Shell => {
                let lead = before.trim_end_matches([' ', '\t']);
                (lead.is_empty() || lead.ends_with(['\n', ';', '|', '&', '('])) && !after.starts_with('=')
            }
            _ => false,
        }
}

/// `text` after a leading `<A, B<C>>`.
fn without_type_arguments(text: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'<' => depth += 1,
            _ if depth == 0 => return &text[at..],
            b'>' => depth -= 1,
            b'\n' | b';' => break,
            _ => {}
        }
    }
    text
}
