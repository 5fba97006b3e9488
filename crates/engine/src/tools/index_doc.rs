use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_base::project::{paths, root};
use throughline_base::text::count;
use throughline_index::format::Format;
use throughline_index::search::hit::heading_of;
use throughline_memory::store::{Worth, checkouts};

use super::arguments::given;
use super::query_memory::citation;
use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
pub struct IndexDoc {
    file_path: String,
    root: Option<String>,
}

impl Tool for IndexDoc {
    const NAME: &str = "index_doc";
    const DESCRIPTION: &str = "Add a git-ignored or outside document (pdf, docx, md, txt) to the search.";
    const TIER: Tier = Tier::Housekeeping;

    fn run(self, call: &EngineCall) -> Result<String> {
        let (root, file) = self.locate(call)?;
        let path = paths::relative(&root, &file).unwrap_or_else(|| file.to_string_lossy().into_owned());
        match Format::of(&path.replace('\\', "/")) {
            Ok(format) => {
                ensure!(format.is_document(), "{path} is not a document. Source files are indexed with their project.")
            }
            Err(skip) => bail!("{path} is never indexed: {skip}."),
        }
        let index = call.app.index(&root)?;
        let known_hash = index.snapshot().ok().and_then(|snapshot| snapshot.file(&path).map(|record| record.hash));
        let refreshed = || {
            let index = call.app.index(&root)?;
            index.suspect(&path);
            index.insist();
            index.refresh(None, &call.cancel).and_then(|_| index.snapshot())
        };
        let mut snapshot = refreshed()?;
        if snapshot.file(&path).is_none() {
            let add = |wishes: &mut checkouts::Wishes| wishes.documents.push(path.clone());
            call.app.store.write(Worth::Precious, |connection| checkouts::change_wishes(connection, &root, add))?;
            snapshot = refreshed()?;
        }
        let record = snapshot.file(&path).with_context(|| format!("{path} could not be added to the index."))?;
        if let Some(skip) = &record.skipped {
            bail!("{path} cannot be indexed: {skip}.");
        }
        let (cited, chunks) = (call.citing(&root)(&path), count(record.chunks as usize, "chunk"));
        let elsewhere = call.search_root(None).ok().is_none_or(|own| own != root);
        let mut lines = vec![match known_hash == Some(record.hash) {
            true => format!("Skipped {cited}: unchanged, {chunks}."),
            false => format!("Indexed {cited}: {chunks}."),
        }];
        lines.extend(elsewhere.then(|| format!("Search it with root {}.", root.display())));
        lines.extend(record.cut.iter().map(|cut| format!("Cut: {cut}.")));
        for doc in snapshot.chunks_of(&path).filter(|_| known_hash != Some(record.hash)) {
            let chunk = snapshot.chunk(doc)?;
            lines.push(format!(
                "{} @ {}",
                heading_of(record, &chunk),
                citation(&cited, chunk.line, chunk.line, chunk.page)
            ));
        }
        Ok(lines.join("\n"))
    }
}

impl IndexDoc {
    /// The root whose index takes the file, and the file's real path.
    fn locate(&self, call: &EngineCall) -> Result<(PathBuf, PathBuf)> {
        let (policy, own) = (&call.app.policy, call.search_root(given(&self.root)));
        let mut typed = call.path(&self.file_path)?;
        if let (false, Ok(root)) = (typed.exists(), &own) {
            typed = paths::absolute(&self.file_path, root)?;
        }
        let file =
            paths::real(&typed).with_context(|| format!("{} does not exist or cannot be opened", typed.display()))?;
        ensure!(file.is_file(), "{} is not a regular file.", typed.display());
        policy.check_not_excluded(&file)?;
        if let Ok(own) = &own {
            let looks_inside = typed.ancestors().skip(1).any(|folder| paths::resolved(folder).starts_with(own));
            ensure!(
                file.starts_with(own) || !looks_inside,
                "{} is a symlink that leads out of the project.",
                typed.display()
            );
        }
        let folder = file.parent().unwrap_or(Path::new(""));
        let stays = given(&self.root).is_some()
            || own.as_ref().is_ok_and(|own| file.starts_with(own) || root::marked_root(folder, policy).is_none());
        Ok((if stays { own? } else { root::checkout_of(folder, policy)? }, file))
    }
}
