//! Rewrites C and C++ into what a grammar can read without expanding macros. Every offset stays as it is.

use std::ops::Range;

use super::language::Language;
use super::lexical::{after_space, blank, first_word, indentation, is_upper_case, is_word, line_end, line_start, mask};
use super::outline::Found;
use super::symbol::SymbolKind;

const MAX_ARGUMENT_BYTES: usize = 512;
/// White space that does not add to the indentation of its line.
const FORM_FEED: u8 = 0x0C;

/// `source` without comments, directives, decorating macros and the insides of functions; and the macros that it defines.
pub fn simplify(source: &str) -> (String, Vec<Found>) {
    let mut code = mask(Language::Cpp, source);
    let macros = remove_directives(&mut code);
    remove_decorations(&mut code);
    for at in memchr::memmem::find_iter(source.as_bytes(), b"R\"") {
        code[at] = code[at + 1];
    }
    remove_bodies(&mut code);
    // A masked string is all quotes; the grammar needs one at each end.
    for string in code.chunk_by_mut(|left, right| left == right).filter(|run| run[0] == b'"') {
        match string {
            [_, contents @ .., _] => contents.fill(b'_'),
            _ => string.fill(b' '),
        }
    }
    (String::from_utf8(code).unwrap_or_default(), macros)
}

/// The same for [`super::skim`], which takes masked strings. Bodies go first, as looking for decorations is slow.
pub fn heads(source: &str) -> (Vec<u8>, Vec<Found>) {
    let mut code = mask(Language::Cpp, source);
    let macros = remove_directives(&mut code);
    remove_bodies(&mut code);
    remove_decorations(&mut code);
    (code, macros)
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    /// How many brackets were open at its start.
    depth: isize,
    is_skipping: bool,
    is_inside_skipped: bool,
}

/// Keeps every branch of a conditional, unless each opens or closes the same bracket.
fn remove_directives(code: &mut [u8]) -> Vec<Found> {
    let mut macros = Vec::new();
    let mut conditionals: Vec<Conditional> = Vec::new();
    let (mut start, mut depth) = (0, 0);
    while start < code.len() {
        if conditionals.last().is_none_or(|it| !it.is_skipping && !it.is_inside_skipped) {
            let next = memchr::memchr(b'#', &code[start..]).map_or(code.len(), |hash| line_start(code, start + hash));
            depth += depth_change(&code[std::mem::replace(&mut start, next)..next]);
        }
        let mut end = line_end(code, start);
        let hash = start + indentation(&code[start..end]);
        let is_skipping = conditionals.last().is_some_and(|it| it.is_skipping || it.is_inside_skipped);
        let is_directive = code.get(hash) == Some(&b'#');
        if is_directive {
            while end < code.len() && code[start..end].trim_ascii_end().ends_with(b"\\") && code[end - 1] != b'\n' {
                end = line_end(code, end + 1);
            }
            let keyword = word_after(&code[..end], hash + 1);
            let operand = word_after(&code[..end], keyword.end);
            match (&code[keyword], conditionals.last_mut()) {
                (b"if" | b"ifdef" | b"ifndef", _) => {
                    let is_disabled = code[operand.start..end].trim_ascii() == b"0";
                    conditionals.push(Conditional { depth, is_skipping: is_disabled, is_inside_skipped: is_skipping });
                }
                (b"else" | b"elif", Some(conditional)) => conditional.is_skipping = depth != conditional.depth,
                (b"endif", _) => drop(conditionals.pop()),
                (b"define", _) => macros.extend(definition(code, hash..end, operand)),
                _ => {}
            }
        }
        if is_directive || is_skipping {
            blank(&mut code[start..end]);
        }
        depth += depth_change(&code[start..end]);
        start = end + 1;
    }
    macros
}

fn depth_change(code: &[u8]) -> isize {
    let count = |one, other| memchr::memchr2_iter(one, other, code).count() as isize;
    count(b'{', b'(') - count(b'}', b')')
}

fn definition(code: &[u8], directive: Range<usize>, name: Range<usize>) -> Option<Found> {
    let value = &code[name.end..directive.end];
    let is_include_guard = value.trim_ascii().is_empty()
        && code[name.clone()]
            .rsplit(|&byte| byte == b'_')
            .take(3)
            .any(|it| matches!(it, b"H" | b"HPP" | b"HH" | b"INCLUDED"));
    let parameters = value.iter().position(|&byte| byte == b')').filter(|_| value.starts_with(b"("));
    let signature = directive.start..parameters.map_or(directive.end, |close| name.end + close + 1);
    (!is_include_guard).then_some(Found {
        name,
        container: None,
        kind: SymbolKind::Macro,
        extent: directive,
        signature,
    })
}

/// The word, which may be empty, after any white space at `at`.
fn word_after(code: &[u8], at: usize) -> Range<usize> {
    let start = after_space(code, at);
    start..start + first_word(&code[start..]).len()
}

