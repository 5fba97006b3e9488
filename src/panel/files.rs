//! The files that an answer of the Search view cites: how to name them, and whether they have changed since.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::project::paths;
use throughline_engine::app::call::EngineCall;
use throughline_index::record::Stamp;

use super::digest::digest;
use super::endpoint::Endpoint;

/// By the path from the root, which is how the rest of an answer names a file.
pub type CitedFiles = BTreeMap<String, CitedFile>;

#[derive(Serialize, JsonSchema)]
pub struct CitedFile {
    /// As it is found from the conversation's folder.
    path: String,
    absolute: String,
}

pub fn cited<'p>(call: &EngineCall, root: &Path, paths: impl IntoIterator<Item = &'p String>) -> CitedFiles {
    let cite = call.citing(root);
    let file = |path| CitedFile { path: cite(path), absolute: root.join(path).to_string_lossy().into_owned() };
    paths.into_iter().map(|path| (path.clone(), file(path))).collect()
}

/// Changes with any of `files`, which are relative to `root`.
pub fn stamp_of<'f>(root: &Path, files: impl IntoIterator<Item = &'f String>) -> String {
    let inside = files.into_iter().filter(|file| paths::stays_inside(file));
    digest(&Vec::from_iter(inside.map(|file| Stamp::at(&root.join(file)))))
}

/// The index learns of an edit only when it is next searched, so the view looks at the files that it shows.
#[derive(Deserialize, JsonSchema)]
pub struct GetStamp {
    files: Vec<String>,
}

impl Endpoint for GetStamp {
    const NAME: &str = "stamp";
    type Reply = String;

    fn answer(self, call: &EngineCall) -> Result<String> {
        Ok(stamp_of(&call.search_root(None)?, &self.files))
    }
}
