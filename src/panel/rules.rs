//! The Rules shelf: what was read from the repository's rules files, and the user's changes to it.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::text::terms::{Analyzer, fold};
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
    files: Vec<String>,
    /// Files that could not be read.
    unread: Vec<String>,
    rules: Vec<RuleCard>,
    rule_count: usize,
    unclear: Vec<RuleCard>,
    unclear_count: usize,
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
        keep_matching(&mut listing.rules, &self.query);
        let (unclear, rules): (Vec<_>, Vec<_>) =
            listing.rules.into_iter().partition(|rule| rule.state == RuleState::Unclear);
        let card = |rule: ListedRule| {
            let content = Content { trigger: rule.triggers.first().cloned(), ..Content::default() };
            RuleCard { form: TriggerForm::of(&content, settings), rule }
        };
        Ok(RuleShelf {
            files: listing.files,
            unread: listing.unread.into_iter().map(|(path, _)| path).collect(),
            rule_count: rules.len(),
            unclear_count: unclear.len(),
            rules: rules.into_iter().take(self.limit).map(card).collect(),
            unclear: unclear.into_iter().take(self.limit).map(card).collect(),
        })
    }
}

/// Keeps the rules that hold each word as far as it is typed. Chinese has no spaces to tell its words by, so if there
/// are none, it keeps those that hold half of the terms that a search would look for.
fn keep_matching(rules: &mut Vec<ListedRule>, typed: &str) {
    let query = fold(typed).to_lowercase();
    let holds_as_typed = |rule: &ListedRule| {
        let text = fold(&format!("{} {}", rule.id, rule.text)).to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    if rules.iter().any(holds_as_typed) {
        return rules.retain(holds_as_typed);
    }
    let mut analyzer = Analyzer::default();
    let asked = analyzer.terms(typed);
    rules.retain(|rule| {
        let held = analyzer.terms(&rule.text);
        !asked.is_empty() && 2 * asked.iter().filter(|term| held.contains(term)).count() >= asked.len()
    });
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
