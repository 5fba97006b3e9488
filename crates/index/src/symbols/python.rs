//! Python, through ruff's parser.

use std::ops::Range;

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Decorator, Expr, Identifier, PySourceType, Stmt};
use ruff_text_size::Ranged;

use super::lexical::{is_upper_case, line_start};
use super::limits;
use super::outline::{Found, Parsed, container_name};
use super::symbol::SymbolKind;
use super::symbol::SymbolKind::*;

pub fn parse(text: &str) -> Parsed {
    if !limits::fits_ruff(text) {
        return Parsed::default();
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let mut collector = Collector { text, scope: None, in_branch: false, found: Vec::new() };
    collector.visit_body(parsed.suite());
    Parsed { found: collector.found, intact: parsed.has_valid_syntax() }
}

/// What is assigned to a name, as far as that says what the name is.
#[derive(Clone, Copy)]
pub enum Value {
    Lambda,
    /// By a call, a subscript or an operator, as types are.
    Computed,
    Other,
}

/// `None` for a mere variable.
pub fn kind_of_assigned(name: &str, value: Value, is_global: bool, in_branch: bool) -> Option<SymbolKind> {
    match value {
        Value::Lambda => Some(Function),
        _ if is_upper_case(name.as_bytes()) => Some(Constant),
        Value::Computed if is_global && name.trim_start_matches('_').starts_with(char::is_uppercase) => Some(Type),
        _ => (is_global && !in_branch && !name.starts_with("__")).then_some(Constant),
    }
}

struct Collector<'a> {
    text: &'a str,
    scope: Option<(&'a str, SymbolKind)>,
    /// Inside an `if`, a loop or the like.
    in_branch: bool,
    found: Vec<Found>,
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

impl<'a> StatementVisitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                let header_end = function.returns.as_ref().map_or(function.parameters.end(), |returns| returns.end());
                let signature =
                    self.keyword_start(statement, &function.decorator_list, &function.name)..header_end.into();
                self.define(statement, &function.name, self.function_kind(), signature, &function.body);
            }
            Stmt::ClassDef(class) => {
                let header_end = (class.arguments.as_ref().map(|arguments| arguments.end()))
                    .or(class.type_params.as_ref().map(|parameters| parameters.end()))
                    .unwrap_or(class.name.end());
                let signature = self.keyword_start(statement, &class.decorator_list, &class.name)..header_end.into();
                self.define(statement, &class.name, Class, signature, &class.body);
            }
            _ if matches!(self.scope, Some((_, Function | Method))) => walk_stmt(self, statement),
            Stmt::TypeAlias(alias) => self.push(statement, range(&*alias.name), Type, range(statement)),
            Stmt::Assign(assignment) => {
                assignment.targets.iter().for_each(|target| self.assign(statement, target, &assignment.value));
            }
            Stmt::AnnAssign(assignment) => {
                if self.text[range(&*assignment.annotation)].ends_with("TypeAlias") {
                    self.push(statement, range(&*assignment.target), Type, range(statement));
                } else if !assignment.annotation.range().is_empty() {
                    self.assign(statement, &assignment.target, assignment.value.as_ref().unwrap_or(&assignment.target));
                }
            }
            _ => {
                let was_in_branch = std::mem::replace(&mut self.in_branch, true);
                walk_stmt(self, statement);
                self.in_branch = was_in_branch;
            }
        }
    }
}

impl<'a> Collector<'a> {
    fn function_kind(&self) -> SymbolKind {
        if matches!(self.scope, Some((_, Class))) { Method } else { Function }
    }

    fn keyword_start(&self, statement: &Stmt, decorators: &[Decorator], name: &Identifier) -> usize {
        if decorators.is_empty() {
            statement.start().into()
        } else {
            line_start(self.text.as_bytes(), name.start().into())
        }
    }

    fn define(
        &mut self,
        statement: &Stmt,
        name: &'a Identifier,
        kind: SymbolKind,
        signature: Range<usize>,
        body: &'a [Stmt],
    ) {
        self.push(statement, range(name), kind, signature);
        let outer = self.scope.replace((name.as_str(), kind));
        self.visit_body(body);
        self.scope = outer;
    }

    fn assign(&mut self, statement: &Stmt, target: &Expr, value: &Expr) {
        let Expr::Name(name) = target else { return };
        let value = match value {
            Expr::Lambda(_) => Value::Lambda,
            Expr::Subscript(_) | Expr::BinOp(_) | Expr::Call(_) => Value::Computed,
            _ => Value::Other,
        };
        let Some(kind) = kind_of_assigned(&name.id, value, self.scope.is_none(), self.in_branch) else { return };
        let kind = if kind == Function { self.function_kind() } else { kind };
        self.push(statement, range(target), kind, range(statement));
    }

    fn push(&mut self, statement: &Stmt, name: Range<usize>, kind: SymbolKind, signature: Range<usize>) {
        let container = self.scope.and_then(|(name, _)| container_name(name));
        self.found.push(Found { name, container, kind, extent: range(statement), signature });
    }
}
