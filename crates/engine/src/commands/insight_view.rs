//! An insight as its owner sees it, whatever its state.

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::text::{ago, clip, count, one_line};
use throughline_memory::anchor::Status;
use throughline_memory::insight::library::{Library, State, StoredInsight};
use throughline_memory::insight::model::{Content, Insight};
use throughline_memory::insight::rows::Trust;

use crate::app::anchoring::Checker;
use crate::app::memory::Memory;

pub struct View<'a> {
    memory: &'a Memory<'a>,
    pub library: Library,
    pub checker: Checker<'a>,
}

impl<'a> View<'a> {
    pub fn of(memory: &'a Memory<'a>) -> Result<View<'a>> {
        Ok(View::onto(memory, memory.insights.library()?))
    }

    pub fn onto(memory: &'a Memory<'a>, library: Library) -> View<'a> {
        View { memory, library, checker: memory.checker() }
    }

    pub fn line(&self, entry: &StoredInsight) -> String {
        let Insight { id, scope, archived_because, occurrences, outcomes, .. } = &*entry.insight;
        let content = &entry.stored().content;
        let mut marks = vec![format!("{scope} {}", content.kind)];
        marks.extend(match (entry.state(), archived_because) {
            (State::Active, _) => matches!(entry.trust, Trust::OnlyIn(_)).then(|| "only here until trusted".into()),
            (State::Archived, Some(reason)) => Some(format!("archived: {reason}")),
            (State::Draft, _) if *occurrences > 1 => Some(format!("draft, met {occurrences} times")),
            (state, _) => Some(state.to_string()),
        });
        if !entry.insight.proposals.is_empty() || self.library.successor_of(entry).is_some() {
            marks.push("a change waits".into());
        }
        let status = self.checker.check(&entry.insight).status;
        marks.extend((status != Status::Unanchored).then(|| status.to_string()));
        marks.extend(outcomes.does_not_work().then(|| "its error comes back".into()));
        let sharing = self.memory.sharing(&self.library, entry);
        marks.extend(
            sharing.map(|sharing| if sharing.outdated { "changed since it was shared" } else { "shared" }.into()),
        );
        format!("{id} [{}] {}", marks.join(", "), clip(&one_line(&content.title), 160))
    }

    pub fn details(&self, entry: &StoredInsight) -> String {
        let mut lines = vec![self.without_history(entry)];
        for (at, earlier) in entry.insight.history.iter().enumerate().rev() {
            lines.push(format!("Version {}, until {:.0}:", at + 1, earlier.replaced_at));
            lines.extend(content_lines(&earlier.content));
        }
        lines.join("\n")
    }

    /// The approved text, and then whatever waits to replace it.
    pub fn without_history(&self, entry: &StoredInsight) -> String {
        let insight = entry.stored();
        let mut lines = vec![self.line(entry)];
        lines.extend(content_lines(&insight.content));
        let checked = self.checker.check(insight);
        // Every anchor, since an approval is of their names too.
        let each = checked.anchors.iter().map(|anchor| format!("  anchor: {}", anchor.in_words(str::to_owned)));
        lines.extend(each.chain(self.library.file_of(entry).map(|file| format!("  shared in {}", file.path))));
        let (hits, updated) = (count(insight.hit_count as usize, "hit"), ago(insight.updated_at));
        lines.push(format!("  from {}, confidence {}, {hits}, updated {updated}", insight.source, insight.confidence));
        if insight.outcomes.shown > 0 {
            let shown = count(insight.outcomes.shown as usize, "conversation");
            lines.push(format!("  shown in {shown}; its error came back in {}", insight.outcomes.came_back));
        }
        let id = &entry.insight.id;
        if let Some(proposal) = insight.next_proposal(self.memory.project) {
            let what = if proposal.forgets { "a move to the trash" } else { "new text" };
            let by = match proposal.works_in {
                Some(project) if project == self.memory.project => "a model in this project, where it holds already",
                Some(_) => "a model in another project",
                None => "an import",
            };
            lines.push(format!("Waiting: {what} from {by}. `trust {id}` approves it, `revert {id}` turns it down."));
            if !proposal.forgets {
                lines.extend(content_lines(&proposal.content));
            }
        }
        if let Some(file) = self.library.successor_of(entry) {
            lines.push(format!("Waiting: new text from its shared file. `trust {id}` approves it."));
            lines.extend(content_lines(&file.insight.content));
        }
        if let Some(in_use) = self.library.predecessor_of(entry) {
            lines.push(format!("It would replace {}:", in_use.insight.id));
            lines.extend(content_lines(&in_use.insight.content));
        }
        lines.join("\n")
    }

    pub fn json(&self, entry: &StoredInsight) -> Value {
        let (mut item, checked) = (json!(entry.stored()), self.checker.check(&entry.insight));
        item["id"] = json!(entry.insight.id);
        item["status"] = if entry.state() == State::Active { json!(checked.status) } else { json!(entry.state()) };
        item["anchors"] = json!(checked.anchors);
        item["trusted"] = json!(entry.trusted);
        item["shared"] = json!(self.memory.sharing(&self.library, entry));
        item
    }
}

fn content_lines(content: &Content) -> impl Iterator<Item = String> {
    let lists = [("files", &content.files), ("symbols", &content.symbols), ("tags", &content.tags)];
    let lists = lists
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(name, list)| format!("{name}: {}", list.join(", ")));
    let trigger = content.trigger.iter().map(|trigger| format!("trigger: {}", json!(trigger)));
    let title = [format!("title: {}", content.title)].into_iter();
    title.chain(content.detail_lines()).chain(lists).chain(trigger).map(|line| format!("  {line}"))
}

/// How many lines of a list are put before a person at once.
pub(super) const PAGE: usize = 50;
