//! Turns the byte ranges that parsers report into symbols.

use std::cmp::Reverse;
use std::ops::Range;

use throughline_base::text::clip;

use super::language::Language;
use super::lexical::{Scanner, Token, indentation, line_start};
use super::symbol::{Symbol, SymbolKind};

const MAX_SIGNATURE_CHARS: usize = 200;
/// How much of a declaration is read for its signature, comments included.
const MAX_HEADER_BYTES: usize = 8 << 10;
const MAX_NAME_BYTES: usize = 256;

/// A declaration, as offsets into the text that was parsed.
pub struct Found {
    pub name: Range<usize>,
    pub container: Option<String>,
    pub kind: SymbolKind,
    /// With its decorators but without its doc comment.
    pub extent: Range<usize>,
    pub signature: Range<usize>,
}

#[derive(Default)]
pub struct Parsed {
    pub found: Vec<Found>,
    /// False if the text was refused, or has an error that may have hidden or misplaced a declaration.
    pub intact: bool,
}

pub fn container_name(name: &str) -> Option<String> {
    (1..=MAX_NAME_BYTES).contains(&name.len()).then(|| name.to_owned())
}

pub fn finish(language: Language, source: &str, mut found: Vec<Found>) -> Vec<Symbol> {
    if found.is_empty() {
        return Vec::new();
    }
    found.sort_by_key(|found| found.name.start);
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let line_of = |at: usize| newlines.partition_point(|&newline| newline < at) as u32 + 1;
    let mut symbols = Vec::with_capacity(found.len());
    let mut previous_name = 0;
    for Found { name: name_range, container, kind, extent, signature } in found {
        let name = source.get(name_range.clone()).unwrap_or_default();
        if name.is_empty() || name == "_" || name.len() > MAX_NAME_BYTES || name.contains('\n') {
            continue;
        }
        let start = extent.start.min(name_range.start);
        let end = source.as_bytes()[..extent.end.min(source.len())].trim_ascii_end().len().max(name_range.end);
        let above = source.as_bytes().get(previous_name..start).unwrap_or_default();
        let (line, signature) = match typedef_body(language, source, &signature) {
            Some(body) => {
                let [head, tail] = [signature.start..body.start, body.end..signature.end];
                let [head, tail] = [head, tail].map(|part| one_line(language, source, part));
                let whole = format!("{head} {{…}} {tail}");
                (line_of(signature.start.min(name_range.start)), clip(&whole, MAX_SIGNATURE_CHARS).into_owned())
            }
            None => (line_of(name_range.start), one_line(language, source, signature)),
        };
        symbols.push(Symbol {
            name: name.to_owned(),
            container,
            kind,
            first_line: line_of(start - doc_comment_length(language, above)),
            line,
            end_line: line_of(end - 1),
            signature,
        });
        previous_name = name_range.start;
    }
    symbols.sort_by_key(|symbol| (symbol.first_line, Reverse(symbol.end_line)));
    symbols
}

/// The braces of `typedef struct { … } name`, which is named after its body.
fn typedef_body(language: Language, source: &str, signature: &Range<usize>) -> Option<Range<usize>> {
    let is_c = matches!(language, Language::C | Language::Cpp);
    let text = source.get(signature.clone()).filter(|text| is_c && text.starts_with("typedef"))?;
    let (open, close) = (text.find('{')?, text.rfind('}')?);
    (open < close).then(|| signature.start + open..signature.start + close + 1)
}

/// How many bytes at the end of `above` are whole lines of comment, with no blank line among them.
fn doc_comment_length(language: Language, above: &[u8]) -> usize {
    let (line_mark, block): (&[u8], Option<[&[u8]; 2]>) = match language {
        Language::Python | Language::Ruby | Language::Shell | Language::Elixir => (b"#", None),
        Language::Lua => (b"--", Some([b"--[[", b"]]"])),
        Language::Haskell => (b"--", Some([b"{-", b"-}"])),
        Language::Sql => (b"--", Some([b"/*", b"*/"])),
        _ => (b"//", Some([b"/*", b"*/"])),
    };
    let mut start = line_start(above, above.len());
    while start > 0 {
        let mut previous = line_start(above, start - 1);
        let line = above[previous..start].trim_ascii();
        let is_comment = if let Some([open, _]) = block.filter(|[_, close]| line.ends_with(close)) {
            let opening = memchr::memmem::rfind(&above[..start], open);
            previous = line_start(above, opening.unwrap_or(0));
            opening == Some(previous + indentation(&above[previous..]))
        } else {
            let is_about_file = matches!(language, Language::Rust | Language::Zig) && line.starts_with(b"//!");
            line.starts_with(line_mark) && !line.starts_with(b"#!") && !is_about_file
        };
        if !is_comment {
            break;
        }
        start = previous;
    }
    above.len() - start
}

