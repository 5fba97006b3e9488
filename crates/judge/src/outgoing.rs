//! The secret filter for whatever leaves for a judge or the ledger.

use std::sync::Arc;

use serde_json::Value;
use throughline_base::text::secrets;

use super::provider::Provider;

const REDACTED: &str = "[redacted]";
/// A shorter value may as well be a word.
const MIN_KEY_CHARS: usize = 6;
const MIN_VARIABLE_CHARS: usize = 12;
const SECRET_WORDS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "CREDENTIALS"];

/// The usual filter, and the secrets that this process holds, whatever they look like.
pub struct Filter {
    known: Vec<String>,
}

impl Filter {
    pub fn new(judges: &[Arc<Provider>]) -> Filter {
        let keys = judges.iter().filter_map(|judge| judge.endpoint()?.key.clone());
        let is_secret_word = |word: &str| SECRET_WORDS.iter().any(|secret| word.ends_with(secret));
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.to_str()?.to_uppercase(), value.into_string().ok()?);
            // Masking must leave the lines as they are.
            let fits = value.len() >= MIN_VARIABLE_CHARS && !value.contains('\n');
            (fits && name.split('_').any(is_secret_word)).then_some(value)
        });
        Filter { known: keys.filter(|key| key.len() >= MIN_KEY_CHARS).chain(variables).collect() }
    }

    /// `text` on the same lines. Mask before cutting: half a secret is not recognised.
    pub fn text(&self, text: &str) -> String {
        let plain = self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED));
        secrets::mask(&plain).into_owned()
    }

    /// Recurses no deeper than JSON can be parsed.
    pub fn json(&self, json: &Value) -> Value {
        match json {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(name, member)| (self.text(name), self.member(name, member))).collect()
            }
            other => other.clone(),
        }
    }

    fn member(&self, name: &str, member: &Value) -> Value {
        let masked = self.json(member);
        masked.as_str().and_then(|text| secrets::find_in_member(name, text)).map_or(masked, |_| REDACTED.into())
    }
}
