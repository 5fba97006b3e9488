//! Splits a command line by its quotes and operators alone, in one pass.
//!
//! It reads `cmd.exe` lines, the arguments of a PowerShell command, and any text that its grammar rejects.

use std::ops::Range;

use crate::command::Dialect;
use crate::item::Item;
use crate::paths::UNKNOWN;
use crate::variables::Variables;
use crate::word_list::listed;

/// Words that may stand before a command without being one.
const KEYWORDS: &str = "if then elif else do while until ! { } fi done esac try finally call";

#[derive(Debug, PartialEq)]
pub enum Token {
    Word(String),
    /// The next word is a file to write.
    Output,
    /// The next word is a file to read.
    Input,
    /// One command ends.
    Break,
    /// One command ends, and the next runs only if it succeeds.
    And,
    Open,
    Close,
}

pub fn items(text: &str, dialect: Dialect) -> Vec<Item> {
    let mut items = Vec::new();
    let mut tokens = tokens(text, dialect, &mut Variables::default()).into_iter();
    let mut words: Vec<String> = Vec::new();
    let mut assigned = Vec::new();
    loop {
        match tokens.next() {
            Some(Token::Word(word)) if words.is_empty() && listed(KEYWORDS, &word) => {}
            Some(Token::Word(word)) if words.is_empty() && is_assignment(&word) => assigned.push(Item::Assign(word)),
            // What PowerShell assigns is a command of its own.
            Some(Token::Word(word)) if word == "=" && words == [UNKNOWN] => words.clear(),
            Some(Token::Word(word)) => words.push(word),
            Some(Token::Input) => drop(tokens.next()),
            Some(Token::Output) => {
                let is_comparison = words.first().is_some_and(|first| first == "[[");
                if let (Some(Token::Word(target)), false) = (tokens.next(), is_comparison) {
                    items.push(Item::Redirect(target));
                }
            }
            end => {
                let assigned = std::mem::take(&mut assigned);
                if !words.is_empty() {
                    items.extend(assigned);
                    items.push(Item::Run { words: std::mem::take(&mut words), stdin: None });
                }
                match end {
                    None => return items,
                    Some(Token::Break) => items.push(Item::Regardless),
                    Some(Token::Open) if dialect == Dialect::Bash => items.push(Item::Enter),
                    Some(Token::Close) if dialect == Dialect::Bash => items.push(Item::Leave),
                    _ => {}
                }
            }
        }
    }
}

/// The operators that end a command or open or close a group, each with its place. That of a line break takes in the
/// heredocs that follow it.
pub fn operators(text: &str, dialect: Dialect) -> Vec<(Range<usize>, Token)> {
    let variables = &mut Variables::default();
    let mut lexer = Lexer { rest: text, dialect, variables, tokens: Vec::new(), word: None, heredocs: Vec::new() };
    let mut operators = Vec::new();
    while let Some(c) = lexer.next() {
        let start = text.len() - lexer.rest.len() - c.len_utf8();
        lexer.unquoted(c);
        if let Some(token @ (Token::Break | Token::And | Token::Open | Token::Close)) = lexer.tokens.pop() {
            operators.push((start..text.len() - lexer.rest.len(), token));
        }
        lexer.tokens.clear();
    }
    operators
}

pub fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

pub fn tokens(text: &str, dialect: Dialect, variables: &mut Variables) -> Vec<Token> {
    let mut lexer = Lexer { rest: text, dialect, variables, tokens: Vec::new(), word: None, heredocs: Vec::new() };
    while let Some(c) = lexer.next() {
        lexer.unquoted(c);
    }
    lexer.end_word();
    lexer.tokens
}

struct Lexer<'a> {
    rest: &'a str,
    dialect: Dialect,
    variables: &'a mut Variables,
    tokens: Vec<Token>,
    word: Option<String>,
    /// The closing lines of the heredocs that start after this line.
    heredocs: Vec<String>,
}

