//! A trigger as it was written, turned into one that can be matched, with a note of everything left out.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use throughline_base::message;
use throughline_base::message::{Message, phrase};
use throughline_base::text::terms::is_cjk;
use throughline_memory::insight::model::Content;
use throughline_memory::insight::trigger::{Guard, Trigger, When};
use throughline_shell::call::{Host, Write};
use throughline_shell::{Links, Op};

use super::command::CommandPattern;
use super::exception::Exception;
use super::path::{PathPattern, Target};
use super::step::Step;
use super::text::TextPattern;
use crate::failure;
use crate::failure::{ErrorPattern, Outline};
use crate::human::Phrase;
use crate::settings::{LegacyScope, Settings};

#[derive(Default)]
pub struct Compiled {
    pub ops: Vec<Op>,
    pub writes: Vec<PathPattern>,
    pub commands: Vec<CommandPattern>,
    pub intents: Vec<(String, Phrase)>,
    pub errors: Vec<ErrorPattern>,
    pub adds: Vec<TextPattern>,
    pub always: bool,
    pub guard: Guards,
    /// What was left out and why, as sentences.
    pub notes: Vec<Message>,
}

#[derive(Default)]
pub struct Guards {
    pub paths: Vec<PathPattern>,
    pub not_paths: Vec<PathPattern>,
    /// `Some` and empty when only hosts that we do not know were named.
    pub hosts: Option<Vec<Host>>,
    pub tags: Vec<String>,
    pub not_commands: Vec<Exception>,
    pub unless_ran: Vec<Step>,
    pub after_changing: Vec<PathPattern>,
    pub branches: Vec<String>,
    pub unless_asked: bool,
}

/// What guards are checked against: the paths and hosts of one call or one message.
pub struct Facts<'a> {
    pub targets: Vec<Target>,
    pub hosts: &'a BTreeSet<Host>,
    pub root: String,
    pub(super) links: Links,
}

impl<'a> Facts<'a> {
    pub fn new(root: &str, writes: &[Write], hosts: &'a BTreeSet<Host>) -> Self {
        let targets = writes.iter().map(|write| Target::new(root, write)).collect();
        Facts { targets, hosts, root: root.into(), links: Links::new(root) }
    }

    /// Stricter than `touch`, as a rule for `folder` needs: removing or formatting a whole tree is no edit of its files.
    pub fn edit(&self, pattern: &PathPattern, folder: &str) -> bool {
        self.targets.iter().any(|target| pattern.is_edited(target, folder))
    }

    pub fn touch(&self, pattern: &PathPattern) -> bool {
        let touches = |pattern: &PathPattern| self.targets.iter().any(|target| pattern.may_touch(target));
        touches(pattern)
            || (!self.targets.is_empty() && pattern.through_links(&self.root, &self.links).iter().any(touches))
    }
}

impl Guards {
    pub fn hold_for(&self, facts: &Facts) -> bool {
        (self.paths.is_empty() || self.paths.iter().any(|pattern| facts.touch(pattern)))
            && !self.exclude(facts)
            && self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|host| facts.hosts.contains(host)))
    }

    pub fn exclude(&self, facts: &Facts) -> bool {
        self.not_paths.iter().any(|pattern| facts.targets.iter().any(|target| pattern.covers(target)))
    }

    /// Whether [`Guards::hold_for`] can be false.
    pub fn depend_on_facts(&self) -> bool {
        !self.paths.is_empty() || !self.not_paths.is_empty() || self.hosts.is_some()
    }
}

impl Compiled {
    pub fn new(trigger: &Trigger, settings: &Settings) -> Self {
        let mut compiled = Compiled { always: trigger.always == Some(true), ..Compiled::default() };
        compiled.note_unknown("trigger", &trigger.extra);
        if let Some(guard) = &trigger.guard {
            compiled.add_guard(guard);
        }
        match trigger.when.as_ref().filter(|when| **when != When::default()) {
            Some(when) => {
                compiled.add_when(when);
                if trigger.has_legacy_members() {
                    compiled
                        .notes
                        .push(message!("The older members (keywords, actions, paths…) are ignored beside `when`."));
                }
            }
            None => compiled.add_legacy(trigger, settings.legacy_scope),
        }
        compiled
    }

    pub fn can_fire(&self) -> bool {
        let Compiled { ops, writes, commands, intents, errors, adds, .. } = self;
        self.always || ops.len() + writes.len() + commands.len() + intents.len() + errors.len() + adds.len() > 0
    }

    /// Whether a match on `op` is worth stopping a call for. A path guard makes `file-write` as narrow as `writes`.
    pub fn holds_on(&self, op: Op) -> bool {
        op.is_specific() || (op == Op::FileWrite && !self.guard.paths.is_empty())
    }

    fn add_when(&mut self, when: &When) {
        self.note_unknown("when", &when.extra);
        self.ops = self.keep("when.ops", &when.ops, op_named);
        self.writes = self.keep("when.writes", &when.writes, PathPattern::narrow);
        self.commands = self.keep("when.commands", &when.commands, CommandPattern::new);
        self.intents = self.keep("when.intents", &when.intents, |text| Ok((text.into(), Phrase::new(text)?)));
        self.errors = self.keep("when.errors", &when.errors, ErrorPattern::new);
        self.adds = self.keep("when.adds", &when.adds, TextPattern::new);
    }

