//! Finds declarations by a [`table`] of patterns, in languages whose grammars are too heavy to ship.
//!
//! Strings and comments are masked, the code is cut into [`statements`], and the start of each is compared with the
//! language's rules. A statement's body is then read in the same way.

mod statements;
mod table;

use std::ops::Range;

use regex::bytes::Captures;
use statements::Statements;
use table::{Reach, Rule, Syntax};

use super::language::Language;
use super::lexical::{is_word, mask};
use super::outline::{Found, Parsed, container_name};
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

/// Each level reads its lines again, so this keeps the time linear.
const MAX_DEPTH: usize = 16;
/// How much of a statement is compared with the rules.
const MAX_HEAD_BYTES: usize = 600;

/// `None` for a language that has a parser.
pub fn parse(language: Language, text: &str) -> Option<Parsed> {
    let syntax = Syntax::of(language)?;
    let code = mask(language, text);
    let statements = Statements::new(language, syntax, &code);
    let mut finder = Finder { language, syntax, text, code: &code, statements: &statements, found: Vec::new() };
    finder.read(0..statements.line_count(), Scope { is_direct: true, ..Scope::default() });
    Some(Parsed { found: finder.found, intact: true })
}

#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    container: Option<&'a str>,
    /// Functions declared here are methods.
    is_type: bool,
    /// At the top of the file, or directly in the body of a type or module.
    is_direct: bool,
    in_function: bool,
    depth: usize,
}

struct Finder<'a> {
    language: Language,
    syntax: &'static Syntax,
    text: &'a str,
    code: &'a [u8],
    statements: &'a Statements<'a>,
    found: Vec<Found>,
}

/// The rule that a statement fits, and what it names.
struct Head {
    rule: &'static Rule,
    name: Range<usize>,
    owner: Option<Range<usize>>,
}

impl<'a> Finder<'a> {
    fn read(&mut self, mut lines: Range<usize>, scope: Scope<'a>) {
        let (mut attributes_start, mut previous) = (None, None);
        while !lines.is_empty() && scope.depth < MAX_DEPTH {
            let statement = self.statements.first_in(lines.clone());
            lines.start = statement.end;
            let bytes = self.statements.bytes(statement.clone());
            let Some(head) = self.head(&bytes, scope) else {
                let is_attribute = self.syntax.attributes.iter().any(|it| self.has_mark(bytes.start, it));
                attributes_start = if is_attribute { attributes_start.or(Some(bytes.start)) } else { None };
                previous = None;
                let inner = Scope { is_direct: false, depth: scope.depth + 1, ..scope };
                self.read(statement.start + 1..statement.end, inner);
                continue;
            };
            let is_brief_value = matches!(head.rule.kind, Some(Constant | Type)) && statement.len() == 1;
            let signature =
                bytes.start..if is_brief_value { bytes.end } else { self.body_start(&bytes, head.name.end) };
            let body = self.statements.after(signature.end, statement);
            let start = attributes_start.take();
            previous = match previous.filter(|earlier| start.is_none() && self.is_clause_of(&head, *earlier)) {
                Some(earlier) => {
                    self.found[earlier].extent.end = bytes.end;
                    Some(earlier)
                }
                None => self.push(&head, start.unwrap_or(bytes.start)..bytes.end, signature, scope),
            };
            self.read(body, self.inside(&head, scope));
        }
    }

    fn head(&self, statement: &Range<usize>, scope: Scope) -> Option<Head> {
        let start = &self.code[statement.start..statement.end.min(statement.start + MAX_HEAD_BYTES)];
        let place = |captures: &Captures, group: &str| {
            captures.name(group).map(|it| statement.start + it.start()..statement.start + it.end())
        };
        for rule in &self.syntax.rules {
            let applies = match rule.reach {
                Reach::Anywhere => true,
                Reach::OutsideFunctions => !scope.in_function,
                Reach::Direct => scope.is_direct,
            };
            if !applies || !rule.pattern.is_match(start) {
                continue;
            }
            let captures = rule.pattern.captures(start)?;
            let name = place(&captures, "name").or_else(|| place(&captures, "quoted"))?;
            if !self.syntax.not_names.contains(&self.text.get(name.clone())?) {
                return Some(Head { rule, name, owner: place(&captures, "owner") });
            }
        }
        None
    }

    /// The first mark of a body after the name, outside brackets. Without one, the whole statement is its signature.
    fn body_start(&self, statement: &Range<usize>, name_end: usize) -> usize {
        let mut depth = 0_usize;
        for at in name_end..statement.end {
            if depth == 0 && self.syntax.body_marks.iter().any(|mark| self.has_mark(at, mark)) {
                return at;
            }
            match self.code[at] {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        statement.end
    }

    /// Whether `mark` stands at `at`, in any letter case and not as a part of a longer word.
    fn has_mark(&self, at: usize, mark: &str) -> bool {
        let (mark, end) = (mark.as_bytes(), at + mark.len());
        let joins = |own: u8, neighbour: Option<&u8>| is_word(own) && neighbour.is_some_and(|byte| is_word(*byte));
        self.code.get(at..end).is_some_and(|text| text.eq_ignore_ascii_case(mark))
            && !joins(mark[0], self.code[..at].last())
            && !joins(mark[mark.len() - 1], self.code.get(end))
    }

    /// Haskell and Elixir write one function as several statements.
    fn is_clause_of(&self, head: &Head, earlier: usize) -> bool {
        let earlier = &self.found[earlier];
        matches!(self.language, Language::Haskell | Language::Elixir)
            && matches!(earlier.kind, Function | Method | Macro)
            && self.code[earlier.name.clone()] == self.code[head.name.clone()]
    }

    /// Its position in `found`, if it declares something.
    fn push(&mut self, head: &Head, extent: Range<usize>, signature: Range<usize>, scope: Scope) -> Option<usize> {
        let kind = head.rule.kind?;
        let kind = if kind == Function && scope.is_type { Method } else { kind };
        let owner = head.owner.clone().and_then(|owner| self.text.get(owner));
        let container = owner.or(scope.container).and_then(container_name);
        self.found.push(Found { name: head.name.clone(), container, kind, extent, signature });
        Some(self.found.len() - 1)
    }

    fn inside(&self, head: &Head, outer: Scope) -> Scope<'a> {
        let is = |kinds: &[SymbolKind]| head.rule.kind.is_some_and(|kind| kinds.contains(&kind));
        let is_function = is(&[Function, Method, Macro]);
        // What follows the `=` of a Haskell type is its constructors and fields.
        let has_members = !(is_function || is(&[Constant]) || self.language == Language::Haskell && is(&[Class, Type]));
        Scope {
            container: self.text.get(head.name.clone()),
            is_type: !is_function && !is(&[Module]),
            is_direct: has_members,
            in_function: outer.in_function || is_function,
            depth: outer.depth + 1,
        }
    }
}
