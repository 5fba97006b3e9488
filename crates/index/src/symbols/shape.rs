//! Hashes of code that leave out how it is laid out: comments, white space, quote marks and needless punctuation.
//!
//! These hashes are stored and shared. Changing what goes into them flags every anchor that was reformatted since.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::time::Instant;

use ruff_python_ast::comparable::ComparableStmt;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{Expr, PySourceType, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;
use throughline_base::text::one_line;
use tree_sitter::{Node, Tree};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::declarations::declarations;
use super::language::Language;
use super::language::Language::*;
use super::lexical::{Scanner, Token};
use super::{component, limits, walk};

/// A declaration with its decorators and without its doc comment.
pub struct Shaped {
    pub name: String,
    pub container: Option<String>,
    pub extent: Range<usize>,
    /// `None` if it could not be parsed.
    pub shape: Option<u64>,
}

/// The shape of all of `source`, and its declarations in order. It needs [`super::STACK_BYTES`].
pub fn shapes(language: Language, source: &str) -> (Option<u64>, Vec<Shaped>) {
    let is_component = language == Component;
    let (language, code) = component::code_of(language, source);
    let source = &*code;
    let (mut found, _) = declarations(language, source, limits::time_allowance(source));
    found.sort_by_key(|found| found.name.start);
    let extents: Vec<Range<usize>> = found.iter().map(|found| found.extent.clone()).collect();
    let (whole, parts) = match language {
        Python => python_shapes(source, &extents),
        // Anchors to whole files in these languages are stored with a hash of their lines, and must go on matching.
        _ if language.has_patterns() => {
            (None, extents.iter().map(|extent| Some(lexical_shape(language, source.get(extent.clone())?))).collect())
        }
        _ => {
            let tokens = Tokens::read(language, source);
            (tokens.shape(&(0..source.len())), extents.iter().map(|extent| tokens.shape(extent)).collect())
        }
    };
    let shaped = found.into_iter().zip(parts).filter_map(|(found, shape)| {
        source.get(found.extent.clone())?;
        Some(Shaped { name: source.get(found.name)?.into(), container: found.container, extent: found.extent, shape })
    });
    // A component is more than its scripts.
    (whole.filter(|_| !is_component), shaped.collect())
}

/// The hash of the tokens, for a language without a parser. Where indentation has a meaning, it counts too.
fn lexical_shape(language: Language, text: &str) -> u64 {
    let (mut scanner, mut hasher) = (Scanner::new(language, text), Xxh3::new());
    let (mut at, mut new_line) = (0, None);
    while at < text.len() {
        let (token, end) = scanner.token_at(at);
        let piece = &text.as_bytes()[at..end];
        if piece == b"\n" && matches!(language, Haskell | Scala) {
            new_line = Some(end);
        } else if token != Token::Comment && !piece.trim_ascii().is_empty() {
            hasher.update(new_line.take().map_or(0, |start| at - start).to_string().as_bytes());
            hasher.update(&xxh3_64(piece).to_le_bytes());
        }
        at = end;
    }
    hasher.digest()
}

fn python_shapes(source: &str, extents: &[Range<usize>]) -> (Option<u64>, Vec<Option<u64>>) {
    let mut statements = Statements(extents.iter().map(|extent| (extent.clone(), None)).collect());
    let whole = limits::fits_ruff(source).then(|| {
        let parsed = ruff_python_parser::parse_unchecked_source(source, PySourceType::Python);
        let errors: Vec<usize> = parsed.errors().iter().map(|error| error.location.start().into()).collect();
        let mut body = parsed.into_suite();
        Docstrings.visit_body(&mut body);
        // The tree lacks what the parser skipped.
        statements.0.retain(|extent, _| !errors.iter().any(|at| (extent.start..=extent.end).contains(at)));
        statements.visit_body(&body);
        errors.is_empty().then(|| hash_of(body.iter().map(ComparableStmt::from).collect::<Vec<_>>()))
    });
    (whole.flatten(), extents.iter().map(|extent| *statements.0.get(extent)?).collect())
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Evens out the white space of docstrings, which formatters change. Their words are part of the program.
struct Docstrings;

impl Transformer for Docstrings {
    fn visit_body(&self, body: &mut [Stmt]) {
        if let Some(Stmt::Expr(statement)) = body.first_mut()
            && let Expr::StringLiteral(docstring) = &mut *statement.value
        {
            docstring.value.iter_mut().for_each(|part| part.value = one_line(&part.value).into());
        }
        transformer::walk_body(self, body);
    }
}

/// Fills in the shapes of the statements at these ranges.
struct Statements(FxHashMap<Range<usize>, Option<u64>>);

impl<'a> StatementVisitor<'a> for Statements {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Some(shape) = self.0.get_mut(&Range::<usize>::from(statement.range())) {
            *shape = Some(hash_of(ComparableStmt::from(statement)));
        }
        statement_visitor::walk_stmt(self, statement);
    }
}

const OPEN: u64 = 1;
const CLOSE: u64 = 2;

/// A syntax tree written out: the hash of each token, and a mark where each node opens and closes.
struct Tokens<'a> {
    language: Language,
    source: &'a str,
    stream: Vec<u64>,
    /// Each token's place in the source and in `stream`.
    places: Vec<(Range<usize>, usize)>,
    /// How much of the source is accounted for.
    read: usize,
}

