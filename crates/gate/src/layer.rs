//! A set of insights or rules, indexed so that a step costs a few lookups.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use throughline_base::text::{clip, one_line};
use throughline_memory::insight::model::Kind;
use throughline_shell::call::{Host, ParsedCall, Write};
use throughline_shell::paths::resolve;
use throughline_shell::{Op, read_small};

use super::failure::{self, Exit, Outline};
use super::hints::{HintIndex, Ranking};
use super::human::{Message, Phrase};
use super::trigger::{Invocation, PathPattern, Target};
use crate::conditions::Situation;
use crate::pooled::{Match, PooledInsight};
use crate::progress::{is_in, is_prose};
use crate::settings::Settings;
use crate::trigger::{Compiled, Facts, Tightened};
use crate::word_index::WordIndex;

/// How the reason begins when a lesson comes for its error.
pub(super) const FOR_ERROR: &str = "error:";

/// What a message calls for.
pub(super) struct Reading<'a> {
    pub triggered: Vec<Match<'a>>,
    /// Asked for, but with a guard that only a later call can satisfy.
    pub guarded: Vec<Match<'a>>,
    pub hints: Ranking<'a>,
}

#[derive(Default)]
pub(super) struct Layer {
    entries: Vec<PooledInsight>,
    by_id: FxHashMap<String, usize>,
    by_op: BTreeMap<Op, Vec<usize>>,
    by_program: FxHashMap<String, WordIndex>,
    by_written_name: WordIndex,
    /// The rules of `after_changing`, which would otherwise all be tried at every commit.
    by_changed_name: WordIndex,
    with_errors: Vec<usize>,
    by_added_word: WordIndex,
    always: Vec<usize>,
    /// Each phrase leads to an index into `intents`.
    phrases: FxHashMap<String, Vec<(Phrase, usize)>>,
    intents: Vec<(usize, String)>,
    /// Built for the first message, so that a process that only sees calls never pays for it.
    hint_index: OnceLock<HintIndex>,
}

impl Layer {
    pub fn add(&mut self, mut entry: PooledInsight) {
        let (at, trigger) = (self.entries.len(), &mut entry.trigger);
        self.by_id.entry(entry.insight.id.clone()).or_insert(at);
        self.with_errors.extend((!trigger.errors.is_empty()).then_some(at));

        self.always.extend(trigger.always.then_some(at));
        // An insight's paths also match through links and from folders above them, so no name is sure to be there.
        let is_a_rule = entry.rule.is_some();
        for pattern in &trigger.writes {
            self.by_written_name.add(if is_a_rule { pattern.key() } else { "" }, at);
        }
        if trigger.guard.after_changing.is_empty() || trigger.guard.unless_ran.is_empty() || !is_a_rule {
            trigger.ops.iter().for_each(|op| self.by_op.entry(*op).or_default().push(at));
        } else {
            trigger.guard.after_changing.iter().for_each(|pattern| self.by_changed_name.add(pattern.key(), at));
        }
        for command in &trigger.commands {
            self.by_program.entry(command.program.clone()).or_default().add(command.key(), at);
        }
        for text in &trigger.adds {
            self.by_added_word.add(text.key(), at);
        }
        for (text, phrase) in trigger.intents.drain(..) {
            for phrase in phrase.turned_round().into_iter().chain([phrase]) {
                self.phrases.entry(phrase.key().into()).or_default().push((phrase, self.intents.len()));
            }
            self.intents.push((at, text));
        }
        self.entries.push(entry);
    }

    pub fn entries(&self) -> &[PooledInsight] {
        &self.entries
    }

    pub fn always(&self) -> impl Iterator<Item = &PooledInsight> {
        self.always.iter().map(|&at| &self.entries[at])
    }

    pub(super) fn get(&self, id: &str) -> Option<&PooledInsight> {
        self.by_id.get(id).map(|&at| &self.entries[at])
    }

