//! The `projectMemory` service for other plugins. They see and may do what a model does.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::secrets;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::model::Ask;
use throughline_engine::app::recall::{Item, Layer, Question, Record};
use throughline_engine::app::status::Status;
use throughline_engine::tools::forget::{Forgotten, forget};
use throughline_engine::tools::parse;
use throughline_engine::tools::query_memory::{DEFAULT_LIMIT, citation};
use throughline_memory::anchor;
use throughline_memory::insight::Author;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Kind, Scope};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Arguments {
    query: String,
    entry: Fields,
    limit: Option<usize>,
    layers: Vec<Layer>,
    scope: Option<Scope>,
    task_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ServiceRequest {
    operation: Operation,
    /// As the other plugin gave them, so they may be anything.
    #[serde(default)]
    arguments: Value,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Operation {
    Recall,
    Remember,
    Forget,
    Stats,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ServiceReply {
    Value(ServiceValue),
    Error(String),
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ServiceValue {
    Recalled { results: Vec<Recalled> },
    Remembered { id: String, action: String, notes: Vec<String> },
    Forgotten { deleted: usize, ids: Vec<String> },
    Unclear { deleted: usize, candidates: Vec<String> },
    Stats(#[schemars(with = "serde_json::Map<String, Value>")] Box<Status>),
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct Recalled {
    id: String,
    kind: String,
    title: String,
    snippet: String,
    citation: String,
    /// For a task or insight: how the code that it is anchored to stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<anchor::Status>,
}

pub fn answer(call: &EngineCall, request: ServiceRequest) -> Result<ServiceReply> {
    match run(call, request) {
        Ok(value) => Ok(ServiceReply::Value(value)),
        Err(error) if error.is::<Ask>() => Err(error),
        Err(error) => Ok(ServiceReply::Error(secrets::mask(&format!("{error:#}")).into_owned())),
    }
}

fn run(call: &EngineCall, ServiceRequest { operation, arguments }: ServiceRequest) -> Result<ServiceValue> {
    Fields::refuse_strays(&arguments["entry"], &[])?;
    let mut arguments: Arguments = parse(arguments)?;
    Ok(match operation {
        Operation::Recall => ServiceValue::Recalled { results: recall(call, &arguments)? },
        Operation::Remember => {
            let entry = &mut arguments.entry;
            entry.kind = entry.kind.or(entry.problem.is_some().then_some(Kind::Experience));
            let (scope, task) = (arguments.scope, arguments.task_id.as_deref());
            let outcome = call.memory_to_fill()?.save(arguments.entry, Author::Plugin, scope, task)?;
            let (action, notes) = (outcome.action.to_string(), outcome.sentences());
            ServiceValue::Remembered { id: outcome.insight.id, action, notes }
        }
        Operation::Forget => match forget(&call.memory()?, &arguments.query)? {
            Forgotten::Trashed(outcome) => ServiceValue::Forgotten { deleted: 1, ids: vec![outcome.insight.id] },
            Forgotten::Unclear(several) => {
                let candidates = several.iter().map(|insight| insight.id.clone()).collect();
                ServiceValue::Unclear { deleted: 0, candidates }
            }
        },
        Operation::Stats => ServiceValue::Stats(Box::new(call.status(Ok(call.workplace()?)))),
    })
}

fn recall(call: &EngineCall, arguments: &Arguments) -> Result<Vec<Recalled>> {
    let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, 100);
    let layers = if arguments.layers.is_empty() { &[Layer::All][..] } else { &arguments.layers };
    let mut results: Vec<(usize, Recalled)> = Vec::new();
    for &layer in layers {
        let found = call.recall(&Question {
            text: &arguments.query,
            root: None,
            layer,
            limit,
            task: arguments.task_id.as_deref(),
            ..Question::default()
        })?;
        let earlier = results.len();
        for (rank, item) in found.items.iter().enumerate() {
            let recalled = recalled(item)?;
            if results[..earlier].iter().all(|(_, known)| *known != recalled) {
                results.push((rank, recalled));
            }
        }
    }
    // Each layer's best before any layer's second.
    results.sort_by_key(|(rank, _)| *rank);
    Ok(results.into_iter().take(limit).map(|(_, result)| result).collect())
}

fn recalled(item: &Item) -> Result<Recalled> {
    Ok(match item.record() {
        Record::Place(hit) => {
            let citation = citation(&hit.path, hit.line, hit.line, hit.page);
            let (kind, title, snippet) = (serde_plain::to_string(&hit.kind)?, hit.title.clone(), hit.snippet.clone());
            Recalled { id: citation.clone(), kind, title, snippet, citation, status: None }
        }
        Record::Saved { id, kind, title, snippet, status, .. } => {
            let file = if let Item::Insight(insight, _) = item { insight.content.files.first() } else { None };
            Recalled {
                id: id.into(),
                kind,
                title: title.into(),
                snippet,
                citation: file.map_or(id, String::as_str).into(),
                status: Some(status),
            }
        }
    })
}
