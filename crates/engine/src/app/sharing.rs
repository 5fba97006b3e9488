//! The user's act of putting an insight into the repository.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::message::phrase;
use throughline_base::project::git;
use throughline_memory::insight::library::{Library, StoredInsight};
use throughline_memory::insight::shared::Document;

use super::memory::Memory;

/// How an insight stands to its file in this checkout.
#[derive(Serialize, JsonSchema)]
pub struct Sharing {
    pub file: String,
    /// It has been changed here since, and the file has not.
    pub outdated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    pub file: String,
    /// So it would never reach anyone.
    pub is_ignored: bool,
}

#[derive(Debug)]
pub struct ReadOnly;

impl std::fmt::Display for ReadOnly {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(phrase("Nothing was shared: the sandbox is in read-only mode, and sharing writes a file."))
    }
}

impl Memory<'_> {
    /// No tool may lead here.
    pub fn share(&self, id: &str) -> Result<Written> {
        ensure!(!self.call.read_only, ReadOnly);
        let file = self
            .insights
            .publish(id, |document, existing| self.insights.folder.write(&self.root, document, existing))?;
        let is_ignored = git::output(&self.root, &["check-ignore", "--quiet", "--", &file]).is_some();
        Ok(Written { file, is_ignored })
    }

    pub fn sharing(&self, library: &Library, entry: &StoredInsight) -> Option<Sharing> {
        let file = library.file_of(entry)?;
        let differs = |own: Document| own.content != file.document.content || own.anchors != file.document.anchors;
        Some(Sharing {
            file: file.path.clone(),
            outdated: Document::of(&entry.insight, self.project).is_ok_and(differs),
        })
    }
}
