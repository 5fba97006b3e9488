//! Fingerprints by which the panel tells that something has changed.

use serde::Serialize;
use serde_json::json;

/// Short, and safe in a JavaScript string.
pub(super) fn digest(value: &impl Serialize) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(json!(value).to_string().as_bytes()))
}
