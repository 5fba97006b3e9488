//! The sizes of what one conversation sends to its model. It is made from the conversation's log alone, and keeps
//! one small record, with no text, for each message that is still in the context.

use std::collections::VecDeque;
use std::num::NonZero;
use std::path::PathBuf;

use lru::LruCache;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use throughline_base::MARK;
use throughline_base::text::{clip, one_line, secrets};
use xxhash_rust::xxh3::xxh3_64;

use super::entry::{LogEntry, Message, Role, ToolSchema, Usage};
use super::repeat_reads::{self, Seen};
use super::settings::Settings;
use super::tally::{Effect, Effects, Sizes, Source};
use super::toolset;

const MAX_STEPS: usize = 500;
const MAX_OPEN_CALLS: NonZero<usize> = NonZero::new(256).unwrap();
pub const MAX_LARGEST: usize = 5;
/// Under pressure, the host cuts every result longer than this.
const HOST_PRUNES_OVER: i64 = 8192;

pub struct Ledger {
    cwd: PathBuf,
    pub entries: usize,
    pub turns: usize,
    pub steps: usize,
    pub tool_calls: usize,
    /// The next request, as far as it is known.
    pub sizes: Sizes,
    /// Those that the model sees.
    pub tools: Vec<ToolSchema>,
    pub hidden: Vec<ToolSchema>,
    pub skill_count: usize,
    /// The part of `sizes.skills` that is in the system prompt.
    pub system_skills: usize,
    pub history: VecDeque<Step>,
    pub sent_chars: usize,
    pub usage: Option<Usage>,
    pub largest_results: Vec<LargeResult>,
    pub effects: Effects,
    /// Results that an earlier release shortened, without saying by how much.
    pub unmeasured: usize,
    /// Every tool of the latest header, and whether it is ours.
    declared: Vec<(ToolSchema, bool)>,
    defers: bool,
    /// The system prompt, on hosts that keep it apart from the messages.
    header: Option<Held>,
    context: Vec<Held>,
    calls: LruCache<String, OpenCall>,
    /// Whether every call of the step before last, and of the last, was a `read`; `None` without calls.
    only_reads: [Option<bool>; 2],
}

/// A message in the context.
struct Held {
    seq: u64,
    source: Source,
    chars: usize,
    skills: usize,
    guidance: usize,
    in_system: bool,
    adds_tools: Vec<String>,
    effect: Option<(Effect, i64)>,
    /// For a read, its call's subject and what it shows of that.
    read: Option<(u64, Vec<(u32, u64)>)>,
}

#[derive(Default)]
pub struct OpenCall {
    pub tool: String,
    pub arguments: Value,
    /// A digest of the tool and the file that it was asked about.
    subject: u64,
}

/// What an effect does to the size of one result, in characters, if that is known.
pub type ResultEffect = (Effect, Option<i64>);

impl Ledger {
    pub fn new(cwd: PathBuf) -> Ledger {
        Ledger {
            cwd,
            entries: 0,
            turns: 0,
            steps: 0,
            tool_calls: 0,
            sizes: Sizes::default(),
            tools: Vec::new(),
            hidden: Vec::new(),
            skill_count: 0,
            system_skills: 0,
            history: VecDeque::new(),
            sent_chars: 0,
            usage: None,
            largest_results: Vec::new(),
            effects: Effects::default(),
            unmeasured: 0,
            declared: Vec::new(),
            defers: false,
            header: None,
            context: Vec::new(),
            calls: LruCache::sparse(MAX_OPEN_CALLS),
            only_reads: [None; 2],
        }
    }

    pub fn record(&mut self, entry: LogEntry, effect: Option<ResultEffect>, settings: &Settings, own_texts: &[&str]) {
        self.entries += 1;
        match entry {
            LogEntry::Turn => (self.turns, self.only_reads) = (self.turns + 1, [None; 2]),
            LogEntry::Step => self.steps += 1,
            LogEntry::Header { system, tools, defers } => self.set_header(&system, tools, defers, own_texts),
            LogEntry::Moved { cwd } => self.cwd = cwd,
            LogEntry::Hidden { tools } => self.hidden = tools,
            LogEntry::Call { id, name, arguments } => self.open_call(id, name, &arguments),
            LogEntry::Message(message) => self.add(message, effect, settings, own_texts),
        }
        self.effects.of(Effect::OwnCost).per_step = self.sizes.ours() as i64;
    }

    pub fn call(&self, id: &str) -> Option<&OpenCall> {
        self.calls.peek(id)
    }

    /// What earlier calls that are still whole in the context have shown of the file that this call is about.
    pub fn seen_by(&self, call: &OpenCall) -> Seen {
        let reads = self.context.iter().filter_map(|held| held.read.as_ref());
        reads.filter(|(subject, _)| *subject == call.subject).flat_map(|(_, shown)| shown.iter().copied()).collect()
    }