fn one_line(language: Language, source: &str, range: Range<usize>) -> String {
    let mut start = source.floor_char_boundary(range.start);
    if matches!(language, Language::C | Language::Cpp) {
        // The parser did not see macros such as `API_EXPORT` in front of the declaration.
        let is_macro = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b' ');
        let macros = start - source.as_bytes()[..start].iter().rev().take(80).take_while(is_macro).count();
        start = if macros == 0 || source.as_bytes()[macros - 1] <= b' ' { macros } else { start };
    }
    let text = &source[start..source.floor_char_boundary(range.end.clamp(start, start + MAX_HEADER_BYTES))];
    let mut line = if is_tidy(text) { text.trim_end().to_owned() } else { tidied(language, text) };
    let trimmed = line.trim_end_matches([' ', ';', ':', '{', '=', ',']);
    line.truncate(trimmed.len());
    line
}

/// Whether it is surely one short line with no comment and no space to spare, as most signatures are.
fn is_tidy(text: &str) -> bool {
    let text = text.as_bytes().trim_ascii_end();
    let is_untidy = |(&a, &b): (&u8, &u8)| {
        let opens_comment =
            (b == b'#') | ((a == b'/') & ((b == b'/') | (b == b'*'))) | ((b == b'-') & ((a == b'-') | (a == b'{')));
        let has_spare_space = ((a == b' ') & ((b == b' ') | (b == b')') | (b == b','))) | ((a == b'(') & (b == b' '));
        opens_comment | has_spare_space | !(b' '..=b'~').contains(&b) | (b == b'\\')
    };
    // Without an early exit, the compiler checks many bytes at once.
    text.len() <= MAX_SIGNATURE_CHARS
        && (text.first().is_some_and(u8::is_ascii_alphabetic) || text.starts_with(b"#define"))
        && !text.iter().zip(&text[1..]).map(is_untidy).fold(false, |any, it| any | it)
}

fn tidied(language: Language, text: &str) -> String {
    let mut scanner = Scanner::new(language, text);
    let mut line = String::with_capacity(text.len().min(MAX_SIGNATURE_CHARS));
    let (mut at, mut spaced, mut wrapped, mut length) = (0, false, false, 0);
    while at < text.len() {
        let (token, end) = scanner.token_at(at);
        let piece = if token == Token::Comment { " " } else { text.get(at..end).unwrap_or_default() };
        let mut characters = piece.chars();
        while let Some(character) = characters.next() {
            if character.is_whitespace() || piece == "\\" && text[end..].starts_with('\n') {
                spaced = true;
                wrapped |= character == '\n';
                continue;
            }
            let closes = matches!(character, ')' | ']' | '>') && wrapped || matches!(piece, ")" | ",");
            if wrapped && closes && line.ends_with(',') {
                line.pop();
                length -= 1;
            }
            let follows_opening = line.ends_with('(') || wrapped && line.ends_with(['[', '<']);
            if spaced && !closes && !follows_opening && length > 0 {
                line.push(' ');
                length += 1;
            }
            line.push(character);
            length += 1;
            (spaced, wrapped) = (false, false);
            if token == Token::Code && piece.is_ascii() {
                line.push_str(characters.as_str());
                length += std::mem::replace(&mut characters, "".chars()).as_str().len();
            }
            if length > MAX_SIGNATURE_CHARS {
                return line.chars().take(MAX_SIGNATURE_CHARS - 1).chain(['…']).collect();
            }
        }
        at = end;
    }
    line
}
