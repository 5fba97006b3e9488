//! Reads a file's import statements into the names that they bind.

use std::ops::Range;

use memchr::memmem;

use super::dialect::Dialect;
use super::prose::Prose;
use crate::symbols::Language::{self, *};
use crate::symbols::lexical::{first_word, is_word, line_start};

const MAX_STATEMENT_BYTES: usize = 32 << 10;
/// What may stand on a line before the keyword of an import.
const MAX_LEAD_BYTES: usize = 200;
/// The name of a whole module, and of the one thing that a script exports without a name.
pub const WHOLE: &str = "*";
pub const DEFAULT: &str = "default";

#[derive(Debug, PartialEq)]
pub struct Binding {
    /// Where it comes from, with `/` between the parts, as in `django/db/models/Q` or `../cart/total`.
    /// Empty for `export { a as b }`.
    pub source: String,
    pub name: String,
    /// What the file calls it.
    pub local: String,
}

pub struct Import {
    pub bytes: Range<usize>,
    pub bindings: Vec<Binding>,
    /// Whether other files can import its names from this one.
    pub is_public: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    Word(&'a str),
    /// A string without its quotes.
    Quoted(&'a str),
    Mark(u8),
}

use Piece::*;

impl<'a> Piece<'a> {
    fn word(&self) -> Option<&'a str> {
        if let Word(word) = self { Some(word) } else { None }
    }
}

/// For when nothing else is wanted of the file.
pub fn lexed(dialect: Dialect, text: &str, until: usize) -> Vec<Import> {
    let (dialect, code) = dialect.code_of(text);
    of(dialect.language, &code, &Prose::lexed(dialect, &code, until), until)
}

/// The statements that begin before `until`, in order.
pub fn of(language: Language, text: &str, prose: &Prose, until: usize) -> Vec<Import> {
    let keywords: &[&str] = match language {
        JavaScript | TypeScript | Tsx => &["import", "export", "require"],
        Rust | Php => &["use"],
        CSharp => &["using"],
        C | Cpp => &["include", "import"],
        Ruby => &["require", "require_relative"],
        Elixir => &["alias", "import"],
        _ => &["import"],
    };
    let (bytes, mut imports) = (text.as_bytes(), Vec::new());
    for &keyword in keywords {
        let mut read_to = 0;
        for at in memmem::find_iter(&bytes[..until.min(bytes.len())], keyword) {
            let is_whole = first_word(&bytes[at..]).len() == keyword.len() && (at == 0 || !is_word(bytes[at - 1]));
            if at < read_to || !is_whole || prose.around(at).is_some() {
                continue;
            }
            let Some(start) = statement_start(language, text, keyword, at) else { continue };
            let (pieces, end) = pieces(text, prose, start);
            let bindings = match language {
                JavaScript | TypeScript | Tsx => of_script(&pieces),
                Go | C | Cpp | Ruby => of_files(&text[start..end], &pieces),
                _ => of_paths(&pieces, keyword),
            };
            let is_public = language == Python || matches!(pieces.first(), Some(Word("pub" | "export")));
            imports.push(Import { bytes: start..end, bindings, is_public });
            read_to = end;
        }
    }
    imports.sort_by_key(|import| import.bytes.start);
    imports
}

/// Where the statement with `keyword` at `at` begins. `None` if the word has another of its meanings there.
fn statement_start(language: Language, text: &str, keyword: &str, at: usize) -> Option<usize> {
    let window = text.floor_char_boundary(at.saturating_sub(MAX_LEAD_BYTES));
    let line = window + line_start(&text.as_bytes()[window..], at - window);
    let after = text[at + keyword.len()..].trim_start();
    // A line may be megabytes long, and only its next words tell.
    let after = &after[..after.floor_char_boundary(MAX_LEAD_BYTES)];
    if language.is_script() && keyword == "require" {
        return if after.starts_with('(') { declaration_start(text, at) } else { None };
    }
    let lead = text[line..at].rsplit([';', ':']).next()?.trim_start();
    let is_modifier = matches!(lead.trim_end(), "" | "#" | "global")
        || lead.starts_with('@')
        || matches!((language, first_word(lead.as_bytes())), (Rust, b"pub") | (Python, b"from"));
    let is_import = match keyword {
        "export" => after.trim_start_matches("type ").starts_with(['{', '*']),
        "using" => !after.starts_with('(') && !after.lines().next()?.contains('(') && !after.starts_with("var "),
        _ if matches!(language, Go | Python | Ruby) => true,
        _ => !after.starts_with(['(', '.', ':', ',', '=']),
    };
    (is_modifier && is_import).then_some(at - lead.len())
}

/// The `const` of `const { a, b } = require(…)`.
fn declaration_start(text: &str, require_at: usize) -> Option<usize> {
    let window = text.floor_char_boundary(require_at.saturating_sub(MAX_STATEMENT_BYTES));
    let before = text[window..require_at].trim_end().strip_suffix('=')?.trim_end();
    let target = if before.ends_with('}') {
        before.rfind('{')?
    } else {
        before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$').len()
    };
    let lead = before[..target].trim_end();
    let keyword = ["const", "let", "var"].into_iter().find(|keyword| lead.ends_with(keyword))?;
    Some(window + lead.len() - keyword.len())
}

/// The statement at `start` without its comments, and its end: a semicolon, or a line's end outside brackets.
fn pieces<'a>(text: &'a str, prose: &Prose, start: usize) -> (Vec<Piece<'a>>, usize) {
    let bytes = text.as_bytes();
    let (mut pieces, mut at, mut depth) = (Vec::new(), start, 0_usize);
    while at < bytes.len().min(start + MAX_STATEMENT_BYTES) {
        let byte = bytes[at];
        let word = bytes[at..].iter().take_while(|byte| is_word(**byte) || **byte == b'$').count();
        if word > 0 {
            pieces.extend(text.get(at..at + word).map(Word));
            at += word;
            continue;
        }
        if let Some(range) = prose.around(at) {
            if matches!(byte, b'"' | b'\'') {
                pieces.extend(text.get(at..range.end).map(|string| Quoted(string.trim_matches(['"', '\'']))));
            }
            at = range.end;
            continue;
        }
        match byte {
            b';' if depth == 0 => break,
            b'\n' if depth == 0 && bytes[at - 1] != b'\\' => break,
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            pieces.push(Mark(byte));
        }
        at += 1;
    }
    (pieces, text.floor_char_boundary(at))
}

