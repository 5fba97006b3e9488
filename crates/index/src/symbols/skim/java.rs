//! The types of Java, with their methods and constants.

use super::tokens::{Token, WORD, mark_at, outside_angles, position_of, through};
use super::{MAX_NAMES, Scope, Skim, Span};
use crate::symbols::symbol::SymbolKind::*;

pub fn read(skim: &mut Skim, mut rest: &[Token], scope: &Scope) -> Option<()> {
    while !rest.is_empty() {
        let mut length = through(rest, b";{=");
        // A value may hold braces of its own.
        if rest[length - 1].mark == b'=' {
            length += through(&rest[length..], b";");
        }
        let member;
        (member, rest) = rest.split_at(length);
        read_member(skim, member, scope)?;
    }
    Some(())
}

/// What follows the constants of an enum.
fn read_enum(skim: &mut Skim, tokens: &[Token], scope: &Scope) -> Option<()> {
    read(skim, &tokens[through(tokens, b";")..], scope)
}

fn read_member(skim: &mut Skim, member: &[Token], scope: &Scope) -> Option<()> {
    let (value, body) = (position_of(member, b"="), member.last().filter(|last| last.mark == b'{'));
    let head = without_annotations(skim, &member[..value.unwrap_or(member.len())]);
    let Some(first) = head.first() else { return Some(()) };
    let count = |mark| head.iter().filter(|token| token.mark == mark).count();
    if count(b'<') != count(b'>') {
        return None;
    }
    let span = Span { signature: first.start..member[member.len() - 1].end, ..Span::of(member, 0) }.before(body);
    let declared_type = head.windows(2).find_map(|pair| {
        let kind = match skim.text(pair.first()) {
            b"class" => Class,
            b"record" if body.is_some() => Class,
            b"interface" => Interface,
            b"enum" => Type,
            _ => return None,
        };
        pair[1].is_word().then(|| (pair[1].range(), kind))
    });
    if let Some(((name, kind), body)) = declared_type.zip(body) {
        skim.declare(name.clone(), kind, scope, span);
        return skim.enter(body, &Some((name, kind)), if kind == Type { read_enum } else { read });
    }
    let name = position_of(&head, b"({").and_then(|after| head.get(after.checked_sub(1)?)).filter(|it| it.is_word());
    let names_class =
        |name: &Token| scope.as_ref().is_some_and(|it| skim.code[it.0.clone()] == skim.code[name.range()]);
    let has = |word: &[u8]| head.iter().any(|token| skim.text(Some(token)) == word);
    if let Some(name) = name.filter(|name| position_of(&head, b"(").is_some() || names_class(name)) {
        skim.declare(name.range(), Function, scope, span);
    } else if (has(b"static") && has(b"final")) || matches!(scope, Some((_, Interface))) {
        let ends_name = |at: &usize| head[*at].is_word() && matches!(mark_at(&head, at + 1), 0 | b',' | b';');
        let with_brackets = head.iter().rfind(|token| token.is_word()).filter(|_| head[head.len() - 1].mark == b'[');
        let later = member[value.unwrap_or(member.len())..].windows(3);
        let later = later.filter(|three| [three[0].mark, three[1].mark, three[2].mark] == [b',', WORD, b'=']);
        let names = outside_angles(&head).filter(ends_name).map(|at| &head[at]).chain(with_brackets);
        for name in names.chain(later.map(|three| &three[1])).take(MAX_NAMES) {
            skim.declare(name.range(), Constant, scope, span.clone());
        }
    }
    Some(())
}

fn without_annotations(skim: &Skim, tokens: &[Token]) -> Vec<Token> {
    let (mut kept, mut at) = (Vec::with_capacity(tokens.len()), 0);
    while let Some(token) = tokens.get(at) {
        at += 1;
        if token.mark != b'@' || skim.text(tokens.get(at)) == b"interface" {
            kept.push(*token);
            continue;
        }
        while mark_at(tokens, at + 1) == b'.' {
            at += 2;
        }
        at += 1 + usize::from(mark_at(tokens, at + 1) == b'(');
    }
    kept
}
