//! `find_usages`, and the wording of its answer.

mod listing;

use std::cmp::Reverse;

use anyhow::Result;
use listing::{DETAILS, Listing};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::text::count;
use throughline_index::usages::{Usage, UsageKind, Usages};

use super::arguments::given;
use super::is_unlimited;
use super::links::{self, Spot};
use super::tool::Tool;
use crate::app::call::EngineCall;
use crate::app::usages::FoundUsages;

/// Past this, a model is better served by a summary and a narrower question.
const ROOM: usize = 5000;
const ROOM_WITH_TESTS_SOURCE: usize = 2000;
const MAX_SUGGESTIONS: usize = 6;

#[derive(Deserialize, JsonSchema)]
pub struct FindUsages {
    /// name or Class.name
    symbol: String,
    path: Option<String>,
}

impl Tool for FindUsages {
    const NAME: &str = "find_usages";
    const DESCRIPTION: &str = "Every definition, import, caller and test of a name. Use instead of grep.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let found = call.usages(&self.symbol, given(&self.path))?;
        let spots = found.usages.in_code().map(|(path, it)| Spot { path, line: it.line, page: None, text: &it.source });
        links::to_files(call, &found.root, spots);
        Ok(render(call, &found, call.app.config.output_limit().min(ROOM)))
    }
}

/// The answer within `max_chars`: first with less of each file, then with fewer files.
pub fn render(call: &EngineCall, found: &FoundUsages, max_chars: usize) -> String {
    let (usages, cite) = (&found.usages, call.citing(&found.root));
    let head: String = found.notes.iter().cloned().chain(summary(found)).map(|line| line + "\n").collect();
    let listing = Listing::of(usages, &cite);
    let room = max_chars.saturating_sub(head.chars().count());
    let in_full = listing.whole(DETAILS[0], if is_unlimited(room) { room } else { room.min(ROOM_WITH_TESTS_SOURCE) });
    if let Some(whole) = in_full.or_else(|| listing.whole(DETAILS[1], room)) {
        return format!("{head}{whole}").trim_end().to_owned();
    }
    let advice = narrowing(usages, &cite);
    let room = room.saturating_sub(advice.chars().count() + 80);
    if let Some(briefer) = DETAILS[2..].iter().find_map(|detail| listing.whole(*detail, room)) {
        return format!("{head}{briefer}[Shortened. {advice}]");
    }
    let (beginning, left_out) = listing.beginning(room);
    format!("{head}{beginning}[Cut: {left_out} more not listed. {advice}]")
}

fn summary(FoundUsages { usages, container, elsewhere, .. }: &FoundUsages) -> Vec<String> {
    let in_code: Vec<(&str, &Usage)> = usages.in_code().collect();
    let (total, mentions) = (in_code.len(), usages.all().count() - in_code.len());
    let mut line = format!("{}: {}", usages.name, count(total, "usage"));
    if total > 0 {
        let tests = in_code.iter().filter(|(_, usage)| usage.test).count();
        line += &format!(" in {}, {tests} in tests", count(in_code.chunk_by(|a, b| a.0 == b.0).count(), "file"));
    }
    if *elsewhere > 0 {
        line += &format!(", and {elsewhere} outside this path");
    }
    if mentions > 0 {
        line += &format!("; also {} in comments, strings or docs", count(mentions, "mention"));
    }
    let mut lines = vec![line + "."];
    if let Some(container) = container.as_ref().filter(|word| !usages.meanings.iter().any(|it| it.belongs_to(word))) {
        lines.push(format!("{container} does not define it, so every {} is listed.", usages.name));
    }
    if usages.meanings.len() > 1 {
        let shared = usages.meanings.len();
        lines
            .push(format!("{shared} things have this name: split by imports and containers; types were not resolved."));
    }
    lines
}

/// The folders that divide the usages, and the qualified names that would.
fn narrowing(usages: &Usages, cite: &impl Fn(&str) -> String) -> String {
    let is_only_text = usages.in_code().next().is_none();
    let listed = usages.all().filter(|(_, usage)| is_only_text || usage.kind != UsageKind::Text);
    let paths: Vec<&str> = listed.map(|(path, _)| path).collect();
    let by_prefix = |depth: usize| {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for path in &paths {
            let end = path.match_indices('/').nth(depth).map_or(path.len(), |(at, _)| at);
            *counts.entry(&path[..end]).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(path, count)| (Reverse(*count), *path));
        counts
    };
    let parts = (0..16).map(by_prefix).find(|parts| parts.len() > 1).unwrap_or_default();
    let parts: Vec<String> =
        parts.into_iter().take(MAX_SUGGESTIONS).map(|(path, count)| format!("{} ({count})", cite(path))).collect();
    let mut advice = match parts.is_empty() {
        true => "To narrow it further, grep the file; `throughline usages` lists all".to_owned(),
        false => format!("Narrow it with path: {}", parts.join(", ")),
    };
    let owner = usages.meanings.iter().find_map(|meaning| meaning.symbol.container.as_ref());
    if let Some(owner) = owner.filter(|_| usages.meanings.len() > 1) {
        advice += &format!("; or with a symbol such as {owner}.{}", usages.name);
    }
    advice + "."
}
