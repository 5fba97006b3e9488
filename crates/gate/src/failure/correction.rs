//! Notices that a command failed and then worked, and whether it was the way of running it that changed.

use serde::{Deserialize, Serialize};
use throughline_base::text::secrets::mask;
use throughline_base::text::{clip, without_escapes};
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::trigger::{Trigger, When};
use throughline_shell::call::{Exit, Line, ParsedCall};
use throughline_shell::listed;
use throughline_shell::paths::{self, base_name};

use super::diagnosis::{Cause, Diagnosis, diagnose, first_complaint};
use super::form::{Form, Step};
use super::pattern::{ErrorPattern, Outline};

/// After this many other commands, a success is no longer the answer to a failure.
const MAX_COMMANDS_BETWEEN: u32 = 12;
/// With more than this between the two, which of them helped is a guess.
const MAX_PREPARATIONS: usize = 3;

const PREPARES: &str = "install ci sync download restore tidy vendor update upgrade rebuild build compile configure cmake \
    generate gen codegen protoc migrate makemigrations seed createdb setup bootstrap prepare init venv activate source \
    use enable up start restart login auth config chmod chown mkdir ln kill pkill fuser clean prune submodule lfs fetch unset";
/// Programs for which `get` or `pull` brings in what is missing. For most others it only reads.
const FETCHERS: &str = "go mix dart flutter docker ollama dvc";
/// Set-up that any failure of the code may be waiting for.
const MAKES_CODE: &str =
    "install ci sync rebuild build compile generate gen codegen protoc migrate seed submodule clean";
const CHECKS: &str = "test tests pytest jest vitest mocha rspec phpunit tox unittest check lint eslint ruff flake8 mypy tsc \
    typecheck clippy vet";
/// Options and variables that only change what is printed.
const COSMETIC: &str = "-v -vv -vvv --verbose -q --quiet -s --silent --debug --reporter --tb --color --no-color --loglevel \
    --nocapture --stacktrace --info --progress -x --bail --maxfail -count DEBUG VERBOSE RUST_BACKTRACE RUST_LOG NO_COLOR \
    FORCE_COLOR PYTHONUNBUFFERED";
/// Options that succeed by doing less, or by getting round a check. Neither is worth teaching.
const EVASIVE: &str = "--dry-run --no-verify --no-run --list --collect-only --lf --grep --testNamePattern \
    --testPathPattern --ignore --deselect --skip --exclude --passWithNoTests --exit-zero --max-warnings -DskipTests \
    -Dmaven.test.skip --updateSnapshot --update-snapshots --snapshot-update --fix --write --insecure --allow-empty \
    --force-with-lease --skipLibCheck --no-cov --cov-fail-under SKIP HUSKY UPDATE_SNAPSHOTS NODE_TLS_REJECT_UNAUTHORIZED \
    GIT_SSL_NO_VERIFY";
const EVASIVE_IN_CHECKS: &str = "-k -t -g -m -u -x -run -short --lib --test --tests -Dtest --quiet";
/// Parts of the name of an option that gets past a fault in the code by leaving it out.
const NARROWING: &str = "name pattern filter grep match only skip ignore exclude disable allow";
/// Options whose value picks what is worked on.
const SELECTS: &str = "-p --package --filter -F -w -pl";

/// A command that failed, and the way that worked.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    /// The only part that comes from output.
    pub error: String,
    failed: String,
    /// What ran between the two.
    preparations: Vec<String>,
    worked: String,
}

