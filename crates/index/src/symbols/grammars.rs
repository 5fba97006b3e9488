//! What each kind of tree-sitter node means. Nodes that are not listed are not looked into.

use std::sync::OnceLock;

use super::language::Language;
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Declares its `name`. The members of a type or module are looked for inside it.
    Declares(SymbolKind),
    /// What it declares, if anything, depends on what is in it.
    Inspect,
    /// Lends its name to its members and is no symbol itself.
    Extends,
    /// May hold declarations.
    Holds,
    /// Is a part of the one declaration that it holds, as `template <...>` is.
    Wraps,
    /// Belongs to the declaration after it.
    Decorates,
}

use Role::*;

type Table = &'static [(Role, &'static str)];

const RUST: Table = &[
    (Declares(Function), "function_item function_signature_item"),
    (Declares(Class), "struct_item union_item"),
    (Declares(Interface), "trait_item"),
    (Declares(Type), "enum_item type_item associated_type"),
    (Declares(Module), "mod_item"),
    (Declares(Constant), "const_item static_item"),
    (Declares(Macro), "macro_definition"),
    (Extends, "impl_item"),
    (Holds, "declaration_list foreign_mod_item"),
    (Decorates, "attribute_item"),
];

const GO: Table = &[
    (Declares(Function), "function_declaration method_elem"),
    (Declares(Type), "type_alias"),
    (Inspect, "method_declaration type_spec const_spec var_spec"),
    (Wraps, "type_declaration const_declaration var_declaration"),
    (Holds, "interface_type var_spec_list"),
];

const JAVA: Table = &[
    (Declares(Function), "method_declaration constructor_declaration compact_constructor_declaration"),
    (Declares(Function), "annotation_type_element_declaration"),
    (Declares(Class), "class_declaration record_declaration"),
    (Declares(Interface), "interface_declaration annotation_type_declaration"),
    (Declares(Type), "enum_declaration"),
    (Inspect, "field_declaration constant_declaration"),
    (Holds, "class_body interface_body enum_body enum_body_declarations annotation_type_body"),
];

const C: Table = &[
    (Declares(Type), "alias_declaration"),
    (Declares(Interface), "concept_definition"),
    (Declares(Module), "namespace_definition"),
    (Inspect, "function_definition declaration field_declaration type_definition"),
    (Inspect, "class_specifier struct_specifier union_specifier enum_specifier"),
    (Wraps, "template_declaration friend_declaration"),
    (Holds, "declaration_list field_declaration_list linkage_specification"),
];

const C_SHARP: Table = &[
    (Declares(Function), "method_declaration constructor_declaration destructor_declaration local_function_statement"),
    (Declares(Function), "property_declaration event_declaration indexer_declaration operator_declaration"),
    (Declares(Function), "conversion_operator_declaration"),
    (Declares(Class), "class_declaration struct_declaration record_declaration"),
    (Declares(Interface), "interface_declaration"),
    (Declares(Type), "enum_declaration delegate_declaration"),
    (Declares(Module), "namespace_declaration file_scoped_namespace_declaration"),
    (Inspect, "field_declaration"),
    (
        Holds,
        "declaration_list global_statement preproc_if preproc_elif preproc_else extension_declaration extension_body",
    ),
];

const RUBY: Table = &[
    (Declares(Function), "method"),
    (Declares(Class), "class"),
    (Declares(Module), "module"),
    (Inspect, "singleton_method assignment"),
    (Holds, "body_statement singleton_class call argument_list do_block block block_body begin"),
    (Holds, "if unless then else elsif if_modifier unless_modifier rescue"),
];

const PHP: Table = &[
    (Declares(Function), "function_definition method_declaration"),
    (Declares(Class), "class_declaration"),
    (Declares(Interface), "interface_declaration trait_declaration"),
    (Declares(Type), "enum_declaration"),
    (Declares(Module), "namespace_definition"),
    (Declares(Constant), "const_element"),
    (Wraps, "const_declaration"),
    (Holds, "declaration_list enum_declaration_list compound_statement if_statement else_clause colon_block"),
];

