//! The config keys of dsh-context-budget.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::bounded::Bounded;
use throughline_base::layers::{self, Layered};

use super::{read_many, toolset};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub enabled: bool,
    pub debug: Debug,
    pub budget: Warning,
    pub tail: Tail,
    pub dedup: Dedup,
    pub toolset: toolset::Settings,
    pub read_many: read_many::Settings,
    /// What is wrong with the settings, or without effect.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or the path of a log file")]
pub enum Debug {
    Switch(bool),
    File(PathBuf),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    pub warn_at_tokens: u32,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tail {
    pub enabled: bool,
    pub threshold_chars: usize,
    /// Setting any of these four asks for head and tail in place of shrinking.
    pub keep_head_chars: Option<Bounded<0, 20_000>>,
    pub keep_tail_chars: Option<Bounded<0, 20_000>>,
    pub keep_head_lines: Option<Bounded<0, 200>>,
    pub keep_tail_lines: Option<Bounded<0, 200>>,
    pub dir: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dedup {
    pub enabled: bool,
    pub tools: Vec<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            enabled: true,
            debug: Debug::Switch(false),
            budget: Warning { warn_at_tokens: 150_000 },
            tail: Tail {
                enabled: false,
                threshold_chars: 8000,
                keep_head_chars: None,
                keep_tail_chars: None,
                keep_head_lines: None,
                keep_tail_lines: None,
                dir: None,
            },
            dedup: Dedup { enabled: false, tools: vec!["read".into(), "ops_inspect_local_file".into()] },
            toolset: Default::default(),
            read_many: Default::default(),
            remarks: Vec::new(),
        }
    }
}

impl Layered for Settings {}

impl Settings {
    pub fn from_layers<'a>(layers: impl IntoIterator<Item = &'a Value>) -> Settings {
        let (settings, mut remarks) = layers::read::<Settings>(layers);
        remarks.extend(settings.toolset.remarks());
        Settings { remarks, ..settings }
    }

    /// Whether a tool's result may reach the model changed, so that the host has to wait for us.
    pub fn rewrites_results(&self) -> bool {
        self.enabled && (self.tail.enabled || self.dedup.enabled)
    }
}

impl Tail {
    /// How many characters of the start and end of `text` to keep, if the user has asked for that.
    pub fn ends(&self, text: &str) -> Option<(usize, usize)> {
        const MAX_CHARS: usize = 20_000;
        let chars = [self.keep_head_chars, self.keep_tail_chars].map(|size| size.map(|size| size.0));
        let lines = [self.keep_head_lines, self.keep_tail_lines].map(|size| size.map(|size| size.0));
        let size = |line: &str| line.chars().count();
        match (chars, lines) {
            ([None, None], [None, None]) => None,
            ([Some(0), Some(0)] | [None, None], [head, tail]) => {
                let head: usize = text.split_inclusive('\n').take(head.unwrap_or(20)).map(size).sum();
                let tail: usize = text.split_inclusive('\n').rev().take(tail.unwrap_or(10)).map(size).sum();
                Some((head.min(MAX_CHARS), tail.min(MAX_CHARS)))
            }
            ([head, tail], _) => Some((head.unwrap_or(1200), tail.unwrap_or(600))),
        }
    }
}
