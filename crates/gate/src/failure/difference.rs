//! What changed between a command that failed and a later one with its goal.

use throughline_shell::listed;
use throughline_shell::paths::base_name;

use super::attempts::Failure;
use super::diagnosis::{Cause, Diagnosis};
use super::form::{Form, Step};

/// Options and variables that only change what is printed.
const COSMETIC: &str = "-v -vv -vvv --verbose -q --quiet -s --silent --debug --reporter --tb --color --no-color --loglevel \
    --nocapture --stacktrace --info --progress -x --bail --maxfail -count DEBUG VERBOSE RUST_BACKTRACE RUST_LOG NO_COLOR \
    FORCE_COLOR PYTHONUNBUFFERED --no-header --verbosity -rA -xvs -xv -vs -sv -qq --showlocals";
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

/// How the command that worked differs from the one that failed.
#[derive(Default)]
pub struct Difference {
    /// It works on another folder or package.
    pub place: bool,
    pub runner: bool,
    /// An option or a variable.
    pub setting: bool,
    pub evades: bool,
    /// What changed is what the failure spoke of, so the change counts even if others came with it.
    pub is_explained: bool,
    /// It was refused for lack of rights, and now runs under `sudo`.
    pub gains_rights: bool,
}

impl Difference {
    pub fn between(failure: &Failure, failed: &Form, later: &Form, pairs: &[[&Step; 2]]) -> Difference {
        let mut difference = Difference { place: failed.folder != later.folder, ..Difference::default() };
        for [old, new] in pairs {
            difference.add_runners(old, new, &failure.diagnosis);
            difference.add_arguments(old, new, failure);
        }
        for variable in failed.variables.symmetric_difference(&later.variables) {
            let name = variable.split('=').next().unwrap_or_default();
            difference.evades |= listed(EVASIVE, name);
            difference.setting |= !listed(COSMETIC, name);
            let error = &failure.diagnosis.error;
            let finds_modules = listed("PYTHONPATH NODE_PATH", name) && error.contains("module");
            difference.is_explained |=
                later.variables.contains(variable) && (finds_modules || failure.diagnosis.names(name));
        }
        difference
    }

    fn add_runners(&mut self, old: &Step, new: &Step, diagnosis: &Diagnosis) {
        self.is_explained |= old.has_time_limit && !new.has_time_limit && diagnosis.misses("timeout");
        if old.runner == new.runner {
            return;
        }
        self.runner = true;
        let is_blamed = old.runner.iter().any(|word| diagnosis.names(base_name(word)));
        self.gains_rights |= new.runner[0] == "sudo" && old.runner[0] != "sudo" && diagnosis.is_about_rights();
        self.is_explained |= diagnosis.cause == Cause::Setup && is_blamed;
    }

    fn add_arguments(&mut self, old: &Step, new: &Step, failure: &Failure) {
        let (error, cause) = (&failure.diagnosis.error, failure.diagnosis.cause);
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
                _ if listed(EVASIVE_IN_CHECKS, name) && (old.checks() || name == "-x") => self.evades = true,
                // Another value is another job, unless it is the value that was objected to.
                Some(before) => {
                    self.setting |=
                        error.contains(before.split(':').next().unwrap_or(before)) || before.parse::<f64>().is_ok()
                }
                None => {
                    self.setting = true;
                    self.is_explained |= cause != Cause::Code && failure.offered.contains(name);
                }
            }
        }
        let mut dropped = old.options.iter().filter(|(name, _)| known(new, name).is_none());
        self.setting |= dropped.clone().any(|(name, _)| error.contains(name.trim_start_matches("--")));
        self.is_explained |= cause == Cause::Setup && dropped.any(|(name, _)| failure.diagnosis.names(name));
    }
}
