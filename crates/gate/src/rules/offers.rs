//! The commands that a file tells its reader to run. A ban must not hold one of them.

use rustc_hash::FxHashMap;
use throughline_shell::{is_assignment, listed, program_name};

use super::names;
use super::tokens::tool_named;
use crate::trigger::{CommandPattern, Exception, as_command};

/// So that the work on one ban has a bound.
const MAX_FOR_ONE_PROGRAM: usize = 24;
const MAX_USES_OF_A_FORBIDDEN_PROGRAM: usize = 3;
/// Programs that run others, and the words that they do it with.
const RUNNERS: &str = "uv uvx poetry pdm hatch pipenv conda pnpm npx bunx yarn bun bundle mise nix docker";
const RUNNING: &str = "run exec x dlx develop compose";

#[derive(Default)]
pub struct Offers {
    /// By each word that may be a program in them.
    by_program: FxHashMap<String, Vec<String>>,
}

impl Offers {
    pub fn add(&mut self, code: &str) {
        for command in commands_of(code) {
            for word in command.split(' ').take(6).filter(|word| !word.starts_with('-')) {
                let offered = self.by_program.entry(program_name(word)).or_default();
                if offered.len() < MAX_FOR_ONE_PROGRAM && !offered.contains(&command) {
                    offered.push(command.clone());
                }
            }
        }
    }

    /// Whether the file has its reader work on the project with `command`.
    pub fn has(&self, command: &str) -> bool {
        self.uses(command).next().is_some()
    }

    fn uses(&self, command: &str) -> impl Iterator<Item = &String> {
        let pattern = CommandPattern::new(command).ok();
        let is_for_the_project =
            |offer: &&String| offer.contains(' ') && !offer.contains(" -g") && !offer.contains(" --global");
        let is_a_use = move |offer: &&String| {
            pattern.as_ref().zip(as_command(offer)).is_some_and(|(pattern, offer)| pattern.fits(&offer))
        };
        self.of(command).iter().filter(is_for_the_project).filter(is_a_use)
    }

    /// A wrong `example` without the made-up operands that the right one beside it has too.
    pub fn without_example(&self, example: &str) -> String {
        let general = generalised(example);
        let start = general.strip_suffix(" *").unwrap_or(example);
        let is_shared = self.of(example).iter().any(|offer| offer.ends_with(&example[start.len()..]));
        if is_shared { start } else { example }.into()
    }

    /// The forms of the forbidden `command` that are right all the same. `None` if we cannot tell it from its remedy.
    pub fn exceptions_to(&self, command: &str, remedies: &[&str]) -> Option<Vec<String>> {
        let (pattern, forbidden) = (CommandPattern::new(command).ok()?, as_command(command)?);
        let remedies: Vec<String> = remedies.iter().flat_map(|code| commands_of(code)).collect();
        // A program that the file uses all over cannot be what it forbids.
        let is_a_whole_program = !command.trim_end_matches(" *").contains(' ');
        if is_a_whole_program && self.uses(command.trim_end_matches(" *")).count() > MAX_USES_OF_A_FORBIDDEN_PROGRAM {
            return None;
        }
        let mut exceptions = Vec::new();
        for offer in remedies.iter().chain(self.of(command)) {
            let is_a_remedy = remedies.contains(offer);
            let is_the_command = as_command(offer).is_some_and(|offer| pattern.fits(&offer));
            let exception = match wrapped(offer, command) {
                _ if is_the_command => generalised(offer),
                Some(whole) => whole,
                None if is_a_remedy && may_run(offer, command) => {
                    offer.split(' ').take(2).collect::<Vec<_>>().join(" ")
                }
                None => continue,
            };
            match Exception::new(&exception) {
                Ok(it) if !it.fits(&forbidden, command) && !exceptions.contains(&exception) => {
                    exceptions.push(exception)
                }
                Ok(it) if it.fits(&forbidden, command) && is_the_command && is_a_remedy && offer != command => {
                    return None;
                }
                _ => {}
            }
        }
        Some(exceptions)
    }

    fn of(&self, command: &str) -> &[String] {
        self.by_program.get(&names::program_of(command)).map_or(&[], Vec::as_slice)
    }
}

pub fn commands_of(code: &str) -> Vec<String> {
    names::command(code, false).map(|line| names::simple_commands(&line)).unwrap_or_default()
}

/// `offer` up to the end of `command`, if it runs that through another program, as `uv run pytest -q` does `pytest`.
pub fn wrapped(offer: &str, command: &str) -> Option<String> {
    let at = format!("{offer} ").find(&format!(" {command} "))?;
    let installs_it = offer[..at].split(' ').any(|word| listed("install add", word));
    (!installs_it).then(|| offer[..at + 1 + command.len()].into())
}

/// `command` with `*` for the operands that are only an example, such as the name of a test file.
pub fn generalised(command: &str) -> String {
    let is_an_example = |word: &str| !word.starts_with('-') && !is_assignment(word) && word.contains(['/', '.', '*']);
    let program = command.split(' ').position(|word| !is_assignment(word)).unwrap_or_default();
    let words: Vec<&str> = command.split(' ').collect();
    match words.iter().skip(program + 1).position(|word| is_an_example(word)) {
        Some(at) => format!("{} *", words[..=program + at].join(" ")),
        None => command.into(),
    }
}

fn may_run(remedy: &str, command: &str) -> bool {
    let mut words = remedy.split(' ');
    let runner = words.next().unwrap_or_default();
    let are_rivals = tool_named(runner)
        .is_some_and(|tool| tool.commands.iter().any(|rival| names::program_of(rival) == names::program_of(command)));
    listed(RUNNERS, runner) && !are_rivals && words.next().is_none_or(|word| listed(RUNNING, word))
}
