//! The `projectMemory` service for other plugins. They see and may do what a model does.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use throughline_engine::app::call::Call;
use throughline_engine::app::recall::{Item, Layer, Question, Record};
use throughline_engine::tools::forget::{Forgotten, forget};
use throughline_engine::tools::parse;
use throughline_engine::tools::query_memory::{DEFAULT_LIMIT, citation};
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

pub fn run(call: &Call, operation: &str, arguments: Value) -> Result<Value> {
    Fields::refuse_strays(&arguments["entry"], &[])?;
    let mut arguments: Arguments = parse(arguments)?;
    Ok(match operation {
        "recall" => json!({ "results": recall(call, &arguments)? }),
        "remember" => {
            let entry = &mut arguments.entry;
            entry.kind = entry.kind.or(entry.problem.is_some().then_some(Kind::Experience));
            let outcome = call.memory_to_fill()?.save(
                arguments.entry,
                Author::Plugin,
                arguments.scope,
                arguments.task_id.as_deref(),
            )?;
            json!({"id": outcome.insight.id, "action": outcome.action, "notes": outcome.sentences()})
        }
        "forget" => match forget(&call.memory()?, &arguments.query)? {
            Forgotten::Trashed(outcome) => json!({"deleted": 1, "ids": [outcome.insight.id]}),
            Forgotten::Unclear(several) => {
                json!({"deleted": 0, "candidates": several.iter().map(|insight| &insight.id).collect::<Vec<_>>()})
            }
        },
        "stats" => json!(call.status(Ok(call.workplace()?))),
        _ => bail!("projectMemory has no operation `{operation}`."),
    })
}

fn recall(call: &Call, arguments: &Arguments) -> Result<Vec<Value>> {
    let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, 100);
    let layers = if arguments.layers.is_empty() { &[Layer::All][..] } else { &arguments.layers };
    let mut results: Vec<(usize, Value)> = Vec::new();
    for &layer in layers {
        let found = call.recall(&Question {
            text: &arguments.query,
            root: None,
            layer,
            limit,
            task: arguments.task_id.as_deref(),
        })?;
        results.extend(
            found
                .items
                .iter()
                .map(result)
                .enumerate()
                .filter(|(_, new)| results.iter().all(|(_, old)| old != new))
                .collect::<Vec<_>>(),
        );
    }
    // Each layer's best before any layer's second.
    results.sort_by_key(|(rank, _)| *rank);
    Ok(results.into_iter().take(limit).map(|(_, result)| result).collect())
}

fn result(item: &Item) -> Value {
    match item.record() {
        Record::Place(hit) => {
            let cited = citation(&hit.path, hit.line, hit.line, hit.page);
            json!({"id": cited, "kind": hit.kind, "title": hit.title, "snippet": hit.snippet, "citation": cited})
        }
        Record::Saved { id, kind, title, snippet, status, .. } => {
            let file = if let Item::Insight(insight, _) = item { insight.content.files.first() } else { None };
            json!({"id": id, "kind": kind, "title": title, "snippet": snippet, "citation": file.map_or(id, String::as_str), "status": status})
        }
    }
}