    fn set_header(&mut self, system: &str, tools: Vec<ToolSchema>, defers: bool, own_texts: &[&str]) {
        (self.declared, self.defers) = (Vec::new(), defers);
        for mut tool in tools {
            let description = std::mem::take(&mut tool.description);
            // The adapter may add a sentence to one of ours.
            self.declared.push((tool, own_texts.iter().any(|own| description.starts_with(own))));
        }
        self.count_tools();
        if let Some(old) = self.header.take() {
            self.release(&old);
        }
        self.header = Some(self.hold(0, Role::System, "", system, own_texts));
    }

    fn count_tools(&mut self) {
        (self.sizes.tools, self.sizes.own_tools, self.tools) = (0, 0, Vec::new());
        let added: Vec<&String> = self.context.iter().flat_map(|held| &held.adds_tools).collect();
        for (tool, is_ours) in &self.declared {
            if !(self.defers && tool.deferred) || added.contains(&&tool.name) {
                *if *is_ours { &mut self.sizes.own_tools } else { &mut self.sizes.tools } += tool.size();
                self.tools.push(tool.clone());
            }
        }
    }

    fn open_call(&mut self, id: String, tool: String, arguments: &str) {
        self.tool_calls += 1;
        self.only_reads[1] = Some(tool == "read" && self.only_reads[1] != Some(false));
        let parsed: Value = serde_json::from_str(arguments).unwrap_or_default();
        let file =
            first_of(&parsed, "file_path path").map(|path| self.cwd.join(path).components().collect::<PathBuf>());
        let subject = format!("{tool} {}", file.map_or(arguments.into(), |file| format!("{file:?}")));
        self.calls.put(id, OpenCall { subject: xxh3_64(subject.as_bytes()), tool, arguments: parsed });
    }

    fn add(&mut self, message: Message, effect: Option<ResultEffect>, settings: &Settings, own_texts: &[&str]) {
        let place = match message.replaces {
            Some((first, last)) => self.remove(first, last),
            None => self.context.len(),
        };
        if message.role == Role::Assistant && message.replaces.is_none() {
            self.count_request(message.usage, settings);
        }
        let mut held = self.hold(message.seq, message.role, &message.source, &message.text, own_texts);
        match (message.role, message.replaces) {
            (Role::Tool, None) => self.close_call(&message, effect, settings, &mut held),
            (Role::Tool, Some(_)) => self.discount_pruning(held.chars as i64),
            _ => {}
        }
        let changes_tools = !message.adds_tools.is_empty() || message.replaces.is_some();
        self.context.insert(place, Held { adds_tools: message.adds_tools, ..held });
        if changes_tools {
            self.count_tools();
        }
    }

    fn hold(&mut self, seq: u64, role: Role, author: &str, text: &str, own_texts: &[&str]) -> Held {
        let is_ours = author.starts_with("plugin:throughline");
        let is_hold = text.strip_prefix("Error: ").is_some_and(|reason| reason.starts_with(MARK));
        let source: Source = match role {
            Role::System => |sizes| &mut sizes.system,
            Role::Assistant => |sizes| &mut sizes.assistant,
            Role::Tool if is_hold => |sizes| &mut sizes.injections,
            Role::Tool => |sizes| &mut sizes.results,
            Role::User if author == "user" => |sizes| &mut sizes.user,
            Role::User if is_ours => |sizes| &mut sizes.injections,
            Role::User => |sizes| &mut sizes.host,
        };
        let in_system = role == Role::System;
        let catalogue = (in_system || author == "skill-catalog").then(|| skill_catalogue(text)).flatten();
        if let Some(catalogue) = catalogue {
            self.skill_count = catalogue.lines().filter(|line| line.starts_with("- ")).count();
        }
        let skills = catalogue.map_or(0, |catalogue| catalogue.chars().count());
        let guidance =
            own_texts.iter().filter(|own| in_system && text.contains(**own)).map(|own| own.chars().count()).sum();
        let chars = text.chars().count().saturating_sub(skills + guidance);
        self.sizes.guidance += guidance;
        *source(&mut self.sizes) += chars;
        self.sizes.skills += skills;
        self.system_skills += if in_system { skills } else { 0 };
        Held { seq, source, chars, skills, guidance, in_system, adds_tools: Vec::new(), effect: None, read: None }
    }

    fn release(&mut self, held: &Held) {
        *(held.source)(&mut self.sizes) -= held.chars;
        self.sizes.skills -= held.skills;
        self.sizes.guidance -= held.guidance;
        self.system_skills -= if held.in_system { held.skills } else { 0 };
        if let Some((effect, chars)) = held.effect {
            self.effects.of(effect).per_step -= chars;
        }
    }

