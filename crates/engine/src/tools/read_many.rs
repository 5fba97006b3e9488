//! `read_many` as the model is told of it. It has no body here: only a host's file service may read for it.

use serde_json::{Value, json};

use super::schema;
use throughline_context::budget::read_many::Arguments;

pub const DESCRIPTION: &str =
    "Read up to 20 text files in one call, with line numbers. Before editing a file you must still use read on it.";

pub fn definition() -> Value {
    let parameters = schema::of::<Arguments>();
    json!({"name": "read_many", "description": DESCRIPTION, "parameters": parameters, "concurrencySafe": true})
}
