//! The judge's part of the Activity view: its verdicts in this conversation, from its ledger.

use anyhow::{Context, Result};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::jsonl;
use throughline_base::message;
use throughline_engine::app::call::EngineCall;
use throughline_judge::ledger::LedgerRecord;
use throughline_judge::{FailureKind, Mode, Point, Source, Usage};

use super::endpoint::Endpoint;

#[derive(Deserialize, JsonSchema)]
pub struct GetVerdicts {
    limit: usize,
    /// Also those that change nothing.
    all: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verdicts {
    /// Whether the judge is on.
    judging: bool,
    /// The latest first.
    items: Vec<VerdictCard>,
    total: usize,
    /// How many of them change nothing, in shadow or out of it.
    quiet: usize,
    /// Of them all.
    usage: Option<Usage>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VerdictCard {
    id: String,
    #[schemars(with = "String")]
    at: Timestamp,
    point: Point,
    /// The effect is only what would have happened.
    shadow: bool,
    effect: Option<Effect>,
    /// Why the judge gave no answer.
    failure: Option<FailureKind>,
    subject: Option<String>,
    /// Those that were asked.
    judges: Vec<String>,
    usage: Option<Usage>,
    latency_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Effect {
    Trimmed { bytes_before: u64, bytes_after: u64 },
    Withheld { count: u64, passages: u64 },
    Selected { count: u64, items: u64 },
    Approval,
    Verify,
    GoOn,
    Draft,
}

/// Changes with each new verdict.
pub fn cursor(call: &EngineCall) -> Option<jsonl::Stamp> {
    jsonl::stamp(&call.peers.judge.as_ref()?.ledger_file())
}

impl Endpoint for GetVerdicts {
    const NAME: &str = "verdicts";
    type Reply = Verdicts;

    fn answer(self, call: &EngineCall) -> Result<Verdicts> {
        let Some(judge) = &call.peers.judge else { return Ok(Verdicts::default()) };
        let file = judge.ledger_file();
        let entries: Vec<LedgerRecord> = jsonl::read(&file).with_context(|| message!("{file} cannot be read", file))?;
        let own = entries.into_iter().rev().filter(|entry| entry.session == call.conversation.id);
        let verdicts: Vec<VerdictCard> = own.map(VerdictCard::from).collect();
        Ok(Verdicts {
            judging: judge.is_on(),
            total: verdicts.len(),
            quiet: verdicts.iter().filter(|verdict| verdict.is_quiet()).count(),
            usage: Usage::total(verdicts.iter().map(|verdict| verdict.usage)),
            items: verdicts.into_iter().filter(|verdict| self.all || !verdict.is_quiet()).take(self.limit).collect(),
        })
    }
}

impl VerdictCard {
    fn is_quiet(&self) -> bool {
        self.effect.is_none() && self.failure.is_none()
    }
}

impl From<LedgerRecord> for VerdictCard {
    fn from(entry: LedgerRecord) -> VerdictCard {
        let failure = entry.tiers.iter().rev().find_map(|tier| tier.failure.as_ref());
        VerdictCard {
            effect: effect_of(&entry),
            failure: failure.filter(|_| entry.answers.is_none()).map(|failure| failure.kind),
            judges: entry.tiers.into_iter().map(|tier| tier.id).collect(),
            id: entry.id,
            at: entry.ts,
            point: entry.point,
            shadow: entry.mode == Mode::Shadow,
            subject: entry.subject,
            usage: entry.usage,
            latency_ms: entry.latency_ms,
        }
    }
}

fn effect_of(entry: &LedgerRecord) -> Option<Effect> {
    let outcome = entry.judged.as_ref().unwrap_or(&entry.outcome);
    let number = |name: &str| outcome[name].as_u64();
    Some(match (entry.point, outcome.as_str().or(outcome["mode"].as_str())) {
        (Point::Admission, Some("trimmed")) => {
            Effect::Trimmed { bytes_before: number("bytesBefore")?, bytes_after: number("bytesAfter")? }
        }
        (Point::Injection, Some("screened")) => {
            Effect::Withheld { count: number("withheldCount")?, passages: number("passages")? }
        }
        (Point::Items, _) => Effect::Selected { count: number("selected")?, items: number("items")? },
        // As a fallback, `ask` leaves the matter to the host.
        (Point::Risk, Some("ask")) if entry.source == Source::Judge || entry.judged.is_some() => Effect::Approval,
        (Point::Completion, Some("nudge")) => Effect::Verify,
        (Point::Continue, Some("nudge")) => Effect::GoOn,
        (Point::Capture, Some("capture")) => Effect::Draft,
        _ => return None,
    })
}
