//! Decides whether a trigger that a call matches really applies: its exceptions, its steps and where it is in force.

use std::cell::OnceCell;
use std::path::Path;

use throughline_base::project::head::Head;
use throughline_shell::call::ParsedCall;
use throughline_shell::paths::{relative, resolve};
use throughline_shell::programs::{self, Effects, Spelling};
use throughline_shell::{Command, listed};

use crate::pooled::{Match, PooledInsight};
use crate::progress::{Progress, is_in};
use crate::rules::Asked;
use crate::trigger::{Exception, Invocation, Target, as_command};

/// How the reason begins when a call is held for steps that have not run.
pub const FOR_STEPS: &str = "unchecked:";

/// One call, in its conversation.
pub struct Situation<'a> {
    pub call: &'a ParsedCall,
    pub progress: &'a Progress,
    pub asked: &'a Asked,
    commands: OnceCell<Vec<(Invocation<'a>, Effects)>>,
    changed: OnceCell<Vec<(Target, u64)>>,
}

impl<'a> Situation<'a> {
    pub fn new(call: &'a ParsedCall, progress: &'a Progress, asked: &'a Asked) -> Self {
        Situation { call, progress, asked, commands: OnceCell::new(), changed: OnceCell::new() }
    }

    pub fn changed(&self) -> &[(Target, u64)] {
        self.changed.get_or_init(|| self.progress.changed_with(self.call))
    }

    /// `found` as it stands once the conditions are checked, if it still does.
    pub fn narrow<'m>(&self, mut found: Match<'m>) -> Option<Match<'m>> {
        let entry = found.entry;
        let guard = &entry.trigger.guard;
        let concerned = self.concerned(entry);
        let culprit = concerned.iter().copied().find(|&at| !self.is_excused(entry, at));
        if culprit.is_none() && !concerned.is_empty() {
            return None;
        }
        if !guard.unless_ran.is_empty() {
            let earlier = &self.call.commands[..culprit.unwrap_or_default()];
            let outstanding = self.progress.outstanding(guard, entry.folder(), self.changed(), earlier)?;
            (found.why, found.since) = (format!("{FOR_STEPS}{}", outstanding.steps.join(", ")), outstanding.since);
        }
        found.is_asked_for = guard.unless_asked && self.asked.covers(&entry.trigger);
        Some(found)
    }

    /// The commands of the call that the trigger is about. There are none if it fired for a tool or a redirect.
    fn concerned(&self, entry: &PooledInsight) -> Vec<usize> {
        let read = |command: &'a Command| (Invocation::new(command), programs::effects(command));
        let commands = self.commands.get_or_init(|| self.call.commands.iter().map(read).collect());
        let trigger = &entry.trigger;
        let is_concerned = |at: &usize| {
            let (command, (invocation, effects)) = (&self.call.commands[*at], &commands[*at]);
            trigger.commands.iter().any(|pattern| pattern.program == command.program && pattern.matches(invocation))
                || (!command.is_guess && effects.ops.iter().any(|op| trigger.ops.contains(op)))
                || (!command.is_guess && !trigger.writes.is_empty() && !effects.writes.is_empty())
        };
        (0..commands.len()).filter(is_concerned).collect()
    }

    fn is_excused(&self, entry: &PooledInsight, at: usize) -> bool {
        let (guard, command) = (&entry.trigger.guard, &self.call.commands[at]);
        let line = self.call.line.as_ref().map_or("", |line| &line.text);
        let fits = |exception: &Exception| self.with_wrappers(at).iter().any(|command| exception.fits(command, line));
        if guard.not_commands.iter().any(fits) || !(guard.branches.is_empty() || self.acts_on(&guard.branches, at)) {
            return true;
        }
        match entry.folder() {
            // A project's own scripts know its rules, and may do what its agents may not.
            Some(folder) => {
                command.script.is_some()
                    || is_a_harmless_form(command, entry)
                    || (entry.trigger.writes.is_empty() && !self.is_at_work_in(folder, command))
            }
            None => {
                let remedies = entry.remedies();
                let has_run =
                    |step: &Exception| self.call.commands[..at].iter().any(|earlier| step.fits(earlier, line));
                remedies.instead.iter().any(fits) || (!remedies.first.is_empty() && remedies.first.iter().all(has_run))
            }
        }
    }

    /// The command at `at`, after those that lead to it.
    fn with_wrappers(&self, at: usize) -> &[Command] {
        let commands = &self.call.commands;
        let leads_on = |at: &usize| {
            let (outer, inner) = (&commands[*at], &commands[*at + 1]);
            outer.wraps || inner.is_guess || (outer.script.is_some() && inner.script.is_some())
        };
        &commands[(0..at).rev().take(64).take_while(leads_on).last().unwrap_or(at)..=at]
    }

    /// Whether `command` has to do with a rules file's `folder`: it runs there, names it, or runs above it after work there.
    fn is_at_work_in(&self, folder: &str, command: &Command) -> bool {
        let moved = programs::arguments(&command.program, &command.args).value("-C --dir --cwd --prefix");
        let dir = resolve(&command.dir, moved.unwrap_or("."));
        let dir = relative(&self.call.root, &dir);
        let names_it = || places(self.call).any(|place| is_in(folder, &place));
        let is_above = dir == "." || is_in(dir, folder);
        is_in(folder, dir) || (is_above && (self.progress.has_changed_in(folder) || names_it()))
    }

    /// Whether the git command at `at` pushes or commits to one of `branches`.
    fn acts_on(&self, branches: &[String], at: usize) -> bool {
        let operands = |command: &Command| Spelling::usual(&command.program, &command.args).operands;
        if let [verb, _remote, named @ ..] = &operands(&self.call.commands[at])[..]
            && verb == "push"
            && named.iter().any(|name| name != "HEAD")
        {
            return named.iter().any(|name| branches.contains(name));
        }
        let switches = |command: &&Command| {
            command.program == "git" && operands(command).first().is_some_and(|verb| listed("checkout switch", verb))
        };
        if let Some(switch) = self.call.commands[..at].iter().rfind(switches) {
            return operands(switch).get(1).is_some_and(|name| branches.contains(name));
        }
        // A repository's first commit has nowhere else to go.
        let Head { branch, commit } = Head::of(Path::new(&self.call.root));
        commit.is_some() && branch.is_some_and(|name| branches.contains(&name))
    }
}

