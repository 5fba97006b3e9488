//! Checks the anchors of a conversation's insights in its checkout.

use std::fs;
use std::time::{Duration, Instant};

use throughline_index::{Freshness, Index};
use throughline_memory::anchor::{Anchor, Checked, Checkout, Named, Searchable};
use throughline_memory::insight::model::{Content, Insight, Scope};

use super::memory::Memory;

/// How long the agent's loop may wait for the index, to learn where code has moved.
const UNASKED_WAIT: Duration = Duration::from_secs(3);
/// A file in the folder of an index that was not ready within that wait.
const TOO_SLOW: &str = "too-slow-for-hooks";

/// Checks any number of insights, and brings the index up to date once at most.
pub struct Checker<'a> {
    memory: &'a Memory<'a>,
    pub(super) checkout: Checkout<'a>,
}

impl Checker<'_> {
    pub fn check(&self, insight: &Insight) -> Checked {
        // The files of a global insight are those of the project where it was saved.
        let is_foreign = insight.scope == Scope::Global && insight.anchored_in != Some(self.memory.project);
        self.checkout.check(if is_foreign { &[] } else { &insight.anchors })
    }

    /// Where the line that `anchor` cites is now, unless it has changed.
    pub fn line_of(&self, anchor: &Anchor) -> Option<u32> {
        let found = self.checkout.check(std::slice::from_ref(anchor)).anchors.pop()?;
        found.line.filter(|_| !found.status.needs_review())
    }
}

impl Memory<'_> {
    pub fn checker(&self) -> Checker<'_> {
        let deadline = self.call.deadline();
        let open_index = move || self.refreshed(&*self.call.app.index(&self.root).ok()?, deadline);
        Checker { memory: self, checkout: self.checkout(Box::new(open_index)) }
    }

    /// For the agent's loop. A hook's indexing ends with its process, so one that starts from nothing is tried once.
    fn hurried_checker(&self) -> Checker<'_> {
        let (app, deadline) = (self.call.app, Instant::now() + UNASKED_WAIT);
        let open_index = move || {
            let index = app.index(&self.root).ok()?;
            let (mark, is_a_hook) = (index.folder().join(TOO_SLOW), app.config.index.one_shot);
            if is_a_hook && mark.exists() && index.snapshot().ok()?.files.is_empty() {
                return None;
            }
            let found = self.refreshed(&index, Some(deadline))?;
            if is_a_hook && !found.is_complete {
                // Without the mark, the next hook only waits again.
                let _ = fs::write(mark, "");
            }
            Some(found)
        };
        Checker { memory: self, checkout: self.checkout(Box::new(open_index)) }
    }

    fn refreshed(&self, index: &Index, deadline: Option<Instant>) -> Option<Searchable> {
        let is_complete = index.refresh(deadline, &self.call.cancel).ok()? == Freshness::Complete;
        Some(Searchable { snapshot: index.snapshot().ok()?, is_complete })
    }

    /// The code that the words of `content` name. The index is taken as it stands, so that no save waits for it.
    pub(super) fn code_named_in(&self, content: &Content) -> Named {
        let open_index = || {
            let snapshot = self.call.app.index(&self.root).ok()?.snapshot().ok()?;
            Some(Searchable { snapshot, is_complete: false })
        };
        let texts = content.details().map(|(_, text)| text).chain(content.steps.iter().map(String::as_str));
        let text = [content.title.as_str()].into_iter().chain(texts).collect::<Vec<_>>().join("\n");
        self.checkout(Box::new(open_index)).named_in(&text)
    }

    fn checkout<'c>(&'c self, open_index: Box<dyn Fn() -> Option<Searchable> + 'c>) -> Checkout<'c> {
        let app = self.call.app;
        Checkout {
            root: &self.root,
            outlines: &app.outlines,
            excluded: &app.policy.exclude,
            max_file_mb: app.config.index.size_limit(false),
            open_index,
            index: Default::default(),
        }
    }

    /// A line to follow injected text for each of its insights that is anchored.
    pub fn status_lines<'i>(&self, insights: impl IntoIterator<Item = &'i Insight>) -> String {
        let (checker, cite) = (self.hurried_checker(), self.call.citing(&self.root));
        let line = |insight: &Insight| {
            Some(format!("\nStatus of {}: {}.", insight.id, checker.check(insight).in_words(&cite)?))
        };
        insights.into_iter().filter_map(line).collect()
    }
}
