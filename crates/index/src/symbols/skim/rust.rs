//! The items of Rust.

use super::tokens::{Token, WORD, mark_at, outside_angles, through};
use super::{Scope, Skim, Span};
use crate::symbols::lexical::holds_rust_items;
use crate::symbols::symbol::SymbolKind::*;

pub fn read(skim: &mut Skim, mut rest: &[Token], scope: &Scope) -> Option<()> {
    while !rest.is_empty() {
        if let [b'#', b'!', b'['] = [0, 1, 2].map(|at| mark_at(rest, at)) {
            rest = &rest[3..];
            continue;
        }
        let mut head = 0;
        while [head, head + 1].map(|at| mark_at(rest, at)) == *b"#[" {
            head += 2;
        }
        let keyword = after_modifiers(skim, rest, head);
        let ends: &[u8] = match skim.text(rest.get(keyword)) {
            b"const" | b"static" | b"type" | b"use" => b";",
            _ => b";{",
        };
        let item;
        (item, rest) = rest.split_at(keyword + through(&rest[keyword..], ends));
        read_item(skim, item, head, keyword, scope)?;
    }
    Some(())
}

fn after_modifiers(skim: &Skim, tokens: &[Token], mut at: usize) -> usize {
    loop {
        let next = skim.text(tokens.get(at + 1));
        at += match skim.text(tokens.get(at)) {
            b"pub" if next.starts_with(b"(") => 2,
            b"extern" if next.starts_with(b"\"") => 2,
            b"pub" | b"extern" | b"async" | b"unsafe" | b"safe" | b"default" | b"auto" if next != b"!" => 1,
            b"const" if matches!(next, b"fn" | b"unsafe" | b"async" | b"extern") => 1,
            _ => return at,
        };
    }
}

fn read_item(skim: &mut Skim, item: &[Token], head: usize, keyword: usize, scope: &Scope) -> Option<()> {
    let body = item.last().filter(|last| last.mark == b'{');
    let (span, after) = (Span::of(item, head).before(body), item.get(keyword + 1..).unwrap_or_default());
    let kind = match (skim.text(item.get(keyword)), body) {
        (b"fn", _) => Function,
        (b"struct" | b"union", _) => Class,
        (b"trait", _) => Interface,
        (b"enum" | b"type", _) => Type,
        (b"mod", _) => Module,
        (b"const" | b"static", _) => Constant,
        (b"macro_rules", _) => Macro,
        (b"impl", Some(body)) => {
            let extended = implementing_type(skim, after).map(|name| (name.range(), Class));
            return skim.enter(body, &extended.or(scope.clone()), read);
        }
        // `extern "C" {`, or a call such as `cfg_unix! {`.
        (_, Some(body)) if after.is_empty() || holds_rust_items(skim.code, body.start) => {
            return skim.enter(body, scope, read);
        }
        (b"" | b";" | b"use" | b"crate", _) => return Some(()),
        // Anything but the call of a macro is a syntax error, which may have swallowed an item.
        _ => return is_macro_call(&item[keyword..]).then_some(()),
    };
    let named = after.iter().take(2).find(|token| token.is_word() && skim.text(Some(token)) != b"mut");
    let Some(name) = named.filter(|_| mark_at(after, 0) != b'$') else { return Some(()) };
    let span = match kind {
        Macro => Span { signature: span.signature.start..name.end, ..span },
        Class => span.before(outside_angles(after).nth(1).map(|at| &after[at]).filter(|fields| fields.mark == b'(')),
        _ => span,
    };
    skim.declare(name.range(), kind, scope, span);
    match body.filter(|_| matches!(kind, Interface | Module)) {
        Some(body) => skim.enter(body, &Some((name.range(), kind)), read),
        None => Some(()),
    }
}

fn is_macro_call(tokens: &[Token]) -> bool {
    let path = &tokens[..tokens.iter().take_while(|token| matches!(token.mark, WORD | b':')).count()];
    mark_at(tokens, path.len()) == b'!' && !path.windows(2).any(|pair| pair.iter().all(Token::is_word))
}

/// `Stack` in `<T> fmt::Display for &'a path::Stack<T> where …`.
fn implementing_type<'t>(skim: &Skim, header: &'t [Token]) -> Option<&'t Token> {
    let mut name = None;
    for at in outside_angles(header) {
        match (header[at].mark, skim.text(header.get(at))) {
            (b'{' | b'+', _) | (_, b"where") => break,
            (_, b"for") => name = None,
            (WORD, b"mut") => {}
            (WORD, _) if mark_at(header, at.wrapping_sub(1)) == b'\'' => {}
            (WORD, _) => name = Some(&header[at]),
            (b'(' | b'[', _) if name.is_none() => name = Some(&header[at]),
            _ => {}
        }
    }
    name
}
