//! The `insight` section of the config.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub dedup_overlap: f32,
    pub reinforce_band: f32,
    pub max_project: usize,
    pub max_global_procedures: usize,
    pub promote_confidence: f64,
    pub global_promote_tasks: usize,
    pub decay_days: f64,
    pub global_file: Option<String>,
    pub max_forget_matches: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            dedup_overlap: 0.7,
            reinforce_band: 0.65,
            max_project: 0,
            max_global_procedures: 0,
            promote_confidence: 0.7,
            global_promote_tasks: 3,
            decay_days: 90.0,
            global_file: None,
            max_forget_matches: 10,
        }
    }
}
