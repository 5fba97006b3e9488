//! A command line as what it sets out to do, and the way in which it goes about that.

use std::collections::BTreeSet;

use throughline_shell::call::Line;
use throughline_shell::{self as shell, Dialect, Segment, listed, paths, program_name};

/// A longer command holds a script, which nobody would be told to run again.
const MAX_SHOWN_BYTES: usize = 400;
const CUT: &str = " …";
/// A line with one of these is a program, and its commands mean little by themselves.
const CONTROL_WORDS: &str = "if for while until case foreach function";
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
/// Options that say where to work.
const FOLDER_OPTIONS: &str =
    "-C --cwd --dir --prefix --directory --manifest-path --project --rootdir --workspace -chdir";

/// One program's part in a command line.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    pub family: String,
    /// The wrappers and the program as they were typed.
    pub runner: Vec<String>,
    /// The words that can only be operands.
    pub operands: Vec<String>,
    /// Each with the word that follows it, which is its value or else one more operand.
    pub options: Vec<(String, Option<String>)>,
    /// As it was typed, without what its output is piped into.
    pub text: String,
    /// It runs under `timeout`, which is no part of its runner.
    pub has_time_limit: bool,
}

#[derive(Debug)]
pub struct Form {
    line: Line,
    pub folder: String,
    pub variables: BTreeSet<String>,
    /// Without those that only look.
    pub steps: Vec<Step>,
    /// It holds the text of a file, as in `cat > a.py <<EOF`.
    pub writes_a_file: bool,
    /// Each `cd` or `export` as typed, with the number of steps before it.
    scene: Vec<(usize, String)>,
}

impl Form {
    pub fn read(line: &Line) -> Form {
        let mut form = Form {
            line: line.clone(),
            folder: line.folder.clone(),
            variables: BTreeSet::new(),
            steps: Vec::new(),
            writes_a_file: false,
            scene: Vec::new(),
        };
        let segments = shell::segments(&line.text, line.dialect);
        if segments.iter().any(|segment| listed(CONTROL_WORDS, &segment.words[0])) {
            return Form { writes_a_file: true, ..form };
        }
        for Segment { text, words } in segments {
            match form.read_step(&words) {
                Some(step) if step.only_looks() => form.writes_a_file |= text.contains("<<"),
                Some(step) => form.steps.push(Step { text: as_advice(text), ..step }),
                None => form.scene.push((form.steps.len(), text.into())),
            }
        }
        form
    }

    /// The steps that are `wanted`, with the folder and variables that they need, as they would be typed in `root`.
    pub fn shown(&self, root: &str, wanted: impl Fn(&Step) -> bool) -> String {
        let last = self.steps.iter().rposition(&wanted).unwrap_or(self.steps.len());
        let mut parts: Vec<&str> = Vec::new();
        for at in 0..=last {
            parts.extend(self.scene.iter().filter(|(before, _)| *before == at).map(|(_, text)| text.as_str()));
            if let Some(step) = self.steps.get(at).filter(|step| wanted(step) || step.is_sourced()) {
                // The text of a step begins with the steps that are piped into it.
                parts.pop_if(|earlier| step.text.strip_prefix(*earlier).is_some_and(|rest| rest.starts_with(" |")));
                parts.push(&step.text);
            }
        }
        if parts.iter().filter(|part| part.starts_with("cd ")).all(|part| part[3..] == *root)
            && self.line.folder == root
        {
            parts.retain(|part| !part.starts_with("cd "));
        }
        let text = parts.join(if self.line.dialect == Dialect::PowerShell { "; " } else { " && " });
        Line { text, ..self.line.clone() }.shown(root)
    }

    /// `None` for a command that only sets the folder or variables.
    fn read_step(&mut self, words: &[String]) -> Option<Step> {
        let is_setting = |word: &&String| *word == "export" || shell::is_assignment(word);
        let (settings, words) = words.split_at(words.iter().take_while(is_setting).count());
        self.variables.extend(settings.iter().filter(|word| shell::is_assignment(word)).cloned());
        if listed("cd pushd set-location", &words.first()?.to_ascii_lowercase()) {
            self.folder = paths::resolve(&self.folder, words.last()?);
            return None;
        }
        let (runner, arguments) = words.split_at(shell::wrapper_length(words) + 1);
        let mut step = Step { family: program_name(runner.last()?), ..Step::default() };
        for (at, word) in runner.iter().enumerate() {
            // A limit or a clock changes nothing about how it runs.
            let is_limit = listed("timeout time env", word) || (at > 0 && runner[at - 1] == "timeout");
            step.has_time_limit |= word == "timeout";
            if shell::is_assignment(word) {
                self.variables.insert(word.clone());
            } else if !is_limit {
                step.runner.push(word.clone());
            }
        }
        step.runner.first()?;
        self.read_arguments(arguments, &mut step);
        step.join_family();
        Some(step)
    }

    fn read_arguments(&mut self, words: &[String], step: &mut Step) {
        let mut words = words.iter().filter(|word| *word != "--").peekable();
        while let Some(word) = words.next() {
            if word.starts_with('+') {
                step.runner.push(word.clone());
            } else if shell::is_assignment(word) && !word.contains("==") {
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

/// `text` on one line, and without the script that it may hold.
fn as_advice(text: &str) -> String {
    let text = text.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ").replace(" 2>&1", "");
    if text.len() <= MAX_SHOWN_BYTES && !text.contains('\n') && !text.contains("<<") {
        return text.trim().into();
    }
    let head = &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)];
    format!("{}{CUT}", head.split(['"', '\'', '<', '\n']).next().unwrap_or_default().trim())
}

impl Step {
    /// Whether it runs in the shell itself, as the script that activates an environment does.
    pub fn is_sourced(&self) -> bool {
        listed(". source", &self.runner[0])
    }

    /// Whether its program is written in the command, as with `python -c`.
    pub fn is_inline_script(&self) -> bool {
        self.is_cut_short() || (listed("python node ruby perl php bash sh", &self.family) && self.has_option("-c -e"))
    }

    /// Whether its text leaves out a script.
    pub fn is_cut_short(&self) -> bool {
        self.text.ends_with(CUT)
    }

    /// Whether a script that its words do not show is fed to it.
    pub fn reads_heredoc(&self) -> bool {
        self.is_cut_short() && self.words().next().is_none()
    }

    /// Whether the two are one program, or scripts for one interpreter.
    pub fn has_program_of(&self, other: &Step) -> bool {
        self.family == other.family || program_name(&self.runner[0]) == program_name(&other.runner[0])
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
