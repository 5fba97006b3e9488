//! Who defines and uses a name in the checkout in view.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use throughline_base::message;
use throughline_base::project::paths;
use throughline_index::usages::{MAX_ALIASES, Name, Usages, is_under};

use super::call::EngineCall;
use super::status::caveats_in_words;

pub struct FoundUsages {
    pub usages: Usages,
    /// The class or module that the name was given with.
    pub container: Option<String>,
    /// What the paths are relative to.
    pub root: PathBuf,
    /// How many usages lie outside the path that was asked for.
    pub elsewhere: usize,
    pub partial: bool,
    /// What was skipped or unchecked.
    pub notes: Vec<String>,
}

impl EngineCall<'_> {
    /// `symbol` is a name or `Container.name`; `path` a file or folder to keep to.
    pub fn usages(&self, symbol: &str, path: Option<&str>) -> Result<FoundUsages> {
        let (name, root) = (Name::parse(symbol)?, self.search_root(None)?);
        let under = path.map(|path| self.path_in(&root, paths::without_lines(path.trim()))).transpose()?;
        if let (Some(typed), Some(under)) = (path, &under) {
            ensure!(root.join(under).exists(), message!("{typed} does not exist.", typed));
        }
        let index = self.app.index(&root)?;
        let found = index.usages(&name, self.deadline(), &self.cancel)?;
        let mut usages = found.answer;
        let everywhere = usages.in_code().count();
        usages.retain(|path, _| under.as_ref().is_none_or(|under| is_under(path, under)));
        let mut notes = caveats_in_words(&found.caveats, &index, &*index.snapshot()?);
        if usages.has_more_aliases {
            let note = message!(
                "It is imported under over {most} other names, and the rest were not followed.",
                most = MAX_ALIASES
            );
            notes.push(note.to_string());
        }
        Ok(FoundUsages {
            elsewhere: everywhere - usages.in_code().count(),
            usages,
            container: name.container,
            partial: found.caveats.is_partial(),
            notes,
            root,
        })
    }

    /// `typed` relative to `root`. It is read from the conversation's folder, or if nothing is there from the root.
    pub(super) fn path_in(&self, root: &Path, typed: &str) -> Result<String> {
        let typed = typed.replace('\\', "/");
        let mut path = self.path(&typed)?;
        if !path.exists() {
            path = paths::absolute(&typed, root)?;
        }
        paths::relative(root, &paths::resolved(&path))
            .with_context(|| message!("{typed} is outside the project, {root}.", typed, root))
    }
}
