//! What a command line is read into.

use std::sync::Arc;

use crate::dry_runs::DryRuns;
use crate::paths;
use crate::word_list::listed;

pub const MAX_COMMAND_BYTES: usize = 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Dialect {
    Bash,
    PowerShell,
    Cmd,
}

/// One simple command. Quotes are removed, and whatever the text does not settle reads `…`.
#[derive(Clone, Debug)]
pub struct Command {
    /// Lower case, without folder, version or `.exe`.
    pub program: String,
    pub args: Vec<String>,
    /// Where it runs, resolved. On another machine or in a container that is `…`.
    pub dir: Arc<str>,
    pub dialect: Dialect,
    /// The heredoc or other literal text on its standard input.
    pub stdin: Option<String>,
    /// The package script it comes from.
    pub script: Option<Arc<str>>,
    /// It runs other commands, which follow it in the list.
    pub wraps: bool,
    /// Another command runs whether or not this one fails, as after `|`, `||` or `;`, and gives the line its exit code.
    pub loses_status: bool,
    /// It is the arguments of the unknown program before it, which may or may not run them. It has no effects, and
    /// stands only in a [`crate::call::ParsedCall`], for patterns to be matched with.
    pub is_guess: bool,
    pub dry_runs: DryRuns,
}

impl Command {
    /// The command of these words, with nothing known of where it runs. There must be a word.
    pub fn of_words(words: Vec<String>) -> Command {
        let (program, args) = program_and_args(words);
        Command {
            program,
            args,
            dir: paths::UNKNOWN.into(),
            dialect: Dialect::Bash,
            stdin: None,
            script: None,
            wraps: false,
            loses_status: false,
            is_guess: false,
            dry_runs: DryRuns::default(),
        }
    }
}

/// Output sent to a file.
#[derive(Clone, Debug)]
pub struct Redirect {
    pub dir: Arc<str>,
    pub target: String,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// In the order they would start. Every branch counts.
    pub commands: Vec<Command>,
    pub redirects: Vec<Redirect>,
    /// A limit was reached, so there may be more.
    pub partial: bool,
}

/// The name under which the tables know the program that `word` starts.
pub fn program_name(word: &str) -> String {
    let name = paths::base_name(word).to_lowercase();
    let name = name.split_once('@').map_or(&*name, |(name, _version)| name);
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" | "pypy" => "python".into(),
        "pip" => "pip".into(),
        "py.test" => "pytest".into(),
        // A project's `bin/test` is not the shell's `test`, which only compares.
        "test" if word.contains('/') && !listed("/bin/test /usr/bin/test", word) => "./test".into(),
        "nodejs" => "node".into(),
        _ => name.into(),
    }
}

/// The program and its arguments, with `docker-compose` as `docker compose`. There must be a word.
pub fn program_and_args(mut words: Vec<String>) -> (String, Vec<String>) {
    let program = program_name(&words.remove(0));
    match program.strip_suffix("-compose").filter(|engine| listed("docker podman", engine)) {
        Some(engine) => (engine.into(), [vec!["compose".into()], words].concat()),
        None => (program, words),
    }
}
