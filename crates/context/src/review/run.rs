//! What one git command gave.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::text::{clip, secrets};

use super::settings::Settings;

/// How one git command ended.
#[derive(Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Run {
    pub exit_code: Option<i64>,
    pub timed_out: bool,
    pub aborted: bool,
    pub truncated: bool,
    pub stdout: String,
    pub stderr: String,
    /// Why it could not be started.
    pub error: Option<String>,
}

impl Run {
    pub(super) fn check(&self, settings: &Settings) -> Result<()> {
        ensure!(!self.aborted, "The review was cancelled.");
        if let Some(error) = &self.error {
            bail!("git could not be run: {error}");
        }
        ensure!(!self.timed_out, "git timed out after {} ms (timeoutMs).", settings.timeout_ms.0);
        ensure!(!self.truncated, "git's output is over the limit of {} bytes (outputBytes).", settings.output_bytes.0);
        match self.exit_code {
            Some(0) => Ok(()),
            Some(code) => bail!("git failed with exit code {code}: {}", self.complaint()),
            None => bail!("git was stopped by a signal. {}", self.complaint()),
        }
    }

    pub(super) fn complaint(&self) -> String {
        clip(&secrets::mask(self.stderr.trim()), 2000).into_owned()
    }
}
