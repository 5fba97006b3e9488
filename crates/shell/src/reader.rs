//! Turns the items of a text into commands: follows `cd`, and opens up wrappers and package scripts.

use std::sync::Arc;

use crate::command::{Command, Dialect, MAX_COMMAND_BYTES, Redirect, Script, program_and_args, program_name};
use crate::dry_runs::DryRuns;
use crate::item::Item;
use crate::packages::{Packages, runs_script_without_run};
use crate::word_list::listed;
use crate::wrappers::{Inner, Runs};
use crate::{bash, lexer, paths, powershell, unknown_wrappers, wrappers};

/// Wrappers and scripts inside one another. This is also the bound on recursion.
const MAX_DEPTH: usize = 16;

/// Text that may be read a second time, as the inside of a wrapper or a package script.
const MAX_NESTED_BYTES: usize = 3 * MAX_COMMAND_BYTES;

/// What starting on one more nested text counts for, however short it is.
const NESTED_TEXT_COST: usize = 256;

/// Reads `text` as it would run in `dir`. The only files it opens are the manifests that hold package scripts.
pub fn parse(text: &str, dialect: Dialect, dir: &str) -> Script {
    if text.len() > MAX_COMMAND_BYTES {
        return Script { partial: true, ..Script::default() };
    }
    let mut reader = Reader::new();
    reader.read(text, Context::outermost(paths::resolve("", dir), dialect));
    reader.script
}

/// How many of the `words` of a command only start the program that does the work: 2 for `uv run pytest -q`.
pub fn wrapper_length(words: &[String]) -> usize {
    let mut reader = Reader::new();
    reader.run(words.to_vec(), None, &Context::outermost(paths::UNKNOWN.into(), Dialect::Bash));
    let mut length = 0;
    for pair in reader.script.commands.windows(2) {
        let (outer, inner) = (&pair[0], &pair[1]);
        // The `test` of `pnpm test` is more likely a script than a program.
        let is_script = runs_script_without_run(&outer.program, &inner.program)
            && !outer.args.iter().any(|word| listed("exec dlx x", word));
        let start = words.len().checked_sub(inner.args.len() + 1);
        match start.filter(|&start| program_name(&words[start]) == inner.program && !is_script) {
            Some(start) => length = start,
            None => break,
        }
    }
    length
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

#[derive(Clone)]
struct Context {
    pub(crate) dir: Arc<str>,
    pub(crate) dialect: Dialect,
    pub(crate) script: Option<Arc<str>>,
    pub(crate) dry_runs: DryRuns,
    pub(crate) depth: usize,
}

impl Context {
    fn outermost(dir: String, dialect: Dialect) -> Context {
        Context { dir: dir.into(), dialect, script: None, dry_runs: DryRuns::default(), depth: 0 }
    }
}

pub(crate) struct Reader {
    pub(crate) script: Script,
    packages: Packages,
    allowance: usize,
}

impl Reader {
    fn new() -> Reader {
        Reader { script: Script::default(), packages: Packages::default(), allowance: MAX_NESTED_BYTES }
    }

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
        // The commands from here on still decide the exit code.
        let mut deciding = self.script.commands.len();
        let mut runs_regardless = false;
        for item in items.unwrap_or_else(|| lexer::items(&text, context.dialect)) {
            match item {
                Item::Regardless => runs_regardless = true,
                Item::Enter => outer.push(context.clone()),
                Item::Leave => context = outer.pop().unwrap_or(context),
                Item::Assign(word) => for_next.get_or_insert(context.dry_runs).assign(&word),
                Item::Export(word) => context.dry_runs.assign(&word),
                Item::Redirect(target) if paths::is_sink(&target) => {}
                Item::Redirect(target) => self.script.redirects.push(Redirect { dir: context.dir.clone(), target }),
                Item::Run { words, stdin } => {
                    let dry_runs = for_next.take().unwrap_or(context.dry_runs);
                    let Some(first) = words.first() else { continue };
                    if std::mem::take(&mut runs_regardless) || context.dialect == Dialect::PowerShell {
                        self.script.commands[deciding..].iter_mut().for_each(|command| command.loses_status = true);
                        deciding = self.script.commands.len();
                    }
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
            loses_status: false,
            is_guess: false,
            dry_runs: context.dry_runs,
        };
        // As in `env DRY_RUN=1 ./deploy.sh` and `make deploy DRY_RUN=1`.
        let starts_afresh = listed("sudo doas ssh docker podman kubectl", &command.program);
        let mut dry_runs = if starts_afresh { DryRuns::default() } else { context.dry_runs };
        command.args.iter().for_each(|word| dry_runs.assign(word));
        command.dry_runs = dry_runs;
        let mut inner = self.packages.inner(&command).unwrap_or_else(|| wrappers::inner(&command));
        command.wraps = !inner.is_empty();
        // An unknown program may do more than run its command, so it still counts as one that does work itself.
        inner.extend(unknown_wrappers::inner(&command));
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

pub(crate) fn destination(words: &[String], dir: &str) -> Arc<str> {
    let operand = words[1..].iter().find(|word| !word.starts_with('-') && !word.eq_ignore_ascii_case("/d"));
    paths::resolve(dir, operand.map_or("~", String::as_str)).into()
}
