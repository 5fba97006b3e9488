//! Ranks the functions, and the other places, in the best chunks of the best files of code.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::terms::Analyzer;

use super::bm25::{Score, gain, share};
use super::checked::Checked;
use super::definitions::fit;
use super::matches::ChunkMatch;
use super::named;
use super::places::{Place, section, stretches};
use super::rank::{RankedFile, Ranking};
use super::spots::Spots;
use super::weights::Scale;
use crate::snapshot::{DocId, FileId};

/// How many chunks of code are read beyond the number of hits that is wanted.
const SPARE_CHUNKS: usize = 12;
/// Each further chunk that is read of one file, and each further place shown, is worth this much of the one before.
const NEXT_CHUNK: f32 = 0.95;
const SAME_FILE: f32 = 0.65;
const MAX_IN_A_FILE: usize = 5;
/// The number of terms in a function of ordinary length.
const USUAL_TERMS: f32 = 120.0;
/// Added to the fitted score of the very symbol or line that a query consists of.
const ASKED_FOR: f32 = 10.0;

/// A declaration, or the lines between declarations, with what was found in the chunks that were read of it.
struct Candidate<'a> {
    place: Place,
    file: &'a RankedFile,
    /// The best of the chunks that it lies in.
    chunk: ChunkMatch,
    terms: Terms,
    /// The weight of the terms in `place`, which is the best of its stretches.
    shown_weight: f32,
}

/// What all its stretches have in common with the query, whose terms go by their positions.
struct Terms {
    /// Sorted, each as often as the text holds it.
    asked: Vec<usize>,
    pairs: Vec<(usize, usize)>,
    length: usize,
}

impl Terms {
    fn repeats(&self) -> impl Iterator<Item = &[usize]> {
        self.asked.chunk_by(|a, b| a == b)
    }
}

/// The best places in the code, best first. Files first appear in the order of their ranking.
pub(super) fn ranked(
    ranking: &Ranking,
    limit: usize,
    checked: &mut Checked,
    analyzer: &mut Analyzer,
) -> Result<Vec<Place>> {
    Ok(in_order(weighed(ranking, limit, checked, analyzer)?, &ranking.code))
}

/// The places in the best chunks, each with its signals and their weighted sum.
pub(super) fn weighed(
    ranking: &Ranking,
    limit: usize,
    checked: &mut Checked,
    analyzer: &mut Analyzer,
) -> Result<Vec<Place>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let line_asked_for = named::line_asked_for(&ranking.query.text);
    for (file, chunk) in chunks_to_read(ranking, limit + SPARE_CHUNKS, line_asked_for, checked)? {
        let Some(whole) = section(chunk.doc(), 0.0, checked)? else { continue };
        for place in stretches(&whole) {
            let found = Candidate::read(place, file, chunk, ranking, analyzer);
            let is_same = |known: &&mut Candidate| {
                let (known, new) = (&known.place, &found.place);
                known.symbol() == new.symbol() && (new.symbol().is_some() || known.passage.doc == new.passage.doc)
            };
            match candidates.iter_mut().rev().take_while(|known| known.place.file == file.id).find(is_same) {
                Some(known) => known.absorb(found),
                None => candidates.push(found),
            }
        }
    }
    let is_asked_for = |found: &Candidate| {
        let holds = |line| {
            found.place.symbol().map_or(found.place.lines(), |it| it.first_line..it.end_line + 1).contains(&line)
        };
        found.file.found.is_asked_for > 0.0 && line_asked_for.is_some_and(holds)
    };
    // A place that holds no term stands only for a file that has no other.
    let mut shown: FxHashSet<FileId> =
        candidates.iter().filter(|found| !found.terms.asked.is_empty()).map(|found| found.place.file).collect();
    candidates.retain(|found| !found.terms.asked.is_empty() || is_asked_for(found) || shown.insert(found.place.file));
    weigh(&mut candidates, ranking, analyzer);
    for found in candidates.iter_mut().filter(|found| is_asked_for(found)) {
        // Of a class and its method, the method.
        found.place.score += ASKED_FOR * (2.0 + f32::from(found.place.is_function()));
    }
    Ok(candidates.into_iter().map(|found| found.place).collect())
}

/// The best chunks, a file at a time so that each file is opened once.
fn chunks_to_read<'a>(
    ranking: &'a Ranking,
    count: usize,
    line_asked_for: Option<u32>,
    checked: &Checked,
) -> Result<Vec<(&'a RankedFile, ChunkMatch)>> {
    let mut chunks = Vec::new();
    for file in &ranking.code {
        if let Some(line) = line_asked_for.filter(|_| file.found.is_asked_for > 0.0) {
            let docs: Vec<DocId> = checked.snapshot.chunks_in(file.id).collect();
            let after = docs.partition_point(|doc| checked.snapshot.chunk(*doc).is_ok_and(|chunk| chunk.line <= line));
            chunks.push((
                file.score,
                file,
                ChunkMatch::new(docs[after.saturating_sub(1)], file.found.chunks[0].score()),
            ));
            continue;
        }
        let mut scale = file.score / file.found.chunks[0].score();
        for chunk in file.found.chunks.iter().filter(|chunk| chunk.score() > 0.0) {
            chunks.push((scale * chunk.score(), file, *chunk));
            scale *= NEXT_CHUNK;
        }
    }
    chunks.sort_by(|a, b| b.0.total_cmp(&a.0));
    chunks.truncate(count);
    chunks.sort_by(|(_, one, _), (_, other, _)| other.score.total_cmp(&one.score).then(one.id.cmp(&other.id)));
    Ok(chunks.into_iter().map(|(_, file, chunk)| (file, chunk)).collect())
}

