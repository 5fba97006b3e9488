//! The `memory` field of `git_review`: what is known about the files that have changed.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::{clip, one_line};
use throughline_memory::anchor::{Checked, Status};
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::model::{Insight, Kind, Scope};

use super::{Change, cut, is_zero};
use crate::app::memory::Memory;

const MAX_INSIGHTS: usize = 20;
const MAX_FILES_EACH: usize = 5;
const MAX_OUTSIDE_TASK: usize = 100;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Known<'a> {
    lessons: Vec<Lesson<'a>>,
    stale: Vec<Stale>,
    /// The bound task's id. Without one, there is no `outside_task` either.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outside_task: Option<Vec<&'a str>>,
    /// How many entries the three lists leave out.
    #[serde(skip_serializing_if = "is_zero")]
    omitted: usize,
}

#[derive(Serialize)]
struct Lesson<'a> {
    id: String,
    kind: Kind,
    title: String,
    text: String,
    status: Status,
    files: Vec<&'a str>,
}

#[derive(Serialize)]
struct Stale {
    id: String,
    title: String,
    status: Status,
    detail: Option<String>,
}

impl Memory<'_> {
    pub(super) fn known_about<'a>(&self, change: &Change<'a>) -> Result<Known<'a>> {
        let changed = &change.paths;
        let (task, checker) = (self.bound_task()?, self.checker());
        let mut by_trigger = self.gate()?.triggered_by(changed);
        let library = self.insights.some(|catalog| {
            let mut keys = catalog.filed_under(changed.iter().flat_map(|path| with_folders(path)).map(Cue::file));
            keys.extend(by_trigger.keys().flat_map(|id| catalog.with_id(id)));
            keys
        })?;
        let mut known = Known::default();
        let served = || library.served(task.as_ref().map(|task| task.id.as_str()));
        let anchored: BTreeSet<&str> =
            served().flat_map(|entry| &entry.insight.anchors).map(|anchor| &*anchor.file).collect();
        let earlier =
            self.earlier(change, &Vec::from_iter(changed.iter().copied().filter(|path| anchored.contains(path))));
        for entry in served().rev() {
            let Insight { id, content, anchors, scope, anchored_in, .. } = &*entry.insight;
            let mut files = by_trigger.remove(id).unwrap_or_default();
            if *scope != Scope::Global || *anchored_in == Some(self.project) {
                let named = content.files.iter().chain(anchors.iter().map(|anchor| &anchor.file));
                files.extend(named.flat_map(|path| at_or_below(changed, path)));
            }
            if files.is_empty() {
                continue;
            }
            let (checked, title) = (checker.check(&entry.insight), clip(&one_line(&content.title), 200).into_owned());
            let is_spoilt = |Checked { anchors: sightings, .. }: &Checked| {
                let mut stale = anchors.iter().zip(sightings).filter(|(_, sighting)| sighting.status.needs_review());
                stale.any(|(anchor, _)| {
                    let earlier = earlier.get(anchor.file.as_str()).map(Vec::as_slice);
                    changed.contains(anchor.file.as_str()) && checker.checkout.differs_from(anchor, earlier)
                })
            };
            let status = checked.status;
            if is_spoilt(&checked) {
                known.stale.push(Stale {
                    id: id.clone(),
                    title: title.clone(),
                    status,
                    detail: checked.in_words(str::to_owned),
                });
            }
            let text = clip(&content.detail_lines().collect::<Vec<_>>().join("; "), 300).into_owned();
            let files = files.into_iter().take(MAX_FILES_EACH).collect();
            known.lessons.push(Lesson { id: id.clone(), kind: content.kind, title, text, status, files });
        }
        known.omitted = cut(&mut known.lessons, MAX_INSIGHTS) + cut(&mut known.stale, MAX_INSIGHTS);
        if let Some(task) = task {
            let own: BTreeSet<&str> = task.paths().collect();
            let mut outside = changed.iter().copied().filter(|path| !own.contains(path)).collect();
            known.omitted += cut(&mut outside, MAX_OUTSIDE_TASK);
            (known.task, known.outside_task) = (Some(task.id.clone()), Some(outside));
        }
        Ok(known)
    }
}

fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

fn at_or_below<'a>(paths: &BTreeSet<&'a str>, place: &str) -> Vec<&'a str> {
    let from_there = paths.range::<str, _>((std::ops::Bound::Included(place), std::ops::Bound::Unbounded));
    let alike = from_there.take_while(|path| path.starts_with(place));
    alike.filter(|path| matches!(path.as_bytes().get(place.len()), None | Some(b'/'))).copied().collect()
}
