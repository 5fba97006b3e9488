//! One cited place in a file.

use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::project::paths::file_name;
use throughline_base::text::terms::Analyzer;

use super::definitions::fit;
use super::excerpt::Excerpts;
use super::places::Place;
use super::rank::Ranking;
use crate::chunks::Chunk;
use crate::paged::Unit;
use crate::record::FileRecord;
use crate::symbols::SymbolKind;

/// How far below its declaration a match may lie for the excerpt to begin with the declaration.
const NEAR_DECLARATION: u32 = 2;
/// A match deep in a longer declaration is cited by its own lines, as nobody wants to read all of that.
const MAX_CITED_LINES: u32 = 100;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub path: String,
    /// The symbol's lines, or the snippet's if there is none or it lies deep in a long one. In a PDF, the page.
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
    /// Other versions of this page, which are not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<String>,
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
    pub fn is_document(&self) -> bool {
        self.kind == "doc"
    }

    /// With an excerpt of `max_lines` at most.
    pub(super) fn new(
        file: &FileRecord,
        place: &Place,
        ranking: &Ranking,
        max_lines: usize,
        analyzer: &mut Analyzer,
    ) -> Hit {
        let (chunk, symbol) = (&place.passage.chunk, place.symbol());
        let excerpts = Excerpts::new(place, ranking, max_lines);
        let (start, focus) = excerpts.best();
        let (mut start, focus) = (place.line + start as u32, place.line + focus as u32);
        let declared_here = symbol.filter(|symbol| place.lines().contains(&symbol.line));
        if let Some(symbol) = declared_here {
            let is_named = ranking.query.names.iter().any(|name| fit(symbol, name) > 0.0);
            if is_named || (symbol.line < start && focus <= symbol.line + NEAR_DECLARATION) {
                start = symbol.line;
            }
        }
        let span = excerpts.span((start - place.line) as usize);
        let shown = (start, start + span.len() as u32 - 1);
        let cited = declared_here.or(symbol.filter(|symbol| symbol.end_line - symbol.line < MAX_CITED_LINES));
        let (line, end_line) = match (chunk.page, cited) {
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
            score: place.score,
            ..Hit::default()
        }
    }
}

pub fn heading_of(file: &FileRecord, chunk: &Chunk) -> String {
    match chunk.headings.as_slice() {
        [] => file_name(&file.path).to_owned(),
        [only] => only.clone(),
        [.., outer, inner] => format!("{outer} › {inner}"),
    }
}
