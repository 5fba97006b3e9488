//! Bash syntax to items.

use std::ops::Range;

use tree_sitter::Node;

use super::functions::Functions;
use super::tree::{self, Visitor, children, text_of};
use crate::item::Item;
use crate::paths::UNKNOWN;
use crate::variables::Variables;
use crate::word_list::listed;

const STATEMENT_LISTS: &str = "program compound_statement subshell do_group if_statement else_clause";
const MAX_BRACE_WORDS: usize = 32;
const MAX_BRACE_BYTES: usize = 512;

pub fn items(source: &str) -> Option<Vec<Item>> {
    let tree = tree::parse(source, &tree_sitter_bash::LANGUAGE.into())?;
    let mut reader = Reader { source, ..Reader::default() };
    tree::walk(&tree, &mut reader);
    Some(reader.functions.drop_unused(reader.items))
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    items: Vec<Item>,
    variables: Variables,
    /// The command that a following redirect or pipe belongs to, as an index into `items`.
    last: Option<usize>,
    /// `last` as it was outside each open substitution.
    outer_last: Vec<Option<usize>>,
    /// Literal text on its way through a pipe to the next command.
    piped: Option<String>,
    /// For each open pipeline, whether the subshell of one of its stages is open.
    in_stage: Vec<bool>,
    functions: Functions,
}

impl Visitor for Reader<'_> {
    fn enter(&mut self, node: Node) {
        match node.kind() {
            "subshell" | "command_substitution" | "process_substitution" => {
                self.outer_last.push(self.last);
                self.items.push(Item::Enter);
            }
            "redirected_statement" => self.last = None,
            "file_redirect" => self.file_redirect(node),
            "heredoc_redirect" => self.heredoc(node),
            "|" => self.piped = self.printed_text(),
            "pipeline" => self.begin_pipeline(node),
            "for_statement" => self.bind_loop_variable(node),
            "function_definition" => self.functions.begin(&self.items),
            _ => {}
        }
    }

    fn leave(&mut self, node: Node, parent_kind: &str) {
        match node.kind() {
            "subshell" | "command_substitution" | "process_substitution" => {
                self.last = self.outer_last.pop().flatten();
                self.items.push(Item::Leave);
            }
            "|" | "|&" if parent_kind == "pipeline" => {
                let was_open = self.in_stage.last_mut().is_some_and(|open| std::mem::replace(open, true));
                self.items.extend(was_open.then_some(Item::Leave).into_iter().chain([Item::Enter]));
            }
            "pipeline" => self.items.extend((self.in_stage.pop() == Some(true)).then_some(Item::Leave)),
            "variable_name" if parent_kind == "unset_command" => {
                self.items.push(Item::Export(format!("{}=", text_of(node, self.source))));
            }
            "declaration_command" if text_of(node, self.source).starts_with("export") => {
                let exported = self.assignments(node);
                self.items.extend(exported.into_iter().map(Item::Export));
            }
            "command" => self.command(node),
            "variable_assignment" if parent_kind != "command" => {
                let value = node.child_by_field_name("value").map(|value| self.word(value));
                self.variables.set(self.field(node, "name"), value.unwrap_or_default());
            }
            "function_definition" => self.functions.end(self.field(node, "name"), &self.items),
            _ => {}
        }
        let ends_a_statement = node.is_named() && listed(STATEMENT_LISTS, parent_kind);
        if ends_a_statement || listed("| |& ||", node.kind()) {
            self.items.push(Item::Regardless);
        }
    }
}

