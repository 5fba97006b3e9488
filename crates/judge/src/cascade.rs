//! Puts questions to one judge after another. A later one gets only what is still uncertain.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throughline_base::text::{clip, one_line};

use super::outage::Outage;
use super::point::Capability;
use super::provider::{Protocol, Provider, Route};
use super::question::{Answers, Kind, Question};
use super::wire::{Batch, Response, Usage};
use super::{http, wire};
use crate::asker::{Asker, Inquiry};
use crate::failure::{Failure, FailureKind};
use crate::host_model::{HostModel, HostQuestion};
use crate::point::Point;

const MAX_QUESTIONS_A_REQUEST: usize = 20;
pub const MAX_CHARS_A_REQUEST: usize = 60_000;
const MAX_REQUESTS_AT_ONCE: usize = 8;
/// What a judge gets of the time that is left, if another comes after it.
const SHARE_OF_TIME: f64 = 0.6;
const MAX_ERROR_CHARS: usize = 400;
const CANCEL_CHECK: Duration = Duration::from_millis(50);

/// What one judge did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tier {
    pub id: String,
    pub asked: usize,
    pub answered: usize,
    pub requests: usize,
    pub latency_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(flatten)]
    pub failure: Option<Failure>,
}

#[derive(Default)]
pub struct Heard {
    pub answers: Answers,
    pub tiers: Vec<Tier>,
    pub warnings: BTreeSet<&'static str>,
    pub latency_ms: u64,
}

type Asked<'a> = &'a (String, Question);

impl Heard {
    pub fn usage(&self) -> Option<Usage> {
        Usage::total(self.tiers.iter().map(|tier| tier.usage))
    }

    fn last_failure(&self) -> Option<&Failure> {
        self.tiers.iter().rev().find_map(|tier| tier.failure.as_ref())
    }

    /// `reason`, and the provider's own words if it has any. They are for whoever asked, and not for the ledger.
    pub fn with_providers_words(&self, reason: String) -> String {
        match self.last_failure().and_then(|failure| failure.provider_says.as_ref()) {
            Some(words) => format!("{reason}: {words}"),
            None => reason,
        }
    }

    pub fn why_no_answer(&self) -> String {
        match self.last_failure() {
            Some(failure) => failure.to_string(),
            None if self.tiers.is_empty() => "no-judge-configured".into(),
            None => "no-answer".into(),
        }
    }

    /// Takes the usable answers to `asked`, and returns how many there are.
    fn take(&mut self, asked: &[Asked], mut given: Map<String, Value>) -> usize {
        let mut usable = 0;
        for (id, question) in asked {
            match given.remove(id).map(|given| question.read_answer(&given)) {
                Some(Some((answer, clamped))) => {
                    self.warnings.extend(clamped.then_some("out-of-range"));
                    self.answers.insert(id.clone(), answer);
                    usable += 1;
                }
                Some(None) => self.warnings.extend(["unusable-answer"]),
                None => {}
            }
        }
        self.warnings.extend((!given.is_empty()).then_some("unexpected-answer"));
        usable
    }
}

