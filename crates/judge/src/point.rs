//! The places where a judge is asked, and how much its answer counts there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Not asked and not recorded
    Off,
    /// Asked and recorded, but the answer is not used
    Shadow,
    Active,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Point {
    #[serde(rename = "tool.admission")]
    Admission,
    #[serde(rename = "tool.injection")]
    Injection,
    #[serde(rename = "tool.risk")]
    Risk,
    #[serde(rename = "turn.completion")]
    Completion,
    #[serde(rename = "turn.continue")]
    Continue,
    #[serde(rename = "memory.capture")]
    Capture,
    #[serde(rename = "judge.items")]
    Items,
    #[serde(rename = "cli.judge")]
    CommandLine,
    #[serde(rename = "mcp.judge_ask")]
    AskTool,
}

/// A kind of question, for a judge that is good at only some.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Classify,
    Relate,
    Rate,
    Meta,
}

serde_plain::derive_display_from_serialize!(Mode);
serde_plain::derive_display_from_serialize!(Point);

impl Point {
    /// Those that run without anyone asking.
    pub const AUTOMATIC: [Point; 6] =
        [Point::Admission, Point::Injection, Point::Risk, Point::Completion, Point::Continue, Point::Capture];

    pub(super) fn all() -> impl Iterator<Item = Point> {
        Point::AUTOMATIC.into_iter().chain([Point::Items, Point::CommandLine, Point::AskTool])
    }

    pub(super) fn is_automatic(self) -> bool {
        Point::AUTOMATIC.contains(&self)
    }

    pub(super) fn capability(self) -> Capability {
        match self {
            Point::Admission | Point::Risk | Point::Continue => Capability::Relate,
            _ => Capability::Classify,
        }
    }

    /// A provider's first call after a pause takes about 3 s.
    pub(super) fn usual_limit_ms(self) -> usize {
        if self == Point::Capture { 15_000 } else { 8000 }
    }
}
