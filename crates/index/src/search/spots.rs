//! Finds the terms of a query in the text of a hit, in the one pass that both ranking and the excerpt use.

use rustc_hash::FxHashMap;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, TermId};

use super::query::Query;

/// One of the query's terms, by its position there, in the word that begins at a byte.
#[derive(Clone, Copy)]
pub struct Spot {
    pub byte: usize,
    pub term: usize,
}

/// What a text has in common with the query.
#[derive(Default)]
pub struct Spots {
    /// In the order of the text.
    pub spots: Vec<Spot>,
    /// The terms that follow each other as they do in the query, small words aside.
    pub pairs: Vec<(usize, usize)>,
    /// How many terms the text has in all.
    pub length: usize,
}

/// Works only with the analyzer that it was made with.
pub struct Spotter {
    positions: FxHashMap<TermId, usize>,
    /// Sorted.
    pairs: Vec<(usize, usize)>,
}

impl Spotter {
    pub fn new(query: &Query, analyzer: &mut Analyzer) -> Spotter {
        let positions = query.terms.iter().enumerate().map(|(at, term)| (analyzer.id_of(&term.text), at)).collect();
        let spotter = Spotter { positions, pairs: Vec::new() };
        let mut pairs = spotter.scan(&query.text, analyzer, |_| true).pairs;
        pairs.sort_unstable();
        Spotter { pairs, ..spotter }
    }

    pub fn find(&self, text: &str, analyzer: &mut Analyzer) -> Spots {
        self.scan(text, analyzer, |pair| self.pairs.binary_search(pair).is_ok())
    }

    /// The last term of an identifier is all of it.
    pub fn ends_in_a_term(&self, text: &str, analyzer: &mut Analyzer) -> bool {
        let mut last = None;
        analyzer.each_term(text, |_, _, term| last = Some(term));
        last.is_some_and(|term| self.positions.contains_key(&term))
    }

    fn scan(&self, text: &str, analyzer: &mut Analyzer, is_kept: impl Fn(&(usize, usize)) -> bool) -> Spots {
        let (mut found, mut previous) = (Spots::default(), None);
        analyzer.each_term(text, |analyzer, byte, id| {
            found.length += 1;
            if let Some(&term) = self.positions.get(&id) {
                found.spots.push(Spot { byte, term });
                found.pairs.extend(previous.replace(term).map(|before| (before, term)).filter(&is_kept));
            } else if previous.is_some() && !is_stopword(analyzer.spelling(id)) {
                previous = None;
            }
        });
        found
    }
}
