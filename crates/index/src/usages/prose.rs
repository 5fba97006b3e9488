//! Finds the parts of a source file that are not code: comments, and strings without the code interpolated in them.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memchr3;
use oxc_ast::ast::{JSXText, Program, RegExpLiteral, StringLiteral, TemplateElement};
use oxc_ast_visit::Visit;
use oxc_span::Span;
use regex::Regex;
use throughline_base::text::pattern;

use super::dialect::Dialect;
use crate::symbols::Language::*;
use crate::symbols::javascript::with_program;
use crate::symbols::lexical::{Scanner, Token, first_word, line_end};

const MAX_NESTED_STRINGS: usize = 16;

/// Ranges of bytes, in order.
pub struct Prose(Vec<Range<usize>>);

impl Prose {
    /// True at least as far as `until`. A script needs a parser, as JSX text and patterns look like code to a lexer.
    pub fn of(dialect: Dialect, text: &str, until: usize) -> Prose {
        let parsed =
            if dialect.language.is_script() { with_program(dialect.language, text, Prose::of_program) } else { None };
        parsed.unwrap_or_else(|| Prose::lexed(dialect, text, until))
    }

    pub fn lexed(dialect: Dialect, text: &str, until: usize) -> Prose {
        let scanner = Scanner::new(dialect.language, text);
        let mut lexer = Lexer { dialect, scanner, text: text.as_bytes(), depth: 0, prose: Vec::new() };
        let mut at = 0;
        while let Some(mark) = lexer.next_mark(at).filter(|mark| *mark < until) {
            at = lexer.token(mark);
        }
        Prose(lexer.prose)
    }

    /// In a component's markup: all but its expressions, its directives' values and the tags of other components.
    pub fn of_markup(text: &str) -> Prose {
        static CODE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?sx) <!--.*?--> | <style.*?</style>
                | ( </?[A-Z]\w* | \{(?:[^{}]|\{[^{}]*\})*\} | \s(?:[@:\#]|v-)[^\s=]*="[^"]*" )"#,
            )
        });
        let (mut prose, mut at) = (Vec::new(), 0);
        for code in CODE.captures_iter(text).filter_map(|found| found.get(1)) {
            prose.push(at..code.start());
            at = code.end();
        }
        prose.push(at..text.len());
        Prose(prose)
    }

    fn of_program(program: &Program) -> Prose {
        let mut prose = Prose(Vec::new());
        program.comments.iter().for_each(|comment| prose.add(comment.span));
        program.hashbang.iter().for_each(|line| prose.add(line.span));
        prose.visit_program(program);
        prose.0.sort_unstable_by_key(|range| range.start);
        prose
    }

    fn add(&mut self, span: Span) {
        self.0.push(span.start as usize..span.end as usize);
    }

    /// The comment or piece of a string that holds the byte `at`.
    pub fn around(&self, at: usize) -> Option<&Range<usize>> {
        self.0.get(self.0.partition_point(|range| range.end <= at)).filter(|range| range.start <= at)
    }
}

impl<'a> Visit<'a> for Prose {
    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        self.add(literal.span);
    }

    fn visit_template_element(&mut self, piece: &TemplateElement<'a>) {
        self.add(piece.span);
    }

    fn visit_reg_exp_literal(&mut self, pattern: &RegExpLiteral<'a>) {
        self.add(pattern.span);
    }

    fn visit_jsx_text(&mut self, text: &JSXText<'a>) {
        self.add(text.span);
    }
}

/// How a string lets code in.
#[derive(Clone, Copy)]
struct Interpolation {
    /// Each ends with the bracket whose partner closes the code.
    openers: &'static [&'static str],
    /// Whether `$name` is code too.
    has_variables: bool,
}

struct Lexer<'a> {
    dialect: Dialect,
    scanner: Scanner<'a>,
    text: &'a [u8],
    depth: usize,
    prose: Vec<Range<usize>>,
}

