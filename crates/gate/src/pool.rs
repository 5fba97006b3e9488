//! The lessons and rules that one conversation may meet.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_memory::insight::model::Insight;
use throughline_shell::call::{ParsedCall, Write};

use crate::conditions::Situation;
use crate::failure::Exit;
use crate::layer::{Layer, Reading};
use crate::pooled::{Match, PooledInsight, Rule};
use crate::settings::Settings;
use crate::trigger::Target;

/// The rules of one file, compiled.
#[derive(Clone)]
pub struct Rules {
    /// The folder that they are for, relative to the root, and empty for the root itself.
    pub folder: String,
    layer: Arc<Layer>,
}

impl Rules {
    pub fn new(folder: &str, rules: impl Iterator<Item = Rule>) -> Rules {
        let mut layer = Layer::default();
        for rule in rules {
            PooledInsight::of_rule(&rule, folder).for_each(|entry| layer.add(entry));
        }
        Rules { folder: folder.into(), layer: Arc::new(layer) }
    }
}

/// Cheap to clone. The rules are kept apart from the insights, since they change with the folder that a call is about.
#[derive(Clone, Default)]
pub struct Pool {
    insights: Arc<Layer>,
    pub(crate) rules: Vec<Rules>,
}

impl Pool {
    /// Of `settings`, only `legacyScope` is compiled in.
    pub fn new(insights: &[Arc<Insight>], settings: &Settings, project_tags: &[String]) -> Pool {
        let mut layer = Layer::default();
        for entry in insights.iter().map(|insight| PooledInsight::new(insight, settings)) {
            if entry.trigger.guard.admit(project_tags) && layer.get(&entry.insight.id).is_none() {
                layer.add(entry);
            }
        }
        Pool { insights: Arc::new(layer), rules: Vec::new() }
    }

    pub fn with_rules(&self, rules: Vec<Rules>) -> Pool {
        Pool { insights: self.insights.clone(), rules }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        [&*self.insights].into_iter().chain(self.rules.iter().map(|rules| &*rules.layer))
    }

    pub(super) fn get(&self, id: &str) -> Option<&PooledInsight> {
        self.layers().find_map(|layer| layer.get(id))
    }

    /// The standing preferences.
    pub(super) fn always(&self) -> impl Iterator<Item = &PooledInsight> {
        self.insights.always()
    }

    /// What the call triggers, and those of `guarded` (id and reason) whose guard it satisfies.
    pub(super) fn match_call(&self, situation: &Situation, guarded: &[(String, String)]) -> Vec<Match<'_>> {
        let matches = self.layers().flat_map(|layer| layer.match_call(situation, guarded));
        said_once(matches.filter_map(|found| situation.narrow(found)))
    }

    /// What is triggered by the text that `call` adds. It reads a file that is about to be replaced.
    pub(super) fn match_edits(&self, call: &ParsedCall) -> Vec<Match<'_>> {
        said_once(self.layers().flat_map(|layer| layer.match_edits(call)))
    }

    pub(super) fn match_failure(&self, call: &ParsedCall, exit: &Exit) -> Vec<Match<'_>> {
        self.insights.match_failure(call, exit)
    }

    pub(super) fn match_message(&self, text: &str, settings: &Settings) -> Reading<'_> {
        self.insights.match_message(text, settings)
    }

    /// For each insight whose trigger names some of these `paths`, by id, which ones.
    pub fn triggered_by<'a>(&self, root: &str, paths: &BTreeSet<&'a str>) -> FxHashMap<String, BTreeSet<&'a str>> {
        let target = |path: &str| Target::new(root, &Write { path: path.into(), recursive: false });
        self.insights.triggered_by(&paths.iter().map(|path| (*path, target(path))).collect::<Vec<_>>())
    }

    /// The rules that a commit of the changed `paths` has to do with: those against changing them, and its checks.
    pub fn rules_about(&self, root: &str, paths: &BTreeSet<&str>) -> Vec<&Insight> {
        let entries = self.rules.iter().flat_map(|rules| rules.layer.entries());
        let mut ids = FxHashSet::default();
        let about = entries.filter(|entry| paths.iter().any(|path| entry.is_about_changing(root, path)));
        about.map(|entry| &*entry.insight).filter(|rule| ids.insert(&rule.id)).collect()
    }
}

/// Files repeat their rules, and CLAUDE.md is often a copy of AGENTS.md. Two wordings for one reason are enough.
fn said_once<'a>(matches: impl Iterator<Item = Match<'a>>) -> Vec<Match<'a>> {
    let (mut texts, mut reasons) = (FxHashSet::default(), FxHashMap::<String, usize>::default());
    let is_new = |found: &Match<'a>| {
        if found.entry.folder().is_none() || found.is_asked_for {
            return true;
        }
        let times = reasons.entry(found.why.clone()).or_default();
        *times += 1;
        *times <= 2 && texts.insert(found.entry.version)
    };
    matches.filter(is_new).collect()
}
