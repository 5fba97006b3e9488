//! Matches an event against a set of insights or rules, at the cost of a few lookups.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::{clip, one_line};
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::model::Kind;
use throughline_shell::call::{Host, ParsedCall, Write};
use throughline_shell::paths::resolve;
use throughline_shell::{Op, read_small};

use super::failure::{self, Exit, Outline};
use super::hints::{self, Ranking};
use super::human::{Message, Phrase};
use super::trigger::{Invocation, PathPattern, Target};
use crate::conditions::Situation;
use crate::cues::{self, Sign};
use crate::lessons::Lessons;
use crate::pooled::{Match, PooledInsight};
use crate::progress::{is_in, is_prose};
use crate::settings::Settings;
use crate::trigger::{Compiled, Facts, Tightened};

/// How the reason begins when a lesson comes for its error.
pub(super) const FOR_ERROR: &str = "error:";

/// What a message calls for.
pub(super) struct Reading<'a> {
    pub triggered: Vec<Match<'a>>,
    /// Asked for, but with a guard that only a later call can satisfy.
    pub guarded: Vec<Match<'a>>,
    pub hints: Ranking<'a>,
}

/// Each entry comes with its number, which gives their order.
pub(super) trait Layer {
    /// False only if nothing is filed under it.
    fn may_have(&self, sign: Sign) -> bool;

    /// In order, each once.
    fn filed_under(&self, cues: Vec<Cue>) -> Vec<(usize, &PooledInsight)>;

    fn get(&self, id: &str) -> Option<(usize, &PooledInsight)>;
}

impl dyn Layer + '_ {
    pub(super) fn with_any<'s>(&self, signs: impl IntoIterator<Item = Sign<'s>>) -> Vec<(usize, &PooledInsight)> {
        self.filed_under(signs.into_iter().map(Sign::cue).collect())
    }

    /// The insights that `call` triggers, and those of `guarded` (id and reason) whose guard it satisfies.
    pub(super) fn match_call(&self, situation: &Situation, guarded: &[(String, String)]) -> Vec<Match<'_>> {
        let call = situation.call;
        let facts = Facts::new(&call.root, &call.writes, &call.hosts);
        let mut found = Found { layer: self, matches: BTreeMap::new() };
        for command in call.commands.iter().filter(|command| self.may_have(Sign::Program(&command.program))) {
            let invocation = Invocation::new(command);
            let signs = invocation.operands().chain([""]).map(|operand| Sign::Command(&command.program, operand));
            for (at, entry) in self.with_any(signs) {
                let mut patterns = entry.trigger.commands.iter();
                if let Some(pattern) =
                    patterns.find(|pattern| pattern.program == command.program && pattern.matches(&invocation))
                {
                    found.add(at, entry, true, || format!("command:{}", pattern.source));
                }
            }
        }
        found.add_ops_and_writes(&call.ops, &facts);
        if self.may_have(Sign::AnyChanged) && call.ops.iter().any(|op| op.is_specific()) {
            let names = situation.changed().iter().flat_map(|(target, _)| target.names());
            for (at, entry) in self.with_any(names.chain([""]).map(Sign::Changed)) {
                if let Some(op) = entry.trigger.ops.iter().find(|op| call.ops.contains(op)) {
                    found.add(at, entry, true, || format!("op:{op}"));
                }
            }
        }
        for (id, why) in guarded {
            if let Some((at, entry)) = self.get(id) {
                found.add(at, entry, false, || why.clone());
            }
        }
        found.sorted().filter(|found| found.entry.trigger.guard.hold_for(&facts)).collect()
    }

    /// Those whose text an edit of `call` leaves more of than it found.
    pub(super) fn match_edits(&self, call: &ParsedCall) -> Vec<Match<'_>> {
        let mut found = Found { layer: self, matches: BTreeMap::new() };
        for edit in call.edits.iter().filter(|_| self.may_have(Sign::AnyAdded)) {
            let added = Tightened::new(&edit.added);
            let candidates = self.with_any(added.words().chain([""]).map(Sign::Added));
            if candidates.is_empty() {
                continue;
            }
            let removed = edit.removed.clone().or_else(|| read_small(&resolve(&call.root, &edit.path)));
            let removed = Tightened::new(&removed.unwrap_or_default());
            // Rust keeps its tests in the file that they test, so for the guards that part of it gets a name of its own.
            let part = if edit.added.contains("#[test]") { "/test" } else { "" };
            let facts =
                Facts::new(&call.root, &[Write { path: edit.path.clone() + part, recursive: false }], &call.hosts);
            for (at, entry) in candidates {
                let Compiled { adds, guard, .. } = &entry.trigger;
                // A rule about code says nothing of the documents that speak of that code.
                let is_covered =
                    |folder| is_in(folder, &edit.path) && !(is_prose(&edit.path) && guard.paths.is_empty());
                let pattern = adds.iter().find(|pattern| pattern.count(&added) > pattern.count(&removed));
                if let Some(pattern) =
                    pattern.filter(|_| entry.folder().is_none_or(is_covered) && guard.hold_for(&facts))
                {
                    found.add(at, entry, false, || format!("adds:{}", pattern.source));
                }
            }
        }
        found.sorted().collect()
    }
}

