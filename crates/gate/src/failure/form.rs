//! A command line as what it sets out to do, and the way in which it goes about that.

use std::collections::BTreeSet;

use throughline_shell::paths;
use throughline_shell::{self as shell, Dialect, listed, program_name};

/// Words that only start the real command, each with how many operands of its own follow.
const LAUNCHERS: [(&str, usize); 32] = [
    ("sudo", 0),
    ("env", 0),
    ("cross-env", 0),
    ("npx", 0),
    ("bunx", 0),
    ("uvx", 0),
    ("xvfb-run", 0),
    ("corepack", 0),
    ("bash", 0),
    ("sh", 0),
    ("dotenv", 0),
    ("npm exec", 0),
    ("pnpm exec", 0),
    ("pnpm dlx", 0),
    ("yarn dlx", 0),
    ("yarn exec", 0),
    ("python -m", 0),
    ("uv run", 0),
    ("poetry run", 0),
    ("pipenv run", 0),
    ("pdm run", 0),
    ("hatch run", 0),
    ("conda run -n", 1),
    ("bundle exec", 0),
    ("nvm exec", 1),
    ("rustup run", 1),
    ("mise exec", 0),
    ("docker compose exec", 1),
    ("docker compose run", 1),
    ("docker exec", 1),
    ("timeout", 1),
    ("time", 0),
];
/// Programs that stand in for one another. The first of each names the family.
const FAMILIES: [&str; 9] = [
    "npm pnpm yarn bun cnpm",
    "pip uv poetry pipenv pdm pipx conda mamba",
    "apt apt-get dnf yum apk brew",
    "gradle gradlew",
    "mvn mvnw",
    "make gmake",
    "docker podman",
    "node tsx ts-node",
    "cargo cross",
];
/// They look at something, or pass output on.
const LOOKERS: &str = "ls ll dir cat bat head tail less more grep egrep rg find fd tree wc sort uniq cut tr tee awk sed jq \
    diff cmp stat file du df which where whereis type command test [ [[ pwd echo printf printenv true false exit sleep \
    set ps pgrep lsof ss netstat id whoami uname date get-content get-childitem get-command select-string \
    select-object test-path write-host out-string";
const GIT_LOOKERS: &str = "status diff log show grep blame ls-files rev-parse branch remote";
/// Options that say where to work.
const FOLDER_OPTIONS: &str =
    "-C --cwd --dir --prefix --directory --manifest-path --project --rootdir --workspace -chdir";

/// One program's part in a command line.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    pub family: String,
    /// The launchers and the program as they were typed.
    pub runner: Vec<String>,
    /// The words that can only be operands.
    pub operands: Vec<String>,
    /// Each with the word that follows it, which is its value or else one more operand.
    pub options: Vec<(String, Option<String>)>,
}

#[derive(Debug, Default)]
pub struct Form {
    pub folder: String,
    pub variables: BTreeSet<String>,
    /// Without those that only look.
    pub steps: Vec<Step>,
    /// Something follows the last step, whose exit status is then not the line's.
    pub hides_status: bool,
}

impl Form {
    pub fn read(text: &str, dialect: Dialect, folder: &str) -> Form {
        let mut form = Form { folder: folder.into(), ..Form::default() };
        for words in shell::word_lists(text, dialect) {
            let Some(step) = form.read_step(&words) else { continue };
            form.hides_status = step.only_looks();
            form.steps.extend(Some(step).filter(|step| !step.only_looks()));
        }
        form
    }

    fn read_step(&mut self, mut words: &[String]) -> Option<Step> {
        let mut step = Step::default();
        loop {
            let (first, rest) = words.split_first()?;
            if first == "export" || shell::is_assignment(first) {
                self.variables.extend(first.contains('=').then(|| first.clone()));
                words = rest;
            } else if first.starts_with('-') && !step.runner.is_empty() {
                step.runner.push(first.clone());
                words = rest;
            } else if let Some((launcher, rest)) = after_launcher(words) {
                // A limit or a clock changes nothing about how it runs.
                step.runner.extend(launcher.iter().filter(|_| !listed("timeout time env", first)).cloned());
                words = rest;
            } else if listed("cd pushd set-location", &first.to_ascii_lowercase()) {
                self.folder = paths::resolve(&self.folder, rest.last()?);
                return None;
            } else {
                step.runner.push(first.clone());
                step.family = program_name(first);
                self.read_arguments(rest, &mut step);
                step.join_family();
                return Some(step);
            }
        }
    }

