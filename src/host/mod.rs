//! The Rust side of dsh's adapter. Our package gives dsh four plugins, which its config calls rows, and each has an
//! engine here that works without the others.

mod budget;
mod git;
mod judge;
mod memory;
pub mod row;
mod service;
mod switchboard;

use std::sync::Arc;

use anyhow::{Result, bail};
use row::Engine;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use throughline_base::project::home::Home;
use throughline_engine::app::App;
use throughline_engine::config::{Config, profiles, rows};

/// Requests read PDFs, whose parser recurses. Only the pages that are touched cost memory.
pub const REQUEST_STACK_BYTES: usize = 64 << 20;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct EngineOptions {
    /// The memory row, unless another is named.
    row: Option<String>,
    config: Value,
    /// What the user has filed under the row of the plugin that ours replaces.
    inherited_config: Value,
    /// The patch entries that dsh was given and that list folders, whichever row they name.
    patches: Vec<Value>,
}

pub fn open(options: EngineOptions) -> Result<Arc<dyn Engine>> {
    let (config, home) = ([options.inherited_config, options.config], Home::from_env());
    Ok(match options.row.as_deref().unwrap_or(rows::MEMORY.id) {
        id if id == rows::MEMORY.id => {
            let mut config = Config::from_layers(&config);
            profiles::keep_out_in_dsh(&mut config.policy, &options.patches);
            Arc::new(App::new(config, &home))
        }
        id if id == rows::BUDGET.id => Arc::new(budget::BudgetRow::open(config.into(), home)),
        id if id == rows::JUDGE.id => Arc::new(judge::JudgeRow::open(&config, &home)),
        id if id == rows::GIT.id => Arc::new(git::GitRow::open(&config, &home)),
        id => bail!("There is no row `{id}`."),
    })
}

#[cfg(test)]
#[test]
fn the_adapters_typescript_is_current() {
    use crate::contract::typescript::{Module, check_current};

    let mut module = Module::new();
    memory::MemoryMethods::describe(&mut module);
    budget::BudgetMethods::describe(&mut module);
    budget::BudgetQuestions::describe(&mut module);
    judge::JudgeMethods::describe(&mut module);
    judge::JudgeQuestions::describe(&mut module);
    git::GitMethods::describe(&mut module);
    module.sent::<EngineOptions>();
    module.sent::<row::Envelope>();
    module.received::<row::Description>();
    module.received::<memory::HostEffects>();
    check_current("plugin/contract.d.ts", &module.finish());
}
