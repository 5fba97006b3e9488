//! Why a judge gave no answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::refusal::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Auth,
    PaymentRequired,
    Timeout,
    RateLimited,
    Server,
    BadRequest,
    Network,
    Malformed,
    Config,
    /// Not asked, because it has failed too often of late.
    Paused,
    Cancelled,
}

serde_plain::derive_display_from_serialize!(FailureKind);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(rename = "errorKind")]
    pub kind: FailureKind,
    /// Never holds the response, the key or the state.
    #[serde(rename = "errorMessage")]
    pub message: String,
    /// It may quote the request, so it is shown to whoever asked and never written down.
    #[serde(skip)]
    pub provider_says: Option<String>,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Failure {
        Failure { kind, message: message.into(), provider_says: None }
    }

    pub fn of_status(status: u16, body: &str) -> Failure {
        let lower = body.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let kind = match status {
            402 => FailureKind::PaymentRequired,
            403 if mentions(&["billing", "quota", "credit", "payment", "balance", "余额", "额度", "欠费"]) => {
                FailureKind::PaymentRequired
            }
            // A mere rate limit often speaks of quotas and billing too.
            429 if mentions(&["insufficient", "余额", "欠费"]) => FailureKind::PaymentRequired,
            401 | 403 => FailureKind::Auth,
            408 | 504 => FailureKind::Timeout,
            429 => FailureKind::RateLimited,
            500.. => FailureKind::Server,
            _ => FailureKind::BadRequest,
        };
        let Refusal { code, message: provider_says } = Refusal::read(body);
        let message = code.map_or_else(|| format!("HTTP {status}"), |code| format!("HTTP {status} ({code})"));
        Failure { kind, message, provider_says }
    }

    pub fn after(limit: std::time::Duration) -> Failure {
        Failure::new(FailureKind::Timeout, format!("timeout after {}ms", limit.as_millis()))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.message.starts_with(&self.kind.to_string()) {
            true => out.write_str(&self.message),
            false => write!(out, "{}: {}", self.kind, self.message),
        }
    }
}
