//! Reads the files that the index says may hold a name.

use anyhow::Result;
use rayon::ThreadPool;
use rayon::prelude::*;
use throughline_base::cancel::Cancel;
use throughline_base::text::clip;
use throughline_base::text::terms::Analyzer;

use super::dialect::Dialect;
use super::imports::Import;
use super::occurrence::{self, Occurrence};
use super::{Usage, UsageKind};
use crate::chunks::Chunk;
use crate::live::Index;
use crate::record::FileRecord;
use crate::role::Role;
use crate::snapshot::{DocId, FileId, Snapshot};
use crate::source::Source;
use crate::store::Field;
use crate::symbols::lexical::{line_end, line_start};
use crate::symbols::{Symbol, SymbolKind};

const MAX_SOURCE_CHARS: usize = 120;
/// How much of a long line is kept before the name.
const LEAD_BYTES: usize = 60;

/// One name in one file.
pub struct Sighting<'a> {
    pub file: &'a FileRecord,
    /// One for each line.
    pub lines: Vec<Line>,
    pub imports: Vec<Import>,
    /// Those of the owners asked about that the file names too.
    pub owners_named: Vec<String>,
}

pub struct Line {
    pub usage: Usage,
    pub qualifier: Option<String>,
    /// The class or other container in whose code the line stands.
    pub owner: Option<String>,
    /// The declaration that the line makes, if the parser listed it.
    pub declares: Option<Symbol>,
}

/// A file, and those of its chunks that hold some term.
pub type Candidate = (FileId, Vec<DocId>);

pub struct Reader<'a> {
    pub index: &'a Index,
    pub snapshot: &'a Snapshot,
    pub cancel: &'a Cancel,
    pub pool: &'a ThreadPool,
    /// The files that turned out to differ from the index.
    pub stale: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Terms are stemmed and lower-cased, so these are more than the files that hold `name`, but never fewer.
    pub fn candidates(&self, name: &str) -> Result<Vec<Candidate>> {
        let snapshot = self.snapshot;
        let docs = match Analyzer::default().terms(name).into_iter().max_by_key(String::len) {
            Some(term) => snapshot.postings(Field::Body, &term).docs(),
            // A name such as `_` or `$` makes no term.
            None => snapshot.all_chunks().collect(),
        };
        let by_file = docs.chunk_by(|a, b| snapshot.owner(*a) == snapshot.owner(*b));
        Ok(by_file.map(|docs| (snapshot.owner(docs[0]), docs.to_vec())).collect())
    }

    /// What `read` finds in the text of each candidate.
    pub fn each<T: Send>(
        &mut self,
        candidates: &[Candidate],
        read: impl Fn(&'a FileRecord, &str, &[DocId]) -> Result<Option<T>> + Sync,
    ) -> Result<Vec<T>> {
        let Reader { index, snapshot, cancel, .. } = *self;
        let one = |(file, docs): &Candidate| {
            cancel.check()?;
            let file = &snapshot.files[*file];
            Ok(match Source::checked(index.root(), file) {
                Some(Source::Text(text)) => Ok(read(file, &text, docs)?),
                Some(_) => Ok(None),
                None => Err(file.path.clone()),
            })
        };
        let mut found = Vec::new();
        for outcome in self.pool.install(|| candidates.par_iter().map(one).collect::<Result<Vec<_>>>())? {
            match outcome {
                Ok(value) => found.extend(value),
                Err(stale) => self.stale.push(stale),
            }
        }
        Ok(found)
    }

    pub fn sightings(&mut self, name: &str, candidates: &[Candidate], owners: &[String]) -> Result<Vec<Sighting<'a>>> {
        let snapshot = self.snapshot;
        self.each(candidates, |file, text, docs| {
            let dialect = Dialect::of(&file.path);
            let reading = occurrence::read(dialect, text, name);
            if reading.occurrences.is_empty() {
                return Ok(None);
            }
            let chunks = docs.iter().map(|doc| snapshot.chunk(*doc)).collect::<Result<Vec<_>>>()?;
            let lines = lines(file, text, name, reading.occurrences, &chunks);
            let has_members = lines.iter().any(|line| line.qualifier.is_some());
            let is_named =
                |owner: &&String| has_members && occurrence::whole_words(text, owner, dialect).next().is_some();
            let owners_named = owners.iter().filter(is_named).cloned().collect();
            Ok(Some(Sighting { file, lines, imports: reading.imports, owners_named }))
        })
    }
}