/// The end of the parenthesised arguments at `at`, or `at` if there are none.
fn arguments_end(code: &[u8], at: usize) -> usize {
    if code.get(at) != Some(&b'(') {
        return at;
    }
    let mut depth = 0;
    let length = code[at..].iter().take(MAX_ARGUMENT_BYTES).position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    length.map_or(at, |length| at + length + 1)
}

/// Blanks access labels, and macros that stand where the grammar allows no name.
fn remove_decorations(code: &mut [u8]) {
    let (mut at, mut previous) = (0, 0..0);
    while at < code.len() {
        at = after_space(code, at);
        if at == code.len() {
            break;
        }
        let token = at..at + first_word(&code[at..]).len().max(1);
        let word = &code[token.clone()];
        let end = if matches!(word, b"public" | b"protected" | b"private" | b"signals" | b"slots") {
            let rest = &code[token.end..];
            (rest.starts_with(b":") && !rest.starts_with(b"::")).then_some(token.end + 1)
        } else if word.len() > 2 && is_upper_case(word) || word.starts_with(b"__") {
            decoration_end(code, &code[previous.clone()], token.clone())
        } else {
            None
        };
        match end {
            Some(end) => {
                blank(&mut code[at..end]);
                code[at] = FORM_FEED;
            }
            None => previous = token.clone(),
        }
        at = end.unwrap_or(token.end);
    }
}

fn decoration_end(code: &[u8], previous: &[u8], name: Range<usize>) -> Option<usize> {
    let is_attribute = code[name.clone()].starts_with(b"__attribute");
    let end = arguments_end(code, name.end + if is_attribute { indentation(&code[name.end..]) } else { 0 });
    let has_arguments = end > name.end;
    let next = word_after(code, end);
    let after_next = word_after(code, next.end);
    let (next_word, following) = (&code[next.clone()], &code[after_next.start..]);
    let is_among = |word: &[u8], words: &str| words.split(' ').any(|it| it.as_bytes() == word);
    let starts_statement = matches!(previous, b"" | b";" | b"{" | b"}" | b">");
    let ends_line = code[end..next.start].contains(&b'\n') || next.start == code.len();

    let decorates = if is_attribute || previous == b")" {
        true
    } else if is_among(previous, "class struct union enum") {
        let opens_body = following.starts_with(b"{") || following.starts_with(b":") || following.starts_with(b"final");
        !next_word.is_empty() && next_word != b"final" && (opens_body || has_arguments)
    } else if next_word.is_empty() {
        let is_last = matches!(code.get(next.start), None | Some(b'}' | b'~' | b'['));
        starts_statement && is_last && (ends_line || code.get(next.start) == Some(&b'~'))
            || is_among(previous, "const noexcept override") && matches!(code.get(next.start), Some(b'{' | b';'))
    } else if starts_statement || is_among(previous, "static inline extern virtual explicit constexpr friend \"") {
        // What follows has a type of its own, so this is not the type.
        let has_type = following.first().is_some_and(|&byte| is_word(byte) || b"*&<".contains(&byte));
        let is_qualified = following.starts_with(b"::") && {
            let member = word_after(code, after_next.start + 2);
            code.get(member.end) != Some(&b'(')
        };
        let after_parameters = word_after(code, arguments_end(code, next.end));
        let is_constructor =
            previous == b"explicit" || following.starts_with(b"(") && code.get(after_parameters.start) == Some(&b':');
        has_arguments
            || has_type
            || is_qualified
            || is_constructor
            || is_among(next_word, "namespace template struct class enum typedef")
    } else {
        // A calling convention, between the return type and the name.
        let follows_type =
            previous == b"*" || is_word(previous[0]) && !is_among(previous, "const volatile typedef return");
        follows_type && !has_arguments && following.starts_with(b"(") && !is_upper_case(next_word)
    };
    decorates.then_some(end)
}

/// Function bodies are most of the text and of the macros that the grammar rejects, and declare nothing worth listing.
/// Where the braces do not balance, none is removed.
fn remove_bodies(code: &mut [u8]) {
    let (mut bodies, mut open, mut head_start) = (Vec::<Range<usize>>::new(), Vec::new(), 0);
    for at in memchr::memchr3_iter(b'{', b'}', b';', code) {
        let head = code[std::mem::replace(&mut head_start, at + 1)..at].trim_ascii();
        if code[at] == b'{' {
            let is_scope = [&b"namespace"[..], b"class"].contains(&first_word(head));
            open.push((!is_scope && (head.ends_with(b")") || head.ends_with(b") const"))).then_some(at + 1));
        } else if code[at] == b'}' {
            let Some(opened) = open.pop() else { return };
            let Some(start) = opened else { continue };
            bodies.truncate(bodies.partition_point(|earlier| earlier.start < start));
            bodies.push(start..at);
        }
    }
    if open.is_empty() {
        bodies.into_iter().for_each(|body| blank(&mut code[body]));
    }
}
