//! Parses with tree-sitter and collects the declarations in one pass of a cursor, without recursion.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::declaration::{self, Declaration, child};
use super::grammars::{Grammar, Role};
use super::language::Language;
use super::lexical::{blank, holds_rust_items, indentation, line_start, mask};
use super::limits;
use super::outline::{Found, Parsed, container_name};
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

const BODIES: &[&str] = &[
    "function_body",
    "class_body",
    "enum_class_body",
    "computed_property",
    "accessor_list",
    "arrow_expression_clause",
    "field_initializer_list",
    "constructor_delegation_call",
    "protocol_property_requirements",
    "getter",
    "block",
];
const DECORATORS: &[&str] = &["attribute_list", "attribute", "annotation", "marker_annotation", "decorator"];

pub fn parse(language: Language, text: &str, deadline: Instant) -> Parsed {
    let Some((grammar, tree)) = Grammar::of(language).zip(tree(language, text, deadline)) else {
        return Parsed::default();
    };
    // The Kotlin grammar takes a string that is never closed for the end of the file, and reports no error.
    let root = tree.root_node();
    let read = root.child(root.child_count().saturating_sub(1)).map_or(0, |last| last.end_byte());
    let intact = language != Language::Kotlin
        || text.get(read..).is_none_or(|rest| rest.trim_matches([' ', '\t', '\n', ';']).is_empty());
    let mut walk = Walk { language, grammar, text, scopes: Vec::new(), lead: None, found: Vec::new(), intact };
    let mut cursor = tree.walk();
    let mut depth = 0;
    loop {
        if (walk.visit(cursor.node(), depth) || depth == 0) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Parsed { found: walk.found, intact: walk.intact };
            }
            depth -= 1;
        }
    }
}

pub fn tree(language: Language, text: &str, deadline: Instant) -> Option<Tree> {
    let grammar = Grammar::of(language).filter(|_| limits::fits_tree_sitter(language, text))?;
    build_tree(grammar, &prepare(language, text), deadline)
}

/// What the grammar is given in place of `text`, with the same offsets.
fn prepare(language: Language, text: &str) -> Cow<'_, [u8]> {
    match language {
        Language::Rust if text.contains("! {") => Cow::Owned(unwrap_item_macros(text)),
        // This grammar indexes a table of the C library with whole code points.
        Language::Shell => text.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect(),
        // This grammar never returns from an annotation on an unfinished last line.
        Language::Kotlin if !text.ends_with('\n') => Cow::Owned([text.as_bytes(), b"\n"].concat()),
        _ => Cow::Borrowed(text.as_bytes()),
    }
}

/// Blanks the name and braces of calls such as `cfg_unix! { pub fn f() {} }`, whose contents are otherwise only tokens.
fn unwrap_item_macros(text: &str) -> Vec<u8> {
    let code = mask(Language::Rust, text);
    let mut unwrapped = text.as_bytes().to_vec();
    let mut calls: Vec<Option<usize>> = Vec::new();
    for at in memchr::memchr2_iter(b'{', b'}', &code) {
        if code[at] == b'{' {
            calls.push(holds_rust_items(&code, at).then(|| line_start(&code, at)));
            if let Some(&Some(start)) = calls.last() {
                blank(&mut unwrapped[start..=at]);
            }
        } else if calls.pop().flatten().is_some() {
            unwrapped[at] = b' ';
        }
    }
    unwrapped
}

fn build_tree(grammar: &Grammar, text: &[u8], deadline: Instant) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let mut check_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.parser_language).ok()?;
        let options = ParseOptions::new().progress_callback(&mut check_time);
        let tree = parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options));
        parser.reset();
        tree
    })
}

struct Scope {
    depth: usize,
    name: Range<usize>,
    kind: SymbolKind,
}

/// Where the next declaration begins, when that is before its own node.
#[derive(Clone, Copy)]
struct Lead {
    extent: usize,
    signature: Option<usize>,
    /// Where it no longer applies.
    end: usize,
}

struct Walk<'a> {
    language: Language,
    grammar: &'static Grammar,
    text: &'a str,
    scopes: Vec<Scope>,
    lead: Option<Lead>,
    found: Vec<Found>,
    intact: bool,
}