/// Each line that has an occurrence, as the most telling of those on it.
fn lines(file: &FileRecord, text: &str, name: &str, occurrences: Vec<Occurrence>, chunks: &[Chunk]) -> Vec<Line> {
    let (mut lines, mut number, mut counted) = (Vec::<Line>::new(), 1, 0);
    for Occurrence { at, mut kind, qualifier } in occurrences {
        number += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..at]).count() as u32;
        counted = at;
        let earlier = lines.last().filter(|line| line.usage.line == number);
        let chunk = chunks.get(chunks.partition_point(|chunk| chunk.bytes.end <= at));
        let symbols = chunk.map_or(&[][..], |chunk| &chunk.symbols);
        let is_declared = |symbol: &&Symbol| symbol.line == number && symbol.name == name;
        let declares =
            symbols.iter().find(is_declared).filter(|_| !matches!(kind, UsageKind::Text | UsageKind::Import));
        if declares.is_some() {
            kind = UsageKind::Definition;
        }
        // In `save = self.save` the second says which `save` is meant.
        if earlier
            .is_some_and(|earlier| (earlier.usage.kind, earlier.qualifier.is_none()) <= (kind, qualifier.is_none()))
        {
            continue;
        }
        lines.pop_if(|line| line.usage.line == number);
        let encloses =
            |symbol: &&Symbol| (symbol.first_line..=symbol.end_line).contains(&number) && !is_declared(symbol);
        let innermost = symbols.iter().rfind(encloses);
        let within = match (declares, innermost) {
            (Some(Symbol { container: Some(container), .. }), _) => Some(container.clone()),
            (_, Some(symbol)) => Some(symbol.qualified_name()),
            _ => chunk.and_then(|chunk| chunk.headings.last().cloned()),
        };
        let owner = symbols.iter().filter(encloses).rev().find_map(|symbol| match symbol.kind {
            SymbolKind::Method => symbol.container.clone(),
            SymbolKind::Class | SymbolKind::Interface | SymbolKind::Type => Some(symbol.name.clone()),
            _ => None,
        });
        let test = file.role == Role::Test || symbols.iter().filter(encloses).any(Symbol::holds_tests);
        let mut source = source_line(text, at);
        if let Some(symbol) = declares.filter(|_| source.ends_with(['(', ','])) {
            source.clone_from(&symbol.signature);
        }
        let usage = Usage { line: number, kind, within, test, source, meaning: None };
        lines.push(Line { usage, qualifier, owner, declares: declares.cloned() });
    }
    lines
}

/// The line that holds the byte `at`, or of a long one the part around it.
fn source_line(text: &str, at: usize) -> String {
    // A line may be megabytes long, so its ends are looked for only nearby.
    let from = text.floor_char_boundary(at.saturating_sub(4 * MAX_SOURCE_CHARS));
    let (text, at) = (&text[from..text.floor_char_boundary(at + 4 * MAX_SOURCE_CHARS)], at - from);
    let (start, end) = (line_start(text.as_bytes(), at), line_end(text.as_bytes(), at));
    let line = text[start..end].trim();
    if line.len() <= MAX_SOURCE_CHARS || text[start..at].trim_start().len() <= LEAD_BYTES {
        return clip(line, MAX_SOURCE_CHARS).into_owned();
    }
    format!("…{}", clip(text[text.ceil_char_boundary(at - LEAD_BYTES)..end].trim_end(), MAX_SOURCE_CHARS))
}