impl Asker<'_> {
    pub(super) fn cascade(&self, inquiry: &Inquiry, judges: &[&Arc<Provider>]) -> Heard {
        let (settings, point, started) = (&self.judge.settings, inquiry.point, Instant::now());
        let limit = Duration::from_millis(settings.timeout_ms.map_or(point.usual_limit_ms(), |limit| limit.0) as u64);
        let mut heard = Heard::default();
        for (at, judge) in judges.iter().enumerate() {
            let is_open = |(id, question): &Asked| {
                judge.takes(if question.kind == Kind::Score { Capability::Rate } else { point.capability() })
                    && heard.answers.get(id).is_none_or(|answer| answer.is_uncertain(&settings.uncertainty))
            };
            let open: Vec<Asked> = inquiry.questions.iter().filter(is_open).collect();
            let left = if at == 0 { limit } else { limit.saturating_sub(started.elapsed()) };
            let time = match point.is_automatic() {
                true if at + 1 == judges.len() => left,
                true => left.mul_f64(SHARE_OF_TIME),
                // Someone who asks is waiting for answers, so each judge has the whole limit.
                false => limit,
            };
            if !open.is_empty() && !time.is_zero() {
                let tier = self.ask_unless_paused(judge, inquiry, &open, time, &mut heard);
                heard.tiers.push(tier);
            }
        }
        Heard { latency_ms: started.elapsed().as_millis() as u64, ..heard }
    }

    fn ask_unless_paused(
        &self,
        judge: &Arc<Provider>,
        inquiry: &Inquiry,
        open: &[Asked],
        time: Duration,
        heard: &mut Heard,
    ) -> Tier {
        let (outage, is_automatic) = (Outage::of(judge, &self.judge.home), inquiry.point.is_automatic());
        let started = Timestamp::now();
        if let Some(pause) = outage.pause(started).filter(|_| is_automatic) {
            return Tier { id: judge.id(), failure: Some(pause), ..Tier::default() };
        }
        let tier = self.ask(judge, inquiry, open, time, heard);
        match &tier.failure {
            _ if tier.answered > 0 => outage.answered(),
            Some(failure) if is_automatic => outage.failed(failure, started..=Timestamp::now()),
            _ => {}
        }
        tier
    }

    /// A request that fails costs only its own questions.
    fn ask(&self, judge: &Arc<Provider>, inquiry: &Inquiry, open: &[Asked], time: Duration, heard: &mut Heard) -> Tier {
        let (started, mut tier) = (Instant::now(), Tier { id: judge.id(), asked: open.len(), ..Tier::default() });
        for (round, batches) in self.batches(inquiry, open).chunks(MAX_REQUESTS_AT_ONCE).enumerate() {
            let is_shared = round > 0 && inquiry.point.is_automatic();
            let left = if is_shared { time.saturating_sub(started.elapsed()) } else { time };
            if left.is_zero() {
                tier.failure = Some(Failure::after(time));
                break;
            }
            let requests = batches.iter().map(|asked| self.batch(inquiry, asked)).collect();
            let answered_before = tier.answered;
            for (asked, response) in batches.iter().zip(self.send(judge, requests, left)) {
                tier.requests += 1;
                let answers = response.and_then(|Response { answers, model, usage }| {
                    tier.usage = Usage::total([tier.usage, usage]);
                    tier.model_id = model.map(|model| clip(&model, 100).into_owned());
                    answers
                });
                match answers.map(|answers| heard.take(asked, answers)) {
                    Ok(0) => tier.failure = Some(Failure::new(FailureKind::Malformed, "no answer can be used")),
                    Ok(usable) => tier.answered += usable,
                    Err(failure) => tier.failure = Some(failure),
                }
            }
            if tier.answered == answered_before {
                break;
            }
        }
        if let Some(words) = tier.failure.as_mut().and_then(|failure| failure.provider_says.as_mut()) {
            *words = one_line(&self.excerpt(words, MAX_ERROR_CHARS)).replace(char::is_control, "");
        }
        // A number that a chat model writes is not a calibrated probability.
        heard.warnings.extend((judge.protocol != Protocol::SystemOne).then_some("fidelity"));
        Tier { latency_ms: started.elapsed().as_millis() as u64, ..tier }
    }

    fn batches<'a>(&self, inquiry: &Inquiry, open: &[Asked<'a>]) -> Vec<Vec<Asked<'a>>> {
        let chosen = self.judge.settings.options.items_a_request().filter(|_| inquiry.point == Point::Items);
        let most = chosen.unwrap_or(MAX_QUESTIONS_A_REQUEST);
        let (mut batches, mut chars): (Vec<Vec<Asked>>, usize) = (Vec::new(), 0);
        for asked in open {
            let own_text = inquiry.listed_under.and_then(|list| inquiry.state[list][&asked.0].as_str());
            let size = own_text.map_or(0, |text| text.chars().count());
            match batches.last_mut() {
                Some(last) if last.len() < most && chars + size <= MAX_CHARS_A_REQUEST => last.push(asked),
                _ => {
                    batches.push(vec![asked]);
                    chars = 0;
                }
            }
            chars += size;
        }
        batches
    }

    /// The only place where a request is made up, so nothing gets round the filter.
    fn batch(&self, inquiry: &Inquiry, asked: &[Asked]) -> Batch {
        let state = match (inquiry.listed_under, inquiry.state.as_object()) {
            (Some(list), Some(members)) => {
                let own_texts = asked.iter().map(|(id, _)| (id, self.filter().json(&members[list][id]))).collect();
                let shared = members.iter().filter(|(name, _)| *name != list);
                let shared = shared.map(|(name, member)| (name.as_str(), self.filter().json(member)));
                shared.chain([(list, own_texts)]).collect()
            }
            _ => self.filter().json(&inquiry.state),
        };
        let on_the_wire = |(id, question): &Asked| (id.clone(), self.filter().json(&question.on_the_wire()));
        Batch { state, questions: asked.iter().map(on_the_wire).collect() }
    }

    /// Each request has a thread of its own, which is left behind at the limit: a name lookup cannot be interrupted.
    fn send(&self, judge: &Arc<Provider>, batches: Vec<Batch>, time: Duration) -> Vec<Result<Response, Failure>> {
        let limit = judge.timeout.map_or(time, |own| own.min(time));
        let (deadline, (sender, receiver)) = (Instant::now() + limit, mpsc::channel());
        let mut responses: Vec<_> = batches.iter().map(|_| None).collect();
        for (at, batch) in batches.into_iter().enumerate().filter(|_| !self.cancel.is_cancelled()) {
            let (judge, host, sender) = (judge.clone(), self.host_model.clone(), sender.clone());
            thread::spawn(move || sender.send((at, exchange(&judge, host.as_deref(), &batch, limit))).is_ok());
        }
        drop(sender);
        while Instant::now() < deadline && !self.cancel.is_cancelled() {
            match receiver.recv_timeout(CANCEL_CHECK.min(deadline.saturating_duration_since(Instant::now()))) {
                Ok((at, response)) => responses[at] = Some(response),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
        let missing = match self.cancel.is_cancelled() {
            true => Failure::new(FailureKind::Cancelled, "cancelled"),
            false => Failure::after(limit),
        };
        responses.into_iter().map(|response| response.unwrap_or_else(|| Err(missing.clone()))).collect()
    }
}

fn exchange(
    judge: &Provider,
    host: Option<&dyn HostModel>,
    batch: &Batch,
    limit: Duration,
) -> Result<Response, Failure> {
    let post = |endpoint, body| Response::read(judge.protocol, &http::post(endpoint, &body, limit)?);
    match (&judge.route, host) {
        (Route::Http(endpoint), _) if judge.protocol == Protocol::SystemOne => {
            post(endpoint, batch.for_system_one(judge))
        }
        (Route::Http(endpoint), _) => {
            endpoint.parameters.offer(|parameters| post(endpoint, batch.for_chat(judge, parameters)))
        }
        (Route::Host, None) => Err(Failure::new(FailureKind::Config, "only dsh has models of its own")),
        (Route::Host, Some(host)) => {
            let (provider, model) = (judge.provider.clone(), judge.model.clone());
            let question =
                HostQuestion { prompt: batch.prompt(), provider, model, max_tokens: wire::MAX_TOKENS, limit };
            host.complete(question).map(Response::from)
        }
    }
}
