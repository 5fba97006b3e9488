//! The commands that build, test and lint a project.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use throughline_base::text::{one_line, pattern};
use throughline_shell::call::ParsedCall;
use throughline_shell::checks::has_a_verdict;
use throughline_shell::listed;

use super::Texts;
use crate::rules;

const MAX_FOR_A_PURPOSE: usize = 3;
const MAX_COMMAND_CHARS: usize = 100;
const MAX_WORKFLOWS: usize = 12;

const TEST_WORDS: &str = "test tests pytest unittest runtests nextest tox nox jest vitest mocha ava playwright cypress \
    rspec spec phpunit ctest bats e2e verify";
const LINT_WORDS: &str = "lint clippy vet fmt format typecheck check eslint oxlint biome prettier ruff flake8 pylint mypy \
    pyright shellcheck rubocop staticcheck tsc pre";
const BUILD_WORDS: &str = "build compile package make cmake msbuild xcodebuild";

/// A manifest, the text that it must hold, and the commands that then go without saying.
const CONVENTIONS: [(&str, &str, &[&str]); 17] = [
    ("Cargo.toml", "", &["cargo build", "cargo test", "cargo clippy"]),
    ("go.mod", "", &["go build ./...", "go test ./...", "go vet ./..."]),
    ("pom.xml", "", &["mvn package", "mvn test"]),
    ("gradlew", "", &["./gradlew build", "./gradlew test"]),
    ("CMakeLists.txt", "", &["cmake -B build && cmake --build build"]),
    ("Package.swift", "", &["swift build", "swift test"]),
    ("mix.exs", "", &["mix compile", "mix test"]),
    ("pubspec.yaml", "", &["dart test"]),
    ("pyproject.toml", "pytest", &["pytest"]),
    ("pyproject.toml", "[tool.ruff", &["ruff check ."]),
    ("pyproject.toml", "[tool.mypy", &["mypy ."]),
    ("setup.cfg", "pytest", &["pytest"]),
    ("pytest.ini", "", &["pytest"]),
    ("tox.ini", "[testenv", &["tox"]),
    (".rspec", "", &["bundle exec rspec"]),
    ("composer.json", "phpunit", &["vendor/bin/phpunit"]),
    (".pre-commit-config.yaml", "", &["pre-commit run --all-files"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Build,
    Test,
    Lint,
}

serde_plain::derive_display_from_serialize!(Purpose);

#[derive(Serialize, JsonSchema)]
pub struct ProjectCommand {
    pub purpose: Purpose,
    pub command: String,
    /// The file that gives it.
    pub source: String,
}

/// What the rules files say comes first, then what the manifests offer, then what CI runs.
pub(super) fn of(texts: &Texts) -> Vec<ProjectCommand> {
    let mut commands: Vec<ProjectCommand> = Vec::new();
    let mut add = |source: &str, command: &str, is_vouched_for: bool| {
        let command = one_line(command.split(" #").next().unwrap_or_default());
        let Some(purpose) = purpose_of(&command).filter(|_| command.len() <= MAX_COMMAND_CHARS) else { return };
        let has_room = commands.iter().filter(|known| known.purpose == purpose).count() < MAX_FOR_A_PURPOSE;
        let is_new = commands.iter().all(|known| known.command != command);
        if has_room && is_new && (is_vouched_for || is_a_check(&command, texts.index.root())) {
            commands.push(ProjectCommand { purpose, command, source: source.to_owned() });
        }
    };
    for path in rules::names_in("") {
        written_as_code(&texts.of(path).unwrap_or_default()).into_iter().for_each(|line| add(path, line, false));
    }
    package_scripts(texts).iter().for_each(|command| add("package.json", command, true));
    for (path, runner) in [("Makefile", "make"), ("justfile", "just"), ("Justfile", "just")] {
        let recipes = texts.of(path).unwrap_or_default();
        targets(&recipes).into_iter().for_each(|target| add(path, &format!("{runner} {target}"), true));
    }
    for (path, needed, usual) in CONVENTIONS {
        if texts.of(path).is_some_and(|text| text.contains(needed)) {
            usual.iter().for_each(|command| add(path, command, true));
        }
    }
    let is_workflow = |path: &str| {
        path.starts_with(".github/workflows/")
            || [".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml"].contains(&path)
    };
    for path in texts.paths(is_workflow).into_iter().take(MAX_WORKFLOWS) {
        steps(&texts.of(path).unwrap_or_default()).for_each(|line| add(path, line, false));
    }
    commands.sort_by_key(|command| command.purpose);
    commands
}

/// By the first word that tells, so that `make test` is a test and `cargo build --tests` a build.
fn purpose_of(command: &str) -> Option<Purpose> {
    let lower = command.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).collect();
    let purposes = [(TEST_WORDS, Purpose::Test), (LINT_WORDS, Purpose::Lint), (BUILD_WORDS, Purpose::Build)];
    let told = |word: &&str| purposes.iter().find(|(words, _)| listed(words, word)).map(|(_, purpose)| *purpose);
    words.iter().filter(|word| **word != "make").find_map(told).or((lower == "make").then_some(Purpose::Build))
}

/// Tells `pytest -q` from `pip install pytest`, and from a path such as `tests/`.
fn is_a_check(command: &str, root: &Path) -> bool {
    let is_only_a_name =
        !command.contains(' ') && !command.starts_with("./") && !listed("make pytest tox nox", command);
    let call = || ParsedCall::read("bash", &json!({ "command": command }), root, root);
    !is_only_a_name && call().typed_commands().any(has_a_verdict)
}

/// The lines of a Markdown text's code blocks, and its code spans unless their line forbids something.
fn written_as_code(markdown: &str) -> Vec<&str> {
    static FORBIDS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(?:never|not|don't|avoid|instead of)\b|不要|禁止|别用|切勿"));
    let (mut found, mut in_block) = (Vec::new(), false);
    for line in markdown.lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            in_block = !in_block;
        } else if in_block {
            found.push(line.trim_start_matches("$ "));
        } else {
            let allowed = FORBIDS.find(line).map_or(line, |word| &line[..word.start()]);
            found.extend(allowed.split('`').skip(1).step_by(2));
        }
    }
    found
}