impl Lessons<'_> {
    /// The insights that name an error in the output of a failed `call`.
    pub(super) fn match_failure(&self, call: &ParsedCall, exit: &Exit) -> Vec<Match<'_>> {
        if !self.may_have(Sign::AnyError) {
            return Vec::new();
        }
        let (facts, output) = (Facts::new(&call.root, &call.writes, &call.hosts), failure::own_output(call, exit));
        let outline = Outline::of(&output);
        let cues = cues::of_output(&outline, self.may_have(Sign::LiteralError));
        let entries = self.filed_under(cues).into_iter().map(|(_, entry)| entry);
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
        let candidates = self.filed_under(cues::of_targets(targets.iter().map(|(_, target)| target)));
        candidates.into_iter().filter_map(|(_, entry)| named(entry)).collect()
    }

    pub(super) fn match_message(&self, text: &str, settings: &Settings) -> Reading<'_> {
        let has_a_phrase = |stems: &FxHashSet<&str>| {
            let intents = self.with_phrases_of(stems).into_iter().flat_map(|(_, entry)| &entry.trigger.intents);
            intents.into_iter().any(|(_, phrase)| phrase.is_among(stems))
        };
        if self.selection.is_empty() || !Message::may_trigger(text, has_a_phrase) {
            let hints = hints::rank(text, self, None, settings);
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
        let (mut phrases, mut intents) = (FxHashMap::<String, Vec<(Phrase, usize)>>::default(), Vec::new());
        for (at, entry) in self.with_phrases_of(&message.stems()) {
            for (text, phrase) in &entry.trigger.intents {
                for phrase in phrase.turned_round().into_iter().chain([phrase.clone()]) {
                    phrases.entry(phrase.key().into()).or_default().push((phrase, intents.len()));
                }
                intents.push((at, entry, text));
            }
        }
        for intent in message.find(&phrases) {
            let (at, entry, text) = intents[intent];
            found.add(at, entry, false, || format!("intent:{text}"));
        }
        let by_intent: BTreeSet<&str> = found.matches.values().map(|found| found.entry.insight.id.as_str()).collect();
        found.add_ops_and_writes(&message.ops, &facts);
        let (triggered, mut guarded): (Vec<_>, Vec<_>) =
            found.sorted().partition(|found| found.entry.trigger.guard.hold_for(&facts));
        // A call can speak for its own ops and paths. It also cannot undo what `not_paths` has ruled out.
        guarded
            .retain(|found| by_intent.contains(&*found.entry.insight.id) && !found.entry.trigger.guard.exclude(&facts));
        let query = format!("{}\n{}", message.subject, message.writes.join("\n"));
        Reading { triggered, guarded, hints: hints::rank(&query, self, Some(&facts), settings) }
    }

    /// Those that may have a phrase that is made of `stems`.
    fn with_phrases_of(&self, stems: &FxHashSet<&str>) -> Vec<(usize, &PooledInsight)> {
        let mut found = self.selection.filed_under(stems.iter().map(|stem| Sign::Intent(stem).cue()));
        let with_the_other = self.selection.filed_under(stems.iter().map(|stem| Sign::IntentToo(stem).cue()));
        found.retain(|at| with_the_other.binary_search(at).is_ok());
        self.at(&found)
    }
}

struct Found<'a> {
    layer: &'a dyn Layer,
    matches: BTreeMap<usize, Match<'a>>,
}

impl<'a> Found<'a> {
    /// The first reason stands, unless a later one would stop the call.
    fn add(&mut self, at: usize, entry: &'a PooledInsight, holds: bool, why: impl FnOnce() -> String) {
        if self.matches.get(&at).is_none_or(|earlier| holds && !earlier.holds) {
            self.matches.insert(at, Match::new(entry, why(), holds));
        }
    }

    fn add_ops_and_writes(&mut self, ops: &BTreeSet<Op>, facts: &Facts) {
        let layer = self.layer;
        for &op in ops {
            for (at, entry) in layer.with_any([Sign::Op(op)]) {
                self.add(at, entry, entry.trigger.holds_on(op), || format!("op:{op}"));
            }
        }
        if facts.targets.is_empty() {
            return;
        }
        let mut cues = cues::of_targets(facts.targets.iter());
        cues.extend(cues::of_links(facts, |sign| layer.may_have(sign)));
        for (at, entry) in layer.filed_under(cues) {
            let is_written = |pattern: &&PathPattern| match entry.folder() {
                Some(folder) => facts.edit(pattern, folder),
                None => facts.touch(pattern),
            };
            if let Some(pattern) = entry.trigger.writes.iter().find(is_written) {
                self.add(at, entry, true, || format!("write:{}", pattern.source));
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
