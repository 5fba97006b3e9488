//! JavaScript and TypeScript, through oxc.

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use super::language::Language;
use super::lexical::is_upper_case;
use super::limits;
use super::outline::{Found, Parsed, container_name};
use super::symbol::SymbolKind as Kind;

pub(super) fn parse(language: Language, text: &str) -> Parsed {
    let collect = |program: &Program| {
        let mut collector = Collector { text, scope: Scope::default(), export: None, found: Vec::new() };
        collector.visit_program(program);
        Parsed { found: collector.found, intact: true }
    };
    with_program(language, text, collect).unwrap_or_default()
}

/// What `read` makes of the syntax tree. `None` if the text cannot be parsed.
pub fn with_program<T>(language: Language, text: &str, read: impl FnOnce(&Program) -> T) -> Option<T> {
    if !limits::fits_oxc(language, text) {
        return None;
    }
    let dialects: &[SourceType] = match language {
        Language::TypeScript => &[SourceType::ts()],
        Language::Tsx => &[SourceType::tsx()],
        // Most Flow annotations are also TypeScript.
        _ => &[SourceType::unambiguous().with_jsx(true), SourceType::tsx()],
    };
    let options = ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..Default::default() };
    for &dialect in dialects {
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, text, dialect).with_options(options).parse();
        if !parsed.panicked {
            return Some(read(&parsed.program));
        }
    }
    None
}

#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    container: Option<&'a str>,
    /// Variables declared here are not symbols.
    is_local: bool,
}

struct Collector<'a> {
    text: &'a str,
    scope: Scope<'a>,
    /// The latest `export` statement, and the declaration in it.
    export: Option<(Span, Span)>,
    found: Vec<Found>,
}

/// A name and the statement or member that gives it a value.
struct Binding {
    name: Span,
    extent: Span,
    signature_start: u32,
    /// What it is if the value is a function.
    callable: Kind,
    /// Whether it is a symbol whatever the value.
    is_constant: bool,
}