#[derive(Clone, Copy)]
struct Parent<'tree> {
    kind: &'tree str,
    /// It only puts brackets round one thing, and the tree's own nesting says the same.
    is_wrapper: bool,
}

impl<'a> Tokens<'a> {
    fn read(language: Language, source: &'a str) -> Tokens<'a> {
        let mut tokens = Tokens { language, source, stream: Vec::new(), places: Vec::new(), read: 0 };
        if let Some(tree) = walk::tree(language, source, Instant::now() + limits::time_allowance(source)) {
            tokens.add_tree(&tree);
            tokens.add_gap(source.len());
        }
        tokens
    }

    fn add_tree(&mut self, tree: &Tree) {
        let (mut cursor, mut parents) = (tree.walk(), Vec::<Parent>::new());
        loop {
            let (node, parent) = (cursor.node(), parents.last().copied());
            if !is_atom(node) && cursor.goto_first_child() {
                let is_wrapper = is_wrapper(node, parent);
                self.stream.extend((!is_wrapper).then_some(OPEN));
                parents.push(Parent { kind: node.kind(), is_wrapper });
                continue;
            }
            self.add_leaf(node, parent.unwrap_or(Parent { kind: "", is_wrapper: false }));
            while !cursor.goto_next_sibling() {
                let Some(parent) = parents.pop().filter(|_| cursor.goto_parent()) else { return };
                self.stream.extend((!parent.is_wrapper).then_some(CLOSE));
            }
        }
    }

    fn add_leaf(&mut self, node: Node, parent: Parent) {
        self.add_gap(node.start_byte());
        let range = node.start_byte()..node.end_byte().min(self.source.len());
        let Some(text) = self.source.get(range.clone()) else { return };
        self.read = self.read.max(range.end);
        let is_script = self.language.is_script();
        let is_layout = match text {
            _ if node.is_named() => node.kind().contains("comment"),
            "(" | ")" => parent.is_wrapper,
            "," if matches!(parent.kind, "object_type" | "interface_body") => true,
            ";" => {
                (is_script || matches!(self.language, Go | Kotlin | Swift | Ruby | Shell))
                    && !parent.kind.contains("for_")
            }
            _ => false,
        };
        if !node.is_named() && matches!(text, ")" | "]" | "}" | ">") {
            self.drop_trailing_comma();
        }
        match node.kind() {
            _ if is_layout || text.trim().is_empty() => {}
            "string" if is_script && node.is_named() && text.len() >= 2 => {
                let inside = text.get(1..text.len() - 1).unwrap_or(text);
                self.add(range, &format!("\"{}", inside.replace("\\'", "'").replace("\\\"", "\"")));
            }
            "jsx_text" | "preproc_arg" => self.add(range, &one_line(text)),
            _ => self.add(range, text),
        }
    }

    fn drop_trailing_comma(&mut self) {
        let text = |(place, _): &(Range<usize>, usize)| &self.source[place.clone()];
        // `[,]` is an array with a hole.
        if let [.., before, last] = &self.places[..]
            && text(last) == ","
            && text(before) != "["
        {
            self.stream.remove(last.1);
            self.places.pop();
        }
    }

    /// Some grammars keep tokens out of the tree.
    fn add_gap(&mut self, end: usize) {
        let is_blank = |c: char| c.is_whitespace() || c == '\\' || c == ';';
        let gap = self.source.get(self.read..end).unwrap_or_default();
        let (text, start) = (gap.trim_matches(is_blank), end - gap.trim_start_matches(is_blank).len());
        if !text.is_empty() {
            self.add(start..start + text.len(), text);
        }
    }

    fn add(&mut self, range: Range<usize>, text: &str) {
        self.places.push((range, self.stream.len()));
        self.stream.push(xxh3_64(text.as_bytes()));
    }

    /// From its first token to its last, so that the nodes around it do not count.
    fn shape(&self, extent: &Range<usize>) -> Option<u64> {
        let first = self.places.partition_point(|(place, _)| place.end <= extent.start);
        let inside = self.places.get(first..self.places.partition_point(|(place, _)| place.start < extent.end))?;
        let mut hasher = Xxh3::new();
        self.stream[inside.first()?.1..=inside.last()?.1].iter().for_each(|item| hasher.update(&item.to_le_bytes()));
        Some(hasher.digest())
    }
}

/// White space counts inside a string, and nothing does inside a comment.
fn is_atom(node: Node) -> bool {
    let kind = node.kind();
    kind.contains("comment")
        || kind.contains("heredoc_body")
        || (kind.contains("string") && kind != "concatenated_string")
}

fn is_wrapper(node: Node, parent: Option<Parent>) -> bool {
    match node.kind() {
        "parenthesized_expression" | "parenthesized_type" => true,
        // `(x) => x` is `x => x`.
        "formal_parameters" => {
            parent.is_some_and(|parent| parent.kind == "arrow_function")
                && node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).count() == 1
        }
        "required_parameter" => parent.is_some_and(|parent| parent.is_wrapper),
        _ => false,
    }
}
