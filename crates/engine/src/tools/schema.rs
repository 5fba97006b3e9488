//! A tool's JSON Schema, with nothing in it that a model does not need: every request carries it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::{Serialize, Serializer};
use serde_json::Value;

pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.with_transform(RecursiveTransform(trim)).into_generator().into_root_schema_for::<T>();
    for about_the_type in ["$schema", "title", "description"] {
        schema.remove(about_the_type);
    }
    schema.to_value()
}

fn trim(schema: &mut schemars::Schema) {
    for noise in ["default", "format"] {
        schema.remove(noise);
    }
    // An optional argument is left out, never null.
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

pub fn serialize<S: Serializer>(schema: &fn() -> Value, serializer: S) -> Result<S::Ok, S::Error> {
    schema().serialize(serializer)
}
