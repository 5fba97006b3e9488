//! Picks the lines of a chunk that matter to a query.

use std::borrow::Cow;
use std::ops::Range;

use throughline_base::text::terms::Analyzer;

use super::rank::Ranking;

/// Past this many characters for each line that an excerpt may have, no further line is added.
const CHARS_A_LINE: usize = 80;
const MAX_LINE_CHARS: usize = 320;

pub struct Excerpts<'a> {
    lines: Vec<&'a str>,
    /// For each line, the positions of the query terms that it holds.
    matches: Vec<Vec<usize>>,
    ranking: &'a Ranking<'a>,
    max_lines: usize,
}

impl<'a> Excerpts<'a> {
    pub fn new(text: &'a str, ranking: &'a Ranking<'a>, max_lines: usize, analyzer: &mut Analyzer) -> Excerpts<'a> {
        let lines: Vec<&str> = text.split_terminator('\n').collect();
        let matches = lines.iter().map(|line| matching_terms(line, ranking, analyzer)).collect();
        Excerpts { lines, matches, ranking, max_lines }
    }

    fn len(&self) -> usize {
        self.lines.len()
    }

    /// The line from which an excerpt shows the most of the query, and the weightiest line in that excerpt.
    pub fn best(&self) -> (usize, usize) {
        let heaviest = |among: &mut dyn Iterator<Item = usize>, span: &dyn Fn(usize) -> Range<usize>| {
            among
                .map(|line| (self.weight(span(line)), line))
                .reduce(|best, next| if next.0 > best.0 { next } else { best })
        };
        let mut matching = (0..self.len()).filter(|line| !self.matches[*line].is_empty());
        let Some((_, start)) = heaviest(&mut matching, &|line| self.span(line)) else {
            let first_filled = self.lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
            return (first_filled, first_filled);
        };
        (start, heaviest(&mut self.span(start), &|line| line..line + 1).map_or(start, |(_, line)| line))
    }

    /// The lines that fit in an excerpt from `start`, stopping at no blank line.
    pub fn span(&self, start: usize) -> Range<usize> {
        let mut chars = 0;
        let fitting = self.lines[start..].iter().take(self.max_lines).take_while(|line| {
            chars += line.chars().count().min(MAX_LINE_CHARS);
            chars <= self.max_lines * CHARS_A_LINE
        });
        let filled = fitting.enumerate().filter(|(_, line)| !line.trim().is_empty()).last();
        start..start + filled.map_or(1, |(at, _)| at + 1)
    }

    pub fn text(&self, span: Range<usize>, analyzer: &mut Analyzer) -> String {
        self.lines[span].iter().map(|line| self.shortened(line.trim_end(), analyzer)).collect::<Vec<_>>().join("\n")
    }

    fn weight(&self, span: Range<usize>) -> f32 {
        let mut terms = self.matches[span].concat();
        terms.sort_unstable();
        terms.dedup();
        terms.into_iter().map(|term| self.ranking.weights[term].all).sum()
    }

    /// A long line is cut to the stretch with the most of the query in it.
    fn shortened(&self, line: &'a str, analyzer: &mut Analyzer) -> Cow<'a, str> {
        if line.chars().nth(MAX_LINE_CHARS).is_none() {
            return Cow::Borrowed(line);
        }
        let marks: Vec<usize> =
            line.char_indices().step_by(MAX_LINE_CHARS / 2).map(|(at, _)| at).chain([line.len()]).collect();
        let weighed = marks.windows(3).map(|marks| {
            let terms = matching_terms(&line[marks[0]..marks[2]], self.ranking, analyzer);
            (terms.into_iter().map(|term| self.ranking.weights[term].all).sum::<f32>(), marks[0]..marks[2])
        });
        let best = weighed
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map_or(0..line.len(), |(_, range)| range);
        let mark = |cut: bool| if cut { "…" } else { "" };
        Cow::Owned(format!("{}{}{}", mark(best.start > 0), &line[best.clone()], mark(best.end < line.len())))
    }
}

fn matching_terms(text: &str, ranking: &Ranking, analyzer: &mut Analyzer) -> Vec<usize> {
    let mut terms = Vec::with_capacity(text.len() / 2);
    analyzer.number(text, &mut terms);
    let mut positions: Vec<usize> =
        terms.into_iter().filter_map(|term| ranking.query.position_of_key(analyzer.key(term))).collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}