impl Correction {
    pub fn as_lesson(&self) -> Fields {
        let (failed, worked) = (clip(&self.failed, 80), &self.worked);
        let first = self.preparations.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(", then ");
        let (title, fix) = match () {
            _ if first.is_empty() => (format!("`{failed}` fails as it is"), format!("Run `{worked}` instead.")),
            _ => (format!("`{failed}` needs setting up"), format!("Run {first} first, then `{worked}`.")),
        };
        let when = When { errors: vec![self.error.clone()], ..When::default() };
        let trigger = Some(Trigger { when: Some(when), ..Trigger::default() });
        Fields { title: Some(title), fix: Some(fix), trigger, ..Fields::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    line: Line,
    diagnosis: Diagnosis,
    preparations: Vec<Line>,
    /// Files have changed since, which may be all that was needed.
    edited: bool,
    commands_since: u32,
}

/// A conversation's recent failures, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts(Vec<Failure>);

impl Attempts {
    /// Call with every finished call. `output` is its [`super::own_output`].
    pub fn observe(&mut self, call: &ParsedCall, output: impl FnOnce(&Exit) -> String) -> Option<Correction> {
        let (Some(line), Some(exit)) = (&call.line, &call.exit) else {
            self.note(call, call.line.as_ref());
            return None;
        };
        if exit.running {
            return None;
        }
        let form = form_of(line);
        self.0.retain_mut(|failure| {
            failure.commands_since += 1;
            failure.commands_since <= MAX_COMMANDS_BETWEEN
        });
        if exit.exit_code != 0 || super::has_failed(call) {
            // Whatever was done since the same line last failed did not help.
            self.0.retain(|failure| failure.line != line.masked());
            self.note_edits(call, &form);
            let diagnosis = || {
                let output = output(exit);
                diagnose(&output).or_else(|| first_complaint(&without_escapes(&exit.stderr), &output))
            };
            if let Some(Diagnosis { error, cause }) = (!form.steps.is_empty()).then(diagnosis).flatten() {
                let diagnosis = Diagnosis { error: mask(&error).into(), cause };
                let preparations = Vec::new();
                self.0.push(Failure { line: line.masked(), diagnosis, preparations, edited: false, commands_since: 0 });
            }
            return None;
        }
        let form = form_of(&line.masked());
        let (answered, open): (Vec<_>, Vec<_>) =
            self.0.iter().cloned().partition(|failure| pairs(&form_of(&failure.line), &form).is_some());
        if let Some(first) = answered.first() {
            let output = output(exit);
            let came_back =
                ErrorPattern::new(&first.diagnosis.error).is_ok_and(|error| error.is_in(&Outline::of(&output)));
            if form.hides_status && (came_back || diagnose(&output).is_some()) {
                return None;
            }
        }
        self.0 = open;
        self.note(call, Some(line));
        // The earliest is the one that the next conversation will try.
        answered.into_iter().find_map(|failure| failure.corrected_by(&line.masked(), &form, &call.root))
    }

    /// Takes in a call that is no failure.
    fn note(&mut self, call: &ParsedCall, line: Option<&Line>) {
        let Some(line) = line.filter(|_| !self.0.is_empty()) else {
            let may_edit = !call.writes.is_empty() || (call.changes && !call.commands.is_empty());
            return self.0.iter_mut().for_each(|failure| failure.edited |= may_edit);
        };
        let form = form_of(line);
        self.note_edits(call, &form);
        let only_sets_the_scene = form.steps.is_empty() && (!form.variables.is_empty() || form.folder != line.folder);
        if (only_sets_the_scene && call.commands.iter().all(|command| listed("cd export", &command.program)))
            || form.steps.iter().any(prepares)
        {
            let line = line.masked();
            let lacking = self.0.iter_mut().filter(|failure| !failure.preparations.contains(&line));
            lacking.for_each(|failure| failure.preparations.push(line.clone()));
        }
    }

    fn note_edits(&mut self, call: &ParsedCall, form: &Form) {
        let redirects = form.steps.is_empty() && !call.writes.is_empty();
        if redirects || (call.changes && form.steps.iter().any(may_edit)) {
            self.0.iter_mut().for_each(|failure| failure.edited = true);
        }
    }
}

fn prepares(step: &Step) -> bool {
    let mentions = |parts: &str| step.words().any(|word| parts.split(' ').any(|part| word.contains(part)));
    match &*step.family {
        "." => true,
        "make" if step.operands.is_empty() => true,
        "rm" | "remove-item" => mentions("node_modules cache lock .pid dist build target .next .venv"),
        "cp" | "copy-item" => mentions(".example .sample .template .dist"),
        "git" => step.operands.first().is_some_and(|verb| listed("submodule lfs fetch pull config init", verb)),
        "bundle" | "composer" if step.operands.is_empty() => true,
        family if listed(FETCHERS, family) && step.is_named("get pull") => true,
        _ => step.is_named(PREPARES) && !step.has_option("--fix --write"),
    }
}

/// What is not known to prepare or to check may have changed the code.
fn may_edit(step: &Step) -> bool {
    let only_checks = step.is_named(CHECKS) && !step.is_named("fix format") && !step.has_option("--fix --write -u -i");
    let handles_files = listed("sed perl mv cp rm touch patch git", &step.family);
    !prepares(step) && (handles_files || !only_checks)
}

/// Each step of `failed` with the step of `worked` that has its goal, and the steps that `worked` puts before the last.
fn pairs<'a>(failed: &'a Form, worked: &'a Form) -> Option<(Vec<[&'a Step; 2]>, Vec<&'a Step>)> {
    let (mut paired, mut added, mut candidates) = (Vec::new(), Vec::new(), worked.steps.iter());
    for old in &failed.steps {
        loop {
            match candidates.next()? {
                new if has_same_goal(old, new) => break paired.push([old, new]),
                new => added.push(new),
            }
        }
    }
    Some((paired, added))
}

