//! The audit log (what was injected and why) and the shadow log (what each step considered).
//!
//! Neither holds a person's words, beyond those that a stored insight also has. The audit log names the agent's calls.

use std::io;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::jsonl;
use throughline_base::text::one_line;
use throughline_base::text::secrets::mask;
use throughline_shell::Op;

use crate::settings::Settings;

const AUDIT_FILE: &str = "injection-audit.jsonl";
const SHADOW_FILE: &str = "admission-shadow.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// It stopped a call.
    Hold,
    Trigger,
    Hint,
}

/// `Cand`, or the floor that a hint fell at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Cand,
    Support,
    Coverage,
    Thin,
    Relative,
}

serde_plain::derive_display_from_serialize!(Channel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Injected {
    pub id: String,
    pub channel: Channel,
    pub why: String,
    #[serde(default)]
    pub chars: usize,
    /// For a rule, its key, which finds it again when its line has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub id: String,
    pub channel: Channel,
    pub reason: String,
    /// For the reason `budget`: the characters that were left, and those it would have taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remaining: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub need: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

/// Where in a conversation something was sent. The gate knows none of this, and its caller fills it in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Occasion {
    /// By the host's count, which unlike the gate's steps goes on after a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
    /// For a subagent, the user's conversation and its latest turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_turn: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub news: Option<News>,
}

/// A call that was held, or whose result brought something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "LoggedCall")]
pub struct Call {
    /// The host's, if it gives one.
    pub id: Option<String>,
    pub tool: String,
    /// The start of its command, or of the paths that it writes.
    pub text: String,
    pub held: bool,
}

/// What a step was told about tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[schemars(rename = "TaskNews")]
pub enum News {
    Task { id: String },
    TaskLeft,
    OpenTasks,
    NoteWanted,
}

/// What counts against a conversation's caps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Spent {
    pub items: usize,
    pub chars: usize,
    pub last_step: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Audit {
    pub step: u64,
    pub chars: usize,
    pub labels: Vec<String>,
    pub injected: Vec<Injected>,
    pub dropped: Vec<Dropped>,
    pub dropped_total: usize,
    pub budget: Spent,
    pub silence: Option<String>,
    #[serde(flatten)]
    pub occasion: Occasion,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub id: String,
    pub channel: Channel,
    pub rel: f64,
    pub coverage: f64,
    pub matched: usize,
    pub support: usize,
    pub terms: usize,
    pub decision: Decision,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shadow {
    pub step: u64,
    /// Only the terms that a candidate shares with the message.
    pub query: String,
    /// Those of the calls since the step before.
    pub ops: Vec<Op>,
    pub writes: Vec<String>,
    pub injected: Vec<Injected>,
    pub candidates: Vec<Candidate>,
    pub candidates_total: usize,
    pub silence: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Audit(Audit),
    Shadow(Shadow),
}

/// When and where a record was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub at: Timestamp,
    pub session: String,
    pub root: String,
}

/// One line of a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line<T> {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub record: T,
}

impl std::fmt::Display for Line<Audit> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Line { origin: Origin { at, session, .. }, record } = self;
        write!(out, "{at:.0}  {session}  step {}", record.step)?;
        match &record.occasion.news {
            Some(News::Task { id }) => write!(out, "\n  task     {id}")?,
            Some(News::TaskLeft) => write!(out, "\n  task     left")?,
            Some(News::OpenTasks) => write!(out, "\n  task     the open ones")?,
            Some(News::NoteWanted) => write!(out, "\n  task     asked for a note")?,
            None => {}
        }
        if let Some(Call { tool, text, .. }) = &record.occasion.call {
            write!(out, "\n  call     {tool}  {}", one_line(text))?;
        }
        for Injected { id, channel, why, .. } in &record.injected {
            write!(out, "\n  {:<8} {id}  {why}", channel.to_string())?;
        }
        record.dropped.iter().try_for_each(|Dropped { id, reason, .. }| write!(out, "\n  not sent {id}  {reason}"))
    }
}

/// Adds `records` to the logs in `dir`. A log that would pass its cap first moves to `<name>.1`.
pub fn append(dir: &Path, origin: &Origin, records: &[Record], settings: &Settings) -> io::Result<()> {
    for record in records {
        let (file, max_bytes) = match record {
            Record::Audit(_) if settings.audit_log => (AUDIT_FILE, settings.audit_max_bytes),
            Record::Shadow(_) if settings.shadow_log => (SHADOW_FILE, settings.shadow_max_bytes),
            _ => continue,
        };
        let origin = Origin { root: mask(&origin.root).into(), ..origin.clone() };
        jsonl::append(&dir.join(file), serde_json::to_string(&Line { origin, record })?, max_bytes)?;
    }
    Ok(())
}

pub fn audit_stamp(dir: &Path) -> Option<jsonl::Stamp> {
    jsonl::stamp(&dir.join(AUDIT_FILE))
}

/// The audit log in `dir`, oldest first, without the lines that cannot be read.
pub fn read_audit(dir: &Path) -> io::Result<Vec<Line<Audit>>> {
    jsonl::read(&dir.join(AUDIT_FILE))
}

#[cfg(test)]
mod tests {
    use std::fs::{self, OpenOptions};
    use std::io::Write;

    use super::*;

    fn log_steps(dir: &Path, steps: std::ops::Range<u64>, settings: &Settings) {
        let origin = Origin { at: Timestamp::UNIX_EPOCH, session: "s".into(), root: "/p".into() };
        let injected =
            vec![Injected { id: "a".into(), channel: Channel::Hold, why: "op:deploy".into(), chars: 9, rule: None }];
        for step in steps {
            let audit = Audit { step, injected: injected.clone(), ..Audit::default() };
            append(dir, &origin, &[Record::Audit(audit), Record::Shadow(Shadow::default())], settings).unwrap();
        }
    }

    fn steps_in(dir: &Path) -> Vec<u64> {
        read_audit(dir).unwrap().iter().map(|line| line.record.step).collect()
    }

    #[test]
    fn a_full_log_rotates_once_and_keeps_the_newest_lines() {
        let dir = tempfile::tempdir().unwrap();
        log_steps(dir.path(), 0..40, &Settings { audit_max_bytes: 1000, shadow_log: false, ..Settings::default() });
        let steps = steps_in(dir.path());
        assert!(steps[0] > 0 && steps.len() > 3);
        assert_eq!(steps, Vec::from_iter(steps[0]..40));
        let sizes: Vec<u64> = fs::read_dir(&dir).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).collect();
        assert!(sizes.len() == 2 && sizes.iter().all(|&size| size <= 1000), "{sizes:?}");
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let dir = tempfile::tempdir().unwrap();
        assert!(steps_in(dir.path()).is_empty());
        log_steps(dir.path(), 0..1, &Settings::default());
        let mut file = OpenOptions::new().append(true).open(dir.path().join(AUDIT_FILE)).unwrap();
        file.write_all(b"{\"at\":\"\xE4\xB8").unwrap();
        log_steps(dir.path(), 1..2, &Settings::default());
        assert_eq!(steps_in(dir.path()), [0, 1]);
        let shown = read_audit(dir.path()).unwrap()[1].to_string();
        assert_eq!(shown, "1970-01-01T00:00:00Z  s  step 1\n  hold     a  op:deploy");
    }
}
