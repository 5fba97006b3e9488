//! What `git_review` says beyond git's own overview: the symbols, rules, checks and lessons that a change concerns.

mod checks;
mod lessons;
mod symbols;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};
use throughline_base::project::git;

use super::call::EngineCall;
use super::memory::Memory;

const MAX_RULES: usize = 20;

struct Change<'a> {
    paths: BTreeSet<&'a str>,
    /// What the files are compared with.
    commit: String,
}

#[derive(Serialize)]
struct Findings<'a> {
    #[serde(flatten)]
    symbols: symbols::Symbols,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<Rule>,
    #[serde(rename = "omittedRules", skip_serializing_if = "is_zero")]
    omitted_rules: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    checks: Option<checks::Checks>,
    memory: lessons::Known<'a>,
}

#[derive(Serialize)]
struct Rule {
    /// Its file and line.
    id: String,
    text: String,
}

impl EngineCall<'_> {
    /// `overview` with these fields added. `changed` is every changed path, also those that the overview leaves out.
    pub fn review_with_memory(&self, overview: &str, changed: &[String]) -> Result<String> {
        let mut overview: Map<String, Value> = serde_json::from_str(overview)?;
        // The paths of another repository mean nothing to this project's index, lessons and tasks.
        let is_own = self.checkout_in_view().ok() == self.workplace().ok();
        let change = Change {
            paths: changed.iter().map(String::as_str).filter(|_| is_own).collect(),
            commit: overview.get("mergeBase").and_then(Value::as_str).unwrap_or("HEAD").to_owned(),
        };
        let findings = match self.memory().and_then(|memory| memory.findings(&change)) {
            Ok(findings) => json!(findings),
            Err(error) => json!({"memory": {"error": format!("{error:#}")}}),
        };
        overview.extend(serde_json::from_value::<Map<_, _>>(findings)?);
        Ok(serde_json::to_string(&overview)?)
    }
}

impl Memory<'_> {
    fn findings<'a>(&self, change: &Change<'a>) -> Result<Findings<'a>> {
        let checks = if change.paths.is_empty() { None } else { self.checks_since(change)? };
        let mut rules =
            Vec::from_iter(self.gate()?.rules_about(&change.paths).into_iter().map(|(id, text)| Rule { id, text }));
        let omitted_rules = cut(&mut rules, MAX_RULES);
        Ok(Findings {
            symbols: self.changed_symbols(change),
            rules,
            omitted_rules,
            checks,
            memory: self.known_about(change)?,
        })
    }

    /// What `paths` held before the change. A new file has no entry.
    fn earlier<'p>(&self, change: &Change, paths: &[&'p str]) -> HashMap<&'p str, Vec<u8>> {
        let max_bytes = self.call.app.config.index.size_limit(false) * 1024.0 * 1024.0;
        git::files_at(&self.root, &change.commit, paths, max_bytes as u64)
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// Returns how many were cut.
fn cut<T>(list: &mut Vec<T>, most: usize) -> usize {
    list.drain(most.min(list.len())..).len()
}
