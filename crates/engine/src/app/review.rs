//! The `memory` field of `git_review`: what is known about the files that have changed.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use throughline_base::project::git;
use throughline_base::text::{clip, one_line};
use throughline_memory::anchor::{Checked, Status};
use throughline_memory::insight::model::{Insight, Kind, Scope};

use super::call::EngineCall;
use super::memory::Memory;

const MAX_INSIGHTS: usize = 20;
const MAX_FILES_EACH: usize = 5;
const MAX_OUTSIDE_TASK: usize = 100;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Known<'a> {
    lessons: Vec<Lesson<'a>>,
    stale: Vec<Stale>,
    /// The bound task's id. Without one, `outside_task` is null too.
    task: Option<String>,
    outside_task: Option<Vec<&'a str>>,
    /// How many entries the three lists leave out.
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

impl EngineCall<'_> {
    /// `overview` with the field added. `changed` is every changed path, also those that the overview leaves out.
    pub fn review_with_memory(&self, overview: &str, changed: &[String]) -> Result<String> {
        let mut overview: Value = serde_json::from_str(overview)?;
        // The paths of another repository mean nothing to this project's lessons and tasks.
        let is_own = self.checkout_in_view().ok() == self.workplace().ok();
        let changed: BTreeSet<&str> = changed.iter().map(String::as_str).filter(|_| is_own).collect();
        overview["memory"] = match self.memory().and_then(|memory| memory.known_about(&changed)) {
            Ok(known) => json!(known),
            Err(error) => json!({ "error": format!("{error:#}") }),
        };
        Ok(serde_json::to_string_pretty(&overview)?)
    }
}

impl Memory<'_> {
    fn known_about<'a>(&self, changed: &BTreeSet<&'a str>) -> Result<Known<'a>> {
        let (library, task, checker) = (self.insights.library()?, self.bound_task()?, self.checker());
        let mut by_trigger = self.gate()?.triggered_by(changed);
        let mut known = Known::default();
        for entry in library.served(task.as_ref().map(|task| task.id.as_str())).rev() {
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
                    let committed = || git::output(&self.root, &["cat-file", "blob", &format!("HEAD:{}", anchor.file)]);
                    changed.contains(anchor.file.as_str()) && checker.differs_from(anchor, committed().as_deref())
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

fn at_or_below<'a>(paths: &BTreeSet<&'a str>, place: &str) -> Vec<&'a str> {
    let from_there = paths.range::<str, _>((std::ops::Bound::Included(place), std::ops::Bound::Unbounded));
    let alike = from_there.take_while(|path| path.starts_with(place));
    alike.filter(|path| matches!(path.as_bytes().get(place.len()), None | Some(b'/'))).copied().collect()
}

/// Returns how many were cut.
fn cut<T>(list: &mut Vec<T>, most: usize) -> usize {
    list.drain(most.min(list.len())..).len()
}
