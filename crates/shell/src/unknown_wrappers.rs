//! Finds the command behind a wrapper that no table lists, from the shape of its arguments.
//!
//! Holding a call by mistake costs more than missing one, so a program's name counts only where a wrapper would put it:
//! `in-env pytest` runs pytest, and `in-env install pytest` does not.

use std::path::Path;

use crate::command::{Command, program_and_args, program_name};
use crate::lexer::is_assignment;
use crate::paths::{base_name, resolve};
use crate::word_list::listed;
use crate::wrappers::{self, Inner};
use crate::{checks, programs};

/// A wrapper has no more arguments of its own than this.
const MAX_OWN_WORDS: usize = 24;

/// As a subcommand, or as part of the program's name, these say that a command follows.
const RUNNING: &str = "run exec execute x with wrap wrapper proxy shell enter ssh watch retry launch";
/// These say that the names after them are only spoken of.
const MANAGING: &str = "install uninstall reinstall add remove rm update upgrade search info show list ls which help \
    use new init create commit log diff kill stop";
const COMMAND_OPTIONS: &str = "-c --command --cmd -x --exec --run";
/// Options that take no value in nearly any program.
const SWITCHES: &str = "-q --quiet --silent -v -vv --verbose --debug --pure --clean --force -y --yes -it";
/// Programs whose names are also everyday subcommands or arguments of other programs.
const EVERYDAY_WORDS: &str = "rm rmdir unlink trash touch truncate sort patch zip unzip context http https service \
    console migrate task invoke func dep cap ace stack pod mix cp mv ln mkdir install find open view info help kill \
    code alias watch exec time source script eval screen trap parallel op k6 ab np sd sl eb az vc amplify copilot";

/// The command that `command` very probably runs.
pub fn inner(command: &Command) -> Option<Inner> {
    let words = &command.args[..];
    if !may_wrap(command) {
        return None;
    }
    let mut announced = command.program.split(['-', '_', '.']).any(|part| listed(RUNNING, part));
    // Operands that are not the command, such as the name of a container.
    let mut others = 0;
    for (at, word) in words.iter().enumerate().take(MAX_OWN_WORDS) {
        let previous = if at == 0 { "" } else { &words[at - 1] };
        let starts_here = || Some(Inner::words(words[at..].to_vec()));
        let is_program = || is_well_known(word, command);
        if listed("--help -h --version --dry-run", word) {
            return None;
        } else if previous == "--" {
            let is_expected = (announced || others == 0) && (!word.contains('.') || is_path_to_run(word));
            return if is_program() || (is_expected && !word.starts_with('-')) { starts_here() } else { None };
        } else if word.starts_with('-') || is_assignment(word) || word.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        } else if listed(COMMAND_OPTIONS, previous) {
            match word.split_once(' ') {
                Some((first, _)) if is_well_known(first, command) => return Some(Inner::text(word, command.dialect)),
                None if is_program() => return starts_here(),
                _ => {}
            }
        } else if listed(RUNNING, word) && !announced {
            (announced, others) = (true, 0);
        } else if may_take_value(previous) {
            // `-m` names a Python module to run. After another option, a name that ends the line is that option's value.
            if others == 0 && (previous == "-m" || at + 1 < words.len()) && is_program() {
                return starts_here();
            }
        } else if others <= usize::from(announced) && (is_program() || (announced && is_path_to_run(word))) {
            return starts_here();
        } else if listed(MANAGING, word) || programs::always_looks(word) {
            return None;
        } else {
            others += 1;
        }
    }
    None
}

/// What `command` would run if it were a wrapper, where nothing says that it is: the `acme sync` of `in-env acme sync`.
pub fn guess(command: &Command) -> Option<Command> {
    if !may_wrap(command) || inner(command).is_some() {
        return None;
    }
    let words = &command.args[..command.args.len().min(MAX_OWN_WORDS)];
    let is_own = |at: usize| {
        let word = &words[at];
        word.starts_with('-') || listed(RUNNING, word) || (at > 0 && may_take_value(&words[at - 1]))
    };
    let start = (0..words.len()).find(|&at| !is_own(at)).filter(|&at| at + 1 < command.args.len())?;
    let name = &words[start];
    if name.contains([' ', '.', '/', '\\']) || listed(MANAGING, name) || is_everyday_word(name) {
        return None;
    }
    let (program, args) = program_and_args(command.args[start..].to_vec());
    Some(Command { program, args, stdin: None, is_guess: true, ..command.clone() })
}

/// What a known program does with its arguments is in the tables, though any of them may have an `exec`.
fn may_wrap(command: &Command) -> bool {
    !command.wraps && (!is_known(&command.program) || command.args.first().is_some_and(|verb| verb == "exec"))
}

fn is_known(program: &str) -> bool {
    programs::is_described(program) || checks::is_checker(program) || wrappers::is_wrapper(program)
}

fn is_everyday_word(name: &str) -> bool {
    listed(EVERYDAY_WORDS, name) || programs::always_looks(name)
}

/// Whether `word` can hardly be anything but a program. `node@20` is a version to use, and `docker` may be a folder.
fn is_well_known(word: &str, command: &Command) -> bool {
    let name = program_name(word);
    let is_in_a_bin = || word.trim_end_matches(base_name(word)).to_ascii_lowercase().ends_with("bin/");
    let is_placed_as_one = !word.contains([' ', '@']) && (!word.contains('/') || is_path_to_run(word) || is_in_a_bin());
    is_placed_as_one
        && name != "."
        && (is_known(&name) || name.ends_with("-compose"))
        && !is_everyday_word(&name)
        && !Path::new(&resolve(&command.dir, word)).is_dir()
}

fn is_path_to_run(word: &str) -> bool {
    word.len() > 2 && (word.starts_with("./") || word.starts_with(".\\")) && !word.ends_with(['/', '.'])
}

fn may_take_value(word: &str) -> bool {
    word.starts_with('-')
        && word != "--"
        && !word.contains('=')
        && !word.starts_with("--no-")
        && !listed(SWITCHES, word)
}
