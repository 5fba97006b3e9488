//! The `throughline-judge` row.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use lru::LruCache;
use serde::Deserialize;
use serde_json::{Value, json};

use super::rows::{Engine, or_failure};
use super::switchboard::{Answer, Switchboard};
use throughline_base::cancel::Cancel;
use throughline_base::health::Health;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;
use throughline_context::budget::{self, Budget};
use throughline_engine::app::conversation::{Conversation, Memos};
use throughline_engine::tools::{self, JUDGE_ITEMS};
use throughline_judge::points::{Output, Revised};
use throughline_judge::{self as judge, Asker, Files, Host, HostModel, Judge, Mode, Point, ToolCall, Turn};

const MAX_CONVERSATIONS: NonZero<usize> = NonZero::new(512).unwrap();
/// The host gives all plugins 5 s to stop.
const WAIT_AT_CLOSE: Duration = Duration::from_secs(3);

pub struct JudgeRow {
    judge: Arc<Judge>,
    turns: Mutex<LruCache<String, Turn>>,
    /// Only to know whose subagent a conversation is.
    memos: Memos,
    switchboard: Switchboard,
    shadows: Mutex<Vec<JoinHandle<Value>>>,
    closing: Cancel,
    health: Health,
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    conversation: Conversation,
    /// The switchboard's line for this request.
    line: Option<u32>,
    /// Read once the line is connected, so that a request which cannot be read still hangs up.
    #[serde(flatten)]
    method: Value,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Method {
    UserSpoke {
        text: String,
        opens_turn: bool,
    },
    ToolStarting(ToolUse),
    ToolFinished(ToolUse),
    TurnStopping {
        reply: String,
    },
    CallTool {
        #[serde(default)]
        arguments: Value,
    },
    Listen {
        on: u32,
    },
    ModelAnswered {
        id: u32,
        answer: Answer,
    },
    Report {
        feature: String,
        problem: String,
    },
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ToolUse {
    name: String,
    arguments: Value,
    failed: bool,
    /// The text of the result, if it goes to the model and can be replaced.
    text: Option<String>,
    /// Windows has codes past the range of `i32`.
    exit_code: Option<i64>,
    /// The streams that the host has cut.
    cuts: Vec<Value>,
}

/// Who asks, apart from the judge.
struct Caller {
    conversation: Conversation,
    host_model: Option<Arc<dyn HostModel>>,
    cancel: Cancel,
}

impl Caller {
    fn asker<'a>(&self, judge: &'a Judge) -> Asker<'a> {
        judge.asker(self.conversation.owner(), self.cancel.clone()).with_host_model(self.host_model.clone())
    }

    fn call<'a>(&'a self, tool: &'a ToolUse) -> ToolCall<'a> {
        ToolCall { name: &tool.name, arguments: &tool.arguments, cwd: &self.conversation.cwd }
    }
}

impl JudgeRow {
    pub fn open(config: &[Value], home: &Home) -> JudgeRow {
        let judge = Arc::new(Judge::open(&Files::from_env(), config, Host::Dsh, home));
        judge::IN_DSH.set(&judge);
        JudgeRow {
            judge,
            turns: Mutex::new(LruCache::new(MAX_CONVERSATIONS)),
            memos: Memos::default(),
            switchboard: Switchboard::default(),
            shadows: Mutex::default(),
            closing: Cancel::default(),
            health: Health::new(home),
        }
    }

    fn with_turn<T>(&self, conversation: &str, work: impl FnOnce(&mut Turn) -> T) -> T {
        work(lock(&self.turns).get_or_insert_mut_ref(conversation, Turn::default))
    }

    /// Runs `work`. If none of its `points` is active, the agent does not wait for it.
    fn consult(
        &self,
        points: &[Point],
        caller: Caller,
        work: impl FnOnce(&Asker, &Caller) -> Value + Send + 'static,
    ) -> Value {
        let is_in = |mode| points.iter().any(|point| self.judge.mode(*point) == mode);
        if is_in(Mode::Active) {
            return work(&caller.asker(&self.judge), &caller);
        }
        if is_in(Mode::Shadow) {
            let (judge, caller) = (self.judge.clone(), Caller { cancel: self.closing.clone(), ..caller });
            let mut shadows = lock(&self.shadows);
            shadows.retain(|shadow| !shadow.is_finished());
            shadows.extend(thread::Builder::new().spawn(move || work(&caller.asker(&judge), &caller)));
        }
        json!({})
    }

    fn tool_starting(&self, caller: Caller, tool: ToolUse) -> Value {
        // A subagent's prompt is a model's words, and vouches for nothing.
        let turn = self.with_turn(caller.conversation.owner(), |turn| turn.clone());
        self.consult(
            &[Point::Risk],
            caller,
            move |asker, caller| json!({"ask": asker.approval_for(&turn, caller.call(&tool))}),
        )
    }

