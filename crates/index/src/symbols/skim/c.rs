//! The declarations of C and C++, after [`crate::symbols::preprocess`] has removed directives and decorating macros.

use std::ops::Range;

use super::tokens::{Token, WORD, after_angles, mark_at, outside_angles, position_of, through};
use super::{MAX_NAMES, Scope, Skim, Span};
use crate::symbols::lexical::{first_word, is_upper_case};
use crate::symbols::symbol::SymbolKind;
use crate::symbols::symbol::SymbolKind::*;

/// Each level of a declarator in brackets reads the rest again.
const MAX_NESTED_BYTES: usize = 512;
const MAX_OLD_STYLE_TOKENS: usize = 200;

pub fn read(skim: &mut Skim, mut rest: &[Token], scope: &Scope) -> Option<()> {
    while !rest.is_empty() {
        // No declaration begins with the marker of a conflict or with a string, which would swallow the next one.
        if rest[0].mark == b'<' || (mark_at(rest, 1) == b'"' && skim.text(rest.first()) != b"extern") {
            return None;
        }
        let mut head = 0;
        while skim.text(rest.get(head)) == b"template" {
            head = after_angles(rest, head + 1);
        }
        let Extent { length, ending } = extent(skim, &rest[head..]);
        let statement;
        (statement, rest) = rest.split_at(head + length);
        let (own, span) = (&statement[head..], Span::of(statement, 0));
        match ending {
            Ending::Scope => read_scope(skim, own, span, scope)?,
            Ending::Body(signature) => {
                if let Some(declared) = declarator(skim, &own[..signature]).filter(|declared| declared.is_function) {
                    declare(skim, declared, Function, scope, span.before(own.get(signature)));
                }
            }
            Ending::Semicolon(members) => read_declaration(skim, own, members, span, scope)?,
        }
    }
    Some(())
}

struct Extent {
    length: usize,
    ending: Ending,
}

enum Ending {
    /// Of a namespace, or `extern "C"`.
    Scope,
    /// Of a function, whose signature has so many tokens.
    Body(usize),
    /// With the positions of a `struct`, `class`, `union` or `enum` and of its members, if it defines one.
    Semicolon(Option<[usize; 2]>),
}

fn extent(skim: &Skim, tokens: &[Token]) -> Extent {
    let (mut keyword, mut members, mut has_parameters, mut has_value, mut initializers) =
        (None, None, false, false, None);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        match (token.mark, skim.text(Some(token))) {
            (b';', _) => return Extent { length: at + 1, ending: Ending::Semicolon(members) },
            _ if has_value => {}
            (WORD | b'"', _) if opens_scope(skim, &tokens[at..]) => {
                return Extent { length: at + through(&tokens[at..], b";{"), ending: Ending::Scope };
            }
            (WORD, word) if is_tag(word) && !has_parameters => keyword = keyword.or(Some(at)),
            (WORD, b"operator") => at = operator_end(tokens, at) - 1,
            (b'<', _) if initializers.is_none() => at = after_angles(tokens, at) - 1,
            (b'=', _) => has_value = true,
            (b'(', _) if !has_parameters && let Some(body) = old_style_body(skim, &tokens[at..]) => {
                return Extent { length: at + body + 1, ending: Ending::Body(at + 1) };
            }
            (b'(', _) if members.is_none() => has_parameters = true,
            (b':', _) if has_parameters && is_lone_colon(tokens, at) => initializers = initializers.or(Some(at)),
            // The value of a member, as in `Point(int x) : x{x} {}`.
            (b'{', _) if initializers.is_some() && matches!(tokens[at - 1].mark, WORD | b'>') => {}
            (b'{', _) if has_parameters => {
                return Extent { length: at + 1, ending: Ending::Body(initializers.unwrap_or(at)) };
            }
            (b'{', _) if at == 0 => return Extent { length: 1, ending: Ending::Semicolon(None) },
            (b'{', _) if members.is_none() => members = keyword.map(|keyword| [keyword, at]),
            _ => {}
        }
        at += 1;
    }
    Extent { length: tokens.len(), ending: Ending::Semicolon(members) }
}

/// At `namespace a::b {`, or the string of `extern "C" {`.
fn opens_scope(skim: &Skim, tokens: &[Token]) -> bool {
    let after_name = || tokens.iter().take(MAX_NAMES).find(|token| !matches!(token.mark, WORD | b':'));
    [0, 1].map(|at| mark_at(tokens, at)) == *b"\"{"
        || (skim.text(tokens.first()) == b"namespace" && after_name().is_some_and(|token| token.mark == b'{'))
}

/// The position of the body in `(a, b) int a; char *b; {`, as functions were written before C had prototypes.
fn old_style_body(skim: &Skim, tokens: &[Token]) -> Option<usize> {
    let first_name = first_word(skim.text(tokens.first())[1..].trim_ascii_start());
    let declarations = &tokens[..tokens.len().min(MAX_OLD_STYLE_TOKENS)];
    let body = (mark_at(tokens, 1) == WORD).then(|| position_of(declarations, b"{"))??;
    (tokens[body - 1].mark == b';' && tokens[..body].iter().any(|token| skim.text(Some(token)) == first_name))
        .then_some(body)
}

