//! The `autoContext.*` keys that concern the gate.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub enabled: bool,
    /// `false` never stops a call: every lesson comes with the result.
    pub hold: bool,
    /// Whether the repository's rules files, such as AGENTS.md, are read.
    pub rules: bool,
    /// Whether a command that fails and is then corrected, or a preference that the user states, becomes a draft.
    pub propose_drafts: bool,
    pub max_tokens: usize,
    pub signal_min_ratio: f64,
    pub hint_min_coverage: f64,
    pub hint_min_matched: usize,
    pub hint_min_support: f64,
    /// Replaces the four floors above with one threshold on plain word overlap.
    pub relevance_min: Option<f64>,
    pub gate_cooldown_steps: u64,
    /// 0 means never.
    pub reinject_items_after: u64,
    pub max_items_per_session: usize,
    pub max_item_chars_per_session: usize,
    pub legacy_scope: LegacyScope,
    pub budget_log: BudgetLog,
    pub audit_log: bool,
    pub audit_max_bytes: u64,
    pub shadow_log: bool,
    pub shadow_max_bytes: u64,
}

/// What becomes of `scope` in a legacy trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LegacyScope {
    /// It acts as `guard.tags`.
    Filter,
    Ignore,
}

/// How often the user is told of insights that did not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BudgetLog {
    Off,
    Once,
    All,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            enabled: true,
            hold: true,
            rules: true,
            propose_drafts: true,
            max_tokens: 400,
            signal_min_ratio: 0.5,
            hint_min_coverage: 0.45,
            hint_min_matched: 2,
            hint_min_support: 0.15,
            relevance_min: None,
            gate_cooldown_steps: 2,
            reinject_items_after: 0,
            max_items_per_session: 60,
            max_item_chars_per_session: 24_000,
            legacy_scope: LegacyScope::Ignore,
            budget_log: BudgetLog::Off,
            audit_log: true,
            audit_max_bytes: 256 * 1024,
            shadow_log: true,
            shadow_max_bytes: 512 * 1024,
        }
    }
}

impl Settings {
    /// The characters that one step may be given, the task card included.
    pub fn step_chars(&self) -> usize {
        self.max_tokens.saturating_mul(3)
    }
}
