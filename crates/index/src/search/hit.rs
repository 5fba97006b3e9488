//! One cited place in a file.

use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::project::paths::file_name;
use throughline_base::text::terms::Analyzer;

use super::definitions::fit;
use super::excerpt::Excerpts;
use super::rank::Ranking;
use crate::chunks::Chunk;
use crate::paged::Unit;
use crate::record::FileRecord;
use crate::symbols::{Symbol, SymbolKind};

/// How far below its declaration a match may lie for the excerpt to begin with the declaration.
const NEAR_DECLARATION: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub path: String,
    /// The symbol's lines when the snippet lies near its start, else the snippet's. In a PDF, the page.
    pub line: u32,
    pub end_line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// What `page` counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    /// In a notebook, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    /// `doc`, `text`, or the kind of the symbol.
    pub kind: String,
    /// The signature or heading.
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// Consecutive lines of the file, the first being `snippet_line`.
    pub snippet: String,
    pub snippet_line: u32,
    /// Always `exact`: a hit is made only from a file that was just found unchanged.
    pub status: &'static str,
    pub score: f32,
    /// For a document, the symbols that it mentions; for a symbol, the documents that mention it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reference {
    /// The symbol's name, or the document's heading.
    pub name: String,
    pub path: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

impl Hit {
    pub(super) fn new(file: &FileRecord, chunk: &Chunk, text: &str, ranking: &Ranking, analyzer: &mut Analyzer) -> Hit {
        let excerpts = Excerpts::new(text, ranking, analyzer);
        let lines = chunk.line..chunk.line + excerpts.len() as u32;
        let declared_here = |symbol: &&Symbol| lines.contains(&symbol.line);
        let (symbol, start) = match named_symbol(chunk.symbols.iter().filter(declared_here), ranking) {
            Some(symbol) => (Some(symbol), symbol.line),
            None => {
                let (start, focus) = excerpts.best();
                let (start, focus) = (chunk.line + start as u32, chunk.line + focus as u32);
                let symbol =
                    chunk.symbols.iter().rfind(|symbol| (symbol.first_line..=symbol.end_line).contains(&focus));
                let start = symbol.map_or(start, |symbol| start.max(symbol.first_line));
                let near = |symbol: &&Symbol| {
                    (symbol.line..=symbol.line + NEAR_DECLARATION).contains(&focus) && symbol.line < start
                };
                (symbol, symbol.filter(declared_here).filter(near).map_or(start, |symbol| symbol.line))
            }
        };
        let end = symbol.map_or(excerpts.len(), |symbol| (symbol.end_line + 1 - chunk.line) as usize);
        let span = excerpts.span((start - chunk.line) as usize, end);
        let shown = (start, start + span.len() as u32 - 1);
        let (line, end_line) = match (chunk.page, symbol.filter(declared_here)) {
            (Some(page), _) => (page, page),
            (None, Some(symbol)) => (symbol.line.min(start), symbol.end_line.max(shown.1)),
            (None, None) => shown,
        };
        let (kind, title) = match symbol {
            Some(symbol) => (symbol.kind.to_string(), symbol.signature.clone()),
            None if file.is_document => ("doc".into(), heading_of(file, chunk)),
            None => ("text".into(), heading_of(file, chunk)),
        };
        Hit {
            path: file.path.clone(),
            line,
            end_line,
            page: chunk.page,
            unit: chunk.page.and_then(|_| Unit::of(&file.path)),
            cell: chunk.cell,
            kind,
            title,
            symbol: symbol.map(|symbol| symbol.name.clone()),
            container: symbol
                .filter(|symbol| symbol.kind == SymbolKind::Method)
                .and_then(|symbol| symbol.container.clone()),
            snippet: excerpts.text(span, analyzer),
            snippet_line: chunk.page.unwrap_or(start),
            status: "exact",
            ..Hit::default()
        }
    }
}

/// The symbol that the query names, if any.
fn named_symbol<'a>(symbols: impl Iterator<Item = &'a Symbol>, ranking: &Ranking) -> Option<&'a Symbol> {
    let fitted =
        symbols.map(|symbol| (ranking.query.names.iter().map(|name| fit(symbol, name)).fold(0.0, f32::max), symbol));
    let best = fitted.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    // In a sentence, the name of a class is where to look and the other words are what for.
    let answers =
        ranking.query.is_name || matches!(best.1.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Macro);
    (best.0 > 0.0 && answers).then_some(best.1)
}

pub fn heading_of(file: &FileRecord, chunk: &Chunk) -> String {
    match chunk.headings.as_slice() {
        [] => file_name(&file.path).to_owned(),
        [only] => only.clone(),
        [.., outer, inner] => format!("{outer} › {inner}"),
    }
}
