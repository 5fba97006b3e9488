//! Reads the name and kind of one tree-sitter node.

use std::ops::Range;

use tree_sitter::Node;

use super::grammars::Role;
use super::language::Language;
use super::language::Language::*;
use super::lexical::is_upper_case;
use super::limits::MAX_NAMES;
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

pub struct Declaration {
    pub name: Range<usize>,
    /// `None` if it only adds members to a type that is declared elsewhere.
    pub kind: Option<SymbolKind>,
    /// The type named by a receiver or a qualifier.
    pub owner: Option<Range<usize>>,
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub fn child<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| kinds.contains(&child.kind()))
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).take(MAX_NAMES).collect()
}

fn named(name: Node, kind: SymbolKind) -> Declaration {
    Declaration { name: name.byte_range(), kind: Some(kind), owner: None }
}

/// `Foo` in `&'a path::Foo<T>`, `*Foo[T]`, `A::Foo` and the like.
fn bare(mut node: Node) -> Node {
    loop {
        let inner = match node.kind() {
            "generic_type" | "reference_type" | "parameter_declaration" => field(node, "type"),
            "pointer_type" | "parameter_list" => field(node, "type").or_else(|| node.named_child(0)),
            "dynamic_type" => field(node, "trait"),
            "user_type" => node.named_children(&mut node.walk()).filter(|it| it.kind().ends_with("identifier")).last(),
            "pattern" => field(node, "bound_identifier"),
            "scoped_type_identifier"
            | "scope_resolution"
            | "qualified_identifier"
            | "template_type"
            | "template_function"
            | "template_method" => field(node, "name"),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

/// What `node` declares. `enclosing` is the kind of the declaration around it.
pub fn read(language: Language, text: &str, node: Node, role: Role, enclosing: Option<SymbolKind>) -> Vec<Declaration> {
    let one = |declaration: Option<Declaration>| Vec::from_iter(declaration);
    match (role, language) {
        (Role::Declares(kind), _) => one(name(node).map(|name| Declaration { name, kind: Some(kind), owner: None })),
        (Role::Extends, _) => one(field(node, "type").map(extension)),
        (_, C | Cpp) => c(text, node, enclosing),
        (_, Go) => go(node),
        (_, Java | CSharp) => constant_fields(node),
        (_, Ruby) => one(ruby(text, node)),
        (_, Kotlin) => one(kotlin(text, node, enclosing)),
        (_, Swift) => one(swift(text, node, enclosing)),
        (_, Shell) => {
            let name = field(node, "name").filter(|it| it.kind() == "variable_name");
            one(name.filter(|name| is_upper_case(&text.as_bytes()[name.byte_range()])).map(|it| named(it, Constant)))
        }
        _ => {
            let holds_function = child(node, &["arrow_function", "function_expression"]).is_some();
            one(field(node, "name")
                .filter(|it| holds_function && it.kind() == "identifier")
                .map(|it| named(it, Function)))
        }
    }
}

fn extension(extended: Node) -> Declaration {
    Declaration { name: bare(extended).byte_range(), kind: None, owner: None }
}

fn name(node: Node) -> Option<Range<usize>> {
    let name = match node.kind() {
        "operator_declaration" | "conversion_operator_declaration" => {
            let last = field(node, "operator").or_else(|| field(node, "type"))?;
            return Some(child(node, &["operator"])?.start_byte()..last.end_byte());
        }
        "indexer_declaration" | "secondary_constructor" | "deinit_declaration" | "subscript_declaration" => {
            child(node, &["this", "constructor", "deinit", "subscript"])
        }
        "const_element" => node.named_child(0),
        _ => field(node, "name").or_else(|| child(node, &["identifier"])),
    };
    name.map(|name| bare(name).byte_range())
}

fn go(node: Node) -> Vec<Declaration> {
    let kind = match (node.kind(), field(node, "type").map(|it| it.kind())) {
        ("method_declaration", _) => Method,
        ("type_spec", Some("struct_type")) => Class,
        ("type_spec", Some("interface_type")) => Interface,
        ("type_spec", _) => Type,
        _ => Constant,
    };
    let owner = field(node, "receiver").map(|receiver| bare(receiver).byte_range());
    fields(node, "name").into_iter().map(|name| Declaration { owner: owner.clone(), ..named(name, kind) }).collect()
}

fn constant_fields(node: Node) -> Vec<Declaration> {
    let modifiers = child(node, &["modifiers"]).unwrap_or(node);
    let has = |word| modifiers.children(&mut node.walk()).any(|it| it.child(0).unwrap_or(it).kind() == word);
    if !(node.kind() == "constant_declaration" || has("const") || has("static") && (has("final") || has("readonly"))) {
        return Vec::new();
    }
    let variables = child(node, &["variable_declaration"]).unwrap_or(node);
    (variables.named_children(&mut node.walk()).filter(|it| it.kind() == "variable_declarator"))
        .filter_map(|variable| Some(named(field(variable, "name")?, Constant)))
        .take(MAX_NAMES)
        .collect()
}

fn ruby(text: &str, node: Node) -> Option<Declaration> {
    if let Some(object) = field(node, "object") {
        let owner = (object.kind() != "self").then(|| bare(object).byte_range());
        return Some(Declaration { owner, ..named(field(node, "name")?, Method) });
    }
    let name = Some(bare(field(node, "left")?)).filter(|name| name.kind() == "constant")?;
    let value = field(node, "right")?;
    let receiver = field(value, "receiver").and_then(|receiver| text.get(receiver.byte_range()));
    let is_class = matches!(receiver, Some("Class" | "Struct" | "Data"));
    Some(named(name, if is_class { Class } else { Constant }))
}

fn has_modifier(text: &str, node: Node, word: &str) -> bool {
    child(node, &["modifiers"])
        .is_some_and(|all| all.children(&mut node.walk()).any(|it| text.get(it.byte_range()) == Some(word)))
}

fn kotlin(text: &str, node: Node, enclosing: Option<SymbolKind>) -> Option<Declaration> {
    let name = field(node, "name").or_else(|| child(child(node, &["variable_declaration"])?, &["identifier"]))?;
    let receiver = child(node, &["user_type"]).filter(|receiver| receiver.end_byte() < name.start_byte());
    let kind = match node.kind() {
        "function_declaration" => Function,
        "class_declaration" if child(node, &["interface"]).is_some() => Interface,
        "class_declaration" if has_modifier(text, node, "enum") => Type,
        "class_declaration" => Class,
        _ if child(node, &["getter"]).is_some() => Function,
        _ if enclosing.is_none() || is_upper_case(&text.as_bytes()[name.byte_range()]) => Constant,
        _ if has_modifier(text, node, "const") => Constant,
        _ => return None,
    };
    Some(Declaration { owner: receiver.map(|it| bare(it).byte_range()), ..named(name, kind) })
}

fn swift(text: &str, node: Node, enclosing: Option<SymbolKind>) -> Option<Declaration> {
    let name = bare(field(node, "name")?);
    let kind = match field(node, "declaration_kind").map(|keyword| keyword.kind()) {
        Some("extension") => return Some(extension(name)),
        Some("enum") => Type,
        Some(_) => Class,
        None if field(node, "computed_value").is_some() => Function,
        None if name.kind() != "pattern" && (enclosing.is_none() || has_modifier(text, node, "static")) => Constant,
        None => return None,
    };
    Some(named(name, kind))
}

fn c(text: &str, node: Node, enclosing: Option<SymbolKind>) -> Vec<Declaration> {
    if node.kind().ends_with("_specifier") {
        let kind = if node.kind() == "enum_specifier" { Type } else { Class };
        return Vec::from_iter(field(node, "body").and(field(node, "name")).map(|name| qualified(name, kind)));
    }
    let is_qualifier = |it: Node| it.kind() == "type_qualifier" && text[it.byte_range()].starts_with("const");
    let has = |word| node.children(&mut node.walk()).any(|it| text.get(it.byte_range()) == Some(word));
    let is_constant = node.children(&mut node.walk()).any(is_qualifier)
        && (matches!(enclosing, None | Some(Module)) || has("static"));
    let declare = |declarator| {
        let (name, is_function) = unwrap_declarator(declarator);
        let kind = match node.kind() {
            "type_definition" => match field(node, "type").filter(|it| field(*it, "body").is_some()) {
                Some(defined) if defined.kind() != "enum_specifier" => Class,
                _ => Type,
            },
            "function_definition" if is_function => Function,
            // With no return type, it is a constructor or else the call of a macro.
            _ if is_function && field(node, "type").is_none() && is_upper_case(&text.as_bytes()[name.byte_range()]) => {
                return None;
            }
            _ if is_function => Function,
            _ if is_constant => Constant,
            _ => return None,
        };
        Some(qualified(name, kind))
    };
    fields(node, "declarator").into_iter().filter_map(declare).collect()
}

/// The name inside a declarator, and whether it is that of a function rather than of a pointer to one.
fn unwrap_declarator(mut node: Node) -> (Node, bool) {
    let mut is_function = false;
    while node.kind().ends_with("_declarator") {
        match node.kind() {
            "function_declarator" => is_function = true,
            "pointer_declarator" | "reference_declarator" | "array_declarator" => is_function = false,
            _ => {}
        }
        match field(node, "declarator").or_else(|| node.named_child(0)) {
            Some(inner) => node = inner,
            None => break,
        }
    }
    (node, is_function || bare(node).kind() == "operator_cast")
}

fn qualified(mut name: Node, kind: SymbolKind) -> Declaration {
    let mut owner = None;
    while name.kind() == "qualified_identifier"
        && let Some(inner) = field(name, "name")
    {
        owner = field(name, "scope").map(|scope| bare(scope).byte_range());
        name = inner;
    }
    let name = bare(name);
    let end = field(name, "type").filter(|_| name.kind() == "operator_cast").unwrap_or(name).end_byte();
    Declaration { name: name.start_byte()..end, kind: Some(kind), owner }
}
