//! One conversation's budget, for `/budget` and the panel. Sizes are characters; only [`Usage`] is in tokens.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::{ToolSchema, Usage};
use super::ledger::{LargeResult, Ledger, MAX_LARGEST, Step};
use super::settings::Settings;
use super::tally::{Amount, Effect, Sizes};
use super::tokens::{CHARS_PER_TOKEN, tokens};
use throughline_base::message::serialize_all_kept;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BudgetReport")]
pub struct Report {
    /// The master switch, `enabled`. While it is off nothing is recorded.
    pub enabled: bool,
    /// Divides characters into an estimate of tokens.
    pub chars_per_token: f64,
    pub turns: usize,
    pub steps: usize,
    pub tool_calls: usize,
    /// The latest requests, oldest first. Empty until the model has answered once.
    pub history: Vec<Step>,
    /// All requests, including those that have left `history`.
    pub sent_chars: usize,
    /// What the next request will carry.
    pub context: Sizes,
    pub prefix: Prefix,
    pub tools: ToolTable,
    pub skill_count: usize,
    pub largest_results: Vec<LargeResult>,
    /// The sum over all requests, if the provider reports usage.
    pub usage: Option<Usage>,
    /// The part of all prompt tokens that came from the cache, from 0 to 1.
    pub cache_hit_share: Option<f64>,
    pub features: Vec<Feature>,
    pub savings: Savings,
    /// What is wrong with the settings, or without effect.
    #[serde(serialize_with = "serialize_all_kept")]
    pub remarks: Vec<String>,
}

/// The system prompt and tool table, which every request starts with.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Prefix {
    pub chars: usize,
    pub system_chars: usize,
    /// The part of `systemChars` that is a skill catalogue.
    pub skill_chars: usize,
    pub warn_at_tokens: u32,
    pub too_large: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ToolTable {
    pub count: usize,
    pub chars: usize,
    pub largest: Vec<ToolSize>,
    pub hidden: Vec<ToolSize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ToolSize {
    pub name: String,
    pub chars: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BudgetFeature")]
pub struct Feature {
    pub name: FeatureName,
    pub enabled: bool,
    pub applies: Applies,
    pub saved: Amount,
    /// What it would have saved where it was off. For `readMany` this is an upper bound, and `hits` are steps.
    pub would_have_saved: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FeatureName {
    Tail,
    Dedup,
    Toolset,
    ReadMany,
}

impl FeatureName {
    pub fn switch(self) -> &'static str {
        match self {
            FeatureName::Tail => "tail.enabled",
            FeatureName::Dedup => "dedup.enabled",
            FeatureName::Toolset => "toolset.enabled",
            FeatureName::ReadMany => "readMany.enabled",
        }
    }
}

/// When a change to a setting takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Applies {
    AtOnce,
    ToNewSessions,
    AfterRestart,
}

impl Applies {
    pub fn of(key: &str) -> Applies {
        match key.split('.').next() {
            Some("toolset") => Applies::ToNewSessions,
            Some("readMany") => Applies::AfterRestart,
            _ => Applies::AtOnce,
        }
    }
}

/// Characters over all requests.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Savings {
    /// Only what the model would have received after the host's own cuts.
    pub saved: i64,
    /// Output that was left out and then read back.
    pub rereads: i64,
    /// Throughline's own schemas, guidance and injections.
    pub own_cost: i64,
    /// `saved` less the other two.
    pub net: i64,
    /// Results that were shortened by an unknown amount, which `saved` and `net` leave out.
    pub unmeasured: usize,
}

impl Report {
    pub(super) fn new(ledger: &Ledger, settings: &Settings) -> Report {
        let (sizes, effects) = (ledger.sizes, &ledger.effects);
        let features = features(ledger, settings);
        let saved = features.iter().map(|feature| feature.saved.total).sum();
        let [rereads, own_cost] = [Effect::Reread, Effect::OwnCost].map(|effect| effects.get(effect).total);
        let (tool_chars, system_chars) =
            (sizes.tools + sizes.own_tools, sizes.system + sizes.guidance + ledger.system_skills);
        let warn_at_tokens = settings.budget.warn_at_tokens;
        Report {
            enabled: settings.enabled,
            chars_per_token: CHARS_PER_TOKEN,
            turns: ledger.turns,
            steps: ledger.steps,
            tool_calls: ledger.tool_calls,
            history: ledger.history.iter().cloned().collect(),
            sent_chars: ledger.sent_chars,
            context: sizes,
            prefix: Prefix {
                chars: tool_chars + system_chars,
                system_chars,
                skill_chars: ledger.system_skills,
                warn_at_tokens,
                too_large: tokens((tool_chars + system_chars) as i64) > warn_at_tokens.into(),
            },
            tools: ToolTable {
                count: ledger.tools.len(),
                chars: tool_chars,
                largest: largest_first(&ledger.tools, MAX_LARGEST),
                hidden: largest_first(&ledger.hidden, usize::MAX),
            },
            skill_count: if sizes.skills == 0 { 0 } else { ledger.skill_count },
            largest_results: ledger.largest_results.clone(),
            usage: ledger.usage,
            cache_hit_share: ledger
                .usage
                .filter(|usage| usage.prompt_tokens() > 0)
                .map(|usage| usage.cache_read_tokens as f64 / usage.prompt_tokens() as f64),
            features,
            savings: Savings {
                saved,
                rereads,
                own_cost,
                net: saved - rereads - own_cost,
                unmeasured: ledger.unmeasured,
            },
            remarks: settings.remarks.clone(),
        }
    }
}

fn features(ledger: &Ledger, settings: &Settings) -> Vec<Feature> {
    use Effect::*;
    use FeatureName::*;
    [
        (Tail, settings.tail.enabled, Some(Shrunk), CouldShrink),
        (Dedup, settings.dedup.enabled, Some(Pointer), CouldPoint),
        (Toolset, settings.toolset.enabled, Some(Hidden), CouldHide),
        // Whether the model would have needed more steps without it cannot be known.
        (ReadMany, settings.read_many.enabled, None, CouldBatch),
    ]
    .map(|(name, enabled, saving, possible)| Feature {
        name,
        enabled,
        applies: Applies::of(name.switch()),
        saved: saving.map(|saving| ledger.effects.get(saving)).unwrap_or_default(),
        would_have_saved: ledger.effects.get(possible),
    })
    .into()
}

fn largest_first(tools: &[ToolSchema], limit: usize) -> Vec<ToolSize> {
    let mut sizes: Vec<_> = tools.iter().map(|tool| ToolSize { name: tool.name.clone(), chars: tool.size() }).collect();
    sizes.sort_by_key(|tool| Reverse(tool.chars));
    sizes.truncate(limit);
    sizes
}