    fn add_guard(&mut self, guard: &Guard) {
        self.note_unknown("guard", &guard.extra);
        self.guard.paths = self.keep("guard.paths", &guard.paths, PathPattern::new);
        self.guard.not_paths = self.keep("guard.not_paths", &guard.not_paths, PathPattern::new);
        let hosts = self.keep("guard.hosts", &guard.hosts, |name| match &*name.to_ascii_lowercase() {
            "wsl" => Ok(Host::Wsl),
            "windows" => Ok(Host::Windows),
            _ => Err(phrase("the hosts are wsl and windows")),
        });
        self.guard.hosts = (!guard.hosts.is_empty()).then_some(hosts);
        self.guard.tags = guard.tags.iter().map(|tag| tag.trim().into()).collect();
        self.guard.not_commands = self.keep("guard.not_commands", &guard.not_commands, Exception::new);
        self.guard.unless_ran = self.keep("guard.unless_ran", &guard.unless_ran, Step::new);
        self.guard.after_changing = self.keep("guard.after_changing", &guard.after_changing, PathPattern::new);
        self.guard.branches.clone_from(&guard.branches);
        self.guard.unless_asked = guard.unless_asked;
        if !guard.after_changing.is_empty() && guard.unless_ran.is_empty() {
            self.notes.push(message!("guard.after_changing is ignored: it needs guard.unless_ran."));
        }
    }

    fn add_legacy(&mut self, legacy: &Trigger, scope: LegacyScope) {
        self.writes = self.keep("paths", &legacy.paths, PathPattern::narrow);
        for (member, words) in [("keywords", &legacy.keywords), ("symbols", &legacy.symbols)] {
            let intents = self.keep(member, words, |text| Ok((text.into(), legacy_phrase(text)?)));
            self.intents.extend(intents);
        }
        let has_paths = !self.writes.is_empty();
        self.ops = self.keep("actions", &legacy.actions, |name| match op_named(name)? {
            Op::ShellRun | Op::FileWrite | Op::QueryMemory | Op::GitCommit | Op::GitPush if has_paths => {
                Err(phrase("it is too common, and the paths say more"))
            }
            op => Ok(op),
        });
        match scope {
            LegacyScope::Filter => self.guard.tags.extend(legacy.scope.iter().cloned()),
            LegacyScope::Ignore => {
                drop(self.keep::<()>("scope", &legacy.scope, |_| Err(phrase("legacyScope is `ignore`"))))
            }
        }
    }

    fn keep<T>(&mut self, member: &str, values: &[String], read: impl Fn(&str) -> Result<T, &'static str>) -> Vec<T> {
        let mut note = |value: &str, why: &str| {
            self.notes.push(message!(
                "{member} \"{value}\" is ignored: {reason}.",
                member = Message::kept(member),
                value,
                reason = Message::kept(why)
            ))
        };
        values.iter().filter_map(|value| read(value.trim()).map_err(|why| note(value, why)).ok()).collect()
    }

    fn note_unknown(&mut self, parent: &str, members: &Map<String, Value>) {
        self.notes.extend(members.keys().map(|name| match (parent, name.as_str()) {
            ("trigger" | "guard", "ops" | "writes" | "commands" | "intents" | "errors" | "adds") => {
                message!("{parent}.{name} is ignored: it belongs in `when`.", parent, name)
            }
            ("trigger" | "when", "not_commands" | "unless_ran" | "after_changing" | "unless_asked" | "branches") => {
                message!("{parent}.{name} is ignored: it belongs in `guard`.", parent, name)
            }
            ("when" | "guard", "always") => message!("{parent}.always is ignored: it belongs beside `when`.", parent),
            _ => message!("{parent}.{name} is ignored: there is no such member.", parent, name),
        }));
    }
}

/// The errors that `content` answers: those that its trigger names, or else those that a note's problem quotes.
pub fn errors_of(content: &Content) -> Vec<ErrorPattern> {
    let named = content.trigger.iter().flat_map(|trigger| &trigger.when).flat_map(|when| when.errors.clone());
    let named: Vec<String> = named.collect();
    let sources = if named.is_empty() { failure::quoted_errors(&content.problem) } else { named };
    sources.iter().filter_map(|source| ErrorPattern::new(source.trim()).ok()).collect()
}

/// Whether `content` would answer a failure that prints `error`.
pub fn names_error(content: &Content, error: &str) -> bool {
    errors_of(content).iter().any(|pattern| pattern.is_in(&Outline::of(error)))
}

fn op_named(name: &str) -> Result<Op, &'static str> {
    match &*name.to_ascii_lowercase().replace(['_', ' '], "-") {
        "git-add" => Ok(Op::GitCommit),
        "npm-pack" => Ok(Op::NpmPublish),
        "generate-pptx" | "render" => Ok(Op::RenderDoc),
        "web-fetch" => Ok(Op::FetchWeb),
        "benchmark" => Ok(Op::RunBench),
        "cleanup" | "delete" => Ok(Op::FileDelete),
        name => name.parse().map_err(|_| phrase("there is no such op (to match a command, use when.commands)")),
    }
}

/// Keywords were written for substring search, so they must be more distinctive than an intent.
fn legacy_phrase(text: &str) -> Result<Phrase, &'static str> {
    let least = if text.contains(' ') { 8 } else { 5 };
    match text.chars().any(is_cjk) {
        false if text.contains(['_', '.', '/', '\\', '*']) => Err(phrase("it is a name from code rather than a word")),
        false if text.chars().count() < least => {
            Err(phrase("it is too short (the least is 5 letters, or 8 with a space)"))
        }
        _ => Phrase::new(text),
    }
}
