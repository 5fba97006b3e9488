//! `throughline bench`: speed and ranking on the user's own project, in a throwaway index.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::project::home::Home;
use throughline_base::text::decode::read_text;
use throughline_base::text::terms::word_parts;
use throughline_engine::app::App;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::tools::index_repo::index_now;
use throughline_index::Index;
use throughline_index::role::Role;
use throughline_index::search::query::Query;
use throughline_index::search::{Scope, Search};

const SAMPLES: usize = 100;
const JUDGED: usize = 10;

#[derive(Deserialize)]
struct Case {
    query: String,
    #[serde(default)]
    relevant: Vec<String>,
    #[serde(default)]
    secondary: Vec<String>,
    /// The form of dsh-project-memory's bench: a part of the right path.
    expect: Option<String>,
}

pub fn run(call: &EngineCall, queries: Option<&Path>) -> Result<Reply> {
    let given = queries
        .map(|file| read_cases(file).with_context(|| format!("{} cannot be read", file.display())))
        .transpose()?;
    let (root, scratch) = (call.search_root(None)?, tempfile::tempdir()?);
    let mut config = call.app.config.clone();
    config.index.one_shot = false;
    let app = App::new(config, &Home::under(scratch.path()));
    let measured = app.index(&root).and_then(|index| measure(call, &index, given));
    app.close();
    measured
}

fn measure(call: &EngineCall, index: &Index, given: Option<Vec<Case>>) -> Result<Reply> {
    let cold = index_now(call, index, false)?;
    // The first of these also waits for the watch to be set up.
    let rescan = index_now(call, index, false).and_then(|_| index_now(call, index, false))?;
    let is_sampled = given.is_none();
    let cases = given.map_or_else(|| sample_cases(index), Ok)?;
    let (mut times, mut grades) = (Vec::new(), Vec::new());
    for case in &cases {
        let started = Instant::now();
        let search = Search {
            queries: &[Query::parse(&case.query)],
            scope: &Scope::default(),
            limit: 2 * JUDGED,
            deadline: None,
            cancel: &call.cancel,
        };
        let hits = search.run(index)?.answer;
        times.push(started.elapsed().as_secs_f64() * 1000.0);
        grades.extend(grade(case, hits.into_iter().map(|hit| hit.path)));
    }
    times.sort_by(f64::total_cmp);
    let [p50, p95] = [50, 95].map(|percent| times.get(times.len() * percent / 100).copied().unwrap_or_default());
    let mut text = format!(
        "{}: {}\nCold index: {} ms\nRescan with nothing changed: {} ms\nQuery with snippets ({}): p50 {p50:.2} ms, p95 {p95:.2} ms",
        cold.root.display(),
        cold.index,
        cold.ms,
        rescan.ms,
        cases.len()
    );
    let mut ranking = Value::Null;
    if !grades.is_empty() {
        let [ndcg, hit5, mrr] =
            [0, 1, 2].map(|at| grades.iter().map(|grade| grade[at]).sum::<f64>() / grades.len() as f64);
        let labels = if is_sampled { "symbol names as words" } else { "your labels" };
        text += &format!("\nRanking ({labels}): NDCG@10 {ndcg:.3}, hit@5 {hit5:.3}, MRR {mrr:.3}");
        ranking = json!({"ndcg10": ndcg, "hit5": hit5, "mrr": mrr, "labels": labels});
    }
    let query = json!({"count": cases.len(), "p50Ms": p50, "p95Ms": p95});
    let json = json!({"root": cold.root, "files": cold.index.files, "coldIndexMs": cold.ms, "rescanMs": rescan.ms, "query": query, "ranking": ranking});
    Ok(Reply { text, json })
}

fn read_cases(file: &Path) -> Result<Vec<Case>> {
    let text = read_text(file)?;
    let cases: Vec<Case> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(&text)?,
        false => serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?,
    };
    ensure!(!cases.is_empty(), "it holds no query");
    Ok(cases)
}

/// Without labels: the words of a symbol's name or a heading should find its file.
fn sample_cases(index: &Index) -> Result<Vec<Case>> {
    let snapshot = index.snapshot()?;
    let mut files: Vec<_> = snapshot
        .files
        .iter()
        .filter(|file| file.role == Role::Main && (file.symbols > 0 || file.is_document))
        .collect();
    files.sort_by_key(|file| &file.path);
    let mut cases = Vec::new();
    for file in files.iter().step_by(files.len().div_ceil(SAMPLES).max(1)) {
        let chunks = snapshot.chunks_of(&file.path);
        let Some(mut chunk) = chunks.clone().nth(chunks.len() / 2).map(|doc| snapshot.chunk(doc)).transpose()? else {
            continue;
        };
        let query = chunk.symbols.pop().map(|symbol| word_parts(&symbol.name).join(" ")).or(chunk.headings.pop());
        cases.extend(query.map(|query| Case {
            query,
            relevant: vec![file.path.clone()],
            secondary: Vec::new(),
            expect: None,
        }));
    }
    Ok(cases)
}

/// NDCG, hit@5 and reciprocal rank over the first ten files; `None` for a query without labels.
fn grade(case: &Case, paths: impl Iterator<Item = String>) -> Option<[f64; 3]> {
    let labels: Vec<String> = case
        .relevant
        .iter()
        .chain(&case.secondary)
        .map(|path| path.replace('\\', "/").trim_start_matches("./").to_owned())
        .collect();
    let wanted = (labels.len() + usize::from(case.expect.is_some())).min(JUDGED);
    let mut files: Vec<String> = Vec::new();
    for path in paths {
        if files.len() < JUDGED && !files.contains(&path) {
            files.push(path);
        }
    }
    let is_right = |path: &String| {
        labels.contains(path)
            || case.expect.as_ref().is_some_and(|part| path.to_lowercase().contains(&part.to_lowercase()))
    };
    let ranks: Vec<usize> = (0..files.len()).filter(|rank| is_right(&files[*rank])).take(wanted).collect();
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let ndcg = ranks.iter().copied().map(gain).sum::<f64>() / (0..wanted).map(gain).sum::<f64>();
    let first = ranks.first();
    (wanted > 0).then(|| {
        [ndcg, f64::from(first.is_some_and(|rank| *rank < 5)), first.map_or(0.0, |rank| 1.0 / (*rank as f64 + 1.0))]
    })
}