impl<'a> Reader<'a> {
    fn field(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| text_of(child, self.source))
    }

    /// Each stage runs in a subshell, so a `cd` in one moves no later command.
    fn begin_pipeline(&mut self, node: Node) {
        // The grammar takes all of `cd a && b 2>&1` for the first stage of `cd a && b 2>&1 | c`.
        let body = node.child(0).and_then(|first| first.child_by_field_name("body"));
        let is_one_stage = body.is_none_or(|body| body.kind() != "list");
        self.in_stage.push(is_one_stage);
        self.items.extend(is_one_stage.then_some(Item::Enter));
    }

    /// The `NAME=value` words that are part of `node`.
    fn assignments(&mut self, node: Node) -> Vec<String> {
        let assignments = children(node).into_iter().filter(|child| child.kind() == "variable_assignment");
        let word = |assignment: Node| {
            let value = assignment.child_by_field_name("value").map(|value| self.word(value));
            format!("{}={}", self.field(assignment, "name"), value.unwrap_or_default())
        };
        assignments.map(word).collect()
    }

    fn command(&mut self, node: Node) {
        let assigned = self.assignments(node);
        self.items.extend(assigned.into_iter().map(Item::Assign));
        let name = node.child_by_field_name("name").and_then(|name| name.child(0));
        let mut words = name.map(|name| self.words(name)).unwrap_or_default();
        words.extend(self.words_in_field(node, "argument"));
        let herestring = children(node).into_iter().find(|child| child.kind() == "herestring_redirect");
        let herestring = herestring.and_then(|redirect| children(redirect).pop()).map(|text| self.word(text));
        self.last = Some(self.items.len());
        self.items.push(Item::Run { words, stdin: herestring.or(self.piped.take()) });
    }

    fn file_redirect(&mut self, node: Node) {
        let operator = children(node).into_iter().find(|child| !child.is_named()).map_or("", |child| child.kind());
        let mut words = self.words_in_field(node, "destination").into_iter();
        if !operator.ends_with('-')
            && let Some(target) = words.next()
        {
            let is_descriptor = operator == ">&" && (target == UNKNOWN || target.parse::<u32>().is_ok());
            let is_process =
                node.child_by_field_name("destination").is_some_and(|to| to.kind() == "process_substitution");
            if operator.contains('>') && !is_descriptor && !is_process {
                self.items.push(Item::Redirect(target));
            }
        }
        // The grammar takes the arguments that follow a redirect for more destinations.
        match self.last.and_then(|at| self.items.get_mut(at)) {
            Some(Item::Run { words: earlier, .. }) => earlier.extend(words),
            _ => self.items.push(Item::Run { words: words.collect(), stdin: None }),
        }
    }

    fn heredoc(&mut self, node: Node) {
        let arguments = self.words_in_field(node, "argument");
        let body = children(node).into_iter().find(|child| child.kind() == "heredoc_body");
        if let Some(Item::Run { words, stdin }) = self.last.and_then(|at| self.items.get_mut(at)) {
            words.extend(arguments);
            *stdin = body.map(|body| text_of(body, self.source).into());
        }
    }

    fn printed_text(&mut self) -> Option<String> {
        let Item::Run { words, stdin } = self.items.get_mut(self.last.take()?)? else { return None };
        match words.split_first()? {
            (program, []) if program == "cat" => stdin.take(),
            (program, text) if program == "echo" => Some(text.join(" ")),
            _ => None,
        }
    }

    /// A loop over one word, usually a glob, is about that word.
    fn bind_loop_variable(&mut self, node: Node) {
        let value = <[String; 1]>::try_from(self.words_in_field(node, "value")).map_or(UNKNOWN.into(), |[only]| only);
        self.variables.set(self.field(node, "variable"), value);
    }

    fn words_in_field(&mut self, node: Node, field: &str) -> Vec<String> {
        node.children_by_field_name(field, &mut node.walk()).flat_map(|child| self.words(child)).collect()
    }

    /// The words that one argument expands to.
    fn words(&mut self, node: Node) -> Vec<String> {
        let word = self.word(node);
        match node.kind() {
            "simple_expansion" | "expansion" => word.split_whitespace().map(String::from).collect(),
            "concatenation" if word.len() <= MAX_BRACE_BYTES && word == text_of(node, self.source) => {
                expand_braces(word)
            }
            _ => vec![word],
        }
    }

    fn word(&mut self, node: Node) -> String {
        let mut word = String::new();
        for part in if node.kind() == "concatenation" { children(node) } else { vec![node] } {
            let text = text_of(part, self.source);
            match part.kind() {
                "string" => self.double_quoted(part, &mut word),
                "raw_string" => word.push_str(text.trim_matches('\'')),
                "ansi_c_string" => word.push_str(&text[1..].trim_matches('\'').replace("\\n", "\n")),
                "word" | "number" => unescape(text, |_| true, &mut word),
                _ if !part.is_named() => word.push_str(text),
                _ => word.push_str(self.expansion(part)),
            }
        }
        word
    }

    fn double_quoted(&mut self, node: Node, word: &mut String) {
        let source = self.source;
        let literal = |range: Range<usize>, word: &mut String| {
            unescape(source.get(range).unwrap_or_default(), |c| matches!(c, '"' | '\\' | '$' | '`'), word);
        };
        let mut at = node.start_byte() + 1;
        for part in children(node).into_iter().filter(|part| part.is_named() && part.kind() != "string_content") {
            // The grammar counts the blanks before an expansion as part of it.
            let text = text_of(part, source);
            literal(at..part.start_byte() + text.len() - text.trim_start().len(), word);
            word.push_str(self.expansion(part));
            at = part.end_byte();
        }
        literal(at..node.end_byte().saturating_sub(1), word);
    }

    fn expansion(&mut self, node: Node) -> &str {
        let text = text_of(node, self.source).trim_start();
        match node.kind() {
            "simple_expansion" | "expansion" if text.len() < 128 => {
                self.variables.get(text.trim_matches(['$', '{', '}']))
            }
            "command_substitution" if text == "$(pwd)" => ".",
            "command_substitution" => printed_heredoc(text).unwrap_or(UNKNOWN),
            _ => UNKNOWN,
        }
    }
}

/// The text of `$(cat <<'EOF' … EOF)`, which is how agents give a commit its message.
fn printed_heredoc(substitution: &str) -> Option<&str> {
    let (opening, rest) = substitution.strip_prefix("$(cat <<")?.strip_suffix(')')?.split_once('\n')?;
    let marker = opening.trim().trim_matches(['\'', '"']);
    let body = rest.trim_end().strip_suffix(marker)?.strip_suffix('\n')?;
    (marker != opening.trim() || !body.contains(['$', '`'])).then_some(body)
}

fn unescape(text: &str, can_be_escaped: impl Fn(char) -> bool, out: &mut String) {
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next() } else { None } {
            Some('\n') => {}
            Some(escaped) if can_be_escaped(escaped) => out.push(escaped),
            Some(other) => out.extend([c, other]),
            None => out.push(c),
        }
    }
}

/// `a.{js,ts}` is `a.js` and `a.ts`.
fn expand_braces(word: String) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![word]);
    while let Some(word) = open.pop() {
        let group = word.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        match group {
            Some(((before, list), after))
                if list.contains(',') && done.len() + open.len() + list.split(',').count() <= MAX_BRACE_WORDS =>
            {
                open.extend(list.rsplit(',').map(|choice| format!("{before}{choice}{after}")));
            }
            _ => done.push(word),
        }
    }
    done
}
