//! Reads the arguments of a tool's call.

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::invalid;

/// Reads arguments as hosts hand them over: unchecked, with `null` for what was left out, or as broken JSON text.
pub fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    let mut arguments = match arguments {
        Value::Null => json!({}),
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| invalid::value(&error))
            .with_context(|| message!("The arguments are not valid JSON"))?,
        given => given,
    };
    if !arguments.is_object() {
        bail!(message!("The arguments must be a JSON object."));
    }
    drop_nulls(&mut arguments);
    serde_path_to_error::deserialize(&arguments).map_err(|error| {
        let (field, problem) = (error.path().to_string(), invalid::value(error.inner()));
        if field == "." {
            anyhow!(message!("Invalid arguments: {problem}.", problem))
        } else {
            anyhow!(message!("Invalid argument `{field}`: {problem}.", field, problem))
        }
    })
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(members) = value {
        members.retain(|_, member| !member.is_null());
        members.values_mut().for_each(drop_nulls);
    }
}

/// Models send an empty string for an argument that they mean to leave out.
pub(super) fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
