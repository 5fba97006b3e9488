//! Cuts a command line into its commands as they were typed, for showing some of them again.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use crate::command::Dialect;
use crate::lexer::{self, Token};
use crate::variables::Variables;

#[derive(Debug, PartialEq)]
pub struct Segment<'a> {
    /// From the start of its pipeline to its own end. The body of a heredoc is not part of it.
    pub text: &'a str,
    /// With its assignments, and without its redirects and substitutions.
    pub words: Vec<String>,
}

pub fn segments(text: &str, dialect: Dialect) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let (mut pipeline, mut start, mut substitutions) = (0, 0, 0usize);
    let whole = (text.len()..text.len(), Token::Break);
    for (operator, token) in lexer::operators(text, dialect).into_iter().chain([whole]) {
        if token == Token::Open && (substitutions > 0 || text[..operator.start].ends_with('$')) {
            substitutions += 1;
        } else if substitutions > 0 {
            substitutions -= usize::from(token == Token::Close);
        } else {
            let words = words_of(&text[start..operator.start], dialect);
            let rest = &text[operator.start..];
            let is_piped = !words.is_empty() && rest.starts_with('|') && !rest.starts_with("||");
            if !words.is_empty() {
                segments.push(Segment { text: text[pipeline..operator.start].trim(), words });
            }
            start = operator.end;
            if !is_piped {
                pipeline = start;
            }
        }
    }
    segments
}

/// The words of each command in `text`.
pub fn word_lists(text: &str, dialect: Dialect) -> Vec<Vec<String>> {
    segments(text, dialect).into_iter().map(|segment| segment.words).collect()
}

fn words_of(command: &str, dialect: Dialect) -> Vec<String> {
    static POWERSHELL_ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\$env:(\w+) *= *"));
    let command = POWERSHELL_ASSIGNMENT.replace_all(command, "$1=");
    let mut tokens = lexer::tokens(&command, dialect, &mut Variables::default()).into_iter();
    let (mut words, mut depth) = (Vec::new(), 0usize);
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) if depth == 0 => words.push(word),
            Token::Input | Token::Output => drop(tokens.next()),
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_keeps_its_text_and_what_is_piped_into_it() {
        let line = "# try\nA=$(pwd | cat) make 'a; b' 2>&1 || (yes | x) && cat <<E >f\nrm 一\nE\nls";
        let found = segments(line, Dialect::Bash);
        let texts: Vec<&str> = found.iter().map(|segment| segment.text).collect();
        assert_eq!(texts, ["A=$(pwd | cat) make 'a; b' 2>&1", "yes", "yes | x", "cat <<E >f", "ls"]);
        assert_eq!(found[0].words, ["A=…", "make", "a; b"]);
    }
}