const KOTLIN: Table = &[
    (Declares(Class), "object_declaration"),
    (Declares(Type), "type_alias"),
    (Declares(Function), "secondary_constructor"),
    (Inspect, "class_declaration function_declaration property_declaration"),
    (Holds, "class_body enum_class_body companion_object"),
];

const SWIFT: Table = &[
    (Declares(Function), "function_declaration protocol_function_declaration init_declaration deinit_declaration"),
    (Declares(Function), "subscript_declaration protocol_property_declaration"),
    (Declares(Interface), "protocol_declaration"),
    (Declares(Type), "typealias_declaration associatedtype_declaration"),
    (Inspect, "class_declaration property_declaration"),
    (Holds, "class_body enum_class_body protocol_body"),
];

const SHELL: Table = &[
    (Declares(Function), "function_definition"),
    (Inspect, "variable_assignment"),
    (Wraps, "declaration_command"),
    (Holds, "if_statement elif_clause else_clause list compound_statement redirected_statement"),
];

/// Only for what oxc cannot read even block by block.
const SCRIPT: Table = &[
    (Declares(Function), "function_declaration generator_function_declaration function_signature"),
    (Declares(Function), "method_definition method_signature abstract_method_signature"),
    (Declares(Class), "class_declaration abstract_class_declaration"),
    (Declares(Interface), "interface_declaration"),
    (Declares(Type), "type_alias_declaration enum_declaration"),
    (Inspect, "variable_declarator"),
    (Wraps, "export_statement lexical_declaration variable_declaration ambient_declaration"),
    (Holds, "class_body interface_body"),
];

pub struct Grammar {
    pub parser_language: tree_sitter::Language,
    /// By the id of a node's kind.
    roles: Vec<Option<Role>>,
}

impl Grammar {
    pub fn of(language: Language) -> Option<&'static Grammar> {
        static GRAMMARS: [OnceLock<Grammar>; Language::Shell as usize + 1] = [const { OnceLock::new() }; _];
        let (parser_language, table) = match language {
            Language::JavaScript | Language::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, SCRIPT),
            Language::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, SCRIPT),
            Language::Rust => (tree_sitter_rust::LANGUAGE, RUST),
            Language::Go => (tree_sitter_go::LANGUAGE, GO),
            Language::Java => (tree_sitter_java::LANGUAGE, JAVA),
            Language::C => (tree_sitter_c::LANGUAGE, C),
            Language::Cpp => (tree_sitter_cpp::LANGUAGE, C),
            Language::CSharp => (tree_sitter_c_sharp::LANGUAGE, C_SHARP),
            Language::Ruby => (tree_sitter_ruby::LANGUAGE, RUBY),
            Language::Php => (tree_sitter_php::LANGUAGE_PHP, PHP),
            Language::Kotlin => (tree_sitter_kotlin_ng::LANGUAGE, KOTLIN),
            Language::Swift => (tree_sitter_swift::LANGUAGE, SWIFT),
            Language::Shell => (tree_sitter_bash::LANGUAGE, SHELL),
            _ => return None,
        };
        Some(GRAMMARS[language as usize].get_or_init(|| Grammar::new(parser_language.into(), table)))
    }

    fn new(parser_language: tree_sitter::Language, table: Table) -> Grammar {
        let role = |id| {
            let kind = parser_language.node_kind_for_id(id).filter(|_| parser_language.node_kind_is_named(id))?;
            table.iter().find(|(_, kinds)| kinds.split(' ').any(|listed| listed == kind)).map(|(role, _)| *role)
        };
        let roles = (0..parser_language.node_kind_count() as u16).map(role).collect();
        Grammar { parser_language, roles }
    }

    pub fn role(&self, node: tree_sitter::Node) -> Option<Role> {
        if node.is_error() { Some(Holds) } else { *self.roles.get(usize::from(node.kind_id()))? }
    }
}
