//! What can be asked, and what counts as an answer.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use throughline_base::text::{clip, secrets};

use super::settings::Uncertainty;

/// In one call, however many requests they take.
pub const MAX_QUESTIONS: usize = 2000;

const ESCAPES: [&str; 9] =
    ["none", "none_of_the_above", "no_match", "other", "unclear", "unknown", "unsure", "not_sure", "neither"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    #[serde(alias = "noul")]
    Boolean,
    Choice,
    Score,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Question {
    #[serde(rename = "type", default)]
    pub kind: Kind,
    /// One predicate
    pub instructions: String,
    /// boolean: {"true", "false"} examples. choice: option to description, with an escape such as "none". score: a list of levels, lowest first
    pub criteria: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub value: Said,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Said {
    Boolean { probability: f64 },
    Choice { choice: String },
    Score { score: f64 },
}

pub type Answers = BTreeMap<String, Answer>;

/// The probability of yes, if question `id` got one.
pub fn probability(answers: &Answers, id: &str) -> Option<f64> {
    match answers.get(id)?.value {
        Said::Boolean { probability } => Some(probability),
        _ => None,
    }
}

/// A caller's own questions, by id.
pub fn read_all(given: &Map<String, Value>) -> Result<Vec<(String, Question)>> {
    ensure!((1..=MAX_QUESTIONS).contains(&given.len()), "Give from 1 to {MAX_QUESTIONS} questions");
    let read = |given: &Value| {
        let question = Question::deserialize(given)?;
        question.check().map(|()| question)
    };
    ensure!(given.keys().all(|id| secrets::find(id).is_none()), "The id of a question holds a secret");
    let named = |(id, given): (&String, _)| {
        Ok((id.clone(), read(given).with_context(|| format!("The question `{}` is invalid", clip(id, 60)))?))
    };
    given.iter().map(named).collect()
}

impl Question {
    pub fn yes_or_no(instructions: impl Into<String>, yes: &str, no: &str) -> Question {
        let criteria = Some(json!({"true": yes, "false": no}));
        Question { kind: Kind::Boolean, instructions: instructions.into(), criteria }
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.instructions.trim().is_empty(), "`instructions` is blank");
        match (self.kind, &self.criteria) {
            (Kind::Boolean, None | Some(Value::Object(_))) => {}
            (Kind::Boolean, _) => bail!("`criteria` must be an object with \"true\" and \"false\""),
            (Kind::Choice, Some(Value::Object(options))) if options.len() > 1 => ensure!(
                options.keys().any(|option| is_escape(option)),
                "a choice needs a way out among its options: one of {}",
                ESCAPES.join(", ")
            ),
            (Kind::Choice, _) => bail!("`criteria` must map two or more options to their descriptions"),
            (Kind::Score, _) => ensure!(self.levels() > 1, "`criteria` must list two or more levels, lowest first"),
        }
        Ok(())
    }

    fn levels(&self) -> usize {
        self.criteria.as_ref().and_then(Value::as_array).map_or(0, Vec::len)
    }

    pub(super) fn on_the_wire(&self) -> Value {
        let kind = if self.kind == Kind::Boolean { json!("noul") } else { json!(self.kind) };
        let mut wire = json!({"type": kind, "instructions": self.instructions});
        self.criteria.iter().for_each(|criteria| wire["criteria"] = criteria.clone());
        wire
    }

    /// The answer in `given`, and whether a number in it had to be clamped. `None` if it is misshapen.
    pub(super) fn read_answer(&self, given: &Value) -> Option<(Answer, bool)> {
        let mut clamped = false;
        let mut within = |number: &Value, most: f64| {
            let number = number.as_f64()?;
            clamped |= !(0.0..=most).contains(&number);
            Some(number.clamp(0.0, most))
        };
        let value = match self.kind {
            Kind::Boolean => {
                Said::Boolean { probability: within(given.get("noul").or(given.get("probability"))?, 1.0)? }
            }
            Kind::Score => Said::Score { score: within(&given["score"], self.levels().saturating_sub(1) as f64)? },
            Kind::Choice => {
                let (options, chosen) = (self.criteria.as_ref()?.as_object()?, given["choice"].as_str()?);
                let alike = || options.keys().find(|option| folded(option) == folded(chosen));
                Said::Choice { choice: options.keys().find(|option| *option == chosen).or_else(alike)?.clone() }
            }
        };
        let probabilities = match &given["probabilities"] {
            Value::Array(each) => Some(each.iter().map(|number| json!(within(number, 1.0))).collect()),
            Value::Object(each) => Some(each.iter().map(|(name, number)| (name, within(number, 1.0))).collect()),
            _ => None,
        };
        let confidence = within(&given["confidence"], 1.0);
        Some((Answer { value, probabilities, confidence }, clamped))
    }
}

impl Answer {
    /// Whether the next judge should have a look.
    pub(super) fn is_uncertain(&self, bounds: &Uncertainty) -> bool {
        self.confidence.is_some_and(|confidence| confidence < bounds.min_confidence)
            || match &self.value {
                Said::Boolean { probability } => bounds.low < *probability && *probability < bounds.high,
                Said::Choice { choice } => is_escape(choice),
                Said::Score { .. } => false,
            }
    }
}

impl std::fmt::Display for Said {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Said::Boolean { probability: number } | Said::Score { score: number } => write!(out, "{number:.4}"),
            Said::Choice { choice } => out.write_str(choice),
        }
    }
}

fn is_escape(option: &str) -> bool {
    ESCAPES.contains(&folded(option).as_str())
}

fn folded(option: &str) -> String {
    option.trim().to_lowercase().replace([' ', '-'], "_")
}
