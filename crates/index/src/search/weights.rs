//! What each signal counts for. `bench/ranking/fit.py` fits the weights and writes `weights.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::query::Query;

/// What speaks for a file or a function, by name. Every candidate lists the same signals in the same order.
pub type Signals = Vec<(&'static str, f32)>;

/// For each signal, its weight in a question and in a complaint.
static WEIGHTS: LazyLock<FxHashMap<&str, [f32; 2]>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split_whitespace();
        Some((cells.next()?, [cells.next()?.parse().ok()?, cells.next()?.parse().ok()?]))
    };
    include_str!("weights.txt").lines().filter_map(row).collect()
});

/// Sums the signals of one kind of candidate, looking their weights up once.
pub struct Scale {
    is_complaint: bool,
    weights: Vec<f32>,
}

impl Scale {
    pub fn new(query: &Query) -> Scale {
        Scale { is_complaint: query.is_complaint, weights: Vec::new() }
    }

    pub fn sum(&mut self, signals: &Signals) -> f32 {
        let weight = |name| WEIGHTS.get(name).map_or(0.0, |weights| weights[usize::from(self.is_complaint)]);
        self.weights.extend(signals[self.weights.len()..].iter().map(|(name, _)| weight(name)));
        self.weights.iter().zip(signals).map(|(weight, (_, value))| weight * value).sum()
    }
}
