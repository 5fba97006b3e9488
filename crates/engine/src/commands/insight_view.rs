//! An insight as its owner sees it, whatever its state.

use serde_json::{Value, json};
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, ago, counted};
use throughline_base::text::{clip, one_line};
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
    pub fn of(memory: &'a Memory<'a>, library: Library) -> View<'a> {
        View { memory, library, checker: memory.checker() }
    }

    pub fn line(&self, entry: &StoredInsight) -> Message {
        let Insight { id, scope, archived_because, occurrences, outcomes, .. } = &*entry.insight;
        let content = &entry.stored().content;
        let mut marks = vec![message!("{scope} {kind}", scope, kind = content.kind)];
        marks.extend(match (entry.state(), archived_because) {
            (State::Active, _) => matches!(entry.trust, Trust::OnlyIn(_)).then(|| message!("only here until trusted")),
            (State::Archived, Some(reason)) => Some(message!("archived: {reason}", reason = Message::kept(reason))),
            (State::Draft, _) if *occurrences > 1 => Some(message!("draft, met {occurrences} times", occurrences)),
            (state, _) => Some(state.to_message()),
        });
        if !entry.insight.proposals.is_empty() || self.library.successor_of(entry).is_some() {
            marks.push(message!("a change waits"));
        }
        let status = self.checker.check(&entry.insight).status;
        marks.extend((status != Status::Unanchored).then(|| status.in_words()));
        marks.extend(outcomes.does_not_work().then(|| message!("its error comes back")));
        marks.extend(self.memory.sharing(&self.library, entry).map(|sharing| match sharing.outdated {
            true => message!("changed since it was shared"),
            false => message!("shared"),
        }));
        listed(id, Message::list(marks), &clip(&one_line(&content.title), 160))
    }

    pub fn details(&self, entry: &StoredInsight) -> Message {
        let mut lines = vec![self.without_history(entry)];
        for (at, earlier) in entry.insight.history.iter().enumerate().rev() {
            let time = format!("{:.0}", earlier.replaced_at);
            lines.push(message!("Version {version}, until {time}:", version = at + 1, time));
            lines.extend(content_lines(&earlier.content));
        }
        if entry.insight.content.trigger.is_some() {
            lines.extend(self.memory.call.app.config.caveat_on_triggers());
        }
        Message::lines(lines)
    }

    /// The approved text, and then whatever waits to replace it.
    pub fn without_history(&self, entry: &StoredInsight) -> Message {
        let insight = entry.stored();
        // Every anchor, since an approval is of their names too.
        let anchors = self.checker.check(insight).anchors;
        let mut facts = Vec::from_iter(
            anchors.iter().map(|anchor| message!("anchor: {anchor}", anchor = anchor.in_words(str::to_owned))),
        );
        facts.extend(self.library.file_of(entry).map(|file| message!("shared in {file}", file = file.path)));
        facts.push(message!(
            "from {source}, confidence {confidence}, {hits}, updated {when}",
            source = Message::kept(&insight.source),
            confidence = insight.confidence,
            hits = counted(insight.hit_count as usize, "hit"),
            when = ago(insight.updated_at),
        ));
        if insight.outcomes.shown > 0 {
            let (shown, again) = (counted(insight.outcomes.shown as usize, "conversation"), insight.outcomes.came_back);
            facts.push(message!("shown in {shown}; its error came back in {again}", shown, again));
        }
        let text = content_lines(&insight.content).chain(facts.into_iter().map(Message::indented));
        Message::lines([self.line(entry)].into_iter().chain(text).chain(self.waiting_lines(entry)))
    }

    fn waiting_lines(&self, entry: &StoredInsight) -> Vec<Message> {
        let (id, mut lines) = (&entry.insight.id, Vec::new());
        if let Some(proposal) = entry.stored().next_proposal(self.memory.project) {
            let what = if proposal.forgets { message!("a move to the trash") } else { message!("new text") };
            let by = match proposal.works_in {
                Some(project) if project == self.memory.project => {
                    message!("a model in this project, where it holds already")
                }
                Some(_) => message!("a model in another project"),
                None => message!("an import"),
            };
            lines.push(message!(
                "Waiting: {what} from {by}. `trust {id}` approves it, `revert {id}` turns it down.",
                what,
                by,
                id
            ));
            if !proposal.forgets {
                lines.extend(content_lines(&proposal.content));
            }
        }
        if let Some(file) = self.library.successor_of(entry) {
            lines.push(message!("Waiting: new text from its shared file. `trust {id}` approves it.", id));
            lines.extend(content_lines(&file.insight.content));
        }
        if let Some(in_use) = self.library.predecessor_of(entry) {
            lines.push(message!("It would replace {id}:", id = in_use.insight.id));
            lines.extend(content_lines(&in_use.insight.content));
        }
        lines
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

pub(super) fn listed(id: &str, marks: Message, title: &str) -> Message {
    message!("{id} [{marks}] {title}", id, marks, title)
}

fn content_lines(content: &Content) -> impl Iterator<Item = Message> {
    let field = |name: &str, text: &str| message!("{name}: {text}", name = Message::kept(name), text);
    let mut lines = vec![field("title", &content.title)];
    lines.extend(content.details().map(|(name, text)| field(name, text)));
    lines.extend(content.steps.iter().zip(1..).map(|(step, number)| Message::Verbatim(format!("{number}. {step}"))));
    for (name, list) in [("files", &content.files), ("symbols", &content.symbols), ("tags", &content.tags)] {
        if !list.is_empty() {
            lines.push(field(name, &list.join(", ")));
        }
    }
    lines.extend(content.trigger.iter().map(|trigger| field("trigger", &json!(trigger).to_string())));
    lines.into_iter().map(Message::indented)
}

/// How many lines of a list are put before a person at once.
pub(super) const PAGE: usize = 50;
