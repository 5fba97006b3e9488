//! `judge.items`: one condition, put to each item of a list.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use throughline_base::text::{clip, count};

use super::thresholds::YES;
use crate::asker::{Asker, Inquiry};
use crate::point::Point;
use crate::question::{Answers, Kind, MAX_QUESTIONS, Question, probability};

const MAX_ITEM_CHARS: usize = 2000;
/// Twenty longer ones would not fit in a chat model's reply.
const MAX_WIRE_ID_BYTES: usize = 24;

#[derive(Deserialize, JsonSchema)]
pub struct Items {
    question: Condition,
    items: Vec<Item>,
    task: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Condition {
    /// One yes/no condition
    instructions: String,
    /// {"true", "false"} examples
    criteria: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    id: Option<Id>,
    text: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a number")]
enum Id {
    Text(String),
    Number(serde_json::Number),
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

struct NumberedItem {
    id: String,
    wire_id: String,
    text: String,
    truncated: bool,
}

impl Asker<'_> {
    /// Fails only if the input is invalid. Without answers the result says so, and never "no matches".
    pub fn select(&self, Items { question, items, task }: Items) -> Result<Value> {
        ensure!(!question.instructions.trim().is_empty(), "`question.instructions` is blank.");
        ensure!(items.len() <= MAX_QUESTIONS, "There are {} items; the limit is {MAX_QUESTIONS}.", items.len());
        let examples = json!(question.criteria.unwrap_or_default());
        ensure!(
            examples.to_string().chars().count() <= MAX_ITEM_CHARS,
            "`question.criteria` is over the limit of {MAX_ITEM_CHARS} characters."
        );
        let entries = self.entries(items)?;
        let filled: Vec<&NumberedItem> = entries.iter().filter(|entry| !entry.text.is_empty()).collect();
        let ask = |NumberedItem { wire_id: id, .. }: &&NumberedItem| {
            let instructions =
                format!("Judge the item `{id}` of `items` alone. Is the answer to `question` yes for it?");
            (id.clone(), Question { kind: Kind::Boolean, instructions, criteria: None })
        };
        let hearing = self.hear(Inquiry {
            point: Point::Items,
            state: json!({
                "task": self.excerpt(task.as_deref().unwrap_or_default(), MAX_ITEM_CHARS),
                "question": self.excerpt(&question.instructions, MAX_ITEM_CHARS),
                "examples": examples,
                "items": filled.iter().map(|entry| (&entry.wire_id, entry.text.as_str())).collect::<Value>(),
            }),
            subject: Some(question.instructions),
            questions: filled.iter().map(ask).collect(),
            listed_under: Some("items"),
        });
        let is_selected = |answers: &Answers, entry: &NumberedItem| probability(answers, &entry.wire_id) >= Some(YES);
        let verdict = self.decide(&hearing, json!({"items": entries.len(), "unavailable": true}), |answers| {
            let selected = entries.iter().filter(|entry| is_selected(answers, entry)).count();
            Some(json!({"items": entries.len(), "selected": selected}))
        });

        let (heard, answers) = (&hearing.heard, &hearing.heard.answers);
        let judged = |entry: &NumberedItem| {
            json!({"id": entry.id, "probability": probability(answers, &entry.wire_id),
                "selected": is_selected(answers, entry), "truncated": entry.truncated})
        };
        let mut result = json!({
            "items": entries.iter().map(judged).collect::<Value>(),
            "selected": entries.iter().filter(|entry| is_selected(answers, entry)).map(|entry| &*entry.id).collect::<Value>(),
            "batches": heard.tiers.first().map_or(0, |tier| tier.requests),
            "latencyMs": heard.latency_ms,
        });
        if let unjudged @ 1.. = filled.len() - answers.len() {
            result["reason"] =
                json!(heard.with_providers_words(verdict.reason.unwrap_or_else(|| heard.why_no_answer())));
            result["note"] = json!(format!(
                "{} got no answer (probability null). That does not mean no: check those yourself.",
                count(unjudged, "item")
            ));
            if answers.is_empty() {
                result["unavailable"] = json!(true);
            }
        }
        Ok(result)
    }

    fn entries(&self, items: Vec<Item>) -> Result<Vec<NumberedItem>> {
        let mut seen = FxHashSet::default();
        let entry = |(at, Item { id, text }): (usize, Item)| {
            let id = match id {
                Some(Id::Text(id)) if !id.trim().is_empty() => id,
                Some(Id::Number(id)) => id.to_string(),
                _ => at.to_string(),
            };
            ensure!(
                seen.insert(id.clone()),
                "Two items have the id `{}`. An item without one has its index.",
                clip(&id, 60)
            );
            let is_plain = id.len() <= MAX_WIRE_ID_BYTES
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
                && !id.starts_with('_')
                && self.filter().text(&id) == id;
            Ok(NumberedItem {
                wire_id: if is_plain { id.clone() } else { format!("_{at}") },
                id,
                truncated: text.trim().chars().nth(MAX_ITEM_CHARS).is_some(),
                text: self.excerpt(text.trim(), MAX_ITEM_CHARS),
            })
        };
        items.into_iter().enumerate().map(entry).collect()
    }
}