impl<'a> Visit<'a> for Collector<'a> {
    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        self.export = Some((export.span, export.declaration.span()));
        self.visit_declaration(&export.declaration);
    }

    fn visit_export_default_declaration(&mut self, export: &ExportDefaultDeclaration<'a>) {
        self.export = Some((export.span, export.declaration.span()));
        let keyword = self.text[export.span.start as usize..].find("default").unwrap_or(0);
        let default = Span::sized(export.span.start + keyword as u32, "default".len() as u32);
        match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => self.function(function, default),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class, default),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => self.visit_ts_interface_declaration(it),
            other => self.bind(Binding::new(default, export.span, Kind::Function), other.to_expression()),
        }
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        let extent = self.with_export(declaration.span());
        match declaration {
            Declaration::FunctionDeclaration(function) => self.function(function, Span::default()),
            Declaration::ClassDeclaration(class) => self.class(class, Span::default()),
            Declaration::VariableDeclaration(variables) => self.variables(variables, extent),
            Declaration::TSTypeAliasDeclaration(alias) => {
                self.push(alias.id.span, Kind::Type, extent, extent);
                self.inside(alias.id.span, true, |this| this.visit_ts_type(&alias.type_annotation));
            }
            Declaration::TSEnumDeclaration(it) => {
                self.push(it.id.span, Kind::Type, extent, until(extent, it.body.span))
            }
            Declaration::TSExternalModuleDeclaration(module) => {
                let name = module.id.span.shrink(1);
                self.push(name, Kind::Module, extent, Span::new(extent.start, module.id.span.end));
                self.inside(name, false, |this| walk::walk_declaration(this, declaration));
            }
            _ => walk::walk_declaration(self, declaration),
        }
    }

    fn visit_ts_namespace_declaration(&mut self, namespace: &TSNamespaceDeclaration<'a>) {
        let (name, extent) = (namespace.id.span, self.with_export(namespace.span));
        self.push(name, Kind::Module, extent, Span::new(extent.start, name.end));
        self.inside(name, false, |this| this.visit_ts_namespace_declaration_body(&namespace.body));
    }

    fn visit_ts_interface_declaration(&mut self, interface: &TSInterfaceDeclaration<'a>) {
        let extent = self.with_export(interface.span);
        self.push(interface.id.span, Kind::Interface, extent, until(extent, interface.body.span));
        self.inside(interface.id.span, true, |this| this.visit_ts_interface_body(&interface.body));
    }

    fn visit_ts_method_signature(&mut self, method: &TSMethodSignature<'a>) {
        self.push(key_name(&method.key), Kind::Method, method.span, method.span);
    }

    fn visit_ts_property_signature(&mut self, property: &TSPropertySignature<'a>) {
        if property.type_annotation.as_ref().is_some_and(|it| matches!(it.type_annotation, TSType::TSFunctionType(_))) {
            self.push(key_name(&property.key), Kind::Method, property.span, property.span);
        }
    }

    // Neither parameters nor the types written on values declare anything.
    fn visit_formal_parameters(&mut self, _: &FormalParameters<'a>) {}
    fn visit_ts_type_annotation(&mut self, _: &TSTypeAnnotation<'a>) {}
    fn visit_ts_type_parameter_instantiation(&mut self, _: &TSTypeParameterInstantiation<'a>) {}

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        let start = method.decorators.last().map_or(method.span.start, |decorator| decorator.span.end);
        self.callable(key_name(&method.key), Kind::Method, method.span, start, &method.value);
    }

    fn visit_property_definition(&mut self, field: &PropertyDefinition<'a>) {
        let Some(value) = &field.value else { return };
        let mut binding = Binding::new(key_name(&field.key), field.span, Kind::Method);
        binding.signature_start = field.decorators.last().map_or(field.span.start, |decorator| decorator.span.end);
        binding.is_constant = field.r#static && is_upper_case(self.name(binding.name).as_bytes());
        self.bind(binding, value);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let is_inline_callback = self.scope.is_local
            && matches!(&property.value, Expression::ArrowFunctionExpression(arrow)
                if !matches!(arrow.body, ArrowFunctionBody::FunctionBody(_)));
        if is_inline_callback || !property.value.get_inner_expression().is_function() {
            return self.visit_expression(&property.value);
        }
        self.bind(Binding::new(key_name(&property.key), property.span, Kind::Method), &property.value);
    }

    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        match &statement.expression {
            Expression::AssignmentExpression(assignment) => self.assign(assignment, statement.span),
            other => self.visit_expression(other),
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        // A function called on the spot, or handed to one that is, wraps a whole module.
        let callee = match call.callee.get_inner_expression() {
            Expression::StaticMemberExpression(member) if member.object.is_function() => &member.object,
            callee => callee,
        };
        if !callee.is_function() && !callee.is_specific_id("define") {
            return walk::walk_call_expression(self, call);
        }
        for part in std::iter::once(callee).chain(call.arguments.iter().filter_map(Argument::as_expression)) {
            match function_body(part) {
                Some(body) => self.visit_statements(&body.statements),
                None => self.visit_expression(part),
            }
        }
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        self.inside(Span::default(), true, |this| this.visit_statements(&body.statements));
    }

    fn visit_block_statement(&mut self, block: &BlockStatement<'a>) {
        self.inside(Span::default(), true, |this| this.visit_statements(&block.body));
    }
}

impl Binding {
    fn new(name: Span, extent: Span, callable: Kind) -> Self {
        Binding { name, extent, signature_start: extent.start, callable, is_constant: false }
    }
}

impl<'a> Collector<'a> {
    fn name(&self, name: Span) -> &'a str {
        self.text.get(name.start as usize..name.end as usize).unwrap_or_default()
    }

    fn with_export(&self, declaration: Span) -> Span {
        self.export.filter(|export| export.1 == declaration).map_or(declaration, |export| export.0.merge(declaration))
    }

    fn push(&mut self, name: Span, kind: Kind, extent: Span, signature: Span) {
        let range = |span: Span| span.start as usize..span.end as usize;
        let container = self.scope.container.and_then(container_name);
        self.found.push(Found {
            name: range(name),
            container,
            kind,
            extent: range(extent),
            signature: range(signature),
        });
    }

    /// An empty `name` keeps the current container.
    fn inside(&mut self, name: Span, is_local: bool, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        let container = Some(self.name(name)).filter(|name| !matches!(*name, "" | "default" | "exports"));
        self.scope = Scope { container: container.or(outer.container), is_local };
        visit(self);
        self.scope = outer;
    }

    fn function(&mut self, function: &Function<'a>, unnamed: Span) {
        let extent = self.with_export(function.span);
        let name = function.id.as_ref().map_or(unnamed, |id| id.span);
        self.callable(name, Kind::Function, extent, extent.start, function);
    }

    fn callable(&mut self, name: Span, kind: Kind, extent: Span, signature_start: u32, function: &Function<'a>) {
        let signature_end = function.body.as_ref().map_or(extent.end, |body| body.span.start);
        self.push(name, kind, extent, Span::new(signature_start, signature_end));
        if let Some(body) = &function.body {
            self.inside(name, true, |this| this.visit_function_body(body));
        }
    }

    fn class(&mut self, class: &Class<'a>, unnamed: Span) {
        let extent = self.with_export(class.span);
        let name = class.id.as_ref().map_or(unnamed, |id| id.span);
        let start = class.decorators.last().map_or(extent.start, |decorator| decorator.span.end);
        let extent = class.decorators.first().map_or(extent, |decorator| decorator.span.merge(extent));
        self.push(name, Kind::Class, extent, Span::new(start, class.body.span.start));
        self.inside(name, true, |this| this.visit_class_body(&class.body));
    }

    fn variables(&mut self, variables: &VariableDeclaration<'a>, statement: Span) {
        for (position, variable) in variables.declarations.iter().enumerate() {
            let name = match &variable.id {
                BindingPattern::BindingIdentifier(id) => id.span,
                _ => Span::default(),
            };
            let extent = if position == 0 { Span::new(statement.start, variable.span.end) } else { variable.span };
            let is_exported = statement != variables.span;
            let is_constant = !self.scope.is_local
                && (variables.kind.is_const() || is_exported || is_upper_case(self.name(name).as_bytes()));
            match &variable.init {
                Some(value) => self.bind(Binding { is_constant, ..Binding::new(name, extent, Kind::Function) }, value),
                None if is_constant => self.push(name, Kind::Constant, extent, extent),
                None => {}
            }
        }
    }

    /// `Foo.prototype.x = ...`, `exports.x = ...`, `module.exports = ...` and the like.
    fn assign(&mut self, assignment: &AssignmentExpression<'a>, statement: Span) {
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else {
            return self.visit_expression(&assignment.right);
        };
        let value = &assignment.right;
        let owner = self.name(target.object.span());
        let class = owner.strip_suffix(".prototype");
        let is_export = matches!(owner, "exports" | "module.exports");
        let mut binding = Binding::new(target.property.span, statement, Kind::Method);
        let outer = self.scope;
        match (owner, target.property.name.as_str()) {
            (_, "prototype") => return self.inside(target.object.span(), false, |this| this.visit_expression(value)),
            ("module", "exports") => {
                binding.callable = Kind::Function;
                binding.name = match value {
                    Expression::FunctionExpression(function) => function.id.as_ref().map(|id| id.span),
                    Expression::ClassExpression(class) => class.id.as_ref().map(|id| id.span),
                    _ => None,
                }
                .unwrap_or(binding.name);
            }
            ("this", _) => {}
            _ if is_export || matches!(owner, "window" | "global" | "globalThis") => {
                binding.callable = Kind::Function;
                let forwards = value.is_identifier_reference() || value.is_void() || value.is_assignment();
                binding.is_constant = is_export && !forwards;
            }
            _ if outer.is_local && class.is_none() => return self.visit_expression(value),
            _ => self.scope.container = class.unwrap_or(owner).rsplit('.').next(),
        }
        self.bind(binding, value);
        self.scope = outer;
    }

    fn bind(&mut self, binding: Binding, value: &Expression<'a>) {
        let Binding { name, extent, signature_start, callable, is_constant } = binding;
        let value = value.get_inner_expression();
        let up_to = |body: Span| Span::new(signature_start, body.start);
        match unwrap_component(value) {
            Expression::FunctionExpression(function) => {
                self.callable(name, callable, extent, signature_start, function)
            }
            Expression::ArrowFunctionExpression(arrow) => {
                let header = arrow.return_type.as_ref().map_or(arrow.params.span, |returns| returns.span);
                let arrow_length = self.text[header.end as usize..].find("=>").map_or(0, |at| at + 2);
                self.push(name, callable, extent, Span::new(signature_start, header.end + arrow_length as u32));
                self.inside(name, true, |this| this.visit_arrow_function_body(&arrow.body));
            }
            Expression::ClassExpression(class) => {
                self.push(name, Kind::Class, extent, up_to(class.body.span));
                self.inside(name, true, |this| this.visit_class_body(&class.body));
            }
            _ if is_import(value) => {}
            _ => {
                let is_object = matches!(value, Expression::ObjectExpression(_));
                if is_constant {
                    let signature =
                        if is_object { up_to(value.span()) } else { Span::new(signature_start, extent.end) };
                    self.push(name, Kind::Constant, extent, signature);
                }
                let container = if is_constant || is_object { name } else { Span::default() };
                self.inside(container, self.scope.is_local, |this| this.visit_expression(value));
            }
        }
    }
}

