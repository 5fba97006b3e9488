//! Finds where a name in the query is defined.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::query::Name;
use crate::extract::definition_key;
use crate::snapshot::{DocId, Snapshot};
use crate::store::Field;
use crate::symbols::{Symbol, SymbolKind};

/// Definitions of one name that are looked at; the rest are given this fit unseen.
const MAX_DEFINITIONS: usize = 48;
const UNSEEN_FIT: f32 = 0.4;

/// The chunks that define `name`, each with how well its definition fits what was typed.
pub fn definitions(snapshot: &Snapshot, name: &Name) -> Result<Vec<(DocId, f32)>> {
    let mut docs: Vec<DocId> = snapshot.postings(Field::Defines, &definition_key(&name.name)).docs();
    if let Some(container) = name.container.as_ref().filter(|_| docs.len() > MAX_DEFINITIONS) {
        let holders = snapshot.postings(Field::Defines, &definition_key(container));
        let files: FxHashSet<_> = holders.docs().into_iter().map(|doc| snapshot.owner(doc)).collect();
        docs.sort_by_key(|doc| !files.contains(&snapshot.owner(*doc)));
    } else {
        docs.sort_by_key(|doc| snapshot.briefs[snapshot.owner(*doc)].role);
    }
    let fit_of = |(at, doc): (usize, DocId)| {
        let symbols = if at < MAX_DEFINITIONS { snapshot.chunk(doc)?.symbols } else { return Ok((doc, UNSEEN_FIT)) };
        Ok((doc, symbols.iter().map(|symbol| fit(symbol, name)).fold(0.0, f32::max)))
    };
    docs.into_iter().enumerate().map(fit_of).collect()
}

/// How surely `symbol` is what `name` means, from 0 to 1.
pub fn fit(symbol: &Symbol, name: &Name) -> f32 {
    if definition_key(&symbol.name) != definition_key(&name.name) {
        return 0.0;
    }
    let spelling = if symbol.name == name.name { 1.0 } else { 0.6 };
    let place = match (&name.container, &symbol.container) {
        (Some(asked), Some(actual)) if asked.eq_ignore_ascii_case(actual) => return spelling,
        (Some(_), Some(_)) => 0.6,
        (Some(_), None) => 0.8,
        (None, _) => 1.0,
    };
    let kind = match symbol.kind {
        SymbolKind::Class | SymbolKind::Interface | SymbolKind::Type => 1.0,
        SymbolKind::Function | SymbolKind::Macro => 0.9,
        SymbolKind::Method | SymbolKind::Constant => 0.75,
        // Opened again in every file that belongs to it.
        SymbolKind::Module => 0.6,
    };
    spelling * place * kind
}
