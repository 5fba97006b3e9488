//! The Rules shelf: what was read from the repository's rules files, and the user's changes to it.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::text::terms::fold;
use throughline_engine::app::call::EngineCall;
use throughline_engine::rules::{ListedRule, RuleState};
use throughline_memory::insight::model::Content;
use throughline_memory::insight::trigger::Trigger;
use throughline_memory::store::Conflict;

use super::endpoint::Endpoint;
use super::triggers::TriggerForm;

#[derive(Deserialize, JsonSchema)]
pub struct ListRules {
    query: String,
    /// Of each of the two lists.
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuleShelf {
    /// The switch that keeps them all from firing, if one does.
    off: Option<SwitchedOff>,
    files: Vec<String>,
    /// Files that could not be read.
    unread: Vec<String>,
    rules: Vec<RuleCard>,
    rule_count: usize,
    unclear: Vec<RuleCard>,
    unclear_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum SwitchedOff {
    Injection,
    Rules,
}

#[derive(Serialize, JsonSchema)]
struct RuleCard {
    rule: ListedRule,
    /// Where a correction starts from.
    form: TriggerForm,
}

impl Endpoint for ListRules {
    const NAME: &str = "rules";
    type Reply = RuleShelf;

    fn answer(self, call: &EngineCall) -> Result<RuleShelf> {
        let (settings, mut listing) = (&call.app.config.auto_context.gate, call.memory()?.rules()?);
        let query = fold(&self.query).to_lowercase();
        listing.rules.retain(|rule| {
            let text = fold(&format!("{} {}", rule.id, rule.text)).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        });
        let (unclear, rules): (Vec<_>, Vec<_>) =
            listing.rules.into_iter().partition(|rule| rule.state == RuleState::Unclear);
        let card = |rule: ListedRule| {
            let content = Content { trigger: rule.triggers.first().cloned(), ..Content::default() };
            RuleCard { form: TriggerForm::of(&content, settings), rule }
        };
        Ok(RuleShelf {
            off: match (settings.enabled, settings.rules) {
                (false, _) => Some(SwitchedOff::Injection),
                (_, false) => Some(SwitchedOff::Rules),
                _ => None,
            },
            files: listing.files,
            unread: listing.unread.into_iter().map(|(path, _)| path).collect(),
            rule_count: rules.len(),
            unclear_count: unclear.len(),
            rules: rules.into_iter().take(self.limit).map(card).collect(),
            unclear: unclear.into_iter().take(self.limit).map(card).collect(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SteerRule {
    /// Not its line, which may have moved since the page was drawn.
    key: String,
    change: RuleChange,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "to", rename_all = "camelCase")]
enum RuleChange {
    Muted,
    Unmuted,
    Corrected { trigger: Box<TriggerForm> },
    AsRead,
}

impl Endpoint for SteerRule {
    const NAME: &str = "steerRule";
    type Reply = ();

    fn answer(self, call: &EngineCall) -> Result<()> {
        let memory = call.memory()?;
        let listing = memory.rules()?;
        let rule = listing.get(&self.key).map_err(|_| anyhow::anyhow!(Conflict))?;
        match self.change {
            RuleChange::Muted => memory.mute_rule(rule, true),
            RuleChange::Unmuted => memory.mute_rule(rule, false),
            RuleChange::Corrected { trigger } => memory.correct_rule(rule, Some(trigger.laid_over(Trigger::default()))),
            RuleChange::AsRead => memory.correct_rule(rule, None),
        }
    }
}
