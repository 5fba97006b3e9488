//! PowerShell syntax to items. The grammar finds the commands; the lexer splits their arguments, since the grammar
//! cuts an argument such as `HEAD:main` or `$dir\file` into pieces.

use tree_sitter::Node;

use super::functions::Functions;
use super::lexer::{self, Token};
use super::tree::{self, Visitor, text_of};
use crate::command::Dialect;
use crate::item::Item;
use crate::paths::UNKNOWN;
use crate::variables::Variables;

/// The text of a command includes the commands inside it, so each level is one more pass over them.
const MAX_NESTING: usize = 12;
const MAX_LITERAL_BYTES: usize = 1024;

pub fn items(source: &str) -> Option<Vec<Item>> {
    let tree = tree::parse(source, &tree_sitter_powershell::LANGUAGE.into())?;
    let mut reader = Reader { source, ..Reader::default() };
    tree::walk(&tree, &mut reader);
    (!reader.too_deep).then(|| reader.functions.drop_unused(reader.items))
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    items: Vec<Item>,
    variables: Variables,
    functions: Functions,
    nesting: usize,
    too_deep: bool,
}

fn is_read_as_text(node: Node) -> bool {
    matches!(node.kind(), "command" | "redirections" | "invokation_expression")
}

impl Visitor for Reader<'_> {
    fn enter(&mut self, node: Node) {
        self.nesting += usize::from(is_read_as_text(node));
        self.too_deep |= self.nesting > MAX_NESTING;
        if node.kind() == "function_statement" {
            self.functions.begin(&self.items);
        }
    }

    fn leave(&mut self, node: Node, _parent_kind: &str) {
        self.nesting -= usize::from(is_read_as_text(node));
        let text = text_of(node, self.source);
        match node.kind() {
            _ if self.too_deep => {}
            "command" | "redirections" => self.command(text),
            // A static method reads as a command: `[IO.File]::Delete('a')` is `[IO.File]::Delete a`.
            "invokation_expression" if text.starts_with('[') => self.command(&text.replacen('(', " ", 1)),
            "function_statement" => {
                let name = node.named_child(0).map_or("", |name| text_of(name, self.source));
                self.functions.end(name, &self.items);
            }
            "assignment_expression" => self.assignment(text),
            _ => {}
        }
    }
}

impl Reader<'_> {
    fn command(&mut self, text: &str) {
        let mut words: Vec<String> = Vec::new();
        let mut depth = 0usize;
        let mut is_target = false;
        for token in lexer::tokens(text, Dialect::PowerShell, &mut self.variables) {
            let word = match token {
                Token::Open => {
                    depth += 1;
                    // `$(` and `@(` have left a word of their own.
                    if depth > 1 || words.last().is_some_and(|word| word.ends_with(UNKNOWN) || word == "@") {
                        continue;
                    }
                    UNKNOWN.into()
                }
                Token::Word(word) if depth == 0 => word,
                other => {
                    is_target |= other == Token::Output && depth == 0;
                    depth = depth.saturating_sub(usize::from(other == Token::Close));
                    continue;
                }
            };
            match std::mem::take(&mut is_target) {
                true => self.items.push(Item::Redirect(word)),
                false => words.push(if word.starts_with('@') && !word.contains('/') { UNKNOWN.into() } else { word }),
            }
        }
        self.items.push(Item::Run { words, stdin: None });
    }

    fn assignment(&mut self, text: &str) {
        let Some((name, value)) = text.strip_prefix('$').and_then(|text| text.split_once('=')) else { return };
        if let Some(name) = name.to_ascii_lowercase().strip_prefix("env:").filter(|_| text.len() <= MAX_LITERAL_BYTES) {
            let value = value.trim().trim_matches(['\'', '"', '$']);
            self.items.push(Item::Export(format!("{}={value}", name.trim())));
        }
        let is_literal = value.len() <= MAX_LITERAL_BYTES && value.trim_start().starts_with(['\'', '"']);
        let tokens =
            if is_literal { lexer::tokens(value.trim(), Dialect::PowerShell, &mut self.variables) } else { vec![] };
        let value = match <[Token; 1]>::try_from(tokens) {
            Ok([Token::Word(word)]) => word,
            _ => UNKNOWN.into(),
        };
        if name.len() <= MAX_LITERAL_BYTES && !name.trim().eq_ignore_ascii_case("null") {
            self.variables.set(&name.trim().to_ascii_lowercase(), value);
        }
    }
}
