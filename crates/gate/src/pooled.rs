//! One insight or rule as the gate holds it.

use std::sync::{Arc, OnceLock};

use throughline_base::text::hidden;
use throughline_memory::insight::model::{Content, Insight, Kind};
use throughline_memory::insight::trigger::Trigger;
use throughline_shell::Op;
use throughline_shell::call::Write;
use xxhash_rust::xxh3::Xxh3;

use crate::progress::{is_in, is_prose};
use crate::rules::Remedies;
use crate::settings::Settings;
use crate::trigger::{Compiled, PathPattern, Target, errors_of};

/// A line of a rules file.
#[derive(Clone, Debug)]
pub struct Rule {
    /// `path:line`
    pub id: String,
    /// Stays the same while its text does, wherever that moves in its folder's files.
    pub key: String,
    pub quote: String,
    pub triggers: Vec<Trigger>,
}

pub(super) struct PooledInsight {
    pub insight: Arc<Insight>,
    /// Changes with the text that the model would read.
    pub version: u64,
    pub(crate) trigger: Compiled,
    /// Of a rule, its key and its folder.
    pub(crate) rule: Option<(String, String)>,
    /// Read when the trigger first fires.
    remedies: OnceLock<Remedies>,
}

/// Why an insight is due.
pub(super) struct Match<'a> {
    pub entry: &'a PooledInsight,
    pub why: String,
    /// The match is of a kind that stops a call.
    pub holds: bool,
    /// When the change was made that calls for its steps. Having read it before then does not count.
    pub since: u64,
    /// It says "unless asked", and the person has.
    pub is_asked_for: bool,
}

impl<'a> Match<'a> {
    pub fn new(entry: &'a PooledInsight, why: String, holds: bool) -> Self {
        Match { entry, why, holds, since: 0, is_asked_for: false }
    }
}

impl PooledInsight {
    pub fn rule_key(&self) -> Option<String> {
        self.rule.as_ref().map(|(key, _)| key.clone())
    }

    pub fn new(insight: &Arc<Insight>, settings: &Settings) -> PooledInsight {
        let (version, (trigger, _)) = (version(&insight.content), compile(&insight.content, settings));
        PooledInsight { insight: insight.clone(), version, trigger, rule: None, remedies: OnceLock::new() }
    }

    /// One entry for each trigger. They share the id, so reading the rule once does for all.
    pub fn of_rule(rule: &Rule, folder: &str) -> impl Iterator<Item = PooledInsight> {
        rule.triggers.iter().map(|trigger| {
            let content =
                Content { title: hidden::reveal(&rule.quote), trigger: Some(trigger.clone()), ..Content::default() };
            let insight = Arc::new(Insight { id: rule.id.clone(), content, ..Insight::default() });
            let rule = Some((rule.key.clone(), folder.to_owned()));
            PooledInsight { rule, ..PooledInsight::new(&insight, &Settings::default()) }
        })
    }

    /// The folder of a rule. An insight has none.
    pub fn folder(&self) -> Option<&str> {
        self.rule.as_ref().map(|(_, folder)| folder.as_str())
    }

    pub fn remedies(&self) -> &Remedies {
        self.remedies.get_or_init(|| Remedies::of(&self.insight.content, &self.trigger))
    }

    pub fn names_an_error(&self) -> bool {
        !self.trigger.errors.is_empty()
    }

    /// Whether this rule forbids changing `path`, or asks for steps before that change is committed or pushed.
    pub fn is_about_changing(&self, root: &str, path: &str) -> bool {
        let Compiled { writes, ops, guard, .. } = &self.trigger;
        let target = Target::new(root, &Write { path: path.into(), recursive: false });
        let names = |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.covers(&target));
        let has_steps = !guard.unless_ran.is_empty() && (ops.contains(&Op::GitCommit) || ops.contains(&Op::GitPush));
        let calls_for_them =
            if guard.after_changing.is_empty() { !is_prose(path) } else { names(&guard.after_changing) };
        is_in(self.folder().unwrap_or_default(), path)
            && ((names(writes) && !names(&guard.not_paths)) || (has_steps && calls_for_them))
    }
}

/// The trigger of `content`, and whether it may come as a hint.
pub(super) fn compile(content: &Content, settings: &Settings) -> (Compiled, bool) {
    let mut trigger = content.trigger.as_ref().map(|trigger| Compiled::new(trigger, settings)).unwrap_or_default();
    let may_hint = !trigger.can_fire() && content.kind != Kind::Procedure;
    // Only now, so that a note with a quoted error can still come as a hint.
    trigger.errors = errors_of(content);
    (trigger, may_hint)
}

pub(super) fn version(content: &Content) -> u64 {
    let mut hasher = Xxh3::new();
    let details = content.details().map(|(_, text)| text).chain(content.steps.iter().map(String::as_str));
    for text in std::iter::once(content.title.as_str()).chain(details) {
        hasher.update(text.as_bytes());
        hasher.update(b"\n");
    }
    // JSON numbers keep 53 bits when a session's state passes through JavaScript.
    hasher.digest() >> 11
}