fn is_lone_colon(tokens: &[Token], at: usize) -> bool {
    tokens[at].mark == b':' && [at.wrapping_sub(1), at + 1].iter().all(|beside| mark_at(tokens, *beside) != b':')
}

/// The position of the parameters of the `operator` at `at`.
fn operator_end(tokens: &[Token], at: usize) -> usize {
    let symbol = (at + 2).min(tokens.len());
    position_of(&tokens[symbol..], b"(;").map_or(tokens.len(), |after| symbol + after)
}

fn read_scope(skim: &mut Skim, statement: &[Token], span: Span, scope: &Scope) -> Option<()> {
    let [header @ .., body @ Token { mark: b'{', .. }] = statement else { return Some(()) };
    let keyword = header.iter().position(|token| skim.text(Some(token)) == b"namespace");
    let Some((first, last)) = keyword.and_then(|keyword| header.get(keyword + 1)).zip(header.last()) else {
        return skim.enter(body, scope, read);
    };
    skim.declare(first.start..last.end, Module, scope, span.before(Some(body)));
    skim.enter(body, &Some((first.start..last.end, Module)), read)
}

fn read_declaration(
    skim: &mut Skim,
    own: &[Token],
    members: Option<[usize; 2]>,
    span: Span,
    scope: &Scope,
) -> Option<()> {
    let first = skim.text(own.first());
    if let (b"using" | b"concept", [_, name @ Token { mark: WORD, .. }, Token { mark: b'=', .. }, ..]) = (first, own) {
        skim.declare(name.range(), if first == b"using" { Type } else { Interface }, scope, span);
        return Some(());
    }
    let specifiers = &own[..own.iter().position(|token| !token.is_word()).unwrap_or(own.len())];
    let has = |words: &[&[u8]]| specifiers.iter().any(|token| words.contains(&skim.text(Some(token))));
    let is_typedef = has(&[b"typedef"]);
    let is_constant = has(&[b"const", b"constexpr", b"constinit"])
        && (matches!(scope, None | Some((_, Module))) || has(&[b"static"]));
    let is_enum = members.is_some_and(|[keyword, _]| skim.text(own.get(keyword)) == b"enum");
    let own_kind = if members.is_some() && !is_enum { Class } else { Type };
    let mut tag = members.and_then(|[keyword, body]| {
        let header = &own[keyword + 1..body];
        let bases = outside_angles(header).find(|at| is_lone_colon(header, *at)).unwrap_or(header.len());
        let name = outside_angles(&header[..bases]).filter(|at| is_name(skim, &header[*at])).last()?;
        Some(qualified(header, name, header[name].range(), false))
    });
    let inner = tag.as_ref().map(|tag| (tag.name.clone(), Class)).or(scope.clone());

    let declarators = &own[members.map_or(0, |[_, body]| body + 1)..];
    let could_declare = is_typedef || is_constant || position_of(declarators, b"(").is_some();
    for part in parts(skim, declarators).take(if could_declare { MAX_NAMES } else { 0 }) {
        let Some(mut declared) = declarator(skim, part) else { continue };
        let has_type = members.is_some() || part[0].start > own[0].start || declared.has_type;
        let kind = match &skim.code[declared.name.clone()] {
            _ if is_typedef => own_kind,
            // With no type before it, it is a constructor or else the call of a macro.
            name if !has_type && (is_upper_case(name) || !matches!(scope, Some((_, Class)))) => continue,
            _ if declared.is_function => Function,
            _ if is_constant => Constant,
            _ => continue,
        };
        // `typedef struct list { ... } list;` is one symbol, named on its first line.
        if let Some(tag) =
            tag.take_if(|tag| is_typedef && skim.code[tag.name.clone()] == skim.code[declared.name.clone()])
        {
            declared.name = tag.name;
        }
        declare(skim, declared, kind, scope, span.clone());
    }
    let Some([keyword, body]) = members else { return Some(()) };
    if let Some(tag) = tag {
        let start = if keyword == 0 { span.extent.start } else { own[keyword].start };
        declare(skim, tag, own_kind, scope, Span { extent: start..own[body].end, signature: start..own[body].start });
    }
    if is_enum { Some(()) } else { skim.enter(&own[body], &inner, read) }
}

/// The declarators of `int a = 1, *b;` without their values. The first has the type before it.
fn parts<'t>(skim: &Skim, mut rest: &'t [Token]) -> impl Iterator<Item = &'t [Token]> + use<'t> {
    let mut parts = Vec::new();
    while !rest.is_empty() && parts.len() < MAX_NAMES {
        let is_operator = |at: usize| skim.text(rest.get(at)) == b"operator";
        let end = outside_angles(rest).find(|at| b",;={".contains(&rest[*at].mark) || is_operator(*at));
        let Some(end) = end.filter(|end| !is_operator(*end)) else {
            parts.push(rest);
            break;
        };
        parts.push(&rest[..end]);
        let next = outside_angles(&rest[end..]).find(|at| rest[end + at].mark == b',');
        rest = next.map_or(&[], |comma| &rest[end + comma + 1..]);
    }
    parts.into_iter()
}

