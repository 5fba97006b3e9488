//! The definitions of Python, a logical line at a time.

use std::ops::Range;

use super::tokens::{self, Token, WORD, mark_at, position_of};
use super::{MAX_NAMES, Scope, Skim, Span};
use crate::symbols::lexical::first_word;
use crate::symbols::python::{Value, kind_of_assigned};
use crate::symbols::symbol::SymbolKind::*;

/// A `def` or `class` whose end is still to come.
struct Open {
    indent: usize,
    /// Its position among those found.
    at: usize,
}

pub fn read(skim: &mut Skim) -> Option<()> {
    let (code, mut open, mut decorated, mut previous_end) = (skim.code, Vec::<Open>::new(), None, 0);
    let mut previous_indent = 0;
    for (indent, line) in logical_lines(code)? {
        if indent > std::mem::replace(&mut previous_indent, indent) && !code[..previous_end].ends_with(b":") {
            return None;
        }
        while let Some(ended) = open.pop_if(|block| block.indent >= indent) {
            skim.found[ended.at].extent.end = previous_end;
        }
        previous_end = line.end;
        let scope: Scope = open.last().map(|block| (skim.found[block.at].name.clone(), skim.found[block.at].kind));
        if code[line.start] == b'@' {
            decorated.get_or_insert(line.start);
            continue;
        }
        let start = decorated.take().unwrap_or(line.start);
        if matches!(first_word(&code[line.clone()]), b"def" | b"class" | b"async") {
            let at = skim.found.len();
            define(skim, &tokens::read(code, line)?, start, &scope);
            open.extend((skim.found.len() > at).then_some(Open { indent, at }));
        } else if !matches!(scope, Some((_, Function | Method))) {
            for statement in tokens::read(code, line)?.split(|token| token.mark == b';') {
                assign(skim, statement, &scope, indent > 0);
            }
        }
    }
    open.into_iter().for_each(|block| skim.found[block.at].extent.end = previous_end);
    Some(())
}

/// Each that is not blank with its indentation, and without the space around it. `None` if a bracket lacks its partner.
fn logical_lines(code: &[u8]) -> Option<Vec<(usize, Range<usize>)>> {
    const NESTING: [i8; 256] = {
        let mut table = [0; 256];
        (table[b'(' as usize], table[b'[' as usize], table[b'{' as usize]) = (1, 1, 1);
        (table[b')' as usize], table[b']' as usize], table[b'}' as usize]) = (-1, -1, -1);
        table
    };
    let (mut lines, mut start, mut counted, mut depth) = (Vec::new(), 0, 0, 0);
    for end in memchr::memchr_iter(b'\n', code).chain([code.len()]) {
        let physical = &code[std::mem::replace(&mut counted, end)..end];
        depth += physical.iter().map(|byte| isize::from(NESTING[*byte as usize])).sum::<isize>();
        if depth < 0 {
            return None;
        } else if depth == 0 && !physical.ends_with(b"\\") {
            let line = code[start..end].trim_ascii_end();
            let indent = line.len() - line.trim_ascii_start().len();
            lines.extend((!line.is_empty()).then_some((indent, start + indent..start + line.len())));
            start = end + 1;
        }
    }
    (depth == 0).then_some(lines)
}

fn define(skim: &mut Skim, line: &[Token], start: usize, scope: &Scope) {
    let keyword = usize::from(skim.text(line.first()) == b"async");
    let kind = match skim.text(line.get(keyword)) {
        b"def" => Function,
        b"class" => Class,
        _ => return,
    };
    let Some(name) = line.get(keyword + 1).filter(|name| name.is_word()) else { return };
    let span = Span::of(line, 0).before(position_of(line, b":").map(|colon| &line[colon]));
    skim.declare(name.range(), kind, scope, Span { extent: start..span.extent.end, ..span });
}

fn assign(skim: &mut Skim, statement: &[Token], scope: &Scope, in_branch: bool) {
    let is_target =
        |at| mark_at(statement, at) == WORD && mark_at(statement, at + 1) == b'=' && mark_at(statement, at + 2) != b'=';
    let (targets, value, is_alias) = match statement {
        [first, Token { mark: WORD, .. }, Token { mark: b'=' | b'[', .. }, ..] if skim.text(Some(first)) == b"type" => {
            (&statement[1..2], &statement[..0], true)
        }
        [first @ Token { mark: WORD, .. }, Token { mark: b':', .. }, rest @ ..] => {
            if rest.is_empty()
                || matches!(skim.text(Some(first)), b"else" | b"try" | b"except" | b"finally" | b"lambda")
            {
                return;
            }
            let (annotation, value) = rest.split_at(position_of(rest, b"=").unwrap_or(rest.len()));
            (&statement[..1], value.get(1..).unwrap_or_default(), skim.text(annotation.last()).ends_with(b"TypeAlias"))
        }
        _ => {
            let (targets, value) = statement.split_at(2 * (0..).take_while(|pair| is_target(2 * pair)).count());
            (targets, value, false)
        }
    };
    let value = match value {
        [first, ..] if skim.text(Some(first)) == b"lambda" => Value::Lambda,
        _ if value
            .iter()
            .any(|token| token.mark == b',' || matches!(skim.text(Some(token)), b"if" | b"or" | b"and")) =>
        {
            Value::Other
        }
        [_, .., Token { mark: b'(' | b'[', .. }] => Value::Computed,
        [_, rest @ ..] if position_of(rest, b"|+-*/%&").is_some() => Value::Computed,
        _ => Value::Other,
    };
    for name in targets.iter().step_by(2).take(MAX_NAMES) {
        let written = skim.source.get(name.range()).unwrap_or_default();
        let kind = if is_alias { Some(Type) } else { kind_of_assigned(written, value, scope.is_none(), in_branch) };
        if let Some(kind) = kind {
            skim.declare(name.range(), kind, scope, Span::of(statement, 0));
        }
    }
}
