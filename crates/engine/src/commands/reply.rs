//! How a command ends: with an answer, or with a complaint about its input.

use serde_json::Value;

/// An answer for people, and the same for programs. The first line of `text` stands alone: dsh may show no more.
pub struct Reply {
    pub text: String,
    pub json: Value,
}

/// The input was not understood, as opposed to understood and refused.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}
