//! The work behind `throughline gate ops` and `gate replay`, one JSON line at a time. Nothing is run.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_memory::insight::model::{Content, Insight};
use throughline_shell::Op;
use throughline_shell::call::{Exit, ParsedCall};

use crate::pool::{Pool, Rules};
use crate::session::{Delivery, GateDecision, Session};
use crate::settings::Settings;
use crate::trigger::project_tags;

/// Steps after the last call, so that the cooldown cannot hide a lesson.
const IDLE_STEPS: usize = 2;

#[derive(Deserialize)]
struct CallLine {
    #[serde(default)]
    id: Value,
    name: String,
    #[serde(default)]
    arguments: Value,
    exit: Option<Exit>,
    /// A further message from the person, which comes before this call.
    human: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct OpsAnswer {
    pub id: Value,
    pub ops: Vec<Op>,
    pub writes: Vec<String>,
    /// Present when a limit kept part of the call from being read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial: Option<&'static str>,
}

#[derive(Deserialize)]
struct Scenario {
    #[serde(default)]
    id: Value,
    project_tags: Option<Vec<String>>,
    human: Option<String>,
    #[serde(default)]
    calls: Vec<CallLine>,
}

#[derive(Debug, Default, Serialize)]
pub struct ReplayAnswer {
    pub id: Value,
    pub injected: Vec<String>,
    /// Those of `injected` that stopped a call.
    pub held: Vec<String>,
    /// What would be proposed from the calls that have an `exit`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drafts: Vec<Content>,
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json.trim_start_matches('\u{FEFF}')))?)
}

pub fn ops_line(line: &str, root: &Path) -> Result<OpsAnswer> {
    let CallLine { id, name, arguments, .. } = parse(line).context(r#"expected {"id", "name", "arguments"}"#)?;
    let call = ParsedCall::read(&name, &arguments, root, root);
    Ok(OpsAnswer {
        id,
        ops: Vec::from_iter(call.ops),
        writes: call.writes.into_iter().map(|write| write.path).collect(),
        partial: call.partial.then_some("past a limit: 1 MB of command, 16 levels of wrappers or 4,096 paths"),
    })
}

/// Reads a JSON array of `save_lesson` arguments, each with an `id`.
pub fn read_pool(json: &str) -> Result<Vec<Arc<Insight>>> {
    let insights: Vec<Insight> = parse(json).context("expected an array of insights")?;
    let mut ids = rustc_hash::FxHashSet::default();
    for (at, insight) in insights.iter().enumerate() {
        ensure!(!insight.id.is_empty() && ids.insert(&insight.id), "insight {} needs an id of its own", at + 1);
    }
    Ok(insights.into_iter().filter(|insight| !insight.draft && !insight.archived).map(Arc::new).collect())
}

/// Plays one scenario in a fresh conversation, with a model that repeats a held call. `rules_for` gives those in force.
pub fn replay_line(
    line: &str,
    insights: &[Arc<Insight>],
    rules_for: impl Fn(&Session, &ParsedCall) -> Vec<Rules>,
    settings: &Settings,
    root: &Path,
) -> Result<ReplayAnswer> {
    let scenario: Scenario = parse(line).context(r#"expected {"id", "human", "calls"}"#)?;
    let mut pool = Pool::new(insights, settings, &scenario.project_tags.unwrap_or_else(|| project_tags(root)));
    let mut session = Session::default();
    let mut answer = ReplayAnswer { id: scenario.id, ..ReplayAnswer::default() };
    let mut sent = session.step(&pool, settings, scenario.human.as_deref(), 0).ids;
    for CallLine { name, arguments, exit, human, .. } in scenario.calls {
        if human.is_some() {
            sent.extend(session.step(&pool, settings, human.as_deref(), 0).ids);
        }
        let mut call = ParsedCall::read(&name, &arguments, root, root);
        pool = pool.with_rules(rules_for(&session, &call));
        while let GateDecision::Hold(hold) = session.before_call(&pool, settings, &call) {
            answer.held.extend(hold.ids.iter().cloned());
            sent.extend(hold.ids);
            sent.extend(session.step(&pool, settings, None, 0).ids);
        }
        call.exit = exit;
        let Delivery { ids, findings, .. } = session.after_call(&pool, settings, &call);
        sent.extend(ids);
        answer
            .drafts
            .extend(findings.correction.map(|found| found.as_lesson().laid_over(&Content::default())).transpose()?);
        sent.extend(session.step(&pool, settings, None, 0).ids);
    }
    for _ in 0..IDLE_STEPS {
        sent.extend(session.step(&pool, settings, None, 0).ids);
    }
    for id in sent {
        if !answer.injected.contains(&id) {
            answer.injected.push(id);
        }
    }
    Ok(answer)
}
