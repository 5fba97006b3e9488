//! A declaration, and those of a whole file.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Method,
    /// Also a struct, union, record or object.
    Class,
    /// Also a trait or protocol.
    Interface,
    /// An enum or alias.
    Type,
    Module,
    Constant,
    Macro,
}

/// One declaration. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// The bare name of the enclosing declaration, or of the type that a method is attached to.
    pub container: Option<String>,
    pub kind: SymbolKind,
    /// Where its doc comment, decorators, attributes or template header begin.
    pub first_line: u32,
    /// The line that holds the name, or the `typedef` of a name that follows its body.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    /// The declaration on one line of at most 200 characters, without body, decorators or comments.
    pub signature: String,
}

impl Symbol {
    /// `Cart.total` for a member of a type, else the name alone.
    pub fn qualified_name(&self) -> String {
        match &self.container {
            Some(container) if self.kind == SymbolKind::Method => format!("{container}.{}", self.name),
            _ => self.name.clone(),
        }
    }

    /// Whether it is a module of tests in a file of other code, as Rust has them.
    pub fn holds_tests(&self) -> bool {
        self.kind == SymbolKind::Module && matches!(self.name.rsplit('_').next(), Some("test" | "tests"))
    }
}

#[derive(Default)]
pub struct Outline {
    /// Sorted by first line, outer before inner.
    pub symbols: Vec<Symbol>,
    /// False if the parser ran out of time.
    pub is_complete: bool,
}
