//! Says what one parsed command does.

mod cmdlets;
mod files;
mod names;
mod table;

pub use files::patched_paths;
use table::Outcome;

use super::Op;
use super::paths::{base_name, is_sink};
use super::{Args, Command, listed};

#[derive(Debug, Default)]
pub struct Effects {
    pub ops: Vec<Op>,
    /// As the command gives them.
    pub writes: Vec<String>,
    /// The folder that `writes` start from, if not the command's own.
    pub dir: Option<String>,
    /// What lies below a written path changes with it.
    pub recursive: bool,
    /// It is known to change nothing.
    pub only_looks: bool,
    /// A dry run, or a request for help or the version.
    pub pretends: bool,
}

impl Effects {
    fn reading() -> Self {
        Effects { only_looks: true, ..Effects::default() }
    }

    fn pretending() -> Self {
        Effects { pretends: true, ..Effects::reading() }
    }

    fn of(op: Op, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let writes = paths.into_iter().map(Into::into).collect();
        Effects { ops: vec![op], writes, recursive: op == Op::FileDelete, ..Effects::default() }
    }
}

/// The options and operands of `words` as `program` reads them.
pub fn arguments<'a>(program: &str, words: &'a [String]) -> Args<'a> {
    let described = table::program(program);
    let valued = files::valued(program).or(described.map(|program| &*program.valued));
    let mut args = Args::parse(words, valued.unwrap_or_default());
    // No table has every option. A stray word between an option and a known subcommand is that option's value.
    if let Some(described) = described.filter(|_| words.first().is_some_and(|word| word.starts_with('-'))) {
        let is_value = |operand: &&str| {
            words
                .windows(2)
                .take(32)
                .any(|pair| pair[1] == *operand && pair[0].starts_with('-') && !pair[0].starts_with("--no-"))
        };
        let subcommand = args.operands.iter().take(4).position(|operand| described.has_subcommand(operand));
        if let Some(at) = subcommand.filter(|&at| args.separator.is_none() && args.operands[..at].iter().all(is_value))
        {
            args.operands.drain(..at);
        }
    }
    // `cargo +nightly bench` and `make ENV=prod deploy` name their subcommand after a setting.
    if program == "cargo" || takes_many_tasks(program) {
        args.operands.retain(|operand| !operand.starts_with('+') && !operand.contains('='));
    }
    args
}

/// Whether the table lists the options of `program` that take a value.
pub fn knows_options(program: &str) -> bool {
    table::program(program).is_some_and(|program| !program.valued.is_empty())
}

/// Whether each operand of `program` is a task to run, as with `make build deploy`.
pub fn takes_many_tasks(program: &str) -> bool {
    let runs_tasks = |program: &table::Program| program.rules.iter().any(|rule| rule.outcomes == [Outcome::Tasks]);
    listed("mvn mvnw gradle gradlew", program) || table::program(program).is_some_and(runs_tasks)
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