fn until(declaration: Span, body: Span) -> Span {
    Span::new(declaration.start, body.start)
}

fn key_name(key: &PropertyKey) -> Span {
    match key {
        PropertyKey::StringLiteral(string) => string.span.shrink(1),
        PropertyKey::StaticMemberExpression(member) => member.property.span,
        _ => key.span(),
    }
}

fn function_body<'t, 'a>(expression: &'t Expression<'a>) -> Option<&'t FunctionBody<'a>> {
    match expression {
        Expression::FunctionExpression(function) => function.body.as_deref(),
        Expression::ArrowFunctionExpression(arrow) => match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Some(body),
            _ => None,
        },
        _ => None,
    }
}

/// The function inside wrappers such as `memo(forwardRef(...))`, or else `value` itself.
fn unwrap_component<'t, 'a>(value: &'t Expression<'a>) -> &'t Expression<'a> {
    let mut inner = value;
    while let Expression::CallExpression(call) = inner
        && matches!(
            call.callee_name(),
            Some("memo" | "forwardRef" | "useCallback" | "observer" | "debounce" | "throttle")
        )
        && let Some(argument) = call.arguments.first().and_then(Argument::as_expression)
    {
        inner = argument;
    }
    if inner.is_function() { inner } else { value }
}

fn is_import(mut value: &Expression) -> bool {
    loop {
        value = match value {
            Expression::ImportExpression(_) => return true,
            Expression::Identifier(id) => return id.name == "require" || id.name.starts_with("__import"),
            Expression::CallExpression(call) => &call.callee,
            Expression::StaticMemberExpression(member) => &member.object,
            Expression::AwaitExpression(awaited) => &awaited.argument,
            _ => return false,
        }
    }
}
