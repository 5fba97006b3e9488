use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};
use throughline_gate as gate;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::Scope;
use throughline_memory::insight::{Author, Outcome};

use super::arguments::{given, parse};
use super::tool::Tool;
use crate::app::call::EngineCall;
use crate::config::switches::Switch;

const WITHOUT_HOOKS: &str = "kept for the agents that run Throughline's hooks. This client does not, so here only \
    query_memory finds the insight";

#[derive(JsonSchema)]
pub struct SaveLesson {
    #[schemars(flatten)]
    fields: Fields,
    #[schemars(flatten)]
    target: Target,
    #[schemars(skip)]
    arguments: Value,
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    scope: Option<Scope>,
    task_id: Option<String>,
    id: Option<String>,
    root: Option<String>,
}

// Not `serde(flatten)`, whose errors do not name the field.
impl<'de> Deserialize<'de> for SaveLesson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<SaveLesson, D::Error> {
        let arguments = Value::deserialize(deserializer)?;
        let both = || anyhow::Ok((parse(arguments.clone())?, parse(arguments.clone())?));
        let (fields, target) = both().map_err(|error| {
            serde::de::Error::custom(error.to_string().trim_start_matches("Invalid argument ").trim_end_matches('.'))
        })?;
        Ok(SaveLesson { fields, target, arguments })
    }
}

impl Tool for SaveLesson {
    const NAME: &str = "save_lesson";
    const DESCRIPTION: &str = "Save a lesson (pattern, fix), decision (choice, reason) or procedure (steps). \
        A trigger shows it before the matching action. An id edits one.";
    const FAILS_AS_JSON: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let Target { scope, task_id, id, root } = &self.target;
        Fields::refuse_strays(&self.arguments, &["scope", "task_id", "id", "root"])?;
        let memory = call.memory_to_fill()?;
        let mut outcome = match given(id) {
            Some(id) => memory.edit(&memory.insight_id(id, Author::Model)?, self.fields, Author::Model)?,
            None => memory.save(self.fields, Author::Model, *scope, given(task_id))?,
        };
        if given(id).is_some() && scope.is_some_and(|scope| scope != outcome.insight.scope) {
            outcome.add_details(["An edit does not change the scope; the user can, with /insight promote or demote."]);
        }
        outcome.add_details(memory.note_on_root(given(root)));
        outcome.add_details(when_it_comes(call, &outcome));
        // What a merge or an edit kept of the old text, the model has not seen.
        if outcome.action == "created" {
            call.memo(|memo| memo.gate.saw(&outcome.insight));
        }
        super::links::to_insight(call, &outcome.insight);
        Ok(saved(&outcome).to_string())
    }
}

pub fn when_it_comes(call: &EngineCall, outcome: &Outcome) -> Vec<Message> {
    let config = &call.app.config;
    if let Some(caveat) = config.caveat(Switch::Inject) {
        return vec![caveat];
    }
    let Some(when) = gate::explain(&outcome.insight.content, &config.auto_context.gate) else {
        return vec![message!(
            "It has no working trigger, so it will hold nothing: it comes only as a hint or from a search."
        )];
    };
    let when = if call.has_hooks { when.to_message() } else { WITHOUT_HOOKS.to_message() };
    [message!("Trigger: {when}.", when)].into_iter().chain(config.caveat(Switch::Hold)).collect()
}

pub fn saved(Outcome { insight, action, notes }: &Outcome) -> Message {
    let (id, scope, action) = (&insight.id, insight.scope, Message::kept(action));
    let head = message!("Saved insight {id} [scope={scope}] action={action}", id, scope, action);
    Message::lines([head].into_iter().chain(notes.iter().map(ToMessage::to_message)))
}
