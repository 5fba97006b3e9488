//! `when.commands`: a command by its leading words.

use throughline_shell::paths::{UNKNOWN, wildcard};
use throughline_shell::programs;
use throughline_shell::{self as shell, Args, Command, listed};

/// Words further along than this are not leading words.
const MAX_OPERANDS: usize = 64;

pub struct CommandPattern {
    pub source: String,
    pub program: String,
    operands: Vec<String>,
    /// These may stand anywhere in the command.
    options: Vec<(String, Option<String>)>,
    /// The operands are tasks, as with `make`.
    in_any_order: bool,
}

/// A command with its arguments sorted out once for all the patterns that name its program.
pub struct Invocation<'a> {
    command: &'a Command,
    args: Args<'a>,
    /// The operands as patterns are compared with them.
    operands: Vec<String>,
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a Command) -> Self {
        let args = arguments(&command.program, &command.args);
        Invocation {
            command,
            operands: args.operands.iter().take(MAX_OPERANDS).map(|operand| comparable(operand)).collect(),
            args,
        }
    }

    /// Whether `operand` may be the value of an option that the tables do not list.
    fn follows_option(&self, operand: &str) -> bool {
        let is_open_option = |word: &str| word.starts_with('-') && !word.contains('=');
        !programs::knows_options(&self.command.program)
            && self
                .command
                .args
                .windows(2)
                .take(32)
                .any(|pair| comparable(&pair[1]) == operand && is_open_option(&pair[0]))
    }
}

/// `npm run test`, `npm run-script test` and `npm test` are one command.
fn arguments<'a>(program: &str, words: &'a [String]) -> Args<'a> {
    let mut args = programs::arguments(program, words);
    if listed("npm pnpm yarn bun", program) && args.operands.len() > 1 && listed("run run-script", args.operands[0]) {
        args.operands.remove(0);
    }
    args
}

fn comparable(word: &str) -> String {
    word.replace('\\', "/").trim_start_matches("./").to_lowercase()
}

impl CommandPattern {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        let words = shell::simple_command(source).ok_or("it must be one command, without && ; | or a redirect")?;
        let (program, words) = shell::program_and_args(words);
        if program.is_empty() || program.contains('*') || program.starts_with('-') {
            return Err("it must start with the name of a program");
        }
        if words.iter().any(|word| listed("--dry-run --help", word)) {
            return Err("dry runs and requests for help never match");
        }
        let args = arguments(&program, &words);
        // `-rf` is matched by its letters, so that `-fr` and `-r -f` are the same.
        let is_cluster = |name: &str| name.len() > 1 && words.contains(&format!("-{name}"));
        let letters_given =
            |name: &str| name.get(..1).is_some_and(|first| args.has(first) || args.value(first).is_some());
        let options =
            args.options.iter().filter(|(name, _)| !(is_cluster(name) && name.len() <= 4 && letters_given(name)));
        let wanted = |word: &str| comparable(word).replace(UNKNOWN, "*");
        Ok(CommandPattern {
            source: source.into(),
            operands: args.operands.iter().map(|operand| wanted(operand)).collect(),
            options: options.map(|(name, value)| (name.to_string(), value.map(wanted))).collect(),
            in_any_order: programs::takes_many_tasks(&program),
            program,
        })
    }

    pub fn matches(&self, invocation: &Invocation) -> bool {
        let args = &invocation.args;

        let has_option = |(name, wanted): &(String, Option<String>)| {
            args.options.iter().any(|(given, value)| {
                let value_fits = |wanted: &String| value.is_some_and(|value| wildcard(wanted, &comparable(value)));
                same_option(name, given) && wanted.as_ref().is_none_or(value_fits)
            })
        };

        let mut operands = invocation.operands.iter();
        let has_operand = |wanted: &String| match self.in_any_order {
            true => invocation.operands.iter().any(|operand| wildcard(wanted, operand)),
            false => operands
                .find(|operand| wildcard(wanted, operand) || !invocation.follows_option(operand))
                .is_some_and(|operand| wildcard(wanted, operand)),
        };
        self.operands.iter().all(has_operand) && self.options.iter().all(has_option)
    }
}

/// The two spellings that nearly every program shares are one option.
fn same_option(wanted: &str, given: &str) -> bool {
    let short = |name| match name {
        "force" => "f",
        "recursive" | "R" => "r",
        _ => name,
    };
    short(wanted) == short(given) || (wanted.len() > 1 && wanted.eq_ignore_ascii_case(given))
}
