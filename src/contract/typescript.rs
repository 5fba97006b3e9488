//! Writes the endpoints' JSON Schemas as TypeScript, and checks that `client/protocol.ts` is that text.

use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::{ENDPOINTS, Refusal};

const UPDATE: &str = "THROUGHLINE_UPDATE_TYPES";

fn module() -> String {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut text = format!("// Generated from src/panel/ by `{UPDATE}=1 cargo test --release typescript`.\n\n");
    text += "export interface Endpoints {\n";
    for endpoint in ENDPOINTS {
        let [arguments, reply] = (endpoint.schemas)(&mut generator).map(|schema| type_of(schema.as_value()));
        text += &format!("  {}: {{ arguments: {arguments}; reply: {reply} }}\n", endpoint.name);
    }
    text += "}\n";
    generator.subschema_for::<Refusal>();
    let mut definitions = generator.take_definitions(true);
    definitions.sort_keys();
    for (name, schema) in &definitions {
        text += &format!("\n{}export type {name} ={}\n", comment(schema, ""), definition(schema));
    }
    text
}

/// As `type_of`, over several lines.
fn definition(schema: &Value) -> String {
    if let Some(choices) = schema["oneOf"].as_array() {
        return choices.iter().map(|choice| format!("\n{}  | {}", comment(choice, "  "), type_of(choice))).collect();
    }
    let lines: String = members(schema).map(|(line, member)| format!("{}  {line}\n", comment(member, "  "))).collect();
    if lines.is_empty() { format!(" {}", type_of(schema)) } else { format!(" {{\n{lines}}}") }
}

fn type_of(schema: &Value) -> String {
    let union =
        |choices: &[Value], of: &dyn Fn(&Value) -> String| choices.iter().map(of).collect::<Vec<_>>().join(" | ");
    if let Some(name) = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next()) {
        name.into()
    } else if let Some(constant) = schema.get("const") {
        literal(constant)
    } else if let Some(values) = schema["enum"].as_array() {
        union(values, &literal)
    } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        union(choices, &type_of)
    } else if let Some(names) = schema["type"].as_array() {
        union(names, &|name| named_type(name, schema))
    } else {
        named_type(&schema["type"], schema)
    }
}

fn named_type(name: &Value, schema: &Value) -> String {
    match name.as_str() {
        Some(same @ ("string" | "number" | "boolean" | "null")) => same.into(),
        Some("integer") => "number".into(),
        Some("array") => format!("Array<{}>", type_of(&schema["items"])),
        Some("object") if members(schema).count() == 0 => "Record<string, never>".into(),
        Some("object") => format!("{{ {} }}", members(schema).map(|(line, _)| line).collect::<Vec<_>>().join("; ")),
        _ => panic!("no TypeScript is known for {schema}"),
    }
}

/// `name: type` for each property, with its schema.
fn members(schema: &Value) -> impl Iterator<Item = (String, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, member)| {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|known| known == name));
        (format!("{name}{}: {}", if is_required { "" } else { "?" }, type_of(member)), member)
    })
}

fn literal(value: &Value) -> String {
    value.to_string().replace('"', "'")
}

fn comment(schema: &Value, indent: &str) -> String {
    let text = schema["description"].as_str().map(|text| text.replace('\n', " "));
    text.map(|text| format!("{indent}/** {text} */\n")).unwrap_or_default()
}

#[test]
fn the_clients_types_are_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("client/protocol.ts");
    if std::env::var_os(UPDATE).is_some() {
        fs::write(&file, module()).unwrap();
    }
    let committed = fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    assert!(committed == module(), "client/protocol.ts is out of date; run this test with {UPDATE}=1");
}
