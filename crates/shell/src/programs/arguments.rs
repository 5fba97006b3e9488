//! Tells a program's options from its operands.

use super::table;
use super::table::Outcome;
use crate::args::Args;
use crate::word_list::listed;

/// The options and operands of `words` as `program` reads them.
pub fn arguments<'a>(program: &str, words: &'a [String]) -> Args<'a> {
    let described = table::program(program);
    let valued = valued_of_file_program(program).or(described.map(|program| &*program.valued));
    let valued = valued.unwrap_or_default();
    // `-w` names a workspace to npm, and means the workspace root to pnpm.
    let mut args =
        if program == "npm" { Args::parse(words, &format!("{valued} -w")) } else { Args::parse(words, valued) };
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

/// The options that take a value, for the programs that copy or edit files.
fn valued_of_file_program(program: &str) -> Option<&'static str> {
    Some(match program {
        "cp" | "mv" | "ln" => "-t --target-directory -S --suffix",
        "install" | "mkdir" => "-t --target-directory -m --mode -o --owner -g --group",
        "rsync" => "-e --rsh --exclude --include --exclude-from --filter -f --files-from --chmod --port",
        "scp" => "-i -P -o -F -J -l -c",
        "sed" | "gsed" => "-e --expression -f --file -l",
        "perl" | "ruby" => "-e -E -I -M",
        _ => return None,
    })
}
