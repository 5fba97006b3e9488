//! The lessons and rules that one conversation may meet.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_memory::insight::catalog::{Cue, Selection};
use throughline_memory::insight::model::Insight;
use throughline_shell::call::{ParsedCall, Write};

use crate::conditions::Situation;
use crate::cues::{self, Sign};
use crate::failure::Exit;
use crate::layer::{Layer, Reading};
use crate::lessons::{Lessons, Reader};
use crate::pooled::{Match, PooledInsight, Rule};
use crate::settings::Settings;
use crate::trigger::Target;

/// The rules of one file, compiled.
#[derive(Clone)]
pub struct Rules {
    /// The folder that they are for, relative to the root, and empty for the root itself.
    pub folder: String,
    layer: Arc<RuleLayer>,
}

impl Rules {
    pub fn new(folder: &str, rules: impl Iterator<Item = Rule>) -> Rules {
        let mut layer = RuleLayer::default();
        for rule in rules {
            PooledInsight::of_rule(&rule, folder).for_each(|entry| layer.add(entry));
        }
        Rules { folder: folder.into(), layer: Arc::new(layer) }
    }
}

#[derive(Default)]
struct RuleLayer {
    entries: Vec<PooledInsight>,
    by_cue: FxHashMap<Cue, Vec<usize>>,
}

impl RuleLayer {
    fn add(&mut self, entry: PooledInsight) {
        for cue in cues::of_rule(&entry).into_iter().chain([Cue::id(&entry.insight.id)]) {
            self.by_cue.entry(cue).or_default().push(self.entries.len());
        }
        self.entries.push(entry);
    }
}

impl Layer for RuleLayer {
    fn may_have(&self, sign: Sign) -> bool {
        self.by_cue.contains_key(&sign.cue())
    }

    fn filed_under(&self, cues: Vec<Cue>) -> Vec<(usize, &PooledInsight)> {
        let cues: FxHashSet<Cue> = cues.into_iter().filter(|cue| self.by_cue.contains_key(cue)).collect();
        let found: BTreeSet<usize> = cues.iter().flat_map(|cue| &self.by_cue[cue]).copied().collect();
        found.into_iter().map(|at| (at, &self.entries[at])).collect()
    }

    fn get(&self, id: &str) -> Option<(usize, &PooledInsight)> {
        self.filed_under(vec![Cue::id(id)]).into_iter().next()
    }
}

/// Cheap to clone. The rules are kept apart from the insights, since they change with the folder that a call is about.
#[derive(Clone)]
pub struct Pool<'a> {
    insights: Rc<Lessons<'a>>,
    pub(crate) rules: Vec<Rules>,
}

impl<'p> Pool<'p> {
    /// `served` have to be filed under their [`cues::trigger_cues`]. Of `settings`, only `legacyScope` counts.
    pub fn of(served: Selection, read: Reader<'p>, settings: &Settings, project_tags: &[String]) -> Pool<'p> {
        Pool { insights: Rc::new(Lessons::new(served, read, settings, project_tags)), rules: Vec::new() }
    }

    /// Of insights that are in no store.
    pub fn new(insights: &[Arc<Insight>], settings: &Settings, project_tags: &[String]) -> Pool<'p> {
        let (served, insights) = (Selection::of(insights, cues::trigger_cues), insights.to_vec());
        let read = move |keys: &[i64]| keys.iter().map(|&key| insights.get(key as usize).cloned()).collect();
        Pool::of(served, Box::new(read), settings, project_tags)
    }

    pub fn with_rules(&self, rules: Vec<Rules>) -> Pool<'p> {
        Pool { insights: self.insights.clone(), rules }
    }

    fn layers(&self) -> impl Iterator<Item = &dyn Layer> {
        let rules = self.rules.iter().map(|rules| &*rules.layer as &dyn Layer);
        [&*self.insights as &dyn Layer].into_iter().chain(rules)
    }

    pub(super) fn get(&self, id: &str) -> Option<&PooledInsight> {
        self.layers().find_map(|layer| layer.get(id)).map(|(_, entry)| entry)
    }

    /// The standing preferences.
    pub(super) fn always(&self) -> impl Iterator<Item = &PooledInsight> {
        self.insights.filed_under(vec![Sign::Always.cue()]).into_iter().map(|(_, entry)| entry)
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
        let entries = self.rules.iter().flat_map(|rules| &rules.layer.entries);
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
