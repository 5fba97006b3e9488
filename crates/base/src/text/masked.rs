//! The secret filter applied to whole records, so that no field can be forgotten.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::secrets;
use crate::message;

/// The JSON of `record`, with secrets masked in every string.
pub fn to_json(record: &impl Serialize) -> Result<String> {
    Ok(to_value(record)?.to_string())
}

/// `record` with secrets masked in every string, and in members that others added under a secret's name.
pub fn copy<T: Serialize + DeserializeOwned>(record: &T) -> Result<T> {
    let mut value = to_value(record)?;
    mask_by_name("", &mut value);
    Ok(serde_json::from_value(value)?)
}

/// Reads a stored record, masking what the filter of an earlier release let through.
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    if !has_secret_string(json) {
        return serde_json::from_slice(json);
    }
    let mut value = serde_json::from_slice(json)?;
    mask_strings(&mut value);
    serde_json::from_value(value)
}

/// Goes through the strings of `json` where they lie, since building a tree of every record would slow each read.
fn has_secret_string(mut json: &[u8]) -> bool {
    while let Some(start) = memchr::memchr(b'"', json) {
        let mut strings = serde_json::Deserializer::from_slice(&json[start..]).into_iter::<Text>();
        let Some(Ok(Text(text))) = strings.next() else { return false };
        json = &json[start + strings.byte_offset()..];
        if !json.starts_with(b":") && secrets::find(&text).is_some() {
            return true;
        }
    }
    false
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Recurses no deeper than JSON can be parsed.
fn mask_by_name(name: &str, value: &mut Value) {
    match value {
        Value::String(text) if secrets::find_in_member(name, text).is_some() => *text = secrets::MASK.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_by_name(name, item)),
        Value::Object(members) => members.iter_mut().for_each(|(name, member)| mask_by_name(name, member)),
        _ => {}
    }
}

fn to_value(record: &impl Serialize) -> Result<Value> {
    let mut value = serde_json::to_value(record)?;
    mask_strings(&mut value);
    Ok(value)
}

fn mask_strings(value: &mut Value) {
    for text in super::strings_in(value) {
        if let Cow::Owned(masked) = secrets::mask(text) {
            *text = masked;
        }
    }
}

#[derive(Debug)]
pub struct HoldsSecret {
    pub field: String,
    /// What kind it is, never its value.
    secret: String,
}

impl std::fmt::Display for HoldsSecret {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let HoldsSecret { field, secret } = self;
        message!(
            "Refused: the field `{field}` holds a secret ({secret}). Leave the value out and try again.",
            field,
            secret
        )
        .fmt(out)
    }
}

/// Fails, naming the field, if any string of `record` holds a secret.
pub fn refuse_secrets(record: &impl Serialize) -> Result<()> {
    let value = serde_json::to_value(record)?;
    let mut pending = vec![(String::new(), &value)];
    while let Some((field, next)) = pending.pop() {
        match next {
            Value::String(text) => {
                let name = field.rsplit('.').next().unwrap_or_default();
                if let Some(secret) = secrets::find(text).or_else(|| secrets::find_in_member(name, text)) {
                    bail!(HoldsSecret { field: field[1..].to_owned(), secret: secret.to_string() });
                }
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| (field.clone(), item))),
            Value::Object(fields) => {
                pending.extend(fields.iter().map(|(name, item)| (format!("{field}.{name}"), item)))
            }
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_member_s_name_gives_its_secret_away() {
        let record = |password| json!({"title": "hunter2", "trigger": {"guard": {"dbPassword": [password]}}});
        let refusal = refuse_secrets(&record("hunter2")).unwrap_err().to_string();
        assert!(refusal.contains("`trigger.guard.dbPassword`"), "{refusal}");
        assert_eq!(copy(&record("hunter2")).unwrap(), record("[secret]"));
        assert!(refuse_secrets(&record("$DB_PASSWORD")).is_ok());
    }
}
