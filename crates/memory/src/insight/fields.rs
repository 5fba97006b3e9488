//! What a person, model or plugin may write into an insight, and how it is laid over what is there.

use anyhow::{Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::{clip, masked, secrets};

use super::model::{Content, Kind};
use super::trigger::Trigger;

const MAX_BYTES: usize = 32 * 1024;
/// A trigger needs three levels. JSON readers give up at 128, which must leave room for history and exports.
pub const MAX_NESTING: usize = 16;

/// A field that is left out stays as it is; an empty one is cleared.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fields {
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub pattern: Option<String>,
    pub fix: Option<String>,
    pub choice: Option<String>,
    pub reason: Option<String>,
    pub steps: Option<Vec<String>>,
    pub trigger: Option<Trigger>,
    // `false` informs without stopping the call.
    pub hold: Option<bool>,
    /// Short for `trigger.always`.
    #[schemars(skip)]
    pub always: Option<bool>,
    pub files: Option<Vec<String>>,
    pub symbols: Option<Vec<String>>,
    pub confidence: Option<f64>,
    #[schemars(skip)]
    pub topic: Option<String>,
    #[schemars(skip)]
    pub problem: Option<String>,
    #[schemars(skip)]
    pub solution: Option<String>,
    #[schemars(skip)]
    pub body: Option<String>,
    #[schemars(skip)]
    pub tags: Option<Vec<String>>,
    /// `trigger` is the whole trigger, so that a member it lacks is cleared.
    #[serde(skip)]
    pub replaces_trigger: bool,
    /// `trigger` was made from the text, so it is not added to one that a known insight has.
    #[serde(skip)]
    pub derives_trigger: bool,
}

impl Fields {
    /// Refuses a member of `arguments` that is neither a field nor `expected`, since its text would be lost.
    pub fn refuse_strays(arguments: &Value, expected: &[&str]) -> Result<()> {
        refuse_members_besides(arguments, |name| {
            json!(Fields::default()).get(name).is_some() || expected.contains(&name)
        })
        .map_err(|error| {
            anyhow!(message!("{error} Text goes in `pattern`, `fix`, `choice`, `reason`, `steps` or `body`.", error))
        })
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            self.confidence.is_none_or(|confidence| (0.0..=1.0).contains(&confidence)),
            message!("`confidence` must be from 0 to 1.")
        );
        check_size(self)?;
        masked::refuse_secrets(self)
    }

    /// An edit: what is given replaces what was there, and a trigger is replaced member by member.
    pub fn laid_over(&self, old: &Content) -> Result<Content> {
        let mut new = old.clone();
        if self.kind.is_some_and(|kind| kind != old.kind) {
            new.clear_text_of_kind();
        } else if old.title == old.default_title() {
            new.title.clear();
        }
        new.kind = self.kind.unwrap_or(old.kind);
        for (field, given) in [
            (&mut new.title, &self.title),
            (&mut new.pattern, &self.pattern),
            (&mut new.fix, &self.fix),
            (&mut new.topic, &self.topic),
            (&mut new.choice, &self.choice),
            (&mut new.reason, &self.reason),
            (&mut new.problem, &self.problem),
            (&mut new.solution, &self.solution),
            (&mut new.body, &self.body),
        ] {
            given.iter().for_each(|text| *field = text.trim().to_owned());
        }
        for (field, given) in [
            (&mut new.steps, &self.steps),
            (&mut new.tags, &self.tags),
            (&mut new.files, &self.files),
            (&mut new.symbols, &self.symbols),
        ] {
            if let Some(items) = given {
                *field = items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect();
            }
        }
        if new.title.is_empty() {
            new.title = new.default_title();
        }
        ensure!(!new.title.is_empty(), message!("An insight needs a `title`, or some text to take one from."));
        new.trigger =
            combined(if self.replaces_trigger { &None } else { &old.trigger }, &self.trigger, |old, given| {
                *old = given
            })?;
        if self.always == Some(true) {
            new.trigger.get_or_insert_default();
        }
        if let Some(trigger) = &mut new.trigger {
            trigger.hold = self.hold.or(trigger.hold);
            trigger.always = self.always.or(trigger.always).filter(|always| *always);
        }
        new.trigger.take_if(|trigger| *trigger == Trigger::default());
        check_size(&new).map(|()| new)
    }

    /// A second save of the same insight: new text wins, and nothing that it was known by is dropped.
    pub fn merged_into(&self, old: &Content) -> Result<Content> {
        let filled = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let joined = |old: &[String], given: &Option<Vec<String>>| {
            Some(old.iter().chain(given.iter().flatten().filter(|item| !old.contains(item))).cloned().collect())
        };
        let has_its_own =
            old.trigger.as_ref().is_some_and(|trigger| trigger.when.is_some() || trigger.has_legacy_members());
        let trigger = self.trigger.clone().filter(|_| !(self.derives_trigger && has_its_own));
        let merged = Fields {
            title: filled(&self.title),
            pattern: filled(&self.pattern),
            fix: filled(&self.fix),
            choice: filled(&self.choice),
            reason: filled(&self.reason),
            topic: filled(&self.topic),
            problem: filled(&self.problem),
            solution: filled(&self.solution),
            body: filled(&self.body),
            steps: self.steps.clone().filter(|steps| !steps.is_empty()),
            tags: joined(&old.tags, &self.tags),
            files: joined(&old.files, &self.files),
            symbols: joined(&old.symbols, &self.symbols),
            trigger: combined(&old.trigger, &trigger, unite)?,
            ..self.clone()
        };
        merged.laid_over(old)
    }
}

