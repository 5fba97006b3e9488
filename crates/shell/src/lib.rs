//! Reads a command line into the commands it would run. It runs nothing and judges nothing.
//!
//! `bash` and `powershell` turn text into a flat list of [`Item`]s, with `lexer` standing in where the grammar
//! fails. This file follows `cd` through that list and opens up `wrappers` and `packages` scripts.

mod args;
mod bash;
pub mod call;
mod dry_runs;
mod functions;
mod lexer;
mod links;
mod op;
mod packages;
pub mod paths;
mod powershell;
pub mod programs;
mod tree;
mod wrappers;

use std::sync::Arc;

pub use args::Args;
use dry_runs::DryRuns;
pub use lexer::{is_assignment, word_lists};
pub use links::Links;
pub use op::Op;
use packages::Packages;
pub use packages::read_small;
use paths::UNKNOWN;
use wrappers::{Inner, Runs};

pub const MAX_COMMAND_BYTES: usize = 1024 * 1024;
/// Wrappers and scripts inside one another. This is also the bound on recursion.
const MAX_DEPTH: usize = 16;
/// Text that may be read a second time, as the inside of a wrapper or a package script.
const MAX_NESTED_BYTES: usize = 3 * MAX_COMMAND_BYTES;
/// What starting on one more nested text counts for, however short it is.
const NESTED_TEXT_COST: usize = 256;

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
    pub dry_runs: DryRuns,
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

/// What the syntax alone says.
#[derive(Debug)]
enum Item {
    Run {
        words: Vec<String>,
        stdin: Option<String>,
    },
    Redirect(String),
    /// `NAME=value`, for the next command alone.
    Assign(String),
    /// `NAME=value`, for every later command.
    Export(String),
    /// A subshell starts; a `cd` or an export holds until its `Leave`.
    Enter,
    Leave,
}

/// Reads `text` as it would run in `dir`. The only files it opens are the manifests that hold package scripts.
pub fn parse(text: &str, dialect: Dialect, dir: &str) -> Script {
    if text.len() > MAX_COMMAND_BYTES {
        return Script { partial: true, ..Script::default() };
    }
    let mut reader = Reader { script: Script::default(), packages: Packages::default(), allowance: MAX_NESTED_BYTES };
    let dir = paths::resolve("", dir).into();
    reader.read(text, Context { dir, dialect, script: None, dry_runs: DryRuns::default(), depth: 0 });
    reader.script
}

/// The words of `text` if it is one simple command.
pub fn simple_command(text: &str) -> Option<Vec<String>> {
    let dialect = if text.contains('\\') { Dialect::PowerShell } else { Dialect::Bash };
    let mut items = lexer::items(text, dialect);
    items.retain(|item| !matches!(item, Item::Assign(_)));
    match <[Item; 1]>::try_from(items) {
        Ok([Item::Run { words, .. }]) => Some(words),
        _ => None,
    }
}

/// The name under which the tables know the program that `word` starts.
pub fn program_name(word: &str) -> String {
    let name = paths::base_name(word).to_lowercase();
    let name = name.split_once('@').map_or(&*name, |(name, _version)| name);
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" | "pypy" => "python".into(),
        "pip" => "pip".into(),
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

/// Whether `word` is in a list written with spaces between its members.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|member| member == word)
}

#[derive(Clone)]
struct Context {
    dir: Arc<str>,
    dialect: Dialect,
    script: Option<Arc<str>>,
    dry_runs: DryRuns,
    depth: usize,
}

struct Reader {
    script: Script,
    packages: Packages,
    allowance: usize,
}

