//! What a step is for: looking, setting up, checking or editing. All of it goes by name.

use throughline_shell::listed;

use super::form::Step;

/// They look at something, or pass output on.
const LOOKERS: &str = "ls ll dir cat bat head tail less more grep egrep rg find fd tree wc sort uniq cut tr tee awk sed jq \
    diff cmp stat file du df which where whereis type command test [ [[ pwd echo printf printenv true false exit sleep \
    set ps pgrep lsof ss netstat id whoami uname date nl yes get-content get-childitem get-command select-string \
    select-object test-path write-host out-string";
const GIT_LOOKERS: &str = "status diff log show grep blame ls-files rev-parse remote";
const PREPARES: &str = "install ci sync download restore tidy vendor update upgrade rebuild build compile configure cmake \
    generate gen codegen protoc migrate makemigrations seed createdb setup bootstrap prepare init venv activate source \
    use enable up start restart login auth config chmod chown ln kill pkill fuser clean prune submodule lfs fetch unset \
    ensurepip";
/// Programs for which `get` or `pull` brings in what is missing. For most others it only reads.
const FETCHERS: &str = "go mix dart flutter docker ollama dvc";
/// Set-up that any failure of the code may be waiting for.
const MAKES_CODE: &str =
    "install ci sync rebuild build compile generate gen codegen protoc migrate seed submodule clean";
const TEST_RUNNERS: &str =
    "test ./test tests runtests runtests.py pytest jest vitest mocha rspec phpunit tox unittest nextest";
const LINTERS: &str = "check lint eslint ruff flake8 mypy tsc typecheck clippy vet";

impl Step {
    pub fn only_looks(&self) -> bool {
        let edits_in_place = self.family == "sed" && self.options.iter().any(|(name, _)| name.starts_with("-i"));
        let lists_branches = self.operands == ["branch"] && !self.has_option("-d -D -m -M -u --set-upstream-to");
        let reads_config = self.has_option("--get --get-all --list");
        let asks_git = self.family == "git" && (lists_branches || reads_config || self.has_verb(GIT_LOOKERS));
        let asks_about_itself = self
            .options
            .iter()
            .any(|(name, value)| listed("--help --version", name) || (name == "-h" && value.is_none()));
        (listed(LOOKERS, &self.family) && !edits_in_place) || asks_git || asks_about_itself
    }

    pub fn prepares(&self) -> bool {
        let mentions = |parts: &str| self.words().any(|word| parts.split(' ').any(|part| word.contains(part)));
        match &*self.family {
            _ if self.is_sourced() => true,
            _ if self.runs_tests() => false,
            "make" | "bundle" | "composer" if self.operands.is_empty() => true,
            "rm" | "remove-item" => mentions("node_modules cache lock .pid dist build target .next .venv"),
            "cp" | "copy-item" => mentions(".example .sample .template .dist"),
            "git" => self.has_verb("submodule lfs fetch pull config init"),
            "rustup" => self.is_named("add install default update"),
            family if listed(FETCHERS, family) && self.is_named("get pull") => true,
            _ => self.is_named(PREPARES) && !self.has_option("--fix --write"),
        }
    }

    pub fn makes_code(&self) -> bool {
        self.is_named(MAKES_CODE)
    }

    /// Whether it brings in packages.
    pub fn installs(&self) -> bool {
        self.is_named("install add get require")
    }

    pub fn runs_tests(&self) -> bool {
        listed(TEST_RUNNERS, &self.family) || self.has_verb(TEST_RUNNERS)
    }

    pub fn checks(&self) -> bool {
        self.runs_tests() || self.is_named(TEST_RUNNERS) || self.is_named(LINTERS)
    }

    /// What is not known to prepare or to check may have changed the code.
    pub fn may_edit(&self) -> bool {
        let only_checks = self.checks() && !self.is_named("fix format") && !self.has_option("--fix --write -u -i");
        let handles_files = listed("sed perl mv cp rm touch patch git", &self.family);
        !self.prepares() && self.family != "mkdir" && (handles_files || !only_checks)
    }

    fn has_verb(&self, verbs: &str) -> bool {
        self.operands.first().is_some_and(|verb| listed(verbs, verb))
    }
}
