//! Opt-in: a model looks back over a task and proposes lessons. They are saved as drafts only.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::masked;

use super::fields::Fields;
use super::model::Kind;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub enabled: bool,
    pub cooldown_ms: u64,
    pub idle_ms: u64,
    pub max_lessons_per_reflect: usize,
    pub max_decisions_per_reflect: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            enabled: false,
            cooldown_ms: 1_800_000,
            idle_ms: 600_000,
            max_lessons_per_reflect: 3,
            max_decisions_per_reflect: 2,
        }
    }
}

impl Settings {
    pub fn instructions(&self) -> String {
        format!(
            "You are given the title, steps and files of a coding task. Name what a later task in this project should know: \
             at most {} lessons and {} decisions, only those that the task itself shows, in the task's language. \
             Empty lists are a good answer. Reply with JSON alone: \
             {{\"lessons\":[{{\"pattern\",\"fix\",\"files\",\"symbols\",\"confidence\"}}],\
             \"decisions\":[{{\"topic\",\"choice\",\"reason\",\"confidence\"}}]}}",
            self.max_lessons_per_reflect, self.max_decisions_per_reflect
        )
    }

    /// The proposals in a model's reply. One that is malformed is passed over; none may bring a trigger.
    pub fn proposals(&self, reply: &str) -> Result<Vec<Fields>> {
        let json = &reply[reply.find('{').context("the reply holds no JSON")?..];
        let parsed: Value =
            serde_json::Deserializer::from_str(json).into_iter().next().context("the reply is empty")??;
        let kinds = [
            ("lessons", Kind::Lesson, self.max_lessons_per_reflect),
            ("decisions", Kind::Decision, self.max_decisions_per_reflect),
        ];
        let of_kind = |(list, kind, most): (&str, Kind, usize)| {
            let items = parsed[list].as_array().into_iter().flatten().filter_map(|item| Fields::deserialize(item).ok());
            items.take(most).map(move |fields| masked::copy(&Fields { kind: Some(kind), trigger: None, ..fields }))
        };
        kinds.into_iter().flat_map(of_kind).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fenced_reply_with_a_bad_item_gives_the_rest() {
        let reply =
            "Sure:\n```json\n{\"lessons\":[7,{\"pattern\":\"a\"}],\"decisions\":[{\"choice\":\"b\"},{},{}]}\n```";
        let kinds: Vec<_> =
            Settings::default().proposals(reply).unwrap().into_iter().map(|fields| fields.kind.unwrap()).collect();
        assert_eq!(kinds, [Kind::Lesson, Kind::Decision, Kind::Decision]);
        assert!(Settings::default().proposals("nothing to add").is_err());
    }
}
