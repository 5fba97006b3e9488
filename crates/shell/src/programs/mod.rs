//! Says what one parsed command does.

mod arguments;
mod cmdlets;
mod effects;
mod files;
mod names;
mod spelling;
mod table;

pub use arguments::{arguments, knows_options, takes_many_tasks};
pub use effects::Effects;
pub use files::patched_paths;
pub use spelling::Spelling;
use table::Outcome;

use super::paths::{base_name, is_sink};
use crate::args::Args;
use crate::command::Command;
use crate::op::Op;
use crate::word_list::listed;

pub(crate) fn is_described(program: &str) -> bool {
    table::program(program).is_some()
}

/// Whether `program` changes nothing, whatever it is given.
pub fn always_looks(program: &str) -> bool {
    table::program(program).is_some_and(|program| matches!(&program.rules[..], [rule] if rule.always_reads()))
}

pub fn effects(command: &Command) -> Effects {
    let args = arguments(&command.program, &command.args);
    let program = table::program(&command.program);
    // A wrapper's options cannot be told from those of the command it runs, which is judged in its turn.
    let is_dry = || {
        only_pretends(command, &args)
            || program.is_some_and(|program| args.has(&program.dry))
            || command.dry_runs.stop(&command.program)
    };
    if !command.wraps && is_dry() {
        return Effects::pretending();
    }
    if let Some(effects) = cmdlets::effects(command).or_else(|| files::effects(command, &args)) {
        return effects;
    }
    let mut rules = program.into_iter().flat_map(|program| &program.rules);
    let mut effects = match rules.find_map(|rule| Some((rule, rule.matches(&args)?))) {
        Some((rule, _)) if command.wraps && rule.outcomes == [Outcome::Task] => Effects::reading(),
        Some((rule, _))
            if command.dry_runs.scripts && matches!(rule.outcomes[..], [Outcome::Task | Outcome::Tasks]) =>
        {
            Effects::pretending()
        }
        Some((rule, matched)) => apply(&rule.outcomes, &args, matched),
        None if command.wraps => Effects::reading(),
        None => {
            // Nothing is known of it but what it is called, and the script that runs it.
            let by_name = program.is_none().then(|| names::of_program(&command.program, &args.operands)).flatten();
            let op = by_name.or_else(|| names::of_task(command.script.as_deref()?));
            let is_own_script = program.is_none() && (op.is_some() || command.program.contains('.'));
            match command.dry_runs.scripts && is_own_script {
                true => Effects::pretending(),
                false => Effects { ops: Vec::from_iter(op), ..Effects::default() },
            }
        }
    };
    if command.program == "git" {
        files::add_git_paths(command, &args, &mut effects);
    }
    effects
}

fn only_pretends(command: &Command, args: &Args) -> bool {
    let is_dry_run = |word: &String| {
        let word = word.to_ascii_lowercase();
        let (name, value) = word.split_once(['=', ':']).unwrap_or((&word, ""));
        listed("--dry-run --dryrun --dry -dry-run -dryrun -whatif", name) && !listed("false none", value)
    };
    // Past `--` a word is a file name, unless it is being passed on to a script.
    let passes_on = listed("npm pnpm yarn bun", &command.program);
    let (own, passed) = command.args.split_at(command.args.iter().take_while(|word| *word != "--").count());
    let words = if passes_on { &command.args[..] } else { own };
    // npm keeps a `--dry-run` before `--` for itself, and runs the script all the same.
    let runs_script =
        command.program == "npm" && args.operands.first().is_some_and(|verb| listed("run run-script", verb));
    let first_heeded = if runs_script { words.len() - passed.len() } else { 0 };
    let is_message = |at: usize| at > 0 && listed("-m -am --message", &words[at - 1]);
    let ends_with =
        |options: &str| words.last().is_some_and(|last| listed(options, last)) && !is_message(words.len() - 1);
    words.iter().enumerate().skip(first_heeded).any(|(at, word)| is_dry_run(word) && !is_message(at))
        || args.has("--help")
        || ends_with("--help -h -help -? /? --version")
}

fn apply(outcomes: &[Outcome], args: &Args, matched: usize) -> Effects {
    let mut effects = Effects::default();
    let mut paths: Vec<&str> = Vec::new();
    let rest = &args.operands[matched..];
    for outcome in outcomes {
        match *outcome {
            Outcome::Op(op) => effects.ops.push(op),
            Outcome::Read => effects.only_looks = true,
            Outcome::Dry => return Effects::pretending(),
            Outcome::Other => {}
            Outcome::Task => {
                effects.ops.extend(args.operands.get(matched.max(1) - 1).and_then(|task| names::of_task(task)))
            }
            Outcome::Tasks => effects.ops.extend(rest.iter().filter_map(|task| names::of_task(task))),
            Outcome::WritesOption(names) => paths.extend(args.values(names)),
            Outcome::WritesOperand(at) => paths.extend(args.operands.get(at)),
            Outcome::WritesLast => paths.extend(args.operands.last()),
            Outcome::WritesIn(names) => effects.dir = args.value(names).map(String::from),
            Outcome::WritesRest => paths.extend(rest),
            Outcome::WritesDownload => paths.extend(rest.iter().filter_map(|url| downloaded_name(url))),
        }
    }
    effects.writes = paths.into_iter().filter(|path| !is_sink(path)).map(String::from).collect();
    effects.recursive = effects.ops.contains(&Op::FileDelete);
    if !effects.writes.is_empty() && !effects.recursive {
        effects.ops.push(Op::FileWrite);
        effects.only_looks = false;
    }
    effects
}

fn downloaded_name(url: &str) -> Option<&str> {
    let (_host, path) = url.split_once("://")?.1.split(['?', '#']).next()?.split_once('/')?;
    Some(base_name(path))
}
