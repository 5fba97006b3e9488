use std::sync::Arc;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::text::{clip, count};
use throughline_index::search::query::{MAX_QUERY_BYTES, Query};
use throughline_memory::insight::library::State;
use throughline_memory::insight::model::Insight;
use throughline_memory::insight::recall::holding_all;
use throughline_memory::insight::{Author, Outcome};

use super::arguments::given;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;
use crate::app::ids::OF_AN_INSIGHT;
use crate::app::memory::Memory;

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    id_or_query: String,
    root: Option<String>,
}

pub enum Forgotten {
    Trashed(Box<Outcome>),
    /// Nothing was deleted. These are what the words might mean.
    Unclear(Vec<Arc<Insight>>),
}

impl Tool for Forget {
    const NAME: &str = "forget";
    const DESCRIPTION: &str = "Move one saved insight to the trash.";
    const TIER: Tier = Tier::Housekeeping;

    fn run(self, call: &EngineCall) -> Result<String> {
        let memory = call.memory()?;
        let line =
            |insight: &Insight| format!("{} [{}] {}", insight.id, insight.scope, clip(&insight.content.title, 120));
        let mut lines = match forget(&memory, &self.id_or_query)? {
            Forgotten::Trashed(outcome) => {
                let mut lines = vec![format!("Moved 1 insight to the trash: {}", line(&outcome.insight))];
                lines.extend(outcome.sentences());
                lines.push("The user can bring it back with /insight restore.".into());
                lines
            }
            Forgotten::Unclear(none) if none.is_empty() => vec!["No insight matches; nothing was deleted.".into()],
            Forgotten::Unclear(several) => {
                let head = format!(
                    "Nothing was deleted. {} may be meant; call forget with an id:",
                    count(several.len(), "insight")
                );
                let listed = several
                    .iter()
                    .take(memory.insights.settings.max_forget_matches.max(2))
                    .map(|insight| line(insight));
                [head].into_iter().chain(listed).collect()
            }
        };
        lines.extend(memory.note_on_root(given(&self.root)));
        Ok(lines.join("\n"))
    }
}

/// Trashes the insight with this id, or the only one that holds all of these words.
pub fn forget(memory: &Memory, id_or_query: &str) -> Result<Forgotten> {
    let asked = id_or_query.trim();
    ensure!(!asked.is_empty() && asked.len() <= MAX_QUERY_BYTES, "Give an insight's id, or up to 32 KB of its words.");
    let (catalog, bound) = (memory.insights.catalog()?, memory.bound_task()?);
    // Any other word is looked for in the insights' text, even if a shared one's name starts with it.
    let id = if asked.starts_with(OF_AN_INSIGHT) { memory.insight_id(asked, Author::Model)? } else { asked.into() };
    let (exact, near) = match catalog.with_id(&id) {
        named if !named.is_empty() => (named, Vec::new()),
        _ => holding_all(&catalog.served(bound.as_ref().map(|task| task.id.as_str())), Query::parse(asked)),
    };
    let library = memory.insights.read(&catalog, &[&exact[..], &near[..]].concat())?;
    let (exact, near) = match library.find(&id) {
        Some(entry) => {
            let state = entry.state();
            ensure!(
                entry.trusted && !entry.insight.draft && state != State::Trashed,
                "Insight {asked} is {state}; nothing was deleted."
            );
            (vec![entry], Vec::new())
        }
        None => (library.at(&exact).collect(), library.at(&near).collect()),
    };
    Ok(match exact.as_slice() {
        [only] => Forgotten::Trashed(Box::new(memory.insights.forget(&only.insight.id)?)),
        _ => Forgotten::Unclear(
            if exact.is_empty() { near } else { exact }.iter().map(|entry| entry.insight.clone()).collect(),
        ),
    })
}
