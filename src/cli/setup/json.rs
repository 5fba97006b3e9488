//! Changes a JSON settings file and keeps its comments, order and layout.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::file::SettingsFile;

/// Anything looser is a mistake that the agent would refuse too.
const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl SettingsFile {
    /// Always an object.
    pub fn json(&self) -> Result<Value> {
        parse(&self.text).map(|(_, value)| value).with_context(|| format!("{} cannot be parsed", self.name()))
    }

    /// Only what `change` makes different is rewritten.
    pub fn edit_json(&mut self, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
        self.text = edited(&self.text, change).with_context(|| format!("{} cannot be parsed", self.name()))?;
        Ok(())
    }
}

/// The object at `path`, which is made if it is missing.
pub fn object_at<'a>(mut value: &'a mut Value, path: &[&str]) -> Result<&'a mut Map<String, Value>> {
    for name in path {
        value = &mut value[*name];
        if value.is_null() {
            *value = json!({});
        }
        ensure!(value.is_object(), "`{name}` is no object");
    }
    value.as_object_mut().context("it is no object")
}

/// The list `name` in the object at `path`, which is made if it is missing.
pub fn list_at<'a>(value: &'a mut Value, path: &[&str], name: &str) -> Result<&'a mut Vec<Value>> {
    let list = object_at(value, path)?.entry(name).or_insert_with(|| json!([]));
    list.as_array_mut().with_context(|| format!("`{name}` is no list"))
}

/// Sets the `members` of the object at `path`, and leaves its others.
pub fn merge_at(value: &mut Value, path: &[&str], members: Value) -> Result<()> {
    object_at(value, path)?.extend(members.as_object().cloned().unwrap_or_default());
    Ok(())
}

/// Removes the member at `path`, and then each one around it that is left empty, unless `original` had it.
pub fn remove_at(value: &mut Value, path: &[&str], original: &Value) {
    let [name, rest @ ..] = path else { return };
    let Some(member) = value.get_mut(name) else { return };
    let was_empty = *member == json!({});
    remove_at(member, rest, &original[name]);
    let is_left_over = !was_empty && *member == json!({}) && original[name].is_null();
    if let Some(members) = value.as_object_mut().filter(|_| rest.is_empty() || is_left_over) {
        members.shift_remove(*name);
    }
}

fn parse(text: &str) -> Result<(CstRootNode, Value)> {
    let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS)?;
    let value = root.to_serde_value().unwrap_or_else(|| json!({}));
    ensure!(value.is_object(), "it holds no JSON object");
    Ok((root, value))
}

fn edited(text: &str, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<String> {
    let (root, old) = parse(text)?;
    let mut new = old.clone();
    change(&mut new)?;
    if new == old {
        return Ok(text.into());
    }
    update_object(&root.object_value_or_set(), object_at(&mut new, &[])?);
    let text = root.to_string();
    ensure!(parse(&text)?.1 == new, "a name occurs twice in one object");
    Ok(text)
}

/// False if `node` is of another kind, and has to be replaced.
fn update(node: &CstNode, new: &Value) -> bool {
    match (node.as_object(), node.as_array(), new) {
        _ if node.to_serde_value().as_ref() == Some(new) => {}
        (Some(object), _, Value::Object(members)) => update_object(&object, members),
        (_, Some(array), Value::Array(elements)) => update_array(&array, elements),
        _ => return false,
    }
    true
}

fn update_object(object: &CstObject, new: &Map<String, Value>) {
    // Of a name that occurs twice, the first is changed.
    let members = object.properties().into_iter().rev();
    let mut old: FxHashMap<_, _> = members.filter_map(|member| Some((member.decoded_name()?, member))).collect();
    for (name, value) in new {
        match old.remove(name) {
            Some(member) if member.value().is_some_and(|node| update(&node, value)) => {}
            Some(member) => member.set_value(input(value)),
            None => drop(object.append(name, input(value))),
        }
    }
    for member in object.properties() {
        if member.decoded_name().is_some_and(|name| !new.contains_key(&name)) {
            member.remove();
        }
    }
}

fn update_array(array: &CstArray, new: &[Value]) {
    let nodes = array.elements();
    let old: Vec<Value> = nodes.iter().map(|node| node.to_serde_value().unwrap_or_default()).collect();
    let mut done = 0;
    for (at, node) in nodes.into_iter().enumerate() {
        // An element that is wanted further on belongs to a later node, so this one has been removed.
        let next = new.get(done).filter(|next| old[at] == **next || !old[at..].contains(next));
        if next.is_some_and(|next| update(&node, next)) {
            done += 1;
        } else {
            node.remove();
        }
    }
    for element in &new[done..] {
        array.append(input(element));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(elements) => CstInputValue::Array(elements.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_changes_is_rewritten() {
        let text = "{\n\t// Mine\n\t\"big\": 1.50e3,\n\t\"list\": [\n\t\t\"ours\",\n\t\t\"b\", // kept\n\t],\n}\n";
        let changed = edited(text, |value| {
            *list_at(value, &[], "list")? = vec!["b".into()];
            merge_at(value, &["server"], json!({"path": "C:\\插件 \"x\""}))
        });
        let server = "\t\"server\": {\n\t\t\"path\": \"C:\\\\插件 \\\"x\\\"\",\n\t},\n";
        let expected =
            format!("{{\n\t// Mine\n\t\"big\": 1.50e3,\n\t\"list\": [\n\t\t\"b\", // kept\n\t],\n{server}}}\n");
        assert_eq!(changed.unwrap(), expected);
    }

    #[test]
    fn what_an_agent_would_read_differently_is_refused() {
        for text in ["{\"a\": 1 \"b\": 2}", "[]", "{a: 1}", "{\"server\": 7}", "{\"server\": {}, \"server\": {}}"] {
            assert!(edited(text, |value| merge_at(value, &["server"], json!({"x": 1}))).is_err(), "{text}");
        }
    }
}
