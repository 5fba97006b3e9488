//! Writes JSON Schemas as TypeScript, and checks that a committed file is that text.

use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

const UPDATE: &str = "THROUGHLINE_UPDATE_TYPES";
pub const EMPTY: &str = "Record<string, never>";

/// The adapter's types. One type can be sent with members left out that it has when it is received, so each
/// direction has a namespace.
pub struct Module {
    sent: SchemaGenerator,
    received: SchemaGenerator,
    text: String,
}

impl Module {
    pub fn new() -> Module {
        let settings = SchemaSettings::draft2020_12;
        Module {
            sent: settings().for_deserialize().into_generator(),
            received: settings().for_serialize().into_generator(),
            text: String::new(),
        }
    }

    pub fn sent<T: JsonSchema>(&mut self) -> String {
        type_of(self.sent.subschema_for::<T>().as_value(), "Sent.")
    }

    pub fn received<T: JsonSchema>(&mut self) -> String {
        type_of(self.received.subschema_for::<T>().as_value(), "Received.")
    }

    /// `name` is that of the Rust variant.
    pub fn method<Request: JsonSchema, Reply: JsonSchema>(&mut self, name: &str) -> String {
        let (request, reply) = (self.sent::<Request>(), self.received::<Reply>());
        format!("  {}{}: {{ request: {request}; reply: {reply} }}\n", name[..1].to_lowercase(), &name[1..])
    }

    pub fn interface(&mut self, name: &str, methods: &[String]) {
        self.text += &format!("\nexport interface {name} {{\n{}}}\n", methods.concat());
    }

    pub fn finish(mut self) -> String {
        for (namespace, generator) in [("Sent", &mut self.sent), ("Received", &mut self.received)] {
            let indent = |line: &str| format!("{}{line}\n", if line.is_empty() { "" } else { "  " });
            let body: String = definitions(generator, "object").trim_start().lines().map(indent).collect();
            self.text += &format!("\nexport namespace {namespace} {{\n{body}}}\n");
        }
        self.text
    }
}

/// Compares `file` with `text`, after writing it if the environment asks for that.
pub fn check_current(file: &str, text: &str) {
    let text = format!("// Generated from the Rust types by `{UPDATE}=1 cargo test typescript`.\n{text}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os(UPDATE).is_some() {
        fs::write(&path, &text).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == text, "{file} is out of date; run this test with {UPDATE}=1");
}

/// Every named type that `generator` has met. `empty` is what stands for one with no members.
pub fn definitions(generator: &mut SchemaGenerator, empty: &str) -> String {
    let mut definitions = generator.take_definitions(true);
    definitions.sort_keys();
    let mut text = String::new();
    for (name, schema) in &definitions {
        let definition = definition(schema).replace(EMPTY, empty);
        text += &format!("\n{}export type {name} ={definition}\n", comment(schema, ""));
    }
    text
}

/// As `type_of`, over several lines.
fn definition(schema: &Value) -> String {
    if let Some(choices) = schema["oneOf"].as_array() {
        let choice = |choice| format!("\n{}  | {}", comment(choice, "  "), type_of(choice, ""));
        return choices.iter().map(choice).collect();
    }
    let line = |(line, member)| format!("{}  {line}\n", comment(member, "  "));
    let lines: String = members(schema, "").into_iter().map(line).collect();
    if lines.is_empty() { format!(" {}", type_of(schema, "")) } else { format!(" {{\n{lines}}}") }
}

/// `namespace` goes before each name.
pub fn type_of(schema: &Value, namespace: &str) -> String {
    let union = |types: Vec<String>| types.join(" | ");
    if let Some(name) = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next()) {
        // The variant of a tagged enum adds its tag to the type that it wraps.
        match schema.get("properties") {
            Some(_) => format!("({} & {namespace}{name})", named_type(&schema["type"], schema, namespace)),
            None => format!("{namespace}{name}"),
        }
    } else if let Some(constant) = schema.get("const") {
        literal(constant)
    } else if let Some(values) = schema["enum"].as_array() {
        union(values.iter().map(literal).collect())
    } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        union(choices.iter().map(|choice| type_of(choice, namespace)).collect())
    } else if let Some(names) = schema["type"].as_array() {
        union(names.iter().map(|name| named_type(name, schema, namespace)).collect())
    } else {
        named_type(&schema["type"], schema, namespace)
    }
}

fn named_type(name: &Value, schema: &Value, namespace: &str) -> String {
    match name.as_str() {
        None => "unknown".into(),
        Some("integer") => "number".into(),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(items) => {
                format!("[{}]", items.iter().map(|item| type_of(item, namespace)).collect::<Vec<_>>().join(", "))
            }
            None => format!("Array<{}>", type_of(&schema["items"], namespace)),
        },
        Some("object") => {
            let lines: Vec<String> = members(schema, namespace).into_iter().map(|(line, _)| line).collect();
            match schema.get("additionalProperties") {
                _ if !lines.is_empty() => format!("{{ {} }}", lines.join("; ")),
                Some(value) => format!("Record<string, {}>", type_of(value, namespace)),
                None => EMPTY.into(),
            }
        }
        Some(same) => same.into(),
    }
}

/// `name: type` for each property, with its schema.
fn members<'a>(schema: &'a Value, namespace: &str) -> Vec<(String, &'a Value)> {
    let mut members = Vec::new();
    for (name, member) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|known| known == name));
        members.push((format!("{name}{}: {}", if is_required { "" } else { "?" }, type_of(member, namespace)), member));
    }
    members
}

fn literal(value: &Value) -> String {
    value.to_string().replace('"', "'")
}

fn comment(schema: &Value, indent: &str) -> String {
    let text = schema["description"].as_str().map(|text| text.replace('\n', " "));
    text.map(|text| format!("{indent}/** {text} */\n")).unwrap_or_default()
}
