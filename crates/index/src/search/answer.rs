//! Makes the hits of an answer: code and documents as two groups, with most room for the hits that stand out.

use anyhow::Result;
use rustc_hash::FxHashSet;
use throughline_base::text::terms::Analyzer;

use super::checked::Checked;
use super::groups::{self, Split};
use super::hit::Hit;
use super::places::{self, Place};
use super::rank::Ranking;
use super::{copies, functions, links};
use crate::snapshot::DocId;

/// What a rewording's hit counts for, beside one for the user's own words.
const REWORDED: f32 = 0.9;
/// Each further section of one document is worth this much of the one before.
const SAME_DOCUMENT: f32 = 0.5;
const MAX_SECTIONS: usize = 3;

/// The hits of code that score this share of the best stand out, if there are no more of them than that.
const CLOSE: f32 = 0.5;
const MAX_STANDING_OUT: usize = 2;
/// Lines of an excerpt: as a rule, for a hit that stands out and is too long to show whole, and for the others then.
const USUAL_LINES: usize = 6;
const MORE_LINES: usize = 24;
const FEWER_LINES: usize = 3;
/// What the declarations that are shown whole may take together.
const WHOLE_LINES: u32 = 80;
const WHOLE_BYTES: usize = 4000;

struct Entry<'a> {
    place: Place,
    ranking: &'a Ranking<'a>,
    copies: Vec<String>,
}

/// In the order in which they are shown. The first ranking is for the user's own words.
pub(super) fn hits(
    rankings: &[Ranking],
    limit: usize,
    checked: &mut Checked,
    analyzer: &mut Analyzer,
) -> Result<Vec<Hit>> {
    let Some(own) = rankings.first() else { return Ok(Vec::new()) };
    let Split { documents_lead, leading } = groups::split(own, limit);
    let mut code = code(rankings, limit, checked, analyzer)?;
    let standing_out = if documents_lead { 0 } else { standing_out(&code) };
    let for_code = code.len().min(if documents_lead { limit - leading } else { leading });
    let documents = documents(rankings, limit - for_code, checked, analyzer)?;
    code.truncate(limit - documents.len());

    let entries = if documents_lead { documents.into_iter().chain(code) } else { code.into_iter().chain(documents) };
    let (mut hits, mut room) = (Vec::new(), (WHOLE_LINES, WHOLE_BYTES));
    for (at, Entry { place, ranking, copies }) in entries.enumerate() {
        let file = &checked.snapshot.files[place.file];
        let max_lines = match at {
            0 if standing_out > 0 => MORE_LINES,
            _ if at >= standing_out && standing_out > 0 => FEWER_LINES,
            _ => USUAL_LINES,
        };
        let mut hit = Hit { copies, ..Hit::new(file, &place, ranking, max_lines, analyzer) };
        if at < standing_out {
            show_whole(&mut hit, &place, &mut room, checked)?;
        }
        hit.references = links::of(&hit, &place.passage.text, checked)?;
        hits.push(hit);
    }
    Ok(hits)
}

fn trust(at: usize) -> f32 {
    if at == 0 { 1.0 } else { REWORDED }
}

fn code<'a>(
    rankings: &'a [Ranking],
    limit: usize,
    checked: &mut Checked,
    analyzer: &mut Analyzer,
) -> Result<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    for (at, ranking) in rankings.iter().enumerate() {
        for mut place in functions::ranked(ranking, limit, checked, analyzer)? {
            place.score *= trust(at);
            entries.push(Entry { place, ranking, copies: Vec::new() });
        }
    }
    entries.sort_by(|a, b| b.place.score.total_cmp(&a.place.score));
    let mut seen = FxHashSet::default();
    entries.retain(|Entry { place, .. }| seen.insert((place.file, place.symbol().map_or(place.line, |it| it.line))));
    Ok(entries)
}

/// Only those that are shown are read, since one may be a page of a PDF.
fn documents<'a>(
    rankings: &'a [Ranking],
    count: usize,
    checked: &mut Checked,
    analyzer: &mut Analyzer,
) -> Result<Vec<Entry<'a>>> {
    let mut sections: Vec<(f32, DocId, &Ranking, Vec<String>)> = Vec::new();
    for (at, ranking) in rankings.iter().enumerate() {
        for mut page in copies::fold(&ranking.documents, checked.snapshot, ranking.query) {
            let chunks = &page.shown.found.chunks;
            let mut scale = trust(at) * page.score / chunks[0].score();
            for chunk in chunks.iter().take(MAX_SECTIONS).filter(|chunk| chunk.score() > 0.0) {
                sections.push((scale * chunk.score(), chunk.doc(), ranking, std::mem::take(&mut page.copies)));
                scale *= SAME_DOCUMENT;
            }
        }
    }
    sections.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
    for (score, doc, ranking, copies) in sections {
        if entries.len() == count {
            break;
        }
        let Some(mut place) = places::section(doc, score, checked)? else { continue };
        if seen.insert((place.file, place.passage.chunk.page.unwrap_or(place.line))) {
            place.spots = ranking.spotter.find(place.text(), analyzer).spots;
            entries.push(Entry { place, ranking, copies });
        }
    }
    Ok(entries)
}

fn standing_out(code: &[Entry]) -> usize {
    let close = code.iter().take_while(|entry| entry.place.score >= CLOSE * code[0].place.score).count();
    if close <= MAX_STANDING_OUT { close } else { 0 }
}

/// Replaces the excerpt with all of its declaration, if that fits the lines and bytes that are left in `room`.
fn show_whole(hit: &mut Hit, place: &Place, room: &mut (u32, usize), checked: &mut Checked) -> Result<()> {
    let Some(symbol) = place.symbol() else { return Ok(()) };
    let (first, last) = (symbol.line.min(hit.snippet_line), symbol.end_line);
    let count = last + 1 - first;
    if count > room.0 {
        return Ok(());
    }
    let (snapshot, mut doc) = (checked.snapshot, place.passage.doc);
    let chunks = snapshot.chunks_in(place.file);
    while doc > chunks.start && snapshot.chunk(doc)?.line > first {
        doc -= 1;
    }
    let mut lines = vec![String::new(); count as usize];
    for doc in doc..chunks.end {
        let chunk = snapshot.chunk(doc)?;
        if chunk.line > last {
            break;
        }
        let Some(text) = checked.text_of(place.file, &chunk) else { return Ok(()) };
        // A line that is longer than a chunk goes on in the next.
        for (text, line) in text.split('\n').zip(chunk.line..).filter(|(_, line)| (first..=last).contains(line)) {
            lines[(line - first) as usize].push_str(text);
        }
        if lines.iter().map(String::len).sum::<usize>() > room.1 {
            return Ok(());
        }
    }
    hit.snippet = lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n");
    (hit.line, hit.end_line, hit.snippet_line) = (first, last, first);
    *room = (room.0 - count, room.1.saturating_sub(hit.snippet.len()));
    Ok(())
}