impl<'a> Lexer<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text up to `end`, which is consumed too.
    fn take_through(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        self.tokens.extend(self.word.take().map(Token::Word));
    }

    fn emit(&mut self, token: Token) {
        self.end_word();
        self.tokens.push(token);
    }

    fn escape(&self) -> char {
        match self.dialect {
            Dialect::Bash => '\\',
            Dialect::PowerShell => '`',
            Dialect::Cmd => '^',
        }
    }

    fn unquoted(&mut self, c: char) {
        use Dialect::*;
        match (c, self.dialect) {
            _ if c == self.escape() => {
                if let Some(escaped) = self.next().filter(|&c| c != '\n') {
                    self.word().push(escaped);
                }
            }
            ('\n', _) => {
                self.emit(Token::Break);
                for closing in std::mem::take(&mut self.heredocs) {
                    while !self.rest.is_empty() && self.take_through("\n").trim() != closing {}
                }
            }
            (' ' | '\t', _) | (',', PowerShell) => self.end_word(),
            ('#', Bash | PowerShell) if self.word.is_none() => drop(self.take_while(|c| c != '\n')),
            ('<', PowerShell) if self.eat("#") => drop(self.take_through("#>")),
            ('@', PowerShell) if self.rest.starts_with("'\n") || self.rest.starts_with("\"\n") => {
                let text = self.take_through(if self.rest.starts_with('"') { "\n\"@" } else { "\n'@" });
                self.word().push_str(text.get(2..).unwrap_or_default());
            }
            ('\'', Bash | PowerShell) => {
                let text = self.take_through("'");
                self.word().push_str(text);
            }
            ('"', _) => self.double_quoted(),
            ('$', Bash | PowerShell) => self.variable(),
            ('<', Bash) if self.eat("<<") => self.emit(Token::Input),
            ('<', Bash) if self.eat("<") => {
                self.take_while(|c| matches!(c, '-' | ' '));
                let closing = self.take_while(|c| !c.is_whitespace() && !";|&<>)".contains(c));
                self.heredocs.push(closing.replace(['\'', '"', '\\'], ""));
            }
            ('<' | '>', _) if self.rest.starts_with('(') => self.end_word(),
            ('<', _) => self.emit(Token::Input),
            ('>', _) => self.output(),
            ('&', Bash) if self.rest.starts_with('>') => self.end_word(),
            ('&', _) if self.eat("&") => self.emit(Token::And),
            (';' | '|' | '&' | '`', _) => self.emit(Token::Break),
            ('(', _) | ('{', PowerShell) => self.emit(Token::Open),
            (')', _) | ('}', PowerShell) => self.emit(Token::Close),
            _ => self.word().push(c),
        }
    }

    fn output(&mut self) {
        self.word.take_if(|stream| stream == "*" || stream.parse::<u8>().is_ok());
        self.take_while(|c| c == '>' || c == '|');
        if self.eat("&") && !self.take_while(|c| c.is_ascii_digit() || c == '-').is_empty() {
            return self.end_word();
        }
        self.emit(Token::Output);
    }

    fn double_quoted(&mut self) {
        self.word();
        while let Some(c) = self.next().filter(|&c| c != '"') {
            match c {
                _ if self.dialect == Dialect::Cmd => self.word().push(c),
                '$' => self.variable(),
                _ if c == self.escape() => {
                    let escaped = self.next();
                    self.word().extend(escaped);
                }
                _ => self.word().push(c),
            }
        }
    }

    fn variable(&mut self) {
        let in_powershell = self.dialect == Dialect::PowerShell;
        let name = match self.eat("{") {
            true => self.take_through("}"),
            false => self.take_while(|c| c.is_ascii_alphanumeric() || c == '_' || (c == ':' && in_powershell)),
        };
        let value = self.variables.get(&if in_powershell { name.to_ascii_lowercase() } else { name.into() });
        self.word.get_or_insert_default().push_str(value);
    }
}
