//! The YAML of one of dsh's patch files, as the JSON that dsh makes of it.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy, Spanned, Tagged};

const MAX_DEPTH: usize = 32;
/// Aliases can multiply a small file without bound. What they copy counts toward both limits.
const MAX_NODES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// The entries of a patch list, each with the line of its `id`.
pub fn patch_entries(text: &str) -> Result<Vec<(usize, Value)>> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
        },
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        merge_keys: MergeKeyPolicy::AsOrdinary,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        null_as_string: true,
        with_snippet: false,
    };
    let list: Node = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        match error.budget_breach() {
            Some(BudgetBreach::Depth { .. }) => anyhow!("line {line} is nested too deeply, past {MAX_DEPTH} levels"),
            Some(_) => anyhow!(
                "up to line {line} it holds, or its aliases expand to, too much text: over {} MB or {MAX_NODES} values",
                MAX_TEXT_BYTES >> 20
            ),
            None => anyhow!(error.render_with_formatter(&serde_saphyr::UserMessageFormatter)),
        }
    })?;
    match list.value {
        Value::Array(entries) => Ok(list.item_lines.into_iter().zip(entries).collect()),
        Value::Null => Ok(Vec::new()),
        _ => bail!("it is not a list of patch entries"),
    }
}

/// Reading straight into a [`Value`] would lose the lines and the `!!js` tags.
#[derive(Default)]
struct Node {
    value: Value,
    /// Of a mapping.
    id_line: Option<usize>,
    /// Of a list: the line of each item's `id`, or else of its start.
    item_lines: Vec<usize>,
}

/// As in dsh, `!!js source` is `{"__jsExpr": source}`.
fn value_of(Tagged(node, tag): Tagged<Node>) -> Value {
    if tag.as_deref() != Some("tag:yaml.org,2002:js") {
        return node.value;
    }
    json!({ "__jsExpr": node.value.as_str().map_or_else(|| node.value.to_string(), str::to_owned) })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($visit:ident($kind:ty)),*) => {$(
        fn $visit<E>(self, scalar: $kind) -> Result<Node, E> {
            // Only an integer beyond 64 bits has no JSON value.
            let value = serde_json::to_value(scalar).unwrap_or_else(|_| scalar.to_string().into());
            Ok(Node { value, ..Node::default() })
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    visit_scalars!(visit_bool(bool), visit_str(&str), visit_f64(f64));
    visit_scalars!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (mut items, mut item_lines) = (Vec::new(), Vec::new());
        while let Some(Spanned { value: item, referenced, .. }) = list.next_element::<Spanned<Tagged<Node>>>()? {
            item_lines.push(item.0.id_line.unwrap_or(referenced.line() as usize));
            items.push(value_of(item));
        }
        Ok(Node { value: items.into(), id_line: None, item_lines })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Node, A::Error> {
        let mut node = Node { value: json!({}), ..Node::default() };
        while let Some((key, member)) = mapping.next_entry::<Spanned<String>, Tagged<Node>>()? {
            if key.value == "id" {
                node.id_line = Some(key.referenced.line() as usize);
            }
            node.value[key.value] = value_of(member);
        }
        Ok(node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_values_as_dsh_does() {
        let text =
            "- config: &shared [私有, '1', 0.5, no, ~]\n- {id: x, a: *shared, b: !!js process.cwd(), 3: !!str 4}";
        let expected =
            json!({"id": "x", "a": ["私有", "1", 0.5, "no", null], "b": {"__jsExpr": "process.cwd()"}, "3": "4"});
        assert_eq!(patch_entries(text).unwrap()[1], (2, expected));
    }

    #[test]
    fn refuses_runaway_nesting_and_aliases() {
        let chain = |item: fn(usize) -> String| -> String {
            (0..100).fold("- &a0 x\n".to_owned(), |text, n| format!("{text}- &a{} [{}]\n", n + 1, item(n)))
        };
        for (text, reason) in [
            ("- ".repeat(100_000), "nested too deeply"),
            (chain(|n| format!("*a{n}")), "nested too deeply"),
            (chain(|n| format!("*a{n}, *a{n}")), "too much text"),
            ("- &a [*a]".to_owned(), "Recursive reference"),
        ] {
            let error = patch_entries(&text).unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }
}