    fn tool_finished(&self, caller: Caller, tool: ToolUse) -> Value {
        if !tool.failed {
            self.with_turn(caller.conversation.owner(), |turn| turn.note(caller.call(&tool)));
        }
        let turn = self.with_turn(&caller.conversation.id, |turn| turn.clone());
        let settings = budget::RUNNING.get().as_deref().map(Budget::settings);
        let is_shrunk_anyway = settings.is_some_and(|settings| settings.enabled && settings.tail.enabled);
        self.consult(&[Point::Injection, Point::Admission], caller, move |asker, caller| {
            let Some(text) = &tool.text else { return json!({}) };
            let screened = asker
                .screen_if_from_outside(&tool.name, text)
                .or_else(|| asker.screen_program_output(caller.call(&tool), text));
            let output = Output { text, exit_code: tool.exit_code.map(|code| code as i32), is_shrunk_anyway };
            // The shrinker does better there, because it reads the whole of a stream that the host has cut.
            let is_left_alone = tool.failed || (is_shrunk_anyway && !tool.cuts.is_empty());
            let revised = asker.revise(screened, (!is_left_alone).then_some(&turn), caller.call(&tool), output);
            let text = revised.map(Revised::with_warning);
            json!({ "text": text })
        })
    }

    fn turn_stopping(&self, caller: Caller, reply: String) -> Value {
        let id = caller.conversation.id.clone();
        let mut turn = self.with_turn(&id, |turn| turn.clone());
        let mut stop = self.consult(&[Point::Completion, Point::Continue, Point::Capture], caller, move |asker, _| {
            let stop = asker.turn_stopping(&mut turn, &reply);
            json!({"nudge": stop.nudge, "lesson": stop.lesson, "turn": turn})
        });
        if let Ok(after) = Turn::deserialize(stop["turn"].take()) {
            self.with_turn(&id, |turn| *turn = after);
        }
        stop
    }
}

impl Engine for JudgeRow {
    fn describe(&self) -> Value {
        let judge = &self.judge;
        // Until then a provider record may be there for another tool, and its faults are not ours to tell.
        let remarks = if judge.settings.enabled { &judge.problems[..] } else { &[] };
        json!({"tools": Vec::from_iter(judge.is_on().then_some(JUDGE_ITEMS)), "commands": [], "remarks": remarks})
    }

    fn request(&self, request: &str, cancel: Cancel) -> Result<Value> {
        let Request { mut conversation, line, method } = serde_json::from_str(request)?;
        self.memos.trace_owner(&mut conversation);
        let caller = Caller { conversation, host_model: line.and_then(|line| self.switchboard.connect(line)), cancel };
        Ok(match Method::deserialize(method)? {
            Method::UserSpoke { text, opens_turn } => {
                json!(self.with_turn(&caller.conversation.id, |turn| match opens_turn {
                    true => *turn = Turn::new(&text),
                    false => turn.add_request(&text),
                }))
            }
            Method::ToolStarting(tool) => self.tool_starting(caller, tool),
            Method::ToolFinished(tool) => self.tool_finished(caller, tool),
            // A subagent reports to its parent, whose own reply is judged.
            Method::TurnStopping { .. } if caller.conversation.is_subagent() => json!({}),
            Method::TurnStopping { reply } => self.turn_stopping(caller, reply),
            Method::CallTool { arguments } => {
                let selected = tools::parse(arguments).and_then(|items| caller.asker(&self.judge).select(items));
                or_failure(selected.map(|result| json!({"text": result.to_string(), "failed": false})))
            }
            Method::Listen { on } => json!({"question": self.switchboard.listen(on)}),
            Method::ModelAnswered { id, answer } => json!(self.switchboard.answer(id, answer)),
            Method::Report { feature, problem } => json!(self.health.report(&feature, &problem)),
        })
    }

    /// The only question is for a line to the host's models, and there is none unless a judge needs it.
    fn decide(&self, _question: &str) -> Result<Value> {
        Ok(json!(self.judge.uses_host_models().then(|| self.switchboard.open_line())))
    }

    /// Gives the points in shadow a moment to reach the ledger.
    fn close(&self) {
        judge::IN_DSH.withdraw(&self.judge);
        let (shadows, deadline) = (std::mem::take(&mut *lock(&self.shadows)), Instant::now() + WAIT_AT_CLOSE);
        while shadows.iter().any(|shadow| !shadow.is_finished()) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        self.closing.cancel();
        shadows.into_iter().for_each(|shadow| drop(shadow.join()));
    }
}
