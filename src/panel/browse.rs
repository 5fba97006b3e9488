//! The Search view's outlines and usages.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::outline::FoundOutline;
use throughline_index::outline::Outline;
use throughline_index::usages::{FileUsages, UsageKind};

use super::endpoint::Endpoint;
use super::files::{self, CitedFiles};
use super::search::hurried;

const MAX_USAGES: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct GetOutline {
    /// A folder, a file or `file:line`. Without it, the project.
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct CitedOutline {
    found: FoundOutline,
    cited: CitedFiles,
}

impl Endpoint for GetOutline {
    const NAME: &str = "outline";
    type Reply = CitedOutline;

    fn answer(self, call: &EngineCall) -> Result<CitedOutline> {
        // The view's paths are relative to the root, whichever folder the conversation is in.
        let root = call.search_root(None)?;
        let path = self.path.map(|path| root.join(path).to_string_lossy().into_owned());
        let found = hurried(call).outline(path.as_deref(), None)?;
        let paths = match &found.outline {
            Outline::Project(_) => Vec::new(),
            Outline::Folder(folder) => vec![&folder.path],
            Outline::File(file) => vec![&file.path],
            Outline::Pages(document) => vec![&document.path],
            Outline::Symbols { symbols } => symbols.iter().flat_map(|it| &it.shown).map(|it| &it.path).collect(),
        };
        Ok(CitedOutline { cited: files::cited(call, &root, paths), found })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetUsages {
    symbol: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageList {
    /// Without its container.
    name: String,
    /// Definitions and uses.
    total: usize,
    mentions: usize,
    /// What each usage's `meaning` stands for, as `Cart.total`.
    meanings: Vec<UsageMeaning>,
    /// Usages before mentions, as many as a page should hold.
    files: Vec<FileUsages>,
    cited: CitedFiles,
    left_out: usize,
    partial: bool,
}

#[derive(Serialize, JsonSchema)]
struct UsageMeaning {
    name: String,
    path: String,
}

impl Endpoint for GetUsages {
    const NAME: &str = "usages";
    type Reply = UsageList;

    fn answer(self, call: &EngineCall) -> Result<UsageList> {
        let found = hurried(call).usages(&self.symbol, None)?;
        let mut usages = found.usages;
        let (total, all) = (usages.in_code().count(), usages.all().count());
        let (mut uses_left, mut mentions_left) = (MAX_USAGES, MAX_USAGES.saturating_sub(total));
        usages.retain(|_, usage| {
            let left = if usage.kind == UsageKind::Text { &mut mentions_left } else { &mut uses_left };
            left.checked_sub(1).map(|rest| *left = rest).is_some()
        });
        let meanings = usages.meanings.into_iter();
        Ok(UsageList {
            name: usages.name,
            cited: files::cited(call, &found.root, usages.files.iter().map(|file| &file.path)),
            total,
            mentions: all - total,
            meanings: meanings.map(|it| UsageMeaning { name: it.symbol.qualified_name(), path: it.path }).collect(),
            files: usages.files,
            left_out: all.saturating_sub(MAX_USAGES),
            partial: found.partial,
        })
    }
}
