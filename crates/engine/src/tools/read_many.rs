//! `read_many` as the model is told of it. It has no body here: only a host's file service may read for it.

use anyhow::bail;
use throughline_context::budget::read_many::Arguments;

use super::{Definition, Tier, schema};

pub const DESCRIPTION: &str =
    "Read up to 20 text files in one call, with line numbers. Before editing a file you must still use read on it.";

pub const DEFINITION: Definition = Definition {
    name: "read_many",
    fallback_name: None,
    description: DESCRIPTION,
    parameters: schema::of::<Arguments>,
    concurrency_safe: true,
    tier: Tier::Core,
    fails_as_json: false,
    run: |_, _| bail!("read_many works only in dsh."),
};