struct Declared {
    name: Range<usize>,
    /// `Stack` in `Stack<T>::push`.
    owner: Option<Range<usize>>,
    is_function: bool,
    /// Whether anything that could be a type stands before it.
    has_type: bool,
}

fn declarator(skim: &Skim, tokens: &[Token]) -> Option<Declared> {
    let mut last_name = None;
    let is_type = |word: &[u8]| !is_specifier(word) && !is_tag(word);
    let type_at = tokens.iter().position(|token| is_type(skim.text(Some(token)))).unwrap_or(tokens.len());
    let typed = |declared: Declared, at: usize| Declared { has_type: type_at < at, ..declared };
    for at in outside_angles(tokens) {
        let (token, text) = (&tokens[at], skim.text(tokens.get(at)));
        match token.mark {
            WORD if text == b"operator" => {
                let name = token.start..tokens[operator_end(tokens, at) - 1].end;
                return Some(Declared { has_type: true, ..qualified(tokens, at, name, true) });
            }
            WORD if text[0].is_ascii_digit() || is_called_in_types(text) => {}
            WORD if last_name.is_some_and(|name| type_at < name)
                && is_attribute(text, skim.text(tokens.get(at + 1))) => {}
            WORD => last_name = is_name(skim, token).then_some(at).or(last_name),
            b'(' if at > 0 && is_called_in_types(skim.text(tokens.get(at - 1))) => {}
            // `(*handler)(int)`, `(*table)[2]` or `(name)(int)`.
            b'(' if matches!(mark_at(tokens, at + 1), b'(' | b'[') && text.len() <= MAX_NESTED_BYTES => {
                let mut inside = token.inside(skim.code)?;
                inside.truncate(
                    inside.windows(2).position(|it| it[0].mark == b'(' && it[1].mark == b'(').unwrap_or(inside.len()),
                );
                let inner = declarator(skim, &inside)?;
                let is_function = inner.is_function || (inside.len() == 1 && mark_at(tokens, at + 1) == b'(');
                return Some(typed(Declared { is_function, ..inner }, at));
            }
            b'(' => {
                let name = last_name?;
                let has_values =
                    text[1..].trim_ascii_start().first().is_some_and(|it| it.is_ascii_digit() || b"\"&-".contains(it));
                return Some(typed(qualified(tokens, name, tokens[name].range(), !has_values), name));
            }
            b'[' if !text.starts_with(b"[[") => break,
            b':' if is_lone_colon(tokens, at) => break,
            _ => {}
        }
    }
    last_name.map(|name| typed(qualified(tokens, name, tokens[name].range(), false), name))
}

/// The name at `at`, with the `~` of a destructor and the owner that it is qualified by.
fn qualified(tokens: &[Token], mut at: usize, mut name: Range<usize>, is_function: bool) -> Declared {
    if at > 0 && tokens[at - 1].mark == b'~' {
        at -= 1;
        name.start = tokens[at].start;
    }
    let owner = match &tokens[..at] {
        [path @ .., Token { mark: b':', .. }, Token { mark: b':', .. }] => {
            outside_angles(path).last().map(|last| path[last]).filter(Token::is_word).map(|owner| owner.range())
        }
        _ => None,
    };
    Declared { name, owner, is_function, has_type: false }
}

fn declare(skim: &mut Skim, declared: Declared, kind: SymbolKind, scope: &Scope, span: Span) {
    let scope = declared.owner.map(|owner| (owner, Class)).or(scope.clone());
    skim.declare(declared.name, kind, &scope, span);
}

fn is_name(skim: &Skim, token: &Token) -> bool {
    let word = skim.text(Some(token));
    let is_built_in = matches!(word, b"void" | b"int" | b"char" | b"long" | b"unsigned" | b"final" | b"asm");
    let is_statement = matches!(word, b"if" | b"for" | b"while" | b"switch" | b"return" | b"static_assert");
    token.is_word() && !is_built_in && !is_statement && !is_tag(word) && !is_specifier(word)
}

/// Whether a word after a whole declarator only qualifies it, as in `int limit __read_mostly` or `int f OF((int))`.
fn is_attribute(word: &[u8], next: &[u8]) -> bool {
    (word.starts_with(b"__") && !next.starts_with(b"(")) || (is_upper_case(word) && next.starts_with(b"(("))
}

fn is_tag(word: &[u8]) -> bool {
    matches!(word, b"struct" | b"class" | b"union" | b"enum")
}

fn is_specifier(word: &[u8]) -> bool {
    matches!(
        word,
        b"static" | b"extern" | b"inline" | b"const" | b"constexpr" | b"volatile" | b"friend" | b"typedef" | b"using"
    )
}

/// The words that take arguments and are no function.
fn is_called_in_types(word: &[u8]) -> bool {
    matches!(word, b"decltype" | b"typeof" | b"__typeof__" | b"alignas" | b"_Alignas" | b"__declspec" | b"_Atomic")
}
