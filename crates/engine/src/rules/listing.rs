//! All the rules of a checkout as a person sees them, and the ways to steer one.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::hidden;
use throughline_base::text::terms::fold;
use throughline_gate::{self as gate, Explanation, Rule};
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::library::State;
use throughline_memory::insight::model::Content;
use throughline_memory::insight::trigger::Trigger;
use throughline_memory::store::Worth;
use throughline_memory::store::rules::Steering;

use super::book::{Rulebook, add_folders};
use super::files::{Found, folders_with_rules};
use crate::app::memory::Memory;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RuleState {
    Understood,
    Corrected,
    Muted,
    /// Not understood, but a lesson cites its line.
    Learned,
    Unclear,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedRule {
    /// `path:line`
    pub id: String,
    /// Changes with its text, and not with its line.
    pub key: String,
    /// The folder that it is for, if not the whole project.
    pub folder: Option<String>,
    pub text: String,
    pub state: RuleState,
    /// Also while it is muted.
    pub is_corrected: bool,
    /// What it does, or would do if it were not muted.
    pub does: Vec<Explanation>,
    /// The lessons that cite its line.
    pub lessons: Vec<String>,
    pub fired: u64,
    #[schemars(with = "Option<String>")]
    pub last_fired_at: Option<Timestamp>,
    #[serde(skip)]
    pub triggers: Vec<Trigger>,
}

pub struct Listing {
    pub files: Vec<String>,
    pub rules: Vec<ListedRule>,
    /// Each file that could not be read, and why.
    pub unread: Vec<(String, String)>,
}

impl Listing {
    /// By `path:line`, or by its key.
    pub fn get(&self, id: &str) -> Result<&ListedRule> {
        let typed = fold(id).replace('\\', "/");
        let is_meant =
            |rule: &&ListedRule| rule.key == id || fold(&rule.id).eq_ignore_ascii_case(typed.trim_start_matches("./"));
        self.rules
            .iter()
            .find(is_meant)
            .with_context(|| message!("No rule starts at {id}. The list of rules gives each one's path:line.", id))
    }
}

impl Memory<'_> {
    pub fn rulebook(&self) -> Rulebook<'_> {
        Rulebook { app: self.call.app, root: &self.root }
    }

    /// Unlike a call, this looks through the whole checkout.
    pub fn rules(&self) -> Result<Listing> {
        self.rules_of(&folders_with_rules(&self.root, &self.call.app.policy))
    }

    /// Enough of the rules to hold those with these `ids`, found without a look through the checkout.
    pub fn rules_around<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Result<Listing> {
        let mut folders = self.call.app.rule_files.folders_read(&self.root);
        add_folders(&mut folders, ids.filter_map(|id| Some(id.rsplit_once('/')?.0.to_owned())));
        self.rules_of(&folders)
    }

    fn rules_of(&self, folders: &BTreeSet<String>) -> Result<Listing> {
        let app = self.call.app;
        let Found { files, unread } = app.rule_files.of(&self.root, folders, &app.policy);
        let (steering, cited) = (self.rulebook().steering()?, self.cited_lines()?);
        let mut rules = Vec::new();
        for file in &files {
            for Rule { id, key, quote, triggers } in &file.rules {
                let Steering { muted, correction, fired, last_fired_at } =
                    steering.get(key).cloned().unwrap_or_default();
                let lessons: Vec<String> =
                    cited.iter().filter(|(line, _)| line == id).map(|(_, lesson)| lesson.clone()).collect();
                let state = match () {
                    _ if muted => RuleState::Muted,
                    _ if correction.is_some() => RuleState::Corrected,
                    _ if !triggers.is_empty() => RuleState::Understood,
                    _ if !lessons.is_empty() => RuleState::Learned,
                    _ => RuleState::Unclear,
                };
                let is_corrected = correction.is_some();
                let triggers = correction.map_or_else(|| triggers.clone(), |trigger| vec![trigger]);
                let does =
                    triggers.iter().filter_map(|trigger| gate::explain_trigger(trigger, &app.config.auto_context.gate));
                rules.push(ListedRule {
                    id: id.clone(),
                    key: key.clone(),
                    folder: Some(file.folder.clone()).filter(|folder| !folder.is_empty()),
                    text: hidden::reveal(quote),
                    state,
                    is_corrected,
                    does: does.collect(),
                    lessons,
                    fired,
                    last_fired_at,
                    triggers,
                });
            }
        }
        Ok(Listing { files: files.iter().map(|file| file.path.clone()).collect(), rules, unread })
    }

    /// Each `path:line` that a lesson in use is anchored to and that still reads as it did, with that lesson's id.
    fn cited_lines(&self) -> Result<Vec<(String, String)>> {
        let (library, checker) = (self.insights.filed_under(Cue::anchored())?, self.checker());
        let mut cited = Vec::new();
        for insight in library.entries().filter(|entry| entry.state() == State::Active).map(|entry| &entry.insight) {
            for anchor in insight.anchors.iter().filter(|anchor| anchor.is_a_line()) {
                cited.extend(
                    checker.line_of(anchor).map(|line| (format!("{}:{line}", anchor.file), insight.id.clone())),
                );
            }
        }
        Ok(cited)
    }

    pub fn mute_rule(&self, rule: &ListedRule, muted: bool) -> Result<()> {
        self.rulebook().steer(std::slice::from_ref(&rule.key), Worth::Precious, |steering| steering.muted = muted)
    }

    /// Puts `trigger` in the place of what was understood, or with `None` goes back to that. Either way it is unmuted.
    pub fn correct_rule(&self, rule: &ListedRule, trigger: Option<Trigger>) -> Result<()> {
        if let Some(trigger) = &trigger {
            Fields { trigger: Some(trigger.clone()), ..Fields::default() }.check()?;
            let content = Content { trigger: Some(trigger.clone()), ..Content::default() };
            let settings = &self.call.app.config.auto_context.gate;
            let is_for_calls = |it: Explanation| it.intents.is_empty() && it.errors.is_empty() && !it.always;
            ensure!(
                gate::explain(&content, settings).is_some_and(is_for_calls),
                message!(
                    "Nothing was changed: a rule needs commands, ops, writes or adds under `when`, and takes no intents or errors."
                )
            );
            let notes = gate::check(&content, settings);
            ensure!(notes.is_empty(), message!("Nothing was changed: {notes}", notes = Message::sentences(&notes)));
        }
        self.rulebook().steer(std::slice::from_ref(&rule.key), Worth::Precious, |steering| {
            (steering.correction, steering.muted) = (trigger.clone(), false);
        })
    }
}
