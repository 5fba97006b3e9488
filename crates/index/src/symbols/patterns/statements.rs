//! Tells where a statement of masked code ends: by its brackets and its indentation, or by indentation alone in a file
//! whose brackets do not pair up.

use std::ops::Range;

use super::table::Syntax;
use crate::symbols::language::Language;
use crate::symbols::lexical::{first_word, indentation};

const TAB_WIDTH: usize = 4;

/// A line that holds code.
struct Line {
    /// Without the white space at its ends.
    bytes: Range<usize>,
    indent: usize,
    /// The last line on which a bracket that it opens is closed.
    reach: usize,
}

pub struct Statements<'a> {
    language: Language,
    syntax: &'a Syntax,
    code: &'a [u8],
    lines: Vec<Line>,
    is_balanced: bool,
}

impl<'a> Statements<'a> {
    pub fn new(language: Language, syntax: &'a Syntax, code: &'a [u8]) -> Statements<'a> {
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in code.split(|&byte| byte == b'\n') {
            let (margin, end) = (indentation(line), line.trim_ascii_end().len());
            if margin < end {
                let indent = line[..margin].iter().map(|&byte| if byte == b'\t' { TAB_WIDTH } else { 1 }).sum();
                lines.push(Line { bytes: start + margin..start + end, indent, reach: lines.len() });
            }
            start += line.len() + 1;
        }
        let mut statements = Statements { language, syntax, code, lines, is_balanced: false };
        statements.is_balanced = statements.pair_brackets();
        statements
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        self.lines[lines.start].bytes.start..self.lines[lines.end - 1].bytes.end
    }

    /// Those of `lines` that begin after the byte at `offset`.
    pub fn after(&self, offset: usize, lines: Range<usize>) -> Range<usize> {
        lines.start + self.lines[lines.clone()].partition_point(|line| line.bytes.start <= offset)..lines.end
    }

    /// The lines of the statement that `lines` begins with.
    pub fn first_in(&self, lines: Range<usize>) -> Range<usize> {
        let (first, mut reach, mut in_sql_block) = (lines.start, lines.start, false);
        for at in lines.clone() {
            if at > reach && !self.continues(first, at, in_sql_block) {
                return first..at;
            }
            if self.is_balanced {
                reach = reach.max(self.lines[at].reach);
            }
            if self.language == Language::Sql && at > first && self.lines[at].indent <= self.lines[first].indent {
                in_sql_block = self.starts_with(at, &["begin"]) || in_sql_block && !self.ends_sql_block(at);
            }
        }
        lines
    }

    /// Whether the line `at`, which no bracket holds, belongs to the statement that begins at `first`.
    fn continues(&self, first: usize, at: usize, in_sql_block: bool) -> bool {
        let (indent, first_indent) = (self.lines[at].indent, self.lines[first].indent);
        if indent > first_indent {
            return true;
        }
        if self.language == Language::Sql {
            // SQL is often not indented. Its statements end at a semicolon, or where the next one or a batch begins.
            let starts_anew = self.starts_with(at, &["create", "alter", "go", "delimiter"]) || self.text(at) == b"/";
            let is_open = in_sql_block || !self.text(at - 1).ends_with(b";");
            return !starts_anew && (is_open || self.starts_with(at, self.syntax.continuations));
        }
        let closes = b"})]".contains(&self.text(at)[0]) || self.starts_with(at, self.syntax.block_ends);
        indent == first_indent
            && (closes && !self.is_balanced
                || self.text(at)[0] == b'{'
                || self.starts_with(at, self.syntax.continuations))
    }

    fn ends_sql_block(&self, at: usize) -> bool {
        let closed = first_word(self.text(at).get("end ".len()..).unwrap_or_default());
        let inner = ["if", "loop", "while", "case", "repeat", "try"];
        self.starts_with(at, &["end"]) && !inner.iter().any(|word| closed.eq_ignore_ascii_case(word.as_bytes()))
    }

    fn text(&self, line: usize) -> &[u8] {
        &self.code[self.lines[line].bytes.clone()]
    }

    fn starts_with(&self, line: usize, words: &[&str]) -> bool {
        let first = first_word(self.text(line));
        let is_first = |word: &&str| match self.language {
            Language::Sql => first.eq_ignore_ascii_case(word.as_bytes()),
            _ => first == word.as_bytes(),
        };
        words.iter().any(is_first)
    }

    /// Sets each line's reach, and says whether every bracket and block is closed by its own kind.
    fn pair_brackets(&mut self) -> bool {
        /// Stands for a word such as `end` among the closing brackets.
        const WORD: u8 = 0;
        let mut open: Vec<(u8, usize)> = Vec::new();
        for line in 0..self.lines.len() {
            let Range { start: mut at, end } = self.lines[line].bytes;
            while at < end {
                let word = first_word(&self.code[at..end]);
                let closer = match self.code[at] {
                    byte @ (b')' | b']' | b'}') => Some(byte),
                    _ if self.is_keyword(at, word, self.syntax.block_ends) => Some(WORD),
                    _ => None,
                };
                match (self.code[at], closer) {
                    (b'(', _) => open.push((b')', line)),
                    (b'[', _) => open.push((b']', line)),
                    (b'{', _) => open.push((b'}', line)),
                    (_, Some(closer)) => match open.pop() {
                        Some((expected, opened_on)) if expected == closer => self.lines[opened_on].reach = line,
                        _ => return false,
                    },
                    _ if self.is_keyword(at, word, self.syntax.block_starts) => open.push((WORD, line)),
                    _ => {}
                }
                at += word.len().max(1);
            }
        }
        open.is_empty()
    }

    /// In Elixir, `do:`, `:do` and `range.end` are names.
    fn is_keyword(&self, at: usize, word: &[u8], keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.as_bytes() == word)
            && !matches!(self.code[..at].last(), Some(b'.' | b':' | b'@'))
            && !matches!(self.code.get(at + word.len()), Some(b':' | b'?'))
    }
}