impl Reader {
    fn read(&mut self, text: &str, mut context: Context) {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let items = match context.dialect {
            Dialect::Bash => bash::items(&text),
            Dialect::PowerShell => powershell::items(&text),
            Dialect::Cmd => None,
        };
        let mut outer = Vec::new();
        let mut for_next = None;
        let mut pushed_dirs = Vec::new();
        let mut previous_dir = context.dir.clone();
        for item in items.unwrap_or_else(|| lexer::items(&text, context.dialect)) {
            match item {
                Item::Enter => outer.push(context.clone()),
                Item::Leave => context = outer.pop().unwrap_or(context),
                Item::Assign(word) => for_next.get_or_insert(context.dry_runs).assign(&word),
                Item::Export(word) => context.dry_runs.assign(&word),
                Item::Redirect(target) if paths::is_sink(&target) => {}
                Item::Redirect(target) => self.script.redirects.push(Redirect { dir: context.dir.clone(), target }),
                Item::Run { words, stdin } => {
                    let dry_runs = for_next.take().unwrap_or(context.dry_runs);
                    let Some(first) = words.first() else { continue };
                    let next_dir = match &*first.to_ascii_lowercase() {
                        "cd" | "chdir" | "set-location" | "sl" if words.last().is_some_and(|word| word == "-") => {
                            Some(previous_dir.clone())
                        }
                        "cd" | "chdir" | "set-location" | "sl" => Some(destination(&words, &context.dir)),
                        "pushd" | "push-location" => {
                            pushed_dirs.push(context.dir.clone());
                            Some(destination(&words, &context.dir))
                        }
                        "popd" | "pop-location" => pushed_dirs.pop(),
                        _ => None,
                    };
                    self.run(words, stdin, &Context { dry_runs, ..context.clone() });
                    if let Some(dir) = next_dir {
                        previous_dir = std::mem::replace(&mut context.dir, dir);
                    }
                }
            }
        }
    }

    fn run(&mut self, words: Vec<String>, stdin: Option<String>, context: &Context) {
        if words.is_empty() {
            return;
        }
        let (program, args) = program_and_args(words);
        let mut command = Command {
            program,
            args,
            dir: context.dir.clone(),
            dialect: context.dialect,
            stdin,
            script: context.script.clone(),
            wraps: false,
            dry_runs: context.dry_runs,
        };
        // As in `env DRY_RUN=1 ./deploy.sh` and `make deploy DRY_RUN=1`.
        let starts_afresh = listed("sudo doas ssh docker podman kubectl", &command.program);
        let mut dry_runs = if starts_afresh { DryRuns::default() } else { context.dry_runs };
        command.args.iter().for_each(|word| dry_runs.assign(word));
        command.dry_runs = dry_runs;
        let inner = self.packages.inner(&command).unwrap_or_else(|| wrappers::inner(&command));
        command.wraps = !inner.is_empty();
        let mut stdin = command.stdin.clone();
        self.script.commands.push(command);
        for Inner { runs, dir, script } in inner {
            let cost = match &runs {
                Runs::Words(words) => words.iter().map(|word| word.len() + 1).sum(),
                Runs::Text(text, _) => text.len() + NESTED_TEXT_COST,
            };
            if context.depth == MAX_DEPTH || cost > self.allowance {
                self.script.partial = true;
                continue;
            }
            self.allowance -= cost;
            let context = Context {
                dir: dir.map_or_else(|| context.dir.clone(), |dir| paths::resolve(&context.dir, &dir).into()),
                dialect: context.dialect,
                script: script.or_else(|| context.script.clone()),
                dry_runs,
                depth: context.depth + 1,
            };
            match runs {
                Runs::Words(words) => self.run(words, stdin.take(), &context),
                Runs::Text(text, dialect) => self.read(&text, Context { dialect, ..context }),
            }
        }
    }
}

fn destination(words: &[String], dir: &str) -> Arc<str> {
    let operand = words[1..].iter().find(|word| !word.starts_with('-') && !word.eq_ignore_ascii_case("/d"));
    paths::resolve(dir, operand.map_or("~", String::as_str)).into()
}

/// The shell variables that were given a literal value earlier in the text.
#[derive(Default)]
struct Variables {
    values: rustc_hash::FxHashMap<String, String>,
    /// Bytes handed out so far, which is capped because `A=$A$A` doubles with every line.
    expanded: usize,
}

impl Variables {
    fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.into(), value);
    }

    fn get(&mut self, name: &str) -> &str {
        match (self.values.get(name), name) {
            (Some(value), _) if self.expanded < MAX_COMMAND_BYTES / 16 => {
                self.expanded += value.len();
                value
            }
            (None, "HOME" | "home" | "env:userprofile") => "~",
            (None, "PWD" | "pwd") => ".",
            (None, "null") => "/dev/null",
            (None, "false") => "false",
            _ => UNKNOWN,
        }
    }
}

#[cfg(test)]
mod tests;
