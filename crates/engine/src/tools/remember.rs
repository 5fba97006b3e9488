use anyhow::{Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use throughline_memory::insight::Author;
use throughline_memory::insight::fields::{Fields, refuse_members_besides};
use throughline_memory::insight::model::Kind;

use super::arguments::given;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;
use crate::config::switches::Switch;

#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    problem: String,
    solution: String,
    source_file: Option<String>,
    root: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    strays: Map<String, Value>,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const DESCRIPTION: &str = "Note a problem and its solution.";
    const TIER: Tier = Tier::Housekeeping;

    fn run(self, call: &EngineCall) -> Result<String> {
        refuse_members_besides(&self.strays.into(), |_| false)
            .map_err(|error| anyhow!("{error} Use `problem` and `solution`, or call save_lesson."))?;
        ensure!(
            !self.problem.trim().is_empty() && !self.solution.trim().is_empty(),
            "`problem` and `solution` cannot be blank."
        );
        throughline_base::text::masked::refuse_secrets(&serde_json::json!({ "source_file": self.source_file }))?;
        let fields = Fields {
            kind: Some(Kind::Experience),
            files: given(&self.source_file).map(|file| vec![file.to_owned()]),
            problem: Some(self.problem),
            solution: Some(self.solution),
            ..Fields::default()
        };
        let memory = call.memory_to_fill()?;
        let outcome = memory.save(fields, Author::Model, None, None)?;
        call.memo(|memo| memo.gate.saw(&outcome.insight));
        super::links::to_insight(call, &outcome.insight);
        let head =
            format!("{} note {}.", if outcome.action == "created" { "Saved" } else { "Updated" }, outcome.insight.id);
        let fires = throughline_gate::describe(&outcome.insight.content, &call.app.config.auto_context.gate);
        let off = call.app.config.caveat(Switch::Inject).map(|caveat| caveat.to_string());
        Ok([head]
            .into_iter()
            .chain(off.or(fires.map(|when| format!("It {when}."))))
            .chain(outcome.sentences())
            .chain(memory.note_on_root(given(&self.root)))
            .collect::<Vec<_>>()
            .join("\n"))
    }
}