    /// The insights that `call` triggers, and those of `guarded` (id and reason) whose guard it satisfies.
    pub(super) fn match_call(&self, situation: &Situation, guarded: &[(String, String)]) -> Vec<Match<'_>> {
        let call = situation.call;
        let facts = Facts::new(&call.root, &call.writes, &call.hosts);
        let mut found = Found { layer: self, matches: BTreeMap::new() };
        for command in &call.commands {
            let Some(index) = self.by_program.get(&command.program) else { continue };
            let invocation = Invocation::new(command);
            for at in index.candidates(invocation.operands()) {
                let mut patterns = self.entries[at].trigger.commands.iter();
                if let Some(pattern) =
                    patterns.find(|pattern| pattern.program == command.program && pattern.matches(&invocation))
                {
                    found.add(at, true, || format!("command:{}", pattern.source));
                }
            }
        }
        found.add_ops_and_writes(&call.ops, &facts);
        if !self.by_changed_name.is_empty() && call.ops.iter().any(|op| op.is_specific()) {
            for at in self.by_changed_name.candidates(situation.changed().iter().flat_map(|(target, _)| target.names()))
            {
                if let Some(op) = self.entries[at].trigger.ops.iter().find(|op| call.ops.contains(op)) {
                    found.add(at, true, || format!("op:{op}"));
                }
            }
        }
        for (id, why) in guarded {
            if let Some(&at) = self.by_id.get(id) {
                found.add(at, false, || why.clone());
            }
        }
        found.sorted().filter(|found| found.entry.trigger.guard.hold_for(&facts)).collect()
    }

    /// Those whose text an edit of `call` leaves more of than it found.
    pub(super) fn match_edits(&self, call: &ParsedCall) -> Vec<Match<'_>> {
        let mut found = Found { layer: self, matches: BTreeMap::new() };
        for edit in call.edits.iter().filter(|_| !self.by_added_word.is_empty()) {
            let added = Tightened::new(&edit.added);
            let candidates = self.by_added_word.candidates(added.words());
            if candidates.is_empty() {
                continue;
            }
            let removed = edit.removed.clone().or_else(|| read_small(&resolve(&call.root, &edit.path)));
            let removed = Tightened::new(&removed.unwrap_or_default());
            // Rust keeps its tests in the file that they test, so for the guards that part of it gets a name of its own.
            let part = if edit.added.contains("#[test]") { "/test" } else { "" };
            let facts =
                Facts::new(&call.root, &[Write { path: edit.path.clone() + part, recursive: false }], &call.hosts);
            for at in candidates {
                let (entry, Compiled { adds, guard, .. }) = (&self.entries[at], &self.entries[at].trigger);
                // A rule about code says nothing of the documents that speak of that code.
                let is_covered =
                    |folder| is_in(folder, &edit.path) && !(is_prose(&edit.path) && guard.paths.is_empty());
                let pattern = adds.iter().find(|pattern| pattern.count(&added) > pattern.count(&removed));
                if let Some(pattern) =
                    pattern.filter(|_| entry.folder().is_none_or(is_covered) && guard.hold_for(&facts))
                {
                    found.add(at, false, || format!("adds:{}", pattern.source));
                }
            }
        }
        found.sorted().collect()
    }

    /// The insights that name an error in the output of a failed `call`.
    pub(super) fn match_failure(&self, call: &ParsedCall, exit: &Exit) -> Vec<Match<'_>> {
        if self.with_errors.is_empty() {
            return Vec::new();
        }
        let (facts, output) = (Facts::new(&call.root, &call.writes, &call.hosts), failure::own_output(call, exit));
        let outline = Outline::of(&output);
        let entries = self.with_errors.iter().map(|&at| &self.entries[at]);
        let matched = entries.filter(|entry| entry.trigger.guard.hold_for(&facts)).filter_map(|entry| {
            let pattern = entry.trigger.errors.iter().find(|pattern| pattern.is_in(&outline))?;
            Some(Match::new(entry, format!("{FOR_ERROR}{}", clip(&one_line(&pattern.source), 60)), false))
        });
        matched.collect()
    }

    pub fn triggered_by<'a>(&self, targets: &[(&'a str, Target)]) -> FxHashMap<String, BTreeSet<&'a str>> {
        let named = |PooledInsight { insight, trigger: Compiled { writes, guard, .. }, .. }: &PooledInsight| {
            let passes = |patterns: &[PathPattern], target| patterns.iter().any(|pattern| pattern.may_touch(target));
            let patterns =
                Some(if writes.is_empty() { &guard.paths } else { writes }).filter(|list| !list.is_empty())?;
            let touched = targets.iter().filter(|(_, target)| {
                passes(patterns, target)
                    && (guard.paths.is_empty() || passes(&guard.paths, target))
                    && !guard.not_paths.iter().any(|pattern| pattern.covers(target))
            });
            Some((insight.id.clone(), touched.map(|(path, _)| *path).collect()))
        };
        self.entries.iter().filter_map(named).collect()
    }

    pub(super) fn match_message(&self, text: &str, settings: &Settings) -> Reading<'_> {
        let index = self.hint_index.get_or_init(|| HintIndex::new(&self.entries));
        if self.entries.is_empty() || !Message::may_trigger(text, &self.phrases) {
            let hints = index.rank(text, &self.entries, |entry| entry.may_hint, settings);
            if !hints.is_promising {
                return Reading { triggered: Vec::new(), guarded: Vec::new(), hints };
            }
        }
        let message = Message::read(text);
        let hosts: BTreeSet<Host> = message.paths.iter().filter_map(|path| Host::of_path(path)).collect();
        let writes: Vec<Write> =
            message.writes.iter().map(|path| Write { path: path.clone(), recursive: false }).collect();
        let facts = Facts::new("", &writes, &hosts);
        let mut found = Found { layer: self, matches: BTreeMap::new() };
        for intent in message.find(&self.phrases) {
            let (at, text) = &self.intents[intent];
            found.add(*at, false, || format!("intent:{text}"));
        }
        let by_intent: BTreeSet<&str> = found.matches.values().map(|found| found.entry.insight.id.as_str()).collect();
        found.add_ops_and_writes(&message.ops, &facts);
        let (triggered, mut guarded): (Vec<_>, Vec<_>) =
            found.sorted().partition(|found| found.entry.trigger.guard.hold_for(&facts));
        // A call can speak for its own ops and paths. It also cannot undo what `not_paths` has ruled out.
        guarded
            .retain(|found| by_intent.contains(&*found.entry.insight.id) && !found.entry.trigger.guard.exclude(&facts));
        let is_eligible = |entry: &PooledInsight| entry.may_hint && entry.trigger.guard.hold_for(&facts);
        let query = format!("{}\n{}", message.subject, message.writes.join("\n"));
        Reading { triggered, guarded, hints: index.rank(&query, &self.entries, is_eligible, settings) }
    }
}