impl<'a> Candidate<'a> {
    fn read(
        mut place: Place,
        file: &'a RankedFile,
        chunk: ChunkMatch,
        ranking: &Ranking,
        analyzer: &mut Analyzer,
    ) -> Candidate<'a> {
        let Spots { spots, pairs, length } = ranking.spotter.find(place.text(), analyzer);
        let mut terms = Terms { asked: spots.iter().map(|spot| spot.term).collect(), pairs, length };
        terms.asked.sort_unstable();
        place.spots = spots;
        let shown_weight = terms.repeats().map(|same| ranking.weights[same[0]].all).sum();
        Candidate { place, file, chunk, terms, shown_weight }
    }

    /// Takes in another stretch of the same declaration.
    fn absorb(&mut self, other: Candidate) {
        self.terms.asked.extend(other.terms.asked);
        self.terms.asked.sort_unstable();
        self.terms.pairs.extend(other.terms.pairs);
        self.terms.length += other.terms.length;
        if other.shown_weight > self.shown_weight {
            (self.place, self.shown_weight) = (other.place, other.shown_weight);
        }
    }

    /// Its BM25 score, and the weight of the terms that it holds, however often.
    fn scores(&self, weights: &[Score]) -> (Score, Score) {
        let (mut text, mut covered) = (Score::default(), Score::default());
        for same in self.terms.repeats() {
            text += weights[same[0]] * gain(same.len() as u32, self.terms.length as f32 / USUAL_TERMS);
            covered += weights[same[0]];
        }
        (text, covered)
    }
}

fn weigh(candidates: &mut [Candidate], ranking: &Ranking, analyzer: &mut Analyzer) {
    let Ranking { query, weights, spotter, .. } = ranking;
    let scores: Vec<_> = candidates.iter().map(|found| found.scores(weights)).collect();
    let best_text = scores.iter().fold(Score::default(), |best, (text, _)| best.max(*text));
    let best_covered = scores.iter().fold(Score::default(), |best, (_, covered)| best.max(*covered));
    let best_file = ranking.code.first().map_or(0.0, |file| file.score);
    let mut scale = Scale::new(query);
    for (found, (text, _)) in candidates.iter_mut().zip(scores) {
        let (text, symbol) = (text.share_of(best_text), found.place.symbol());
        let mut terms_of = |name: Option<&String>| spotter.find(name.map_or("", String::as_str), analyzer);
        let name = terms_of(symbol.map(|symbol| &symbol.name));
        let container = terms_of(symbol.and_then(|symbol| symbol.container.as_ref()));
        let weight_of = |it: &Spots| share(it.spots.iter().map(|spot| weights[spot.term].all).sum(), best_covered.all);
        found.terms.pairs.sort_unstable();
        found.terms.pairs.dedup();
        let pairs = found.terms.pairs.iter().map(|(a, b)| weights[*a].all.min(weights[*b].all));
        let named = symbol.map_or(0.0, |symbol| query.names.iter().map(|name| fit(symbol, name)).fold(0.0, f32::max));
        let is_function = f32::from(found.place.is_function());
        let lines = symbol.map_or(1, |symbol| symbol.end_line + 1 - symbol.line);
        found.place.signals = vec![
            ("place.file", share(found.file.score, best_file).max(f32::MIN_POSITIVE).ln()),
            ("place.chunk", share(found.chunk.score(), found.file.found.chunks[0].score())),
            ("place.text", text.all),
            ("place.text_headline", text.headline),
            ("place.pairs", share(pairs.sum(), best_covered.all)),
            ("place.name", weight_of(&name)),
            ("place.name_share", share(name.spots.len() as f32, name.length as f32)),
            ("place.container", weight_of(&container)),
            ("place.named", named * is_function),
            ("place.is_function", is_function),
            ("place.length", is_function * (lines.min(200) as f32).ln() / 4.0),
        ];
        let is_the_query = if query.is_name { named } else { 0.0 };
        found.place.score = scale.sum(&found.place.signals) + ASKED_FOR * is_the_query;
    }
}

/// Sorts by score, which becomes a share of the best. The files' best places swap scores so as to follow `files`.
fn in_order(mut places: Vec<Place>, files: &[RankedFile]) -> Vec<Place> {
    places.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = places.first().map_or(0.0, |place| place.score);
    let (mut by_file, mut tops): (FxHashMap<FileId, Vec<Place>>, _) = (FxHashMap::default(), Vec::new());
    for mut place in places {
        let earlier = by_file.entry(place.file).or_default();
        place.score = (place.score - best).exp() * SAME_FILE.powi(earlier.len() as i32);
        if earlier.is_empty() {
            tops.push(place.score);
        }
        earlier.push(place);
    }
    let mut ordered = Vec::new();
    for (mut places, top) in files.iter().filter_map(|file| by_file.remove(&file.id)).zip(tops) {
        places.truncate(MAX_IN_A_FILE);
        places.iter_mut().for_each(|place| place.score = place.score.min(top));
        places[0].score = top;
        ordered.extend(places);
    }
    ordered.sort_by(|a, b| b.score.total_cmp(&a.score));
    ordered
}