fn has_same_goal(old: &Step, new: &Step) -> bool {
    let covers = |step: &Step, other: &Step| {
        let is_there = |word: &str| other.words().any(|known| known == word || is_same_file(known, word));
        // A value with spaces is a program or a query, and not a setting.
        let texts = step.words().filter(|word| word.contains(' ') && !step.has_option("-m -am --message"));
        (step.operands.iter().all(|operand| is_there(operand)), texts.into_iter().all(is_there))
    };
    // `git push -u origin main` has an operand that came with its option. A check that gains one only checks less.
    let gains_operands = new.options.len() > old.options.len() && !old.operands.is_empty() && !old.is_named(CHECKS);
    old.family == new.family && covers(old, new) == (true, true) && (covers(new, old).0 || gains_operands)
}

fn is_same_file(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|path| paths::resolve("", path));
    base_name(&one) == base_name(&other) && (one.ends_with(&other) || other.ends_with(&one))
}

/// How the command that worked differs from the one that failed.
#[derive(Default)]
struct Difference {
    /// It works on another folder or package.
    place: bool,
    runner: bool,
    /// An option or a variable.
    setting: bool,
    evades: bool,
}

impl Difference {
    fn add_steps(&mut self, old: &Step, new: &Step, error: &str, cause: Cause) {
        self.runner |= old.runner != new.runner;
        self.place |= old.operands.iter().any(|operand| new.words().all(|word| word != operand));
        let known = |step: &Step, name: &str| step.options.iter().find(|(known, _)| known == name).cloned();
        for (name, value) in &new.options {
            let before = known(old, name);
            let changed_value = before.as_ref().and_then(|(_, before)| before.as_ref().filter(|_| before != value));
            let forces = new.family == "git" && listed("-f --force -n -D", name);
            match changed_value {
                _ if before.is_some() && changed_value.is_none() => {}
                _ if listed(SELECTS, name)
                    && value.as_ref().is_some_and(|value| value.parse::<u16>().is_err() && !value.contains(':')) =>
                {
                    self.place = true
                }
                _ if listed(EVASIVE, name) || forces || (new.family == "curl" && name == "-k") => self.evades = true,
                _ if cause == Cause::Code && NARROWING.split(' ').any(|word| name.contains(word)) => self.evades = true,
                _ if listed(COSMETIC, name) && !(name == "-x" && new.family == "gradle") => {}
                _ if listed(EVASIVE_IN_CHECKS, name) && (old.is_named(CHECKS) || name == "-x") => self.evades = true,
                // Another value is another job, unless it is the value that was objected to.
                Some(before) => {
                    self.setting |=
                        error.contains(before.split(':').next().unwrap_or(before)) || before.parse::<f64>().is_ok()
                }
                None => self.setting = true,
            }
        }
        let mut dropped = old.options.iter().filter(|(name, _)| known(new, name).is_none());
        self.setting |= dropped.any(|(name, _)| error.contains(name.trim_start_matches("--")));
    }
}

impl Failure {
    fn corrected_by(self, line: &Line, worked: &Form, root: &str) -> Option<Correction> {
        let (failed, Diagnosis { error, cause }) = (form_of(&self.line), self.diagnosis);
        let (paired, added) = pairs(&failed, worked)?;
        let mut difference = Difference { place: failed.folder != worked.folder, ..Difference::default() };
        paired.iter().for_each(|[old, new]| difference.add_steps(old, new, &error, cause));
        for variable in failed.variables.symmetric_difference(&worked.variables) {
            let name = variable.split('=').next().unwrap_or_default();
            difference.evades |= listed(EVASIVE, name);
            difference.setting |= !listed(COSMETIC, name);
        }
        let between: Vec<Form> = self.preparations.iter().map(form_of).collect();
        let preparing =
            || between.iter().flat_map(|form| &form.steps).chain(added.iter().copied()).filter(|step| prepares(step));
        let is_prepared = !between.is_empty() || preparing().next().is_some();
        let edited = self.edited || added.iter().any(|step| may_edit(step));
        let Difference { place, runner, setting, evades } = difference;
        let is_correction = match cause {
            _ if evades || self.preparations.len() > MAX_PREPARATIONS => false,
            // No edit installs a program.
            Cause::Setup if edited => {
                runner && paired.iter().any(|[old, _]| old.runner.iter().any(|word| error.starts_with(word)))
            }
            Cause::Setup => place || runner || setting || is_prepared,
            // Elsewhere or after an edit, a success says nothing about this failure.
            _ if edited || place => false,
            Cause::Passing => setting,
            Cause::Code => runner || setting || preparing().any(|step| step.is_named(MAKES_CODE)),
            Cause::Stated | Cause::Vague => runner || setting || is_prepared,
        };
        is_correction.then(|| Correction {
            error,
            failed: self.line.shown(root),
            preparations: self.preparations.iter().map(|line| line.shown(root)).collect(),
            worked: line.shown(root),
        })
    }
}

fn form_of(line: &Line) -> Form {
    Form::read(&line.text, line.dialect, &line.folder)
}
