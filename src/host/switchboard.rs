//! Carries a judge's questions to the host's models, while the request that has them waits on its own thread.
//!
//! The adapter opens a line, names it in a request, and takes questions from it until it goes dead.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use throughline_base::panics::lock;
use throughline_judge::{Completion, Failure, FailureKind, HostModel, HostQuestion, Usage};

type Call = (HostQuestion, mpsc::Sender<Answer>);

#[derive(Deserialize)]
pub struct Answer {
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
    asking_ends: Mutex<FxHashMap<u32, mpsc::Sender<Call>>>,
    listening_ends: Mutex<FxHashMap<u32, mpsc::Receiver<Call>>>,
    unanswered: Mutex<FxHashMap<u32, mpsc::Sender<Answer>>>,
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
    pub fn listen(&self, line: u32) -> Option<Value> {
        let listening = lock(&self.listening_ends).remove(&line)?;
        let (HostQuestion { prompt, provider, model, max_tokens, limit }, reply) = listening.recv().ok()?;
        let id = self.next_number();
        lock(&self.listening_ends).insert(line, listening);
        lock(&self.unanswered).insert(id, reply);
        Some(json!({"id": id, "prompt": prompt, "provider": provider, "model": model, "maxTokens": max_tokens,
            "timeoutMs": limit.as_millis()}))
    }

    pub fn answer(&self, id: u32, answer: Answer) {
        if let Some(reply) = lock(&self.unanswered).remove(&id) {
            // Nobody waits for an answer that is late.
            let _ = reply.send(answer);
        }
    }

    fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed)
    }
}

struct Line(mpsc::Sender<Call>);

impl HostModel for Line {
    fn complete(&self, question: HostQuestion) -> Result<Completion, Failure> {
        let (limit, (reply, replies)) = (question.limit, mpsc::channel());
        let answer = self.0.send((question, reply)).ok().and_then(|()| replies.recv_timeout(limit).ok());
        match answer.ok_or_else(|| Failure::after(limit))? {
            Answer { text: Some(text), model, usage, .. } => Ok(Completion { text, model, usage }),
            Answer { status: Some(status), error, .. } => Err(Failure::of_status(status, &error.unwrap_or_default())),
            // The host's message may quote the provider's, so it is not passed on.
            _ => Err(Failure::new(FailureKind::Network, "dsh could not reach the model; check provider and model")),
        }
    }
}
