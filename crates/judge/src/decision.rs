//! From an inquiry to an outcome: the mode decides whether the answers count, and the ledger keeps what happened.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use throughline_base::cancel::Cancel;
use throughline_base::text::{clip, one_line};

use super::cascade::{Heard, HostModel};
use super::ledger::{self, LedgerRecord};
use super::outgoing::Filter;
use super::provider::Provider;
use super::question::{Answers, Question};
use super::{Judge, Mode, Point};

/// A judge at work for one event of one conversation.
pub struct Asker<'a> {
    pub(super) judge: &'a Judge,
    conversation: String,
    pub(super) cancel: Cancel,
    pub(super) host_model: Option<Arc<dyn HostModel>>,
    filter: OnceLock<Filter>,
}

pub struct Inquiry {
    pub point: Point,
    /// What it is about, in a few words for the ledger.
    pub subject: Option<String>,
    pub state: Value,
    pub questions: Vec<(String, Question)>,
    /// The member of the state that has a text for each question id. A request carries only the texts it asks about.
    pub listed_under: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Judge,
    Fallback,
}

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

impl Judge {
    pub fn asker(&self, conversation: &str, cancel: Cancel) -> Asker<'_> {
        Asker { judge: self, conversation: conversation.into(), cancel, host_model: None, filter: OnceLock::new() }
    }
}

impl Asker<'_> {
    pub fn with_host_model(self, host_model: Option<Arc<dyn HostModel>>) -> Self {
        Asker { host_model, ..self }
    }

    pub(super) fn filter(&self) -> &Filter {
        self.filter.get_or_init(|| Filter::new(&self.judge.providers))
    }

    /// At most `max` characters of `text`, without its secrets.
    pub(super) fn excerpt(&self, text: &str, max: usize) -> String {
        clip(&self.filter().text(text), max).into_owned()
    }

    pub(super) fn is_off(&self, point: Point) -> bool {
        self.judge.mode(point) == Mode::Off
    }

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
