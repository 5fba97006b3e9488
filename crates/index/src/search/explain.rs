//! The signals behind a ranking of code, from which `bench/ranking` fits their weights.

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::terms::Analyzer;

use super::checked::Checked;
use super::query::Query;
use super::weights::Signals;
use super::{functions, rank};
use crate::history::Log;
use crate::live::Index;

#[derive(Serialize)]
pub struct Explanation {
    pub is_complaint: bool,
    pub files: Vec<Weighed>,
    pub places: Vec<Weighed>,
}

#[derive(Serialize)]
pub struct Weighed {
    pub path: String,
    /// The first and last line of a place.
    pub lines: Option<[u32; 2]>,
    /// What the weighted sum of a file's signals is multiplied by.
    pub prior: f32,
    pub signals: Signals,
}

/// With the messages of commits, or as if there were none.
pub fn explain(index: &Index, text: &str, limit: usize, with_commits: bool) -> Result<Explanation> {
    let (query, snapshot, mut analyzer) = (Query::parse(text), index.snapshot()?, Analyzer::default());
    let log = if with_commits { index.commits() } else { Log::default().into() };
    let ranking = rank::rank(&snapshot, &log, &query, &vec![true; snapshot.files.len()], limit, &mut analyzer)?;
    let mut places = Vec::new();
    for place in functions::weighed(&ranking, limit, &mut Checked::new(index, &snapshot), &mut analyzer)? {
        let own = [place.line, place.lines().end - 1];
        let function = place.symbol().filter(|_| place.is_function());
        let lines = Some(function.map_or(own, |symbol| [symbol.line, symbol.end_line]));
        places.push(Weighed {
            path: snapshot.files[place.file].path.clone(),
            lines,
            prior: 1.0,
            signals: place.signals,
        });
    }
    let file = |file: rank::RankedFile| Weighed {
        path: snapshot.files[file.id].path.clone(),
        lines: None,
        prior: file.prior,
        signals: file.signals,
    };
    Ok(Explanation { is_complaint: query.is_complaint, files: ranking.code.into_iter().map(file).collect(), places })
}
