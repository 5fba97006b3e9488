//! The insights that one conversation may see, compiled so that a step costs a few lookups.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use throughline_base::text::{clip, one_line};
use throughline_memory::insight::model::{Insight, Kind};
use throughline_shell::Op;
use throughline_shell::call::{Host, ParsedCall, Write};

use super::failure::{self, Exit, Outline};
use super::hints::{HintIndex, Ranking};
use super::human::{Message, Phrase};
use super::trigger::{Invocation, PathPattern, Target};
use crate::pooled::{PooledInsight, version};
use crate::settings::Settings;
use crate::trigger::{Compiled, Facts, errors_of};

/// How the reason begins when a lesson comes for its error.
pub(super) const FOR_ERROR: &str = "error:";

/// Why an insight is due.
pub(super) struct Match<'a> {
    pub entry: &'a PooledInsight,
    pub why: String,
    /// The match is of a kind that stops a call.
    pub holds: bool,
}

/// What a message calls for.
pub(super) struct Reading<'a> {
    pub triggered: Vec<Match<'a>>,
    /// Asked for, but with a guard that only a later call can satisfy.
    pub guarded: Vec<Match<'a>>,
    pub hints: Ranking<'a>,
}

#[derive(Default)]
pub struct Pool {
    entries: Vec<PooledInsight>,
    by_id: FxHashMap<String, usize>,
    by_op: BTreeMap<Op, Vec<usize>>,
    by_program: FxHashMap<String, Vec<usize>>,
    with_writes: Vec<usize>,
    with_errors: Vec<usize>,
    /// Each phrase leads to an index into `intents`.
    phrases: FxHashMap<String, Vec<(Phrase, usize)>>,
    intents: Vec<(usize, String)>,
    /// Built for the first message, so that a process that only sees calls never pays for it.
    hint_index: OnceLock<HintIndex>,
}

impl Pool {
    /// Of `settings`, only `legacyScope` is compiled in.
    pub fn new(insights: &[Arc<Insight>], settings: &Settings, project_tags: &[String]) -> Pool {
        let mut pool = Pool::default();
        for insight in insights {
            let content = &insight.content;
            let mut trigger =
                content.trigger.as_ref().map(|trigger| Compiled::new(trigger, settings)).unwrap_or_default();
            if !trigger.guard.admit(project_tags) || pool.by_id.contains_key(&insight.id) {
                continue;
            }
            let at = pool.entries.len();
            let may_hint = !trigger.can_fire() && content.kind != Kind::Procedure;
            // Only now, so that a note with a quoted error can still come as a hint.
            trigger.errors = errors_of(content);
            pool.with_errors.extend((!trigger.errors.is_empty()).then_some(at));
            pool.by_id.insert(insight.id.clone(), at);
            for op in &trigger.ops {
                pool.by_op.entry(*op).or_default().push(at);
            }
            for command in &trigger.commands {
                pool.by_program.entry(command.program.clone()).or_default().push(at);
            }
            pool.with_writes.extend((!trigger.writes.is_empty()).then_some(at));
            for (text, phrase) in trigger.intents.drain(..) {
                for phrase in phrase.turned_round().into_iter().chain([phrase]) {
                    pool.phrases.entry(phrase.key().into()).or_default().push((phrase, pool.intents.len()));
                }
                pool.intents.push((at, text));
            }
            pool.entries.push(PooledInsight { insight: insight.clone(), version: version(content), trigger, may_hint });
        }
        pool
    }

    pub(super) fn get(&self, id: &str) -> Option<&PooledInsight> {
        self.by_id.get(id).map(|&at| &self.entries[at])
    }

    /// The insights that `call` triggers, and those of `guarded` (id and reason) whose guard it satisfies.
    pub(super) fn match_call(&self, call: &ParsedCall, guarded: &[(String, String)]) -> Vec<Match<'_>> {
        let facts = Facts::new(&call.root, &call.writes, &call.hosts);
        let mut found = Found { pool: self, matches: BTreeMap::new() };
        for command in &call.commands {
            let Some(candidates) = self.by_program.get(&command.program) else { continue };
            let invocation = Invocation::new(command);
            for &at in candidates {
                let mut patterns = self.entries[at].trigger.commands.iter();
                if let Some(pattern) =
                    patterns.find(|pattern| pattern.program == command.program && pattern.matches(&invocation))
                {
                    found.add(at, true, || format!("command:{}", pattern.source));
                }
            }
        }
        found.add_ops_and_writes(&call.ops, &facts);
        for (id, why) in guarded {
            if let Some(&at) = self.by_id.get(id) {
                found.add(at, false, || why.clone());
            }
        }
        found.sorted().filter(|found| found.entry.trigger.guard.hold_for(&facts)).collect()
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
            Some(Match { entry, why: format!("{FOR_ERROR}{}", clip(&one_line(&pattern.source), 60)), holds: false })
        });
        matched.collect()
    }

    /// For each insight whose trigger names some of these `paths`, by id, which ones.
    pub fn triggered_by<'a>(&self, root: &str, paths: &BTreeSet<&'a str>) -> FxHashMap<String, BTreeSet<&'a str>> {
        let target = |path: &str| Target::new(root, &Write { path: path.into(), recursive: false });
        let targets: Vec<(&str, Target)> = paths.iter().map(|path| (*path, target(path))).collect();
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
        let mut found = Found { pool: self, matches: BTreeMap::new() };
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
    pool: &'a Pool,
    matches: BTreeMap<usize, Match<'a>>,
}

impl<'a> Found<'a> {
    /// The first reason stands, unless a later one would stop the call.
    fn add(&mut self, at: usize, holds: bool, why: impl FnOnce() -> String) {
        if self.matches.get(&at).is_none_or(|earlier| holds && !earlier.holds) {
            self.matches.insert(at, Match { entry: &self.pool.entries[at], why: why(), holds });
        }
    }

    fn add_ops_and_writes(&mut self, ops: &BTreeSet<Op>, facts: &Facts) {
        let pool = self.pool;
        for &op in ops {
            for &at in pool.by_op.get(&op).into_iter().flatten() {
                self.add(at, pool.entries[at].trigger.holds_on(op), || format!("op:{op}"));
            }
        }
        for &at in if facts.targets.is_empty() { &[][..] } else { &pool.with_writes } {
            if let Some(pattern) = pool.entries[at].trigger.writes.iter().find(|pattern| facts.touch(pattern)) {
                self.add(at, true, || format!("write:{}", pattern.source));
            }
        }
    }

    /// Procedures first, then in the pool's order.
    fn sorted(self) -> impl Iterator<Item = Match<'a>> {
        let mut matches: Vec<_> = self.matches.into_values().collect();
        matches.sort_by_key(|found| found.entry.insight.content.kind != Kind::Procedure);
        matches.into_iter()
    }
}
