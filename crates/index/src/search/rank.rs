//! Orders the files that match: all of them roughly, and then the best of the code by fitted weights.
//!
//! Most signals are a share of the best match for that signal, so the weights mean the same in any repository.

use anyhow::Result;
use throughline_base::project::paths::file_name;
use throughline_base::text::terms::Analyzer;

use super::bm25::{Score, share};
use super::matches::{FileMatch, Matches, blend};
use super::priors;
use super::query::Query;
use super::spots::Spotter;
use super::weights::{Scale, Signals};
use crate::history::Log;
use crate::snapshot::{FileId, Snapshot};

/// What a file's best, second and third chunk count for in the rough order.
const CHUNKS: [f32; 3] = [1.0, 0.25, 0.15];
/// The same for the file's name and folder, the opening of a document, commits like the query, and a quoted path.
const PATH: f32 = 0.5;
const LEAD: f32 = 0.25;
const COMMITS: f32 = 0.1;
const QUOTED: f32 = 0.4;
/// A file whose path is the query scores this many times the best of the others, or more.
const ASKED_FOR: f32 = 4.0;
/// How many files of code are weighed.
const WEIGHED: usize = 60;

pub struct RankedFile {
    pub id: FileId,
    pub found: FileMatch,
    /// How much its sort of file is wanted.
    pub prior: f32,
    /// Comparable between code and documents, which `score` is not.
    pub rough: f32,
    pub score: f32,
    /// Empty for a document.
    pub signals: Signals,
}

pub struct Ranking<'a> {
    pub query: &'a Query,
    pub spotter: Spotter,
    /// How telling each of the query's terms is in this checkout.
    pub weights: Vec<Score>,
    /// Best first.
    pub code: Vec<RankedFile>,
    pub documents: Vec<RankedFile>,
}

pub fn rank<'a>(
    snapshot: &Snapshot,
    log: &Log,
    query: &'a Query,
    is_wanted: &[bool],
    limit: usize,
    analyzer: &mut Analyzer,
) -> Result<Ranking<'a>> {
    let matches = Matches::find(snapshot, log, query, is_wanted)?;
    let (rows, prior) = (&matches.files.rows, priors::for_query(query));
    let mut scored = [(); 2].map(|()| Vec::with_capacity(rows.len()));
    for (row, (id, found)) in rows.iter().enumerate().filter(|(_, (_, found))| found.chunks[0].score() > 0.0) {
        let brief = snapshot.briefs[*id];
        // Neither is negative, and so each is in the order of its bits.
        let order = [found.is_asked_for, rough_score(found) * prior(brief)].map(|score| u64::from(score.to_bits()));
        scored[usize::from(brief.is_document)].push((order[0] << 32 | order[1], row));
    }
    let best_of = |mut scored: Vec<(u64, usize)>| {
        // Some spare, for files that turn out to be copies or stale.
        let keep = WEIGHED.max(limit * 3);
        if scored.len() > keep {
            let path = |row: &usize| &snapshot.files[rows[*row].0].path;
            scored
                .select_nth_unstable_by(keep, |(a, one), (b, other)| b.cmp(a).then_with(|| path(one).cmp(path(other))));
            scored.truncate(keep);
        }
        let ranked = |(_, row): (u64, usize)| {
            let (id, found) = rows[row];
            let prior = prior(snapshot.briefs[id]);
            let rough = rough_score(&found) * prior;
            RankedFile { id, found, prior, rough, score: rough, signals: Vec::new() }
        };
        scored.into_iter().map(ranked).collect::<Vec<_>>()
    };
    let ([mut code, mut documents], spotter) = (scored.map(best_of), Spotter::new(query, analyzer));
    let is_named = |name: &str| spotter.ends_in_a_term(name.rsplit_once('.').map_or(name, |(stem, _)| stem), analyzer);
    weigh(&mut code, &matches, is_named);
    for files in [&mut code, &mut documents] {
        let best = files.iter().map(|file| file.score).fold(0.0, f32::max);
        for file in files.iter_mut() {
            file.score = share(file.score, best);
            if file.found.is_asked_for > 0.0 {
                file.score = ASKED_FOR * (1.0 + file.found.is_asked_for);
            }
        }
        files.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| snapshot.files[a.id].path.cmp(&snapshot.files[b.id].path))
        });
    }
    Ok(Ranking { query, spotter, weights: matches.weights, code, documents })
}

fn rough_score(found: &FileMatch) -> f32 {
    let best = found.chunks[0].score();
    let others: f32 =
        found.chunks.iter().zip(CHUNKS).skip(1).map(|(chunk, weight)| weight * chunk.score().min(1.0)).sum();
    let described =
        PATH * blend(found.path) + LEAD * blend(found.lead) + COMMITS * found.commits.min(1.0) + QUOTED * found.quoted;
    // A name counts for less where the text does not bear it out.
    best + others + described * best.min(1.0).sqrt()
}

fn weigh(files: &mut [RankedFile], matches: &Matches, mut is_named: impl FnMut(&str) -> bool) {
    let (snapshot, mut scale) = (matches.snapshot, Scale::new(matches.query));
    let best = |of: fn(&FileMatch) -> Score| {
        files.iter().fold(Score::default(), |best, file| best.max(of(&file.found) * file.prior))
    };
    let most = |of: fn(&FileMatch) -> f32| files.iter().map(|file| of(&file.found) * file.prior).fold(0.0, f32::max);
    let (text, covered, path) = (best(|file| file.text), best(|file| file.covered), best(|file| file.path));
    let [whole, titles] = [&matches.whole, &matches.titles].map(|counts| {
        let scores: Vec<Score> = files.iter().map(|file| counts.score(file.id)).collect();
        let best = scores.iter().zip(&*files).fold(Score::default(), |best, (it, file)| best.max(*it * file.prior));
        scores.into_iter().map(move |score| score.share_of(best))
    });
    let (commits, rough, chunk) = (most(|file| file.commits), most(rough_score), most(|file| file.chunks[0].score()));
    for (file, (whole, titles)) in files.iter_mut().zip(whole.zip(titles)) {
        let (found, record) = (&file.found, &snapshot.files[file.id]);
        let (text, covered) = (found.text.share_of(text), found.covered.share_of(covered));
        let later_chunks: f32 = found.chunks[1..].iter().map(|later| share(later.score(), chunk)).sum();
        file.signals = vec![
            ("file.rough", share(rough_score(found), rough)),
            ("file.later_chunks", later_chunks / 3.0),
            ("file.covered", blend(covered)),
            ("file.whole", blend(whole)),
            ("file.titles", blend(titles)),
            ("file.path", blend(found.path.share_of(path))),
            ("file.name", f32::from(is_named(file_name(&record.path)))),
            ("file.quoted", found.quoted),
            ("file.defines_words", found.defines_words.min(2.0).sqrt()),
            ("file.defines_mentions", found.defines_mentions.min(4.0).sqrt()),
            ("file.commits", share(found.commits, commits)),
            ("file.size", blend(text) * (record.chunks as f32).ln_1p() / 4.0),
        ];
        // Some weights are negative, and a match is never worth nothing.
        file.score = file.prior * scale.sum(&file.signals).max(share(rough_score(found), rough));
    }
}
