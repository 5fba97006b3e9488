//! A caller's own questions, from the command line or from `judge_ask`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::asker::{Asker, Inquiry};
use crate::cascade::{MAX_CHARS_A_REQUEST, Tier};
use crate::ledger::Source;
use crate::point::{Mode, Point};
use crate::provider::Provider;
use crate::question::{self, Answers, Question};
use crate::wire::Usage;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub answers: Answers,
    pub source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub latency_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    pub tiers: Vec<Tier>,
}

impl Asker<'_> {
    /// Fails only if the input is invalid.
    pub fn answer(&self, point: Point, mode: Mode, state: Value, questions: &Map<String, Value>) -> Result<Reply> {
        let chars = state.to_string().chars().count();
        ensure!(chars <= MAX_CHARS_A_REQUEST, "The state has {chars} characters; the limit is {MAX_CHARS_A_REQUEST}");
        let questions = question::read_all(questions)?;
        let inquiry = Inquiry { point, subject: None, state, questions, listed_under: None };
        Ok(self.reply(&self.judge.route(point), inquiry, mode))
    }

    /// One request to `judge` alone, with a question whose answer is plainly yes.
    pub fn try_out(&self, judge: &Arc<Provider>) -> Reply {
        let question = Question::yes_or_no("Does `log` report a failure?", "Something failed", "Nothing failed");
        let inquiry = Inquiry {
            point: Point::CommandLine,
            subject: Some("smoke".into()),
            state: json!({"log": "error: the build failed with exit code 1"}),
            questions: vec![("failed".into(), question)],
            listed_under: None,
        };
        self.reply(&[judge], inquiry, Mode::Active)
    }

    fn reply(&self, judges: &[&Arc<Provider>], inquiry: Inquiry, mode: Mode) -> Reply {
        let hearing = self.hear_from(judges, inquiry, mode);
        let verdict = self.decide(&hearing, "unanswered", |_| Some("answered"));
        let heard = hearing.heard;
        Reply {
            source: verdict.source,
            reason: verdict.reason.map(|reason| heard.with_providers_words(reason)),
            latency_ms: heard.latency_ms,
            usage: heard.usage(),
            answers: heard.answers,
            tiers: heard.tiers,
        }
    }
}
