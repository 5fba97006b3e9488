//! One line for each decision, fallbacks included.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use throughline_base::health::Health;
use throughline_base::jsonl;
use throughline_base::project::paths;

pub use super::cascade::Tier;
use super::outgoing::Filter;
use crate::judge::Judge;
use crate::point::{Mode, Point};
use crate::wire::Usage;

const FILE: &str = "judge-ledger.ndjson";
pub const USUAL_LIMIT: usize = 20;
const MAX_STRING_CHARS: usize = 200;
const HEAD_CHARS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Judge,
    Fallback,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LedgerRecord {
    pub id: String,
    pub ts: Timestamp,
    #[serde(default)]
    pub session: String,
    pub point: Point,
    pub version: u32,
    pub mode: Mode,
    pub source: Source,
    pub outcome: Value,
    pub latency_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What a point in shadow would have done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<Tier>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

/// A ledger that cannot be written costs no decision.
impl Judge {
    pub fn ledger_file(&self) -> PathBuf {
        let chosen = self.settings.ledger.path.as_deref().filter(|path| !path.trim().is_empty());
        // Joined, so that a relative path does not end up in the user's project.
        self.home.logs().join(chosen.map_or(FILE.into(), paths::expand_home))
    }
}

pub(super) fn record(judge: &Judge, filter: &Filter, entry: &LedgerRecord, state: &Value) {
    let (settings, file) = (&judge.settings.ledger, judge.ledger_file());
    let mut line = filter.json(&json!(entry));
    // The filter may take a random id for a secret.
    (line["id"], line["session"]) = (json!(entry.id), json!(entry.session));
    if settings.record_state {
        line["state"] = filter.json(state);
    } else {
        if let elided @ 1.. = elide(&mut line) {
            line["elidedStrings"] = json!(elided);
        }
        line["stateDigest"] = json!(digest(&state.to_string()));
    }
    if let Err(error) = jsonl::append(&file, line.to_string(), settings.max_bytes) {
        Health::new(&judge.home).report("judge ledger", &format!("{} cannot be written: {error}", file.display()));
    }
}

/// The last `limit` lines as they are, or all of them for 0.
pub fn latest(file: &Path, point: Option<&str>, limit: usize) -> io::Result<Vec<Value>> {
    let mut lines: Vec<Value> = jsonl::read(file)?;
    lines.retain(|line| line.is_object() && point.is_none_or(|point| line["point"] == point));
    Ok(lines.split_off(if limit == 0 { 0 } else { lines.len().saturating_sub(limit) }))
}

/// Shortens each long string, and returns how many there were.
fn elide(json: &mut Value) -> usize {
    match json {
        Value::String(text) if text.chars().count() > MAX_STRING_CHARS => {
            let head: String = text.chars().take(HEAD_CHARS).collect();
            *text = format!("{head}… [{} chars, sha256 {}]", text.chars().count(), digest(text));
            1
        }
        Value::Array(items) => items.iter_mut().map(elide).sum(),
        Value::Object(members) => members.values_mut().map(elide).sum(),
        _ => 0,
    }
}

fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}