/// Fails, naming them, if `arguments` has members that hold something and are not `known`.
pub fn refuse_members_besides(arguments: &Value, known: impl Fn(&str) -> bool) -> Result<()> {
    let mut strays = Vec::new();
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let is_blank = value.is_null() || *value == "" || *value == json!([]) || *value == json!({});
        if !is_blank && !known(name) {
            strays.push(format!("`{}`", clip(&secrets::mask(name), 60)));
        }
    }
    ensure!(
        strays.is_empty(),
        message!("Nothing was saved: there is no field {strays}.", strays = Message::joined(&strays, " or "))
    );
    Ok(())
}

/// How many levels of lists and objects `value` has.
pub fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

fn check_size(record: &impl Serialize) -> Result<()> {
    let value = serde_json::to_value(record)?;
    // Only a trigger carries members of any shape.
    for (name, member) in value["trigger"].as_object().into_iter().flatten() {
        ensure!(
            nesting(member) <= MAX_NESTING,
            message!(
                "The field `trigger.{name}` is nested more than {max} levels deep, and cannot be stored.",
                name = clip(&secrets::mask(name), 60),
                max = MAX_NESTING
            )
        );
    }
    let fields = value.as_object().into_iter().flatten().map(|(_, field)| field).filter(|field| !field.is_null());
    let bytes: usize = fields.map(|field| field.as_str().map_or_else(|| field.to_string().len(), str::len)).sum();
    ensure!(
        bytes <= MAX_BYTES,
        message!("An insight may hold 32 KB at most, and this one has {size} KB.", size = bytes.div_ceil(1024))
    );
    Ok(())
}

/// `old` with each member of `given` brought in by `combine`; `None` if nothing is left of it.
fn combined(old: &Option<Trigger>, given: &Option<Trigger>, combine: fn(&mut Value, Value)) -> Result<Option<Trigger>> {
    let Some(given) = given else { return Ok(old.clone()) };
    let mut all = serde_json::to_value(old.clone().unwrap_or_default())?;
    if let Value::Object(members) = serde_json::to_value(given)? {
        members.into_iter().for_each(|(name, member)| combine(&mut all[name], member));
    }
    let mut trigger: Trigger = serde_json::from_value(all)?;
    trigger.when.take_if(|when| *when == Default::default());
    trigger.guard.take_if(|guard| *guard == Default::default());
    Ok(Some(trigger).filter(|trigger| *trigger != Trigger::default()))
}

fn unite(old: &mut Value, given: Value) {
    match (old, given) {
        (Value::Object(old), Value::Object(given)) => {
            given.into_iter().for_each(|(name, member)| unite(old.entry(name).or_insert(Value::Null), member));
        }
        (Value::Array(old), Value::Array(mut given)) => {
            given.retain(|item| !old.contains(item));
            old.extend(given);
        }
        (old, given) => *old = given,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(value: Value) -> Fields {
        serde_json::from_value(value).unwrap()
    }

    fn lesson() -> Content {
        let trigger = json!({"when": {"ops": ["deploy"]}, "guard": {"tags": ["vue"]}});
        fields(json!({"pattern": "Stale cache", "fix": "Purge it", "trigger": trigger}))
            .laid_over(&Content::default())
            .unwrap()
    }

    #[test]
    fn an_edit_changes_only_what_it_names() {
        let edited =
            fields(json!({"pattern": "Old cache", "trigger": {"prevents": "x"}})).laid_over(&lesson()).unwrap();
        let trigger = json!({"when": {"ops": ["deploy"]}, "guard": {"tags": ["vue"]}, "prevents": "x"});
        let expected = json!({"kind": "lesson", "title": "Old cache", "pattern": "Old cache", "fix": "Purge it", "trigger": trigger});
        assert_eq!(json!(edited), expected);
    }

    #[test]
    fn a_new_kind_drops_the_old_text_and_keeps_the_trigger() {
        let edited = fields(json!({"kind": "decision", "choice": "No cache"})).laid_over(&lesson()).unwrap();
        assert_eq!((edited.title.as_str(), edited.fix.as_str(), edited.trigger), ("Stale cache", "", lesson().trigger));
    }

    #[test]
    fn a_second_save_adds_to_the_trigger() {
        let merged =
            fields(json!({"fix": "", "trigger": {"when": {"ops": ["release"]}}})).merged_into(&lesson()).unwrap();
        assert_eq!(merged.fix, "Purge it");
        assert_eq!(merged.trigger.unwrap().when.unwrap().ops, ["deploy", "release"]);
    }
}
