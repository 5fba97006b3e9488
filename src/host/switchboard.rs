//! Carries a judge's questions to the host's models, while the request that has them waits on its own thread.
//!
//! The adapter opens a line, names it in a request, and takes questions from it until it goes dead.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::panics::lock;
use throughline_engine::app::model::Ask;
use throughline_judge::{Completion, Failure, FailureKind, HostModel, HostQuestion, Usage};

type PendingQuestion = (HostQuestion, mpsc::Sender<LineAnswer>);

#[derive(Serialize, JsonSchema)]
pub struct LineQuestion {
    id: u32,
    #[serde(flatten)]
    ask: Ask,
}

#[derive(Deserialize, JsonSchema)]
pub struct LineAnswer {
    text: Option<String>,
    model: Option<String>,
    usage: Option<Usage>,
    error: Option<String>,
    status: Option<u16>,
}

/// Each end of a line waits here until its user takes it.
#[derive(Default)]
pub struct Switchboard {
    last_number: AtomicU32,
    asking_ends: Mutex<FxHashMap<u32, mpsc::Sender<PendingQuestion>>>,
    listening_ends: Mutex<FxHashMap<u32, mpsc::Receiver<PendingQuestion>>>,
    unanswered: Mutex<FxHashMap<u32, mpsc::Sender<LineAnswer>>>,
}

impl Switchboard {
    pub fn open_line(&self) -> u32 {
        let (line, (asking, listening)) = (self.next_number(), mpsc::channel());
        lock(&self.asking_ends).insert(line, asking);
        lock(&self.listening_ends).insert(line, listening);
        line
    }

    /// The line goes dead when this is dropped.
    pub fn connect(&self, line: u32) -> Option<Arc<dyn HostModel>> {
        Some(Arc::new(Line(lock(&self.asking_ends).remove(&line)?)))
    }

    /// Waits for the next question. `None` once the line is dead.
    pub fn listen(&self, line: u32) -> Option<LineQuestion> {
        let listening = lock(&self.listening_ends).remove(&line)?;
        let (HostQuestion { prompt, provider, model, max_tokens, limit }, reply) = listening.recv().ok()?;
        let id = self.next_number();
        lock(&self.listening_ends).insert(line, listening);
        lock(&self.unanswered).insert(id, reply);
        let timeout_ms = u32::try_from(limit.as_millis()).unwrap_or(u32::MAX);
        Some(LineQuestion { id, ask: Ask { system: String::new(), prompt, max_tokens, timeout_ms, provider, model } })
    }

    pub fn answer(&self, id: u32, answer: LineAnswer) {
        if let Some(reply) = lock(&self.unanswered).remove(&id) {
            // Nobody waits for an answer that is late.
            let _ = reply.send(answer);
        }
    }

    fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed)
    }
}

struct Line(mpsc::Sender<PendingQuestion>);

impl HostModel for Line {
    fn complete(&self, question: HostQuestion) -> Result<Completion, Failure> {
        let (limit, (reply, replies)) = (question.limit, mpsc::channel());
        let answer = self.0.send((question, reply)).ok().and_then(|()| replies.recv_timeout(limit).ok());
        match answer.ok_or_else(|| Failure::after(limit))? {
            LineAnswer { text: Some(text), model, usage, .. } => Ok(Completion { text, model, usage }),
            LineAnswer { status: Some(status), error, .. } => {
                Err(Failure::of_status(status, &error.unwrap_or_default()))
            }
            // The host's message may quote the provider's, so it is not passed on.
            _ => Err(Failure::new(FailureKind::Network, "dsh could not reach the model; check provider and model")),
        }
    }
}