/// Whether `command` only looks, as `git stash list` does, where what the rule forbids does more.
fn is_a_harmless_form(command: &Command, rule: &PooledInsight) -> bool {
    let only_looks = |command: &Command| !command.wraps && programs::effects(command).only_looks;
    let mut patterns = rule.trigger.commands.iter().filter(|pattern| pattern.program == command.program);
    only_looks(command) && !patterns.any(|pattern| as_command(&pattern.source).is_some_and(|it| only_looks(&it)))
}

/// The paths that `call` writes, runs in or names, relative to the root when inside it.
pub fn places(call: &ParsedCall) -> impl Iterator<Item = String> {
    const MAX_OF_A_KIND: usize = 32;
    let from_root = |dir: &str, path: &str| relative(&call.root, &resolve(dir, path)).to_owned();
    let written = call.writes.iter().take(MAX_OF_A_KIND).map(|write| write.path.clone());
    let dirs = call.commands.iter().take(MAX_OF_A_KIND).map(move |command| from_root(&command.dir, "."));
    // A command keeps only its program's name, so the paths are taken from the line.
    let words =
        call.line.iter().flat_map(|line| line.text.split([' ', '=', '"', '\'']).map(|word| (&line.folder, word)));
    let named = words.filter(|(_, word)| word.contains('/') && !word.contains(':')).take(MAX_OF_A_KIND);
    written.chain(dirs).chain(named.map(move |(dir, word)| from_root(dir, word)))
}