/// `from a.b import (c as d)`, `use a::{b, c::d}`, `import a.b.*`, `using D = A.B.C`.
fn of_paths(pieces: &[Piece], keyword: &str) -> Vec<Binding> {
    let is_from = pieces.first() == Some(&Word("from"));
    let skipped = if is_from { 0 } else { pieces.iter().position(|piece| *piece == Word(keyword)).unwrap_or(0) };
    let mut rest = pieces.iter().skip(skipped + 1).chain([&Mark(b',')]).peekable();
    let (mut path, mut bindings, mut local) = (Vec::new(), Vec::new(), None);
    while is_from && rest.next_if_eq(&&Mark(b'.')).is_some() {
        path.push(if path.is_empty() { "." } else { ".." });
    }
    // How much of `path` the open brackets share.
    let mut shared = vec![0];
    while let Some(piece) = rest.next() {
        match *piece {
            Word("import") | Mark(b'{') => shared.push(path.len()),
            Word("as") => {
                local = rest.next().and_then(Piece::word);
            }
            // Scala's `a => b`.
            Mark(b'>') => local = rest.next().and_then(Piece::word),
            Mark(b'=') if keyword == "using" => local = path.pop(),
            Word("static" | "function" | "const") if path.is_empty() && !is_from => {}
            Word(part) | Quoted(part) => path.push(part),
            Mark(b'*') => path.push(WHOLE),
            Mark(b',' | b'}') => {
                let kept = shared.last().copied().unwrap_or(0);
                if let Some(&name) = path.get(kept..).and_then(<[_]>::last) {
                    let local = local.take().unwrap_or(name);
                    bindings.push(Binding { source: path.join("/"), name: name.into(), local: local.into() });
                }
                if *piece == Mark(b'}') {
                    shared.pop();
                }
                path.truncate(shared.last().copied().unwrap_or(0));
            }
            Mark(_) => {}
        }
    }
    bindings
}

/// `import a, { b as c } from 'm'`, `export * as d from 'm'`, `const { e: f } = require('m')`.
fn of_script(pieces: &[Piece]) -> Vec<Binding> {
    let module = pieces.iter().find_map(|piece| if let Quoted(module) = piece { Some(*module) } else { None });
    let bind = |name: &str, local: &str| {
        let source = module.map(|module| format!("{module}/{name}")).unwrap_or_default();
        Binding { source, name: name.into(), local: local.into() }
    };
    if let [_, Word(local), Mark(b'='), Word("require"), _, Quoted(_), _, Mark(b'.'), Word(name)] = pieces {
        return vec![bind(name, local)];
    }
    let (mut bindings, mut rest, mut in_braces) = (Vec::new(), pieces.get(1..).unwrap_or_default(), false);
    loop {
        rest = match rest {
            [] | [Word("from"), Quoted(_), ..] | [Mark(b'='), ..] => break,
            [Word("type"), Word(_) | Mark(b'{' | b'*'), ..] if rest[1] != Word("as") => &rest[1..],
            [Mark(b'*'), Word("as"), Word(local), after @ ..] => {
                bindings.push(bind(WHOLE, local));
                after
            }
            [Word(name), Word("as") | Mark(b':'), Word(local), after @ ..] => {
                bindings.push(bind(name, local));
                after
            }
            [Word(name), after @ ..] => {
                bindings.push(bind(if in_braces { name } else { DEFAULT }, name));
                after
            }
            [piece, after @ ..] => {
                in_braces = *piece == Mark(b'{') || in_braces && *piece != Mark(b'}');
                after
            }
        };
    }
    if bindings.is_empty() {
        bindings.push(bind(WHOLE, WHOLE));
    }
    bindings
}

/// `import ( alias "a/b" )`, `#include "a/b.h"`, `require_relative 'a/b'`: each brings in a whole file or package.
fn of_files(statement: &str, pieces: &[Piece]) -> Vec<Binding> {
    let bind = |source: &str, alias: Option<&str>| {
        let local = alias.or(source.rsplit('/').next()).unwrap_or_default();
        let here = if statement.starts_with("require_relative") { "./" } else { "" };
        Binding { source: format!("{here}{source}/{WHOLE}"), name: WHOLE.into(), local: local.into() }
    };
    if let Some((_, header)) = statement.strip_suffix('>').and_then(|statement| statement.split_once('<')) {
        return vec![bind(header, None)];
    }
    let binding = |pair: &[Piece]| match *pair {
        [Word(alias), Quoted(source)] if statement.starts_with("import") && alias != "import" => {
            Some(bind(source, Some(alias)))
        }
        [_, Quoted(source)] => Some(bind(source, None)),
        _ => None,
    };
    pieces.windows(2).filter_map(binding).collect()
}
