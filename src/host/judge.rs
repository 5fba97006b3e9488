//! The `throughline-judge` row.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use lru::LruCache;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;
use throughline_engine::agent::{Event, Reaction, Referee, Shadows, StepStart, ToolUse, TurnStop, Turns};
use throughline_engine::app::conversation::Memos;
use throughline_engine::app::peers::Peers;
use throughline_engine::tools::{self, JUDGE_ITEMS, Output};
use throughline_judge::{Files, Host, Judge, Turn};

use super::row::{Degraded, Description, Engine, Request, ToolRequest};
use super::switchboard::{LineAnswer, LineQuestion, Switchboard};
use crate::contract::{Nothing, methods};

const MAX_CONVERSATIONS: NonZero<usize> = NonZero::new(512).unwrap();
/// The host gives all plugins 5 s to stop.
const WAIT_AT_CLOSE: Duration = Duration::from_secs(3);

methods! {
    enum JudgeMethods for &Caller {
        Step(StepStart) -> Reaction = |caller, start| caller.referee.react(Event::Step(start)),
        ToolStarting(ToolUse) -> Reaction = |caller, tool| caller.referee.react(Event::ToolStarting(tool)),
        ToolFinished(ToolUse) -> Reaction = |caller, tool| caller.referee.react(Event::ToolFinished(tool)),
        TurnStopping(TurnStop) -> Reaction = |caller, stop| caller.referee.react(Event::TurnStopping(stop)),
        CallTool(ToolRequest) -> Output = judge_items,
        Listen(Listening) -> Heard = |caller, line| Ok(Heard { question: caller.row.switchboard.listen(line.on) }),
        ModelAnswered(ModelAnswered) -> Nothing = model_answered,
        Report(Degraded) -> Nothing = |caller, degraded| degraded.report_to(&caller.row.health),
    }
}

methods! {
    enum JudgeQuestions for &JudgeRow {
        OpenLine(Nothing) -> Option<u32> = open_line,
    }
}

pub struct JudgeRow {
    judge: Arc<Judge>,
    turns: Mutex<LruCache<String, Turn>>,
    /// Only to know whose subagent a conversation is.
    memos: Memos,
    switchboard: Switchboard,
    shadows: Shadows,
    health: Health,
}

struct Caller<'a> {
    row: &'a JudgeRow,
    referee: Referee<'a>,
}

impl JudgeRow {
    pub fn open(config: &[Value], home: &Home) -> JudgeRow {
        JudgeRow {
            judge: Arc::new(Judge::open(&Files::from_env(), config, Host::Dsh, home)),
            turns: Mutex::new(LruCache::new(MAX_CONVERSATIONS)),
            memos: Memos::default(),
            switchboard: Switchboard::default(),
            shadows: Shadows::default(),
            health: Health::new(home),
        }
    }
}

impl Turns for JudgeRow {
    fn change(&self, conversation: &str, change: &dyn Fn(&mut Turn)) -> Result<Turn> {
        let mut turns = lock(&self.turns);
        let turn = turns.get_or_insert_mut_ref(conversation, Turn::default);
        change(turn);
        Ok(turn.clone())
    }
}

impl Engine for JudgeRow {
    fn describe(&self) -> Description {
        let judge = &self.judge;
        // Until then a provider record may be there for another tool, and its faults are not ours to tell.
        let remarks = if judge.settings.enabled { judge.problems.clone() } else { Vec::new() };
        let tools = if judge.is_on() { vec![JUDGE_ITEMS] } else { Vec::new() };
        Description { tools, remarks, ..Description::default() }
    }

    fn request(&self, request: &str, cancel: Cancel, peers: Peers) -> Result<Value> {
        // The method is read once the line is connected, so that a request which cannot be read still hangs up.
        let Request { mut envelope, method } = Request::<Value>::read(request)?;
        self.memos.trace_owner(&mut envelope.conversation);
        let budget = peers.budget.map(|budget| budget.settings());
        let referee = Referee {
            judge: &self.judge,
            turns: self,
            conversation: &envelope.conversation,
            cancel,
            host_model: envelope.line.and_then(|line| self.switchboard.connect(line)),
            shadows: Some(&self.shadows),
            shrinks_results: budget.is_some_and(|settings| settings.enabled && settings.tail.enabled),
        };
        JudgeMethods::deserialize(method)?.answer(&Caller { row: self, referee })
    }

    fn decide(&self, question: &str) -> Result<Value> {
        serde_json::from_str::<JudgeQuestions>(question)?.answer(self)
    }

    fn join(&self, peers: &mut Peers) {
        peers.judge = Some(self.judge.clone());
    }

    fn close(&self) {
        self.shadows.finish(WAIT_AT_CLOSE);
    }
}

fn judge_items(caller: &Caller, request: ToolRequest) -> Result<Output> {
    let selected = tools::parse(request.arguments).and_then(|items| caller.referee.asker().select(items));
    Ok(Output::of(selected.map(|result| result.to_string())))
}

/// There is no line to the host's models unless a judge needs one.
fn open_line(row: &JudgeRow, _: Nothing) -> Result<Option<u32>> {
    Ok(if row.judge.uses_host_models() { Some(row.switchboard.open_line()) } else { None })
}

#[derive(Deserialize, JsonSchema)]
pub struct Listening {
    /// The line.
    on: u32,
}

#[derive(Serialize, JsonSchema)]
struct Heard {
    /// There is none once the request is over.
    question: Option<LineQuestion>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ModelAnswered {
    id: u32,
    answer: LineAnswer,
}

fn model_answered(caller: &Caller, answered: ModelAnswered) -> Result<Nothing> {
    caller.row.switchboard.answer(answered.id, answered.answer);
    Ok(Nothing {})
}
