//! The languages of dsh's page. The engine knows none of them: its messages are worded here, on their way out.

use std::sync::LazyLock;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::message::{Catalogue, ToMessage};
use throughline_base::text::secrets;
use throughline_engine::tools::Output;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    pub fn catalogue(self) -> &'static Catalogue {
        static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| {
            Catalogue::parse(&[
                include_str!("zh/budget.txt"),
                include_str!("zh/commands.txt"),
                include_str!("zh/errors.txt"),
                include_str!("zh/health.txt"),
                include_str!("zh/memory.txt"),
                include_str!("zh/system.txt"),
                include_str!("zh/triggers.txt"),
            ])
        });
        match self {
            Language::English => Catalogue::english(),
            Language::Chinese => &CHINESE,
        }
    }

    pub fn error(self, error: &anyhow::Error) -> String {
        secrets::mask(&self.catalogue().word(&error.to_message())).into_owned()
    }

    /// A failure is an answer like any other.
    pub fn output(self, outcome: Result<String>) -> Output {
        match outcome {
            Ok(text) => Output { text, failed: false },
            Err(error) => Output { text: self.error(&error), failed: true },
        }
    }
}
