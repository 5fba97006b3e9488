//! The user's config. Nothing in it can stop the plugin: a bad value is named, and its default is used.

mod patch;
pub mod profiles;
mod promises;
pub mod rows;
pub mod switches;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::layers::{self, Layered};
use throughline_base::message;
use throughline_base::project::policy;
use throughline_context::review;
use throughline_gate as gate;
use throughline_index as index;
use throughline_memory::insight::{self, reflection};
use throughline_memory::task;

/// Keys of dsh-project-memory for parts that Throughline does not have.
const WITHOUT_EFFECT: [&str; 12] = [
    "enableTypeScript",
    "tsPath",
    "reflection.windowEvents",
    "autoContext.rootNotice",
    "autoContext.vectorDir",
    "autoContext.vectorAlpha",
    "autoContext.vectorDedup",
    "autoContext.vectorItemMin",
    "autoContext.vectorSpeakMin",
    "insight.autoMergeCos",
    "insight.autoMergeMargin",
    "insight.hintCos",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Config {
    pub memory_dir: String,
    pub max_output_chars: usize,
    pub lazy_indexing: bool,
    pub auto_index_on_first_use: bool,
    pub index_wait_ms: u64,
    pub llm_query_expansion: bool,
    pub expansion_count: usize,
    pub llm: Route,
    #[serde(flatten)]
    pub index: index::Settings,
    #[serde(flatten)]
    pub policy: policy::Settings,
    pub tasklist: task::Settings,
    pub insight: insight::Settings,
    pub reflection: reflection::Settings,
    pub auto_context: AutoContext,
    /// The config of the row `throughline-git`, for a `git_review` that is run without dsh.
    #[serde(skip)]
    pub git: review::Settings,
    /// The layers of the row `throughline-judge`, for a judge that is asked without dsh.
    #[serde(skip)]
    pub judge: Vec<Value>,
    /// The layers of the row `throughline-budget`, for results that are shrunk without dsh.
    #[serde(skip)]
    pub budget: Vec<Value>,
    /// What is wrong with the config, or without effect.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

/// The model for our own calls, where it is not to be the conversation's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    pub provider: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AutoContext {
    #[serde(flatten)]
    pub gate: gate::Settings,
    #[serde(flatten)]
    pub card: task::card::Settings,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            memory_dir: ".dsh-project-memory".into(),
            max_output_chars: 8000,
            lazy_indexing: true,
            auto_index_on_first_use: false,
            index_wait_ms: 10_000,
            llm_query_expansion: false,
            expansion_count: 6,
            llm: Route::default(),
            index: Default::default(),
            policy: Default::default(),
            tasklist: Default::default(),
            insight: Default::default(),
            reflection: Default::default(),
            auto_context: Default::default(),
            git: Default::default(),
            judge: Vec::new(),
            budget: Vec::new(),
            remarks: Vec::new(),
        }
    }
}

impl Layered for Config {
    const WITHOUT_EFFECT: &[&str] = &WITHOUT_EFFECT;
}

impl Config {
    /// Lays each layer over the one before it, key by key.
    pub fn from_layers<'a>(layers: impl IntoIterator<Item = &'a Value>) -> Config {
        let (mut config, remarks) = layers::read::<Config>(layers);
        let relative = config.policy.roots.relative_entries().map(|entry| {
            message!("roots: `{entry}` is ignored, because it is not an absolute path.", entry).to_string()
        });
        config.remarks = remarks.into_iter().chain(relative).collect();
        config
    }

    pub fn output_limit(&self) -> usize {
        if self.max_output_chars == 0 { usize::MAX } else { self.max_output_chars }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn later_layers_win_key_by_key_and_zero_is_a_value() {
        let old =
            json!({"watch": false, "insight": {"decayDays": 5, "maxProject": 7}, "roots": {"exclude": "~/private"}});
        let config = Config::from_layers([&old, &json!({"insight": {"decayDays": 0}})]);
        assert_eq!((config.index.watch, config.insight.decay_days, config.insight.max_project), (false, 0.0, 7));
        assert_eq!((config.policy.roots.exclude, config.remarks), (vec!["~/private".to_owned()], Vec::new()));
    }

    #[test]
    fn a_bad_value_costs_only_itself() {
        let config = Config::from_layers([&json!({"chunkChars": -1, "tsPath": "x", "wacth": 1, "maxOutputChars": 99})]);
        assert_eq!((config.index.chunk_chars, config.max_output_chars), (3000, 99));
        assert!(config.remarks[0].starts_with("chunkChars is ignored"));
        assert_eq!(config.remarks[1..], ["tsPath has no effect.", "wacth is not a known key."]);
    }

    #[test]
    fn a_bad_entry_of_a_list_costs_only_itself() {
        let config = Config::from_layers([&json!({"roots": {"exclude": ["~/private", null, 7], "deny": [7]}})]);
        assert_eq!(config.policy.roots.exclude, ["~/private"]);
        assert!(config.remarks[0].starts_with("roots.exclude is partly ignored"));
        assert!(config.remarks[1].starts_with("roots.deny is ignored"));
    }
}
