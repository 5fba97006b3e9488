//! Anchors a conversation's insights in its checkout, and checks them there.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::memory::Memory;
use throughline_index::Freshness;
use throughline_memory::anchor::{Anchor, Anchoring, Checked, Checkout, Searchable};
use throughline_memory::insight::model::{Insight, Scope};

/// How long the agent's loop may wait for the index, to learn where code has moved.
const UNASKED_WAIT: Duration = Duration::from_secs(3);

/// Checks any number of insights, and brings the index up to date once at most.
pub struct Checker<'a> {
    memory: &'a Memory<'a>,
    checkout: Checkout<'a>,
}

impl Checker<'_> {
    pub fn check(&self, insight: &Insight) -> Checked {
        // The files of a global insight are those of the project where it was saved.
        let is_foreign = insight.scope == Scope::Global && insight.anchored_in != Some(self.memory.project);
        self.checkout.check(if is_foreign { &[] } else { &insight.anchors })
    }

    pub fn differs_from(&self, anchor: &Anchor, earlier: Option<&str>) -> bool {
        self.checkout.differs_from(anchor, earlier)
    }
}

impl Memory<'_> {
    pub fn checker(&self) -> Checker<'_> {
        self.checker_until(self.call.deadline())
    }

    fn checker_until(&self, deadline: Option<Instant>) -> Checker<'_> {
        let (call, app) = (self.call, self.call.app);
        let open_index = move || {
            let index = app.index(&self.root).ok()?;
            let is_complete = index.refresh(deadline, &call.cancel).ok()? == Freshness::Complete;
            Some(Searchable { snapshot: index.snapshot().ok()?, is_complete })
        };
        let checkout = Checkout {
            root: &self.root,
            outlines: &app.outlines,
            excluded: &app.policy.exclude,
            max_file_mb: app.config.index.size_limit(false),
            open_index: Box::new(open_index),
            index: Default::default(),
        };
        Checker { memory: self, checkout }
    }

    /// A line to follow injected text for each of its insights that is anchored.
    pub fn status_lines<'i>(&self, insights: impl IntoIterator<Item = &'i Insight>) -> String {
        let (checker, cite) = (self.checker_until(Some(Instant::now() + UNASKED_WAIT)), self.call.citing(&self.root));
        let line = |insight: &Insight| {
            Some(format!("\nStatus of {}: {}.", insight.id, checker.check(insight).in_words(&cite)?))
        };
        insights.into_iter().filter_map(line).collect()
    }

    /// Makes a draft active, and vouches for an insight against the code as it is now.
    pub fn confirm(&self, id: &str) -> Result<(Insight, Vec<String>)> {
        let insight = self.insights.confirm(id)?;
        self.anchor(&insight).map(|notes| (insight, notes))
    }

    /// Anchors `insight` afresh, following the files that have moved. Says what could not be anchored.
    pub(super) fn anchor(&self, insight: &Insight) -> Result<Vec<String>> {
        let content = &insight.content;
        if content.files.is_empty() && content.symbols.is_empty() && insight.anchors.is_empty() {
            return Ok(Vec::new());
        }
        let checker = self.checker();
        let before = checker.check(insight);
        let mut files: Vec<String> = Vec::new();
        for file in content.files.iter().flat_map(|file| before.whereabouts(file)) {
            files.extend((!files.iter().any(|known| known == file)).then(|| file.to_owned()));
        }
        let Anchoring { anchors, notes } = checker.checkout.anchor(&files, &content.symbols);
        let is_elsewhere = insight.scope == Scope::Global && anchors.is_empty() && before.anchors.is_empty();
        if !is_elsewhere && (anchors != insight.anchors || insight.anchored_in != Some(self.project)) {
            self.insights.set_anchors(insight, &anchors, &files)?;
        }
        Ok(notes)
    }
}
