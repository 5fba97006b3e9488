//! The engine behind each row that our package mounts. Any of them works without the others.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::budget::BudgetRow;
use super::git::GitRow;
use super::judge::JudgeRow;
use throughline_base::cancel::Cancel;
use throughline_base::project::home::Home;
use throughline_base::text::secrets;
use throughline_engine::app::App;
use throughline_engine::config::{Config, profiles, rows};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// The memory row, unless another is named.
    row: Option<String>,
    config: Value,
    /// What the user has filed under the row of the plugin that ours replaces.
    inherited_config: Value,
    /// The patch entries that dsh was given and that list folders, whichever row they name.
    patches: Vec<Value>,
}

pub trait Engine: Send + Sync {
    /// The tools and commands to register.
    fn describe(&self) -> Value;

    fn request(&self, request: &str, cancel: Cancel) -> Result<Value>;

    /// Answers on the host's own thread, where it cannot wait. Only for what takes no time.
    fn decide(&self, _question: &str) -> Result<Value> {
        bail!("This row answers nothing at once.")
    }

    fn close(&self) {}
}

pub fn open(options: Options) -> Result<Arc<dyn Engine>> {
    let (config, home) = ([options.inherited_config, options.config], Home::from_env());
    Ok(match options.row.as_deref().unwrap_or(rows::MEMORY.id) {
        id if id == rows::MEMORY.id => {
            let mut config = Config::from_layers(&config);
            profiles::keep_out_in_dsh(&mut config.policy, &options.patches);
            Arc::new(App::new(config, &home))
        }
        id if id == rows::BUDGET.id => Arc::new(BudgetRow::open(config.into(), home)),
        id if id == rows::JUDGE.id => Arc::new(JudgeRow::open(&config, &home)),
        id if id == rows::GIT.id => Arc::new(GitRow::open(&config, &home)),
        id => bail!("There is no row `{id}`."),
    })
}

impl Engine for App {
    fn describe(&self) -> Value {
        super::describe()
    }

    fn request(&self, request: &str, cancel: Cancel) -> Result<Value> {
        super::handle(self, serde_json::from_str(request)?, cancel)
    }

    fn close(&self) {
        App::close(self);
    }
}

/// The reply of a tool or command, whose failure is an answer like any other.
pub(super) fn or_failure(reply: Result<Value>) -> Value {
    reply.unwrap_or_else(|error| json!({"text": secrets::mask(&format!("{error:#}")), "failed": true}))
}
