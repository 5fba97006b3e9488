//! Why a judge gave no answer. A message never holds the response, the key or the state.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    #[serde(rename = "errorMessage")]
    pub message: String,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Failure {
        Failure { kind, message: message.into() }
    }

    pub fn of_status(status: u16, body: &str) -> Failure {
        let is_about_money = || {
            let body = body.to_lowercase();
            ["billing", "quota", "credit", "payment", "balance", "余额", "额度", "欠费"]
                .iter()
                .any(|word| body.contains(word))
        };
        let kind = match status {
            402 => FailureKind::PaymentRequired,
            403 if is_about_money() => FailureKind::PaymentRequired,
            401 | 403 => FailureKind::Auth,
            408 | 504 => FailureKind::Timeout,
            429 => FailureKind::RateLimited,
            500.. => FailureKind::Server,
            _ => FailureKind::BadRequest,
        };
        Failure::new(kind, format!("HTTP {status}"))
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
