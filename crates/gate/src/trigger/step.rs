//! `guard.unless_ran`: a step that has to succeed first.
//!
//! Holding an agent that has run its checks is worse than missing one that ran too few, so a command is known by its
//! gist alone: `uv run --group dev mypy src` is done by any `mypy`, and `make lint` by `make lint-fix` or `make check`.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use throughline_base::message::phrase;
use throughline_base::text::secrets::mask;
use throughline_shell::{Command, listed, programs};

use super::exception::as_commands;

/// Programs whose first operand names a task of the project, which any of them may run.
const TASK_RUNNERS: &str = "npm pnpm yarn bun make just task mise turbo nx poe rake invoke composer";
/// Tasks that usually run all the checks.
const UMBRELLAS: &str = "check checks ci verify validate all precommit pre-commit prek lefthook";
/// The kinds of check, each with the words that its commands have.
const KINDS: [(&str, &str); 5] = [
    (
        "tests",
        "test tests unittest pytest runtests nextest spec jest vitest mocha ava rspec phpunit ctest bats tox nox",
    ),
    ("lint", "lint linter clippy vet eslint oxlint biome ruff flake8 pylint rubocop shellcheck staticcheck credo"),
    ("format", "format fmt prettier black gofmt gofumpt rustfmt biome style spotless fix"),
    ("typecheck", "typecheck type types typing tsc tsgo mypy pyright ty srb"),
    ("build", "build compile package make test"),
];
const MAX_OPERANDS: usize = 4;
const MAX_WORD_BYTES: usize = 48;

/// A command's program and its first plain operands. That of a task begins with the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gist(Vec<String>);

impl Gist {
    /// `None` for a command that only looks at things, unless it is git's.
    pub fn of(command: &Command) -> Option<Gist> {
        if command.is_guess || (programs::always_looks(&command.program) && command.program != "test") {
            return None;
        }
        let is_plain = |word: &&str| {
            let is_a_name = word.chars().all(|c| c.is_alphanumeric() || "_-:".contains(c));
            is_a_name && word.len() <= MAX_WORD_BYTES && !listed("run run-script", word) && mask(word) == *word
        };
        let operands = programs::arguments(&command.program, &command.args).operands;
        let mut words: Vec<String> =
            operands.into_iter().filter(is_plain).take(MAX_OPERANDS).map(str::to_lowercase).collect();
        let is_a_task = listed(TASK_RUNNERS, &command.program) && !words.is_empty();
        words.insert(0, if is_a_task { String::new() } else { command.program.clone() });
        Some(Gist(words))
    }

    pub fn is_formatting(&self) -> bool {
        self.is_of_kind("format")
    }

    fn is_of_kind(&self, kind: &str) -> bool {
        let words = KINDS.iter().find(|(name, _)| *name == kind).map_or("", |(_, words)| words);
        self.0[0] != "git"
            && self.0.iter().flat_map(|word| word.split([':', '-', '_', '.'])).any(|part| listed(words, part))
    }

    /// The names under which it may run a task: those that it was given, or its own.
    fn tasks(&self) -> &[String] {
        if self.0[0].is_empty() { &self.0[1..] } else { &self.0[..1] }
    }

    fn does(&self, wanted: &Gist) -> bool {
        let has = |names: &[String], task: &String| names.iter().any(|name| is_variant(name, task));
        match &wanted.0[..] {
            [program, tasks @ ..] if program.is_empty() => {
                tasks.iter().take(2).all(|task| has(self.tasks(), task))
                    || has(self.tasks(), &tasks[0]) && self.0.len() == 2
            }
            // What follows a checker is where it looks.
            [program, subcommand, ..] if !throughline_shell::checks::is_checker(program) || program == "ruff" => {
                self.0[0] == *program && has(&self.0[1..], subcommand)
            }
            [program, ..] => has(self.tasks(), program),
            [] => false,
        }
    }
}

/// Whether running `name` will do for `wanted`: `test:unit` for `test`, and `lint` for `lint:fix`.
fn is_variant(name: &str, wanted: &str) -> bool {
    let stem = wanted.rsplit_once([':', '-']).filter(|(_, mode)| listed("fix check write ci", mode));
    let rest = name.strip_prefix(stem.map_or(wanted, |(stem, _)| stem));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '-']))
}

pub struct Step {
    /// A command, several with ` || ` between them, or a kind of check.
    pub source: String,
    /// Made when the trigger first fires, since that takes the parser.
    choices: OnceLock<Vec<Gist>>,
}

impl Step {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        if source.is_empty() || source.contains("&&") || source.contains(';') {
            return Err(phrase("it must be one command; list each step on its own"));
        }
        Ok(Step { source: source.into(), choices: OnceLock::new() })
    }

    /// `all` are the steps of its trigger. If one of them is `make check`, that cannot stand for the others.
    pub fn is_done_by(&self, gist: &Gist, all: &[Step]) -> bool {
        let is_umbrella = |task: &String| listed(UMBRELLAS, task.split(':').next().unwrap_or(task));
        let is_asked_for = |step: &Step| step.choices().iter().any(|choice| gist.does(choice));
        let is_a_check =
            KINDS.iter().any(|(kind, _)| *kind == self.source || self.choices().iter().any(|it| it.is_of_kind(kind)));
        gist.is_of_kind(&self.source)
            || is_asked_for(self)
            || (is_a_check && gist.tasks().iter().any(is_umbrella) && !all.iter().any(is_asked_for))
    }

    fn choices(&self) -> &[Gist] {
        let gist = |choice: &str| Gist::of(as_commands(choice).last()?);
        self.choices.get_or_init(|| self.source.split("||").filter_map(gist).collect())
    }
}
