//! An insight as its form holds it, and what a change of that form asks for.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use throughline_base::text::hidden;
use throughline_gate::Settings;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Content, Kind};
use throughline_memory::store::Conflict;

use super::triggers::TriggerForm;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Form {
    kind: Kind,
    title: String,
    pattern: String,
    fix: String,
    topic: String,
    choice: String,
    reason: String,
    problem: String,
    solution: String,
    body: String,
    steps: Vec<String>,
    tags: Vec<String>,
    files: Vec<String>,
    symbols: Vec<String>,
    trigger: TriggerForm,
}

impl Form {
    pub fn of(content: &Content, settings: &Settings) -> Form {
        let content = hidden::revealed(content);
        let trigger = TriggerForm::of(&content, settings);
        let Content {
            kind,
            title,
            pattern,
            fix,
            topic,
            choice,
            reason,
            problem,
            solution,
            body,
            steps,
            tags,
            files,
            symbols,
            trigger: _,
        } = content;
        Form {
            kind,
            title,
            pattern,
            fix,
            topic,
            choice,
            reason,
            problem,
            solution,
            body,
            steps,
            tags,
            files,
            symbols,
            trigger,
        }
    }

    /// Only the fields that differ from `base`. A changed trigger keeps what `stored` has and the form does not show.
    pub fn changes(&self, base: &Form, stored: &Content) -> Result<Fields> {
        let mut changed = self.changed_members(base);
        let replaces_trigger = changed.remove("trigger").is_some();
        Ok(Fields {
            trigger: replaces_trigger.then(|| self.trigger.laid_over(stored.trigger.clone().unwrap_or_default())),
            replaces_trigger,
            ..serde_json::from_value(Value::Object(changed))?
        })
    }

    /// Fails if someone else has changed the kind, or given another value to a field that this form changes.
    pub fn check_against(&self, base: &Form, current: &Form) -> Result<()> {
        let (ours, theirs) = (self.changed_members(base), current.changed_members(base));
        // A new kind drops the text of the old one, so it gets on with no other change.
        let kind_changed = ours.contains_key("kind") || theirs.contains_key("kind");
        let agrees = |(name, value): (&String, &Value)| ours.get(name).map_or(!kind_changed, |our| our == value);
        ensure!(theirs.iter().all(agrees), Conflict);
        Ok(())
    }

    fn changed_members(&self, base: &Form) -> Map<String, Value> {
        let (Value::Object(mut members), base) = (json!(self), json!(base)) else { return Map::new() };
        members.retain(|name, value| base[name] != *value);
        members
    }
}
