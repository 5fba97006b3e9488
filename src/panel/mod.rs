//! What the web panel asks and is told. `client/protocol.ts` is generated from these types.

mod activity;
mod browse;
mod budget;
mod digest;
mod drafts;
mod endpoint;
mod files;
mod form;
mod glance;
mod insight_changes;
mod insights;
mod marks;
mod offers;
mod pulse;
mod reminders;
mod rules;
mod search;
mod settings;
mod short_id;
mod standing;
mod story;
mod tasks;
mod triggers;
mod verdicts;

use anyhow::{Context, Result};
use endpoint::Endpoint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::message;
use throughline_base::panics::contain;
use throughline_base::text::masked::HoldsSecret;
use throughline_engine::agent::memory::unasked;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::ids::{OF_A_TASK, OF_AN_INSIGHT};
use throughline_engine::app::sharing::ReadOnly;
use throughline_engine::tools::parse;
use throughline_memory::store::Conflict;
use throughline_memory::task::model::Step;
use throughline_memory::task::steps::RepeatedStep;

use crate::language::Language;

struct Definition {
    name: &'static str,
    answer: fn(&EngineCall, Value, Language) -> Result<Value>,
    /// Of the arguments and the reply.
    #[cfg(test)]
    schemas: fn(&mut schemars::SchemaGenerator) -> [schemars::Schema; 2],
}

const fn define<T: Endpoint>() -> Definition {
    Definition {
        name: T::NAME,
        answer: |call, arguments, language| Ok(language.catalogue().to_json(&parse::<T>(arguments)?.answer(call)?)?),
        #[cfg(test)]
        schemas: |generator| [generator.subschema_for::<T>(), generator.subschema_for::<T::Reply>()],
    }
}

const ENDPOINTS: &[Definition] = &[
    define::<pulse::GetPulse>(),
    define::<pulse::GetSummons>(),
    define::<standing::GetStanding>(),
    define::<tasks::ListTasks>(),
    define::<tasks::GetEarlierSteps>(),
    define::<tasks::GetTimeline>(),
    define::<tasks::ChangeTask>(),
    define::<insights::ListInsights>(),
    define::<insights::GetInsight>(),
    define::<insights::GetHomes>(),
    define::<insight_changes::CreateInsight>(),
    define::<insight_changes::EditInsight>(),
    define::<insight_changes::ChangeInsight>(),
    define::<insight_changes::RevertInsight>(),
    define::<insight_changes::ShareInsight>(),
    define::<insight_changes::TrustAll>(),
    define::<drafts::GetDrafts>(),
    define::<rules::ListRules>(),
    define::<rules::SteerRule>(),
    define::<triggers::TryTrigger>(),
    define::<search::SearchFiles>(),
    define::<browse::GetOutline>(),
    define::<browse::GetUsages>(),
    define::<files::GetStamp>(),
    define::<search::GetIndex>(),
    define::<search::StartIndexing>(),
    define::<activity::GetActivity>(),
    define::<reminders::GetReminders>(),
    define::<reminders::MuteLesson>(),
    define::<glance::GetGlance>(),
    define::<verdicts::GetVerdicts>(),
    define::<budget::GetBudget>(),
    define::<budget::SwitchBudget>(),
    define::<settings::GetSwitches>(),
    define::<settings::SetSwitch>(),
];

/// Why a request was not carried out. The panel acts on the first four, and words them itself.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum Refusal {
    Conflict,
    ReadOnly,
    RepeatedStep,
    Secret { field: String },
    Failed { message: String },
}

impl Refusal {
    fn of(error: &anyhow::Error, language: Language) -> Refusal {
        match error.downcast_ref::<HoldsSecret>() {
            Some(secret) => Refusal::Secret { field: secret.field.clone() },
            None if error.is::<Conflict>() => Refusal::Conflict,
            None if error.is::<ReadOnly>() => Refusal::ReadOnly,
            None if error.is::<RepeatedStep>() => Refusal::RepeatedStep,
            None => Refusal::Failed { message: language.error(error) },
        }
    }
}

/// What an endpoint takes and gives is in `client/protocol.ts`. The adapter only passes it on.
#[derive(Deserialize, JsonSchema)]
pub struct PanelRequest {
    endpoint: String,
    #[serde(default)]
    arguments: Value,
    #[serde(default)]
    language: Language,
    /// The host's todo list, if the conversation is open and between turns.
    todos: Option<Vec<Step>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PanelReply {
    Value(Value),
    Error(Refusal),
}

pub fn answer(call: &EngineCall, PanelRequest { endpoint, arguments, language, todos }: PanelRequest) -> PanelReply {
    if let Some(todos) = todos {
        unasked(call, "todo list", || call.memory()?.update_todo_list(&todos));
    }
    let outcome = contain(|| {
        let known = ENDPOINTS.iter().find(|known| known.name == endpoint);
        let known =
            known.with_context(|| message!("This page belongs to another release of Throughline. Reload it."))?;
        (known.answer)(call, with_whole_id(call, arguments)?, language)
    });
    match outcome {
        Ok(value) => PanelReply::Value(value),
        Err(error) => PanelReply::Error(Refusal::of(&error, language)),
    }
}

/// Every endpoint that is about one task or insight calls it `id`.
fn with_whole_id(call: &EngineCall, mut arguments: Value) -> Result<Value> {
    if let Some(Value::String(id)) = arguments.get_mut("id")
        && (id.starts_with(OF_A_TASK) || id.starts_with(OF_AN_INSIGHT))
    {
        *id = call.memory()?.any_id(id)?;
    }
    Ok(arguments)
}

#[cfg(test)]
#[test]
fn the_panels_typescript_is_current() {
    use crate::contract::typescript::{EMPTY, check_current, definitions, type_of};

    let mut generator = schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut text = String::from("\nexport interface Endpoints {\n");
    for endpoint in ENDPOINTS {
        let [arguments, reply] = (endpoint.schemas)(&mut generator).map(|schema| type_of(schema.as_value(), ""));
        text += &format!("  {}: {{ arguments: {arguments}; reply: {reply} }}\n", endpoint.name);
    }
    generator.subschema_for::<Refusal>();
    generator.subschema_for::<throughline_engine::app::call::Link>();
    check_current("client/protocol.ts", &format!("{text}}}\n{}", definitions(&mut generator, EMPTY)));
}