    /// Takes a stretch out of the context, and returns where it was. A summary's `seq` is later than those after it.
    fn remove(&mut self, first: u64, last: u64) -> usize {
        let place_of = |seq| self.context.iter().position(|held| held.seq == seq);
        let Some((start, end)) = place_of(first).zip(place_of(last)).filter(|(start, end)| start <= end) else {
            // What went is unknown, so nothing may be pointed to any more.
            self.context.iter_mut().for_each(|held| held.read = None);
            return self.context.len();
        };
        for held in self.context.drain(start..=end).collect::<Vec<_>>() {
            self.release(&held);
        }
        start
    }

    fn close_call(&mut self, result: &Message, effect: Option<ResultEffect>, settings: &Settings, held: &mut Held) {
        let call = result.call_id.as_ref().and_then(|id| self.calls.pop(id)).unwrap_or_default();
        if settings.dedup.tools.contains(&call.tool) {
            held.read = Some((call.subject, repeat_reads::shown_by(&result.text)));
        }
        match effect {
            Some((effect, Some(chars))) => {
                held.effect = Some((effect, chars));
                let amount = self.effects.of(effect);
                (amount.hits, amount.per_step) = (amount.hits + 1, amount.per_step + chars);
            }
            Some((_, None)) => self.unmeasured += 1,
            None => {}
        }
        let place = self.largest_results.partition_point(|larger| larger.chars >= held.chars);
        let label = first_of(&call.arguments, "command pattern file_path path url query").unwrap_or_default();
        let label = clip(&one_line(&secrets::mask(&clip(label, 4000))), 80).into_owned();
        let large = LargeResult { tool: clip(&call.tool, 80).into_owned(), label, step: self.steps, chars: held.chars };
        self.largest_results.insert(place, large);
        self.largest_results.truncate(MAX_LARGEST);
    }

    /// The host is cutting long results to `pruned` characters, and would have done so to those that we replaced.
    fn discount_pruning(&mut self, pruned: i64) {
        for held in &mut self.context {
            if let Some((effect @ (Effect::Pointer | Effect::Shrunk), saving)) = &mut held.effect
                && held.chars as i64 + *saving > HOST_PRUNES_OVER.max(pruned)
            {
                let left = pruned - held.chars as i64;
                self.effects.of(*effect).per_step += left - *saving;
                *saving = left;
            }
        }
    }

    /// The model has answered the request that `sizes` describes.
    fn count_request(&mut self, usage: Option<Usage>, settings: &Settings) {
        // A step that only went on reading could have been saved by reading it all at once.
        if self.only_reads == [Some(true); 2] {
            let batching = self.effects.of(Effect::CouldBatch);
            batching.hits += 1;
            batching.total += self.history.back().map_or(0, |step| step.chars as i64);
        }
        self.only_reads = [self.only_reads[1], None];

        let could_hide = toolset::to_hide(&settings.toolset, &self.cwd, &self.tools);
        // After a restart the ledger is told of today's hidden tools first, and an earlier request may have had them.
        let hidden = self.hidden.iter().filter(|hidden| self.tools.iter().all(|sent| sent.name != hidden.name));
        let hidden = hidden.filter(|hidden| !(self.defers && hidden.deferred));
        for (effect, tools) in [(Effect::Hidden, hidden.collect()), (Effect::CouldHide, could_hide)] {
            let amount = self.effects.of(effect);
            (amount.hits, amount.per_step) = (tools.len(), tools.iter().map(|tool| tool.size() as i64).sum());
        }
        self.effects.count_request();

        let chars = self.sizes.total();
        self.sent_chars += chars;
        if let Some(usage) = &usage {
            self.usage.get_or_insert_default().add(usage);
        }
        if self.history.len() == MAX_STEPS {
            self.history.pop_front();
        }
        self.history.push_back(Step { step: self.steps, turn: self.turns, chars, sizes: self.sizes, usage });
    }
}

/// The first of the arguments with these names that is text.
pub fn first_of<'a>(arguments: &'a Value, names: &str) -> Option<&'a str> {
    names.split(' ').find_map(|name| arguments.get(name)?.as_str())
}

fn skill_catalogue(text: &str) -> Option<&str> {
    const END: &str = "</available_skills>";
    let rest = &text[text.find("<available_skills>")?..];
    Some(&rest[..rest.find(END)? + END.len()])
}

/// One request to the model.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "BudgetStep")]
pub struct Step {
    /// Counted from 1 over the whole conversation.
    pub step: usize,
    pub turn: usize,
    /// The sum of `sizes`.
    pub chars: usize,
    pub sizes: Sizes,
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LargeResult {
    pub tool: String,
    /// The command, path or pattern, with secrets masked.
    pub label: String,
    pub step: usize,
    pub chars: usize,
}