impl Lexer<'_> {
    /// The next byte that could begin a string or a comment.
    fn next_mark(&self, from: usize) -> Option<usize> {
        let rest = self.text.get(from..)?;
        let found = match self.dialect.language {
            Python if self.dialect.comment.is_none() => memchr3(b'#', b'"', b'\'', rest),
            _ => rest.iter().position(|byte| byte.is_ascii_punctuation() && *byte != b'_'),
        };
        found.map(|offset| from + offset)
    }

    /// Reads the token at `at`, and returns its end.
    fn token(&mut self, at: usize) -> usize {
        let (token, end) = match self.dialect.comment {
            Some(mark) if self.text[at..].starts_with(mark.as_bytes()) => (Token::Comment, line_end(self.text, at)),
            _ => self.scanner.token_at(at),
        };
        let end = end.min(self.text.len());
        match token {
            Token::Code => {}
            Token::Comment => self.prose.push(at..end),
            Token::String => return self.string(at, end),
        }
        end
    }

    fn string(&mut self, start: usize, mut end: usize) -> usize {
        let text = self.text;
        let Some(interpolation) = self.interpolation(start).filter(|_| self.depth < MAX_NESTED_STRINGS) else {
            self.prose.push(start..end);
            return end;
        };
        let (mut piece, mut at) = (start, start + 1);
        while at < end {
            let rest = &text[at..end];
            let opener = interpolation.openers.iter().find(|opener| rest.starts_with(opener.as_bytes()));
            if opener == Some(&"{") && rest.starts_with(b"{{") {
                at += 2;
            } else if let Some(opener) = opener {
                self.prose.push(piece..at + opener.len());
                let limit = line_end(text, end);
                at = self.interpolated(at + opener.len(), limit);
                piece = at;
                // What looked like the closing quote belonged to a string in the interpolated code.
                if at >= end {
                    end = closing_quote(text, text[start], at, limit.max(at));
                }
            } else if interpolation.has_variables && rest[0] == b'$' {
                self.prose.push(piece..at);
                at += 1 + first_word(&rest[1..]).len();
                piece = at;
            } else {
                at += if rest[0] == b'\\' { 2 } else { 1 };
            }
        }
        self.prose.push(piece..end);
        end
    }

    /// Reads code up to the bracket that closes it, and returns where that is.
    fn interpolated(&mut self, mut at: usize, limit: usize) -> usize {
        self.depth += 1;
        let mut brackets = 0;
        while at < limit {
            match self.text[at] {
                b'(' | b'[' | b'{' => brackets += 1,
                b')' | b']' | b'}' if brackets == 0 => break,
                b')' | b']' | b'}' => brackets -= 1,
                // The format specification of an f-string.
                b':' if brackets == 0 && self.dialect.language == Python => break,
                _ => {}
            }
            at = if self.text[at].is_ascii_punctuation() { self.token(at) } else { at + 1 };
        }
        self.depth -= 1;
        at
    }

    fn interpolation(&self, quote_at: usize) -> Option<Interpolation> {
        let before = &self.text[..quote_at];
        let prefix_length = before.iter().rev().take(3).take_while(|byte| b"fFrRtT$@".contains(byte)).count();
        let (before_prefix, prefix) = before.split_at(quote_at - prefix_length);
        let is_formatted = prefix.iter().any(|byte| b"fFtT".contains(byte))
            && !before_prefix.last().is_some_and(u8::is_ascii_alphanumeric);
        let (openers, has_variables): (&[&str], bool) = match (self.dialect.language, self.text[quote_at]) {
            (Python, _) if is_formatted => (&["{"], false),
            (CSharp, b'"') if prefix.contains(&b'$') => (&["{"], false),
            (JavaScript | TypeScript | Tsx, b'`') => (&["${"], false),
            (Kotlin, b'"') => (&["${"], true),
            (Dart, _) if !before.ends_with(b"r") => (&["${"], true),
            (Scala, b'"') if before.last().is_some_and(u8::is_ascii_alphabetic) => (&["${"], true),
            (Swift, b'"') => (&["\\("], false),
            (Ruby | Elixir, b'"' | b'<' | b'/') => (&["#{"], false),
            (Php, b'"' | b'<') => (&["{$"], true),
            (Shell, b'"' | b'<') => (&["$(", "${"], true),
            _ => return None,
        };
        Some(Interpolation { openers, has_variables })
    }
}

/// The end of the next `quote` that is not escaped, or else `limit`.
fn closing_quote(text: &[u8], quote: u8, mut at: usize, limit: usize) -> usize {
    while at < limit {
        if text[at] == quote {
            return at + 1;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    limit
}