struct Found<'a> {
    layer: &'a Layer,
    matches: BTreeMap<usize, Match<'a>>,
}

impl<'a> Found<'a> {
    /// The first reason stands, unless a later one would stop the call.
    fn add(&mut self, at: usize, holds: bool, why: impl FnOnce() -> String) {
        if self.matches.get(&at).is_none_or(|earlier| holds && !earlier.holds) {
            self.matches.insert(at, Match::new(&self.layer.entries[at], why(), holds));
        }
    }

    fn add_ops_and_writes(&mut self, ops: &BTreeSet<Op>, facts: &Facts) {
        let layer = self.layer;
        for &op in ops {
            for &at in layer.by_op.get(&op).into_iter().flatten() {
                self.add(at, layer.entries[at].trigger.holds_on(op), || format!("op:{op}"));
            }
        }
        if facts.targets.is_empty() {
            return;
        }
        for at in layer.by_written_name.candidates(facts.targets.iter().flat_map(Target::names)) {
            let entry = &layer.entries[at];
            let is_written = |pattern: &&PathPattern| match entry.folder() {
                Some(folder) => facts.edit(pattern, folder),
                None => facts.touch(pattern),
            };
            if let Some(pattern) = entry.trigger.writes.iter().find(is_written) {
                self.add(at, true, || format!("write:{}", pattern.source));
            }
        }
    }

    /// Procedures first, then in the order they were added.
    fn sorted(self) -> impl Iterator<Item = Match<'a>> {
        let mut matches: Vec<_> = self.matches.into_values().collect();
        matches.sort_by_key(|found| found.entry.insight.content.kind != Kind::Procedure);
        matches.into_iter()
    }
}