    fn read_arguments(&mut self, words: &[String], step: &mut Step) {
        let mut words = words.iter().filter(|word| *word != "--").peekable();
        while let Some(word) = words.next() {
            if word.starts_with('+') {
                step.runner.push(word.clone());
            } else if shell::is_assignment(word) {
                self.variables.insert(word.clone());
            } else if !word.starts_with('-') {
                step.operands.push(word.clone());
            } else {
                let (name, value) = match word.split_once('=') {
                    Some((name, value)) => (name, Some(value.to_owned())),
                    None => (word.as_str(), words.next_if(|next| !next.starts_with('-')).cloned()),
                };
                match value {
                    Some(folder) if listed(FOLDER_OPTIONS, name) => self.folder = paths::resolve(&self.folder, &folder),
                    _ => step.options.push((name.into(), value)),
                }
            }
        }
    }
}

fn after_launcher(words: &[String]) -> Option<(&[String], &[String])> {
    let program = program_name(&words[0]);
    LAUNCHERS.iter().find_map(|(launcher, operands)| {
        let length = launcher.split(' ').count();
        let typed = [&program].into_iter().chain(words.get(1..length)?);
        let options = words[length..].iter().take_while(|word| *operands > 0 && word.starts_with('-')).count();
        let (own, rest) = words.split_at_checked(length + options + operands)?;
        // What `bash -c` runs is a text, not a command's words.
        (launcher.split(' ').eq(typed) && rest.first().is_some_and(|next| next != "-c")).then_some((own, rest))
    })
}

impl Step {
    fn only_looks(&self) -> bool {
        let edits_in_place = self.family == "sed" && self.options.iter().any(|(name, _)| name.starts_with("-i"));
        let asks_git = self.family == "git" && self.operands.first().is_some_and(|verb| listed(GIT_LOOKERS, verb));
        let asks_about_itself = self
            .options
            .iter()
            .any(|(name, value)| listed("--help --version", name) || (name == "-h" && value.is_none()));
        (listed(LOOKERS, &self.family) && !edits_in_place) || asks_git || asks_about_itself
    }

    /// Gives it the name and the verbs that its family shares.
    fn join_family(&mut self) {
        if self.family == "docker-compose" {
            self.family = "docker".into();
            self.operands.insert(0, "compose".into());
        }
        let Some(family) = FAMILIES.iter().find(|family| listed(family, &self.family)) else { return };
        let is_bare_yarn = self.family == "yarn" && self.operands.is_empty();
        self.family = family.split(' ').next().unwrap_or_default().into();
        match (&*self.family, self.operands.first().map(String::as_str)) {
            ("npm", Some("run" | "run-script")) | ("pip", Some("pip")) => drop(self.operands.remove(0)),
            ("npm" | "pip" | "apt", Some(verb @ ("i" | "ci" | "add" | "sync"))) => {
                self.runner.push(verb.into());
                self.operands[0] = "install".into();
            }
            _ => self.operands.extend(is_bare_yarn.then(|| "install".into())),
        }
    }

    /// Its operands, and the words that may be.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.operands.iter().chain(self.options.iter().filter_map(|(_, value)| value.as_ref())).map(String::as_str)
    }

    /// Whether its program or one of its first operands has one of these words in its name, as `db:migrate` has.
    pub fn is_named(&self, names: &str) -> bool {
        let leading = self.operands.iter().take(3).map(|operand| paths::base_name(operand));
        let mut parts =
            [self.family.as_str()].into_iter().chain(leading).flat_map(|word| word.split([':', '-', '_', '.']));
        parts.any(|part| listed(names, part))
    }

    pub fn has_option(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }
}