impl Walk<'_> {
    /// Returns whether to go into `node`.
    fn visit(&mut self, node: Node, depth: usize) -> bool {
        while self.scopes.pop_if(|scope| scope.depth >= depth).is_some() {}
        self.lead = self.lead.filter(|lead| node.start_byte() < lead.end);
        let role = self.grammar.role(node);
        let start = node.start_byte();
        let descend = match role {
            None => {
                if self.language == Language::Rust && !node.is_extra() {
                    self.lead = None;
                }
                // Stray words are a valid infix call in Kotlin, which takes in the start of the next declaration.
                let is_statement = node.kind().ends_with("_expression") || node.kind() == "assignment";
                self.intact &= !(self.language == Language::Kotlin && is_statement && self.runs_into_next(node));
                depth == 0
            }
            Some(Role::Holds) => true,
            Some(Role::Decorates) => {
                self.lead.get_or_insert(Lead { extent: start, signature: None, end: usize::MAX });
                false
            }
            Some(Role::Wraps) => {
                let is_group = self.language == Language::Go && child(node, &["(", "var_spec_list"]).is_some();
                if !is_group {
                    self.lead.get_or_insert(Lead {
                        extent: start,
                        signature: Some(signature_start(node)),
                        end: node.end_byte(),
                    });
                }
                true
            }
            Some(role) => self.declare(node, role, depth),
        };
        if node.has_error() && (node.is_error() || !descend && !self.is_self_contained(node)) {
            self.intact = false;
        }
        // A token that the parser had to invent may be hidden from the cursor.
        if descend && node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error()) {
            self.intact = false;
        }
        descend
    }

    fn declare(&mut self, node: Node, role: Role, depth: usize) -> bool {
        let enclosing = self.scopes.last().map(|scope| (scope.name.clone(), scope.kind));
        let mut declarations =
            declaration::read(self.language, self.text, node, role, enclosing.as_ref().map(|it| it.1));
        let lead = self.lead.take();
        // `typedef struct list { ... } list;` is one symbol, named on its first line.
        if let ([tag], Some(alias)) = (&declarations[..], self.found.last_mut())
            && alias.name.start >= node.end_byte()
            && self.text.get(alias.name.clone()) == self.text.get(tag.name.clone())
        {
            alias.name = tag.name.clone();
            declarations[0].kind = None;
        }
        let is_c = matches!(self.language, Language::C | Language::Cpp);
        let mut descend = is_c && node.kind() != "function_definition";
        for Declaration { name, kind, owner } in declarations {
            let is_member = owner.is_some()
                || enclosing.as_ref().is_some_and(|(_, kind)| *kind != Module || self.language == Language::Ruby);
            let kind = kind.map(|kind| if kind == Function && is_member { Method } else { kind });
            if matches!(kind, None | Some(Class | Interface | Type | Module)) {
                descend = true;
                if node.kind() != "type_definition" {
                    self.scopes.push(Scope { depth, name: name.clone(), kind: kind.unwrap_or(Class) });
                }
            }
            // Among the members of a class, a stray `if (a) {` reads as a constructor.
            let is_keyword = matches!(self.text.get(name.clone()), Some("if" | "for" | "while" | "switch" | "catch"));
            let Some(kind) = kind.filter(|_| !(is_keyword && (!self.intact || node.has_error()))) else { continue };
            let container = owner.or(enclosing.as_ref().map(|(name, _)| name.clone()));
            let start = lead.and_then(|lead| lead.signature).unwrap_or_else(|| signature_start(node));
            self.found.push(Found {
                container: container.and_then(|name| container_name(self.text.get(name)?)),
                kind,
                extent: lead.map_or(node.start_byte(), |lead| lead.extent)..node.end_byte(),
                signature: start..self.signature_end(node, kind, &name),
                name,
            });
        }
        descend
    }

    fn signature_end(&self, node: Node, kind: SymbolKind, name: &Range<usize>) -> usize {
        if self.language == Language::Ruby && node.kind() != "assignment" {
            let last = node.child_by_field_name("parameters").or_else(|| node.child_by_field_name("superclass"));
            return last.map_or(name.end, |last| last.end_byte());
        }
        let body = match node.kind() {
            "macro_definition" => return name.end,
            "assignment" => node.child_by_field_name("right").and_then(|value| value.child_by_field_name("block")),
            "type_spec" if kind != Type => node.child_by_field_name("type").and_then(|it| it.child(1)),
            "variable_declarator" => node.child_by_field_name("value").and_then(|it| it.child_by_field_name("body")),
            _ => child(node, BODIES).or_else(|| node.child_by_field_name("body")),
        };
        body.map_or(node.end_byte(), |body| body.start_byte())
    }

    fn runs_into_next(&self, statement: Node) -> bool {
        let lines = self.text.get(statement.byte_range()).unwrap_or_default().lines();
        lines.skip(1).any(|line| {
            indentation(line.as_bytes()) <= statement.start_position().column
                && line.trim_start().starts_with(char::is_alphabetic)
        })
    }

    /// Whether an error is inside a body that has swallowed nothing: all its lines are indented, and it is closed.
    fn is_self_contained(&self, node: Node) -> bool {
        let Some(body) = node.child_by_field_name("body").or_else(|| child(node, BODIES)) else { return false };
        let text = self.text.as_bytes();
        let column = node.start_position().column;
        let indent = indentation(&text[node.start_byte().saturating_sub(column)..]);
        let mut lines = text[body.byte_range()].split(|&byte| byte == b'\n');
        lines.next();
        let closing = lines.next_back().unwrap_or_default();
        let is_inside =
            |line: &[u8]| indentation(line) > indent || line.trim_ascii().last().is_none_or(|&it| it == b':');
        node.children(&mut node.walk()).all(|child| child == body || !child.has_error())
            && (indentation(closing), closing.trim_ascii()) == (indent, b"}")
            && lines.all(is_inside)
    }
}

/// Where the declaration begins, after its annotations.
fn signature_start(node: Node) -> usize {
    let is_code = |child: &Node| !child.is_extra() && !DECORATORS.contains(&child.kind());
    let start = |child: Node| match child.kind() {
        "modifiers" => child.children(&mut child.walk()).find(is_code).map(|modifier| modifier.start_byte()),
        _ => Some(child.start_byte()),
    };
    node.children(&mut node.walk()).filter(is_code).find_map(start).unwrap_or(node.start_byte())
}
