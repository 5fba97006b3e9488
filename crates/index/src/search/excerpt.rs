//! Picks the lines of a chunk that matter to a query.

use std::borrow::Cow;
use std::ops::Range;

use throughline_base::text::terms::Analyzer;

use super::places::{Place, line_bounds};
use super::rank::Ranking;
use super::spots::Spot;

/// Past this many characters for each line that an excerpt may have, no further line is added.
const CHARS_A_LINE: usize = 80;
const MAX_LINE_CHARS: usize = 320;

pub struct Excerpts<'a> {
    lines: Vec<Line<'a>>,
    spots: &'a [Spot],
    ranking: &'a Ranking<'a>,
    max_lines: usize,
}

struct Line<'a> {
    /// Without the spaces at its end.
    text: &'a str,
    /// How many characters it takes of an excerpt.
    width: usize,
    spots: Range<usize>,
}

impl<'a> Excerpts<'a> {
    pub fn new(place: &'a Place, ranking: &'a Ranking<'a>, max_lines: usize) -> Excerpts<'a> {
        let (text, spots, mut passed) = (place.text(), &place.spots[..], 0);
        let is_ascii = text.is_ascii();
        let line = |bytes: Range<usize>| {
            let first = passed;
            passed += spots[first..].iter().take_while(|spot| spot.byte < bytes.end).count();
            let text = text[bytes].trim_end_matches('\n');
            let width = if is_ascii { text.len() } else { text.chars().count() };
            Line { text: text.trim_end(), width: width.min(MAX_LINE_CHARS), spots: first..passed }
        };
        Excerpts { lines: line_bounds(text).map(line).collect(), spots, ranking, max_lines }
    }

    /// The line from which an excerpt shows the most of the query, and the weightiest line in that excerpt.
    pub fn best(&self) -> (usize, usize) {
        let heaviest = |among: &mut dyn Iterator<Item = usize>, span: &dyn Fn(usize) -> Range<usize>| {
            let spots = |span: Range<usize>| self.lines[span.start].spots.start..self.lines[span.end - 1].spots.end;
            among
                .map(|line| (self.weight(&self.spots[spots(span(line))]), line))
                .reduce(|best, next| if next.0 > best.0 { next } else { best })
        };
        let mut matching = (0..self.lines.len()).filter(|line| !self.lines[*line].spots.is_empty());
        let Some((_, start)) = heaviest(&mut matching, &|line| self.span(line)) else {
            let first_filled = self.lines.iter().position(|line| !line.text.is_empty()).unwrap_or(0);
            return (first_filled, first_filled);
        };
        (start, heaviest(&mut self.span(start), &|line| line..line + 1).map_or(start, |(_, line)| line))
    }

    /// The lines that fit in an excerpt from `start`, stopping at no blank line.
    pub fn span(&self, start: usize) -> Range<usize> {
        let mut chars = 0;
        let fitting = self.lines[start..].iter().take(self.max_lines).take_while(|line| {
            chars += line.width;
            chars <= self.max_lines * CHARS_A_LINE
        });
        let filled = fitting.enumerate().filter(|(_, line)| !line.text.is_empty()).last();
        start..start + filled.map_or(1, |(at, _)| at + 1)
    }

    pub fn text(&self, span: Range<usize>, analyzer: &mut Analyzer) -> String {
        self.lines[span].iter().map(|line| self.shortened(line.text, analyzer)).collect::<Vec<_>>().join("\n")
    }

    /// Each term counts once.
    fn weight(&self, spots: &[Spot]) -> f32 {
        let mut terms: Vec<usize> = spots.iter().map(|spot| spot.term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms.into_iter().map(|term| self.ranking.weights[term].all).sum()
    }

    /// A long line is cut to the stretch with the most of the query in it.
    fn shortened(&self, line: &'a str, analyzer: &mut Analyzer) -> Cow<'a, str> {
        if line.len() <= MAX_LINE_CHARS || line.chars().nth(MAX_LINE_CHARS).is_none() {
            return Cow::Borrowed(line);
        }
        let marks: Vec<usize> =
            line.char_indices().step_by(MAX_LINE_CHARS / 2).map(|(at, _)| at).chain([line.len()]).collect();
        let weighed = marks.windows(3).map(|marks| {
            let spots = self.ranking.spotter.find(&line[marks[0]..marks[2]], analyzer).spots;
            (self.weight(&spots), marks[0]..marks[2])
        });
        let best = weighed
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map_or(0..line.len(), |(_, range)| range);
        let mark = |cut: bool| if cut { "…" } else { "" };
        Cow::Owned(format!("{}{}{}", mark(best.start > 0), &line[best.clone()], mark(best.end < line.len())))
    }
}
