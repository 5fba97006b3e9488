//! From an inquiry to an outcome: the mode decides whether the answers count, and the ledger keeps what happened.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use throughline_base::text::one_line;

use crate::asker::{Asker, Inquiry};
use crate::cascade::Heard;
use crate::ledger::{self, LedgerRecord, Source};
use crate::point::Mode;
use crate::provider::Provider;
use crate::question::Answers;

/// An inquiry with whatever answers it got.
pub(super) struct Hearing {
    pub inquiry: Inquiry,
    pub mode: Mode,
    pub heard: Heard,
}

pub(super) struct Ruling<T> {
    pub outcome: T,
    pub source: Source,
    pub reason: Option<String>,
}

impl Asker<'_> {
    pub(super) fn hear(&self, inquiry: Inquiry) -> Hearing {
        let (mode, judges) = (self.judge.mode(inquiry.point), self.judge.route(inquiry.point));
        self.hear_from(&judges, inquiry, mode)
    }

    pub(super) fn hear_from(&self, judges: &[&Arc<Provider>], inquiry: Inquiry, mode: Mode) -> Hearing {
        let heard = if mode == Mode::Off { Heard::default() } else { self.cascade(&inquiry, judges) };
        Hearing { inquiry, mode, heard }
    }

    /// `policy` may abstain. The outcome goes into the ledger, so it must not hold the text that was judged.
    pub(super) fn decide<T: Serialize>(
        &self,
        hearing: &Hearing,
        fallback: T,
        policy: impl FnOnce(&Answers) -> Option<T>,
    ) -> Ruling<T> {
        let Hearing { inquiry, mode, heard } = hearing;
        let judged = if heard.answers.is_empty() { None } else { policy(&heard.answers) };
        let fall_back = |reason| Ruling { outcome: fallback, source: Source::Fallback, reason: Some(reason) };
        let (verdict, unused) = match judged {
            _ if *mode == Mode::Off => return fall_back("off".into()),
            Some(outcome) if *mode == Mode::Active => (Ruling { outcome, source: Source::Judge, reason: None }, None),
            Some(outcome) => (fall_back("no-verdict".into()), Some(outcome)),
            None if heard.answers.is_empty() && !inquiry.questions.is_empty() => {
                (fall_back(heard.why_no_answer()), None)
            }
            None => (fall_back("abstain".into()), None),
        };
        let entry = LedgerRecord {
            id: uuid::Uuid::new_v4().to_string(),
            ts: Timestamp::now(),
            session: self.conversation.clone(),
            point: inquiry.point,
            version: 1,
            mode: *mode,
            source: verdict.source,
            outcome: json!(verdict.outcome),
            latency_ms: heard.latency_ms,
            reason: verdict.reason.clone(),
            judged: unused.map(|outcome| json!(outcome)),
            answers: (!heard.answers.is_empty()).then(|| json!(heard.answers)),
            usage: heard.usage(),
            tiers: heard.tiers.clone(),
            warnings: heard.warnings.iter().map(|warning| warning.to_string()).collect(),
            subject: inquiry.subject.as_ref().map(|subject| one_line(&self.excerpt(subject, 160))),
        };
        ledger::record(self.judge, self.filter(), &entry, &inquiry.state);
        verdict
    }
}