/// The plainest names first, so that `test` comes before `test:watch`.
fn package_scripts(texts: &Texts) -> Vec<String> {
    let manifest: Value =
        texts.of("package.json").and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    let declared = manifest["packageManager"].as_str().and_then(|manager| manager.split('@').next());
    let manager =
        declared.or(locks.iter().find(|(lock, _)| texts.has(lock)).map(|(_, manager)| *manager)).unwrap_or("npm");
    let names = manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys().map(String::as_str));
    let command =
        |name| if (manager, name) == ("npm", "test") { "npm test".into() } else { format!("{manager} run {name}") };
    plainest_first(names.collect()).into_iter().map(command).collect()
}

fn targets(recipes: &str) -> Vec<&str> {
    static TARGET: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^([A-Za-z][A-Za-z0-9_-]*)(?: [^:=\n]*)?:(?:[^=]|$)"));
    plainest_first(TARGET.captures_iter(recipes).filter_map(|found| Some(found.get(1)?.as_str())).collect())
}

/// A variant such as `test:watch` is left out where the plain name is there.
fn plainest_first(mut names: Vec<&str>) -> Vec<&str> {
    let all = FxHashSet::from_iter(names.clone());
    names.retain(|name| name.split_once([':', '-', '_']).is_none_or(|(plain, _)| !all.contains(plain)));
    names.sort_by_key(|name| name.len());
    names
}

/// The lines of a CI file that could be commands and need none of its variables.
fn steps(workflow: &str) -> impl Iterator<Item = &str> {
    let lines = workflow.lines().map(|line| line.trim().trim_start_matches("- "));
    let lines = lines.map(|line| line.trim_start_matches("run: ").trim_start_matches("script: "));
    lines.filter(|line| {
        !line.contains(": ") && !line.contains('$') && !line.starts_with('#') && !line.ends_with(['\\', ':'])
    })
}
