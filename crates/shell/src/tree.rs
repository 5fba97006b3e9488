//! Parses with tree-sitter within a bound on the work, and walks the tree without recursion.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

const CHUNK_BYTES: usize = 128;
/// Some input makes a scanner go over the same text again and again. It may read the text this many times.
const MAX_PASSES: usize = 24;
/// The parser reports once in 100 operations. This many cover a script of some thousand lines and take about 50 ms.
const MAX_REPORTS: usize = 1500;

/// The tree of `text`, unless it has a syntax error or takes too much work.
pub fn parse(text: &str, language: &Language) -> Option<Tree> {
    // The bash scanner hands code points to `isdigit`, which reads out of bounds past 255. Offsets stay the same.
    let ascii: Vec<u8> = text.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).chain([b'\n']).collect();
    let reads_left = Cell::new((ascii.len() / CHUNK_BYTES + 64) * MAX_PASSES);
    let mut read = |at: usize, _| {
        reads_left.set(reads_left.get().saturating_sub(1));
        ascii.get(at..ascii.len().min(at + CHUNK_BYTES)).unwrap_or_default()
    };
    let mut reports = 0;
    // Error recovery is what makes the parser slow, and its result would not be used.
    let mut progress = |state: &ParseState| {
        reports += 1;
        if state.has_error() || reads_left.get() == 0 || reports > MAX_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let tree =
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))?;
    (!tree.root_node().has_error()).then_some(tree)
}

pub fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.start_byte()..node.end_byte().min(source.len())).unwrap_or_default()
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

pub trait Visitor {
    fn enter(&mut self, node: Node);
    fn leave(&mut self, node: Node, parent_kind: &str);
}

pub fn walk(tree: &Tree, visitor: &mut impl Visitor) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        visitor.enter(node);
        if cursor.goto_first_child() {
            ancestors.push(node.kind());
            continue;
        }
        loop {
            visitor.leave(cursor.node(), ancestors.last().copied().unwrap_or_default());
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}
