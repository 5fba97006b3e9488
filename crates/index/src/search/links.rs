//! Links between documents and symbols, looked up by name for the hits that are shown and never stored.

use anyhow::Result;

use super::checked::Checked;
use super::hit::{Hit, Reference, heading_of};
use crate::extract::definition_key;
use crate::mentions::mentions;
use crate::role::Role;
use crate::snapshot::{DocId, Snapshot};
use crate::store::Field;

const MAX_SYMBOLS: usize = 5;
const MAX_DOCUMENTS: usize = 2;
/// A name defined more often than this does not point at any one definition.
const MAX_NAMESAKES: usize = 3;
const MAX_NAMES_TRIED: usize = 24;

pub(super) fn of(hit: &Hit, chunk_text: &str, checked: &mut Checked) -> Result<Vec<Reference>> {
    match &hit.symbol {
        Some(symbol) => documents_naming(symbol, checked),
        None if hit.is_document() => symbols_named(mentions(&hit.snippet).chain(mentions(chunk_text)), checked),
        None => Ok(Vec::new()),
    }
}

fn symbols_named<'a>(names: impl Iterator<Item = &'a str>, checked: &mut Checked) -> Result<Vec<Reference>> {
    let snapshot = checked.snapshot;
    let (mut tried, mut references) = (Vec::new(), Vec::new());
    for name in names {
        if references.len() == MAX_SYMBOLS || tried.len() == MAX_NAMES_TRIED {
            break;
        } else if tried.contains(&name) {
            continue;
        }
        tried.push(name);
        for doc in definitions(snapshot, name) {
            let file = snapshot.owner(doc);
            let symbol = snapshot.chunk(doc)?.symbols.into_iter().find(|symbol| symbol.name == name);
            if let Some(symbol) = symbol.filter(|_| checked.is_unchanged(file)) {
                references.push(Reference {
                    name: symbol.name,
                    path: snapshot.files[file].path.clone(),
                    line: symbol.line,
                    page: None,
                });
                break;
            }
        }
    }
    Ok(references)
}

fn documents_naming(name: &str, checked: &mut Checked) -> Result<Vec<Reference>> {
    let snapshot = checked.snapshot;
    if definitions(snapshot, name).is_empty() {
        return Ok(Vec::new());
    }
    let mut first_mentions = Vec::new();
    snapshot.postings(Field::Mentions, name).for_each(|it| first_mentions.push((it.file, it.doc)));
    first_mentions.dedup_by_key(|(file, _)| *file);
    first_mentions.sort_by_key(|(file, _)| (snapshot.briefs[*file].role, &snapshot.files[*file].path));
    let mut references = Vec::new();
    for (id, doc) in first_mentions.into_iter().take(MAX_DOCUMENTS) {
        let (file, chunk) = (&snapshot.files[id], snapshot.chunk(doc)?);
        if checked.is_unchanged(id) {
            let line = chunk.page.unwrap_or(chunk.line);
            references.push(Reference {
                name: heading_of(file, &chunk),
                path: file.path.clone(),
                line,
                page: chunk.page,
            });
        }
    }
    Ok(references)
}

/// The chunks of the project's own code that define `name`; none if there are too many to tell apart.
fn definitions(snapshot: &Snapshot, name: &str) -> Vec<DocId> {
    let mut docs = Vec::new();
    snapshot.postings(Field::Defines, &definition_key(name)).for_each(|it| {
        if docs.len() <= MAX_NAMESAKES && snapshot.briefs[it.file].role <= Role::Support {
            docs.push(it.doc);
        }
    });
    docs.sort_by_key(|doc| snapshot.briefs[snapshot.owner(*doc)].role);
    if docs.len() > MAX_NAMESAKES { Vec::new() } else { docs }
}
