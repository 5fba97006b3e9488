//! `guard.not_commands`: the forms of a command that a trigger lets through.

use throughline_shell::paths::{UNKNOWN, wildcard};
use throughline_shell::{self as shell, Command, Dialect, is_assignment};

use super::command::CommandPattern;

pub struct Exception {
    pub source: String,
    pattern: CommandPattern,
    /// Each `NAME=value`, which may stand before the command, among its arguments or in an `export`.
    settings: Vec<String>,
}

impl Exception {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        let (settings, words): (Vec<&str>, Vec<&str>) = source.split_whitespace().partition(|word| is_assignment(word));
        let pattern = CommandPattern::new(&words.join(" "))?;
        Ok(Exception { source: source.into(), pattern, settings: settings.into_iter().map(String::from).collect() })
    }

    /// `line` is the command line that `command` is part of.
    pub fn fits(&self, command: &Command, line: &str) -> bool {
        let words = || command.args.iter().map(String::as_str).chain(line.split([' ', ';', '&']));
        let is_given = |setting: &String| words().any(|word| wildcard(setting, &word.replace(['"', '\''], "")));
        self.pattern.fits(command) && self.settings.iter().all(is_given)
    }
}

/// The commands that `text` would run, wrappers first, wherever that may be.
pub fn as_commands(text: &str) -> Vec<Command> {
    shell::parse(text, Dialect::Bash, UNKNOWN).commands
}

/// The simple command `text`, without looking into it. That spares the parser, which is the costly part.
pub fn as_command(text: &str) -> Option<Command> {
    let mut words = shell::simple_command(text)?;
    words.drain(..words.iter().position(|word| !is_assignment(word))?);
    Some(Command::of_words(words))
}
