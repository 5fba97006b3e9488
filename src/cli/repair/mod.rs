//! Finds and repairs the dsh conversations that Throughline 0.1.0 made unopenable.
//!
//! That release gave its messages a source which dsh accepts in a log of any format, but refuses to migrate from the
//! formats before 3. So a conversation from a dsh before 0.1.5 stops opening once dsh is upgraded.

mod contents;
mod log;
mod swap;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use log::{Log, entries_of, unmigrated_log};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use throughline_base::project::home::{self, Home};

/// In our cache. With it, a log is unpacked only when it has changed.
const VERDICTS_FILE: &str = "checked-conversations.json";

#[derive(Serialize)]
pub struct Repaired {
    pub log: PathBuf,
    pub original: PathBuf,
}

#[derive(Serialize)]
pub struct Failure {
    pub log: PathBuf,
    pub problem: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Inspection {
    bytes: u64,
    modified: SystemTime,
    affected: bool,
}

/// The logs under dsh's `sessions` folder that a later dsh would refuse because of us.
pub fn affected_logs(sessions: &Path, home: &Home) -> Vec<Log> {
    let verdicts_file = home.cache.join(VERDICTS_FILE);
    let known: BTreeMap<String, Inspection> =
        fs::read(&verdicts_file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let key = |log: &Log| log.file.to_string_lossy().into_owned();

    let folders: Vec<PathBuf> = entries_of(sessions).flat_map(|project| entries_of(&project)).collect();
    let mut checked: Vec<(Log, Inspection)> = folders
        .par_iter()
        .filter_map(|folder| {
            let log = unmigrated_log(folder)?;
            let verdict = check(&log, known.get(&key(&log)))?;
            Some((log, verdict))
        })
        .collect();
    checked.sort_by(|(a, _), (b, _)| a.file.cmp(&b.file));

    let verdicts: BTreeMap<String, Inspection> = checked.iter().map(|(log, verdict)| (key(log), *verdict)).collect();
    if verdicts != known && home::create_private_dir(&home.cache).is_ok() {
        // If this is lost or torn, the next check is only slower.
        let _ = fs::write(verdicts_file, serde_json::to_vec(&verdicts).unwrap_or_default());
    }
    checked.into_iter().filter(|(_, verdict)| verdict.affected).map(|(log, _)| log).collect()
}

/// A log that cannot be repaired is left as it is, and does not stop the others.
pub fn repair(logs: &[Log]) -> (Vec<Repaired>, Vec<Failure>) {
    let (mut repaired, mut failures) = (Vec::new(), Vec::new());
    let mut fail = |log: &Log, error: anyhow::Error| {
        failures.push(Failure { log: log.file.clone(), problem: format!("{error:#}") });
    };
    // In batches, which share one wait and stay within the limit on open files.
    for batch in logs.chunks(64) {
        let mut swaps = Vec::new();
        for log in batch {
            match swap::begin(log) {
                Ok(Some(swap)) => swaps.push((log, swap)),
                Ok(None) => {}
                Err(error) => fail(log, error),
            }
        }
        for (log, swap) in swaps {
            match swap.finish() {
                Ok(original) => repaired.push(Repaired { log: log.file.clone(), original }),
                Err(error) => fail(log, error),
            }
        }
    }
    (repaired, failures)
}

/// `None` for a log that this user cannot read, which their dsh cannot read either.
fn check(log: &Log, known: Option<&Inspection>) -> Option<Inspection> {
    let metadata = fs::metadata(&log.file).ok().filter(fs::Metadata::is_file)?;
    let (bytes, modified) = (metadata.len(), metadata.modified().ok()?);
    if let Some(verdict) = known.filter(|known| known.bytes == bytes && known.modified == modified) {
        return Some(*verdict);
    }
    let affected = contents::is_affected(&fs::read(&log.file).ok()?, log.encoding);
    Some(Inspection { bytes, modified, affected })
}
