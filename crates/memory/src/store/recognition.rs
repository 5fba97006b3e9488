//! Decides which known project a checkout is, when it is not exactly where and what it was.

use std::path::Path;

use throughline_base::project::fingerprint::{Fingerprint, folder_mark};
use throughline_base::project::{git, git_files};

use super::project_id::ProjectId;

/// `places` are newest first, and `here` is complete with what git knows about `root`.
pub fn recognise<'a>(here: &Fingerprint, root: &Path, places: &'a [Place]) -> Option<&'a Place> {
    let find = |test: &dyn Fn(&Fingerprint) -> bool| places.iter().find(|place| test(&place.fingerprint));
    let same_folder = |known: &Fingerprint| both(known.folder_mark.as_deref(), here.folder_mark.as_deref());
    let moved = |known: &Fingerprint| {
        (both(known.mark(), here.mark()) || (known.first_commit().is_none() && same_folder(known)))
            && (known.path == here.path || !is_still_there(known))
    };
    let remade_in_place = |known: &Fingerprint| {
        known.path == here.path
            && match (&known.repository, &here.repository) {
                (None, None) => true,
                (None, Some(_)) => here.folder_mark.is_none(),
                (Some(_), None) => same_folder(known),
                (Some(_), Some(_)) if known.first_commit().is_none() => here.mark().is_none(),
                (Some(_), Some(_)) => same_history(here, root, known) || (same_remote(here, known) && is_shallow(root)),
            }
    };
    // A move to another disk keeps no mark. Two projects begun from one template share a first commit,
    // so the name or the remote has to agree too.
    let copied_away = |known: &Fingerprint| {
        both(known.first_commit(), here.first_commit())
            && known.path.file_name() == here.path.file_name()
            && (known.remote().is_none() || here.remote().is_none() || same_remote(here, known))
            && !known.path.exists()
    };
    find(&moved)
        .or_else(|| find(&remade_in_place))
        .or_else(|| clone_of(here, root, places))
        .or_else(|| find(&copied_away))
        .or_else(|| {
            // `git init` above a project that had only a manifest.
            let inside = |known: &Fingerprint| {
                known.repository.is_none() && known.path.starts_with(&here.path) && is_still_there(known)
            };
            let mut candidates = places.iter().filter(|place| here.repository.is_some() && inside(&place.fingerprint));
            candidates.next().filter(|_| candidates.next().is_none())
        })
}

/// A known place that `here` was cloned from, or that was cloned from the same remote.
pub fn clone_of<'a>(here: &Fingerprint, root: &Path, places: &'a [Place]) -> Option<&'a Place> {
    places.iter().find(|place| {
        let known = &place.fingerprint;
        let is_related = same_remote(here, known) || here.remote().map(Path::new) == Some(&known.path);
        match known.first_commit() {
            Some(_) => is_related && same_history(here, root, known),
            // It was recorded while git could not tell its history, so the remote is all there is to go by.
            None => is_related && known.repository.is_some() && (same_remote(here, known) || is_still_there(known)),
        }
    })
}

fn same_remote(here: &Fingerprint, known: &Fingerprint) -> bool {
    both(known.remote(), here.remote())
}

fn same_history(here: &Fingerprint, root: &Path, known: &Fingerprint) -> bool {
    let Some(commit) = known.first_commit() else { return false };
    match here.first_commit() {
        Some(own) if own == commit => true,
        // One of the two may be a shallow clone, whose history starts later.
        Some(_) => git::output(root, &["cat-file", "-e", &format!("{commit}^{{commit}}")]).is_some(),
        None => git::common_dir(root).is_some_and(|dir| git_files::has_object(&dir, commit)),
    }
}

fn both(a: Option<&str>, b: Option<&str>) -> bool {
    a.is_some() && a == b
}

pub fn is_still_there(known: &Fingerprint) -> bool {
    known.path.exists() && folder_mark(&known.path) == known.folder_mark
}

fn is_shallow(root: &Path) -> bool {
    git::common_dir(root).is_some_and(|dir| dir.join("shallow").exists())
}

#[derive(Clone)]
pub struct Place {
    pub(super) key: i64,
    pub(super) project: ProjectId,
    pub fingerprint: Fingerprint,
}
