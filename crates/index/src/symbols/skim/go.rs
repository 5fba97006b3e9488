//! The declarations of Go.

use super::tokens::{Token, WORD, mark_at};
use super::{MAX_NAMES, Scope, Skim, Span};
use crate::symbols::symbol::SymbolKind::*;

pub fn read(skim: &mut Skim, tokens: &[Token], _: &Scope) -> Option<()> {
    for statement in statements(skim.code, tokens) {
        let read_spec = match skim.text(statement.first()) {
            b"func" => {
                function(skim, statement);
                continue;
            }
            b"type" => type_spec,
            b"const" | b"var" => value_spec,
            _ => continue,
        };
        if let [_, group @ Token { mark: b'(', .. }] = statement {
            for spec in statements(skim.code, &group.inside(skim.code)?) {
                read_spec(skim, spec, Span::of(spec, 0))?;
            }
        } else {
            read_spec(skim, &statement[1..], Span::of(statement, 0))?;
        }
    }
    Some(())
}

/// A line ends its statement, unless it ends in an operator or a comma.
fn statements<'t>(code: &[u8], tokens: &'t [Token]) -> impl Iterator<Item = &'t [Token]> {
    let goes_on = |a: &Token, b: &Token| {
        let may_end = matches!(a.mark, WORD | b'"' | b'(' | b'[' | b'{');
        a.mark != b';' && b.mark != b';' && !(may_end && code[a.end..b.start].contains(&b'\n'))
    };
    tokens.chunk_by(goes_on)
}

fn function(skim: &mut Skim, statement: &[Token]) {
    let receiver = statement.get(1).filter(|token| token.mark == b'(');
    let Some(name) = statement.get(1 + usize::from(receiver.is_some())).filter(|name| name.is_word()) else { return };
    let owner = receiver.and_then(|receiver| receiver.inside(skim.code)?.into_iter().rfind(Token::is_word));
    let span = Span::of(statement, 0).before(statement.last().filter(|last| last.mark == b'{'));
    skim.declare(name.range(), Function, &owner.map(|owner| (owner.range(), Class)), span);
}

fn type_spec(skim: &mut Skim, spec: &[Token], span: Span) -> Option<()> {
    let [name @ Token { mark: WORD, .. }, defined @ ..] = spec else { return Some(()) };
    let has_parameters = mark_at(defined, 0) == b'[' && skim.text(defined.first()).contains(&b' ');
    match (&defined[usize::from(has_parameters)..], skim.text(defined.iter().rev().nth(1))) {
        ([_, body], b"struct") => skim.declare(name.range(), Class, &None, span.before(Some(body))),
        ([_, body @ Token { mark: b'{', .. }], b"interface") => {
            skim.declare(name.range(), Interface, &None, span.before(Some(body)));
            for method in statements(skim.code, &body.inside(skim.code)?) {
                if let [Token { mark: WORD, .. }, Token { mark: b'(', .. }, ..] = method {
                    skim.declare(method[0].range(), Function, &Some((name.range(), Interface)), Span::of(method, 0));
                }
            }
        }
        _ => skim.declare(name.range(), Type, &None, span),
    }
    Some(())
}

fn value_spec(skim: &mut Skim, spec: &[Token], span: Span) -> Option<()> {
    for pair in spec.chunks(2).take(MAX_NAMES).take_while(|pair| pair[0].is_word()) {
        skim.declare(pair[0].range(), Constant, &None, span.clone());
        if mark_at(pair, 1) != b',' {
            break;
        }
    }
    Some(())
}
