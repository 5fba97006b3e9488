//! Tells the commands that check work, and those that take it back. Both go by name.

use crate::call::ParsedCall;
use crate::paths::base_name;
use crate::{Command, listed, programs};

const CHECKERS: &str = "pytest tox nox jest vitest mocha ava playwright cypress rspec phpunit ctest bats tsc \
    vue-tsc eslint oxlint biome ruff flake8 pylint mypy pyright shellcheck rubocop golangci-lint staticcheck \
    gcc g++ clang javac rustc msbuild xcodebuild";
/// In the name of a subcommand, a task or a script.
const CHECKING_WORDS: &str = "test tests unittest pytest runtests nextest spec lint check typecheck clippy vet verify \
    validate build compile ci e2e";
const RUNNERS: &str = "npm pnpm yarn turbo nx cargo go dotnet swift zig mvn mvnw gradle gradlew sbt bazel cmake make just \
    task mise rake rails composer mix dart flutter django-admin manage.py bash sh";
const INTERPRETERS: &str = "python py node deno bun tsx ruby php perl";

impl ParsedCall {
    /// The commands that were typed, without wrappers and without what package scripts expand to.
    pub fn typed_commands(&self) -> impl Iterator<Item = &Command> {
        let opens_a_script = |at: usize| self.commands.get(at + 1).is_some_and(|next| next.script.is_some());
        let commands = self.commands.iter().enumerate().filter(|(_, it)| !it.is_guess);
        commands.filter(move |(at, it)| it.script.is_none() && (!it.wraps || opens_a_script(*at))).map(|(_, it)| it)
    }
}

pub fn is_checker(program: &str) -> bool {
    listed(CHECKERS, program)
}

/// A run of tests, a build or a linter, or of a script.
pub fn is_check(command: &Command) -> bool {
    is_trial(command) || has_a_verdict(command)
}

/// A script, which is how agents try things out. It may exit with 0 whatever it finds.
fn is_trial(command: &Command) -> bool {
    command.program.rsplit_once('.').is_some_and(|(_, extension)| listed("py js mjs cjs ts rb php pl", extension))
}

/// Whether an exit code of 0 means that it has passed.
pub fn has_a_verdict(command: &Command) -> bool {
    match (&*command.program, command.args.first().map(String::as_str)) {
        // The shell's own `test` only compares.
        ("test", _) => false,
        ("make", None) | ("node", Some("--test")) => true,
        _ => is_named_so(command),
    }
}

fn is_named_so(command: &Command) -> bool {
    let is_checking = |name: &str| {
        let name = base_name(name).to_ascii_lowercase();
        !name.contains(' ') && name.split([':', '-', '_', '.']).any(|word| listed(CHECKING_WORDS, word))
    };
    let operands = programs::arguments(&command.program, &command.args).operands;
    if is_checker(&command.program) || is_checking(&command.program) {
        return true;
    }
    let installs = operands.first().is_some_and(|verb| listed("install add remove", verb)) || operands == ["ci"];
    let runs_tasks = listed(RUNNERS, &command.program) || listed(INTERPRETERS, &command.program);
    let names =
        operands.into_iter().take(2).chain(command.args.windows(2).filter(|it| it[0] == "-m").map(|it| &*it[1]));
    runs_tasks && !installs && names.into_iter().any(is_checking)
}

pub fn undoes_changes(command: &Command) -> bool {
    if command.program != "git" {
        return false;
    }
    let args = programs::arguments("git", &command.args);
    match args.operands[..] {
        ["revert", ..] | ["stash"] | ["stash", "push" | "save", ..] => true,
        ["reset", ..] => args.has("hard"),
        ["restore", ..] => !args.has("staged S"),
        ["checkout", ..] => !programs::effects(command).writes.is_empty(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any(line: &str, test: fn(&Command) -> bool) -> bool {
        let call =
            ParsedCall::read("bash", &serde_json::json!({ "command": line }), "/work".as_ref(), "/work".as_ref());
        call.typed_commands().any(test)
    }

    #[test]
    fn checks_are_told_from_other_commands() {
        for line in [
            "cd web && npm run test:unit 2>&1 | tail -20",
            "uv run python -m pytest -q",
            "./tests/runtests.py admin",
            "bin/test core",
            "go vet ./...",
            "cargo clippy",
            "node --test",
            "mise run lint",
            "python repro.py",
            "node /tmp/try.mjs",
        ] {
            assert!(any(line, is_check), "{line}");
        }
        for line in [
            "cat tests/test_a.py",
            "ls test",
            "grep -r lint .",
            "git checkout test",
            "npm ci",
            "test -w /tmp",
            "pip install pytest",
        ] {
            assert!(!any(line, is_check), "{line}");
        }
    }

    #[test]
    fn taking_changes_back_is_told_from_moving_about() {
        assert!(["git checkout -- a.js", "git restore a.js", "git stash"].iter().all(|line| any(line, undoes_changes)));
        assert!(
            !["git checkout main", "git restore --staged a", "git stash pop"]
                .iter()
                .any(|line| any(line, undoes_changes))
        );
    }
}
