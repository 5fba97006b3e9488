//! `when.commands`: a command by its leading words.

use throughline_base::message::phrase;
use throughline_shell::paths::{UNKNOWN, wildcard};
use throughline_shell::programs::{self, Spelling};
use throughline_shell::{self as shell, Command, listed};

pub struct CommandPattern {
    pub source: String,
    pub program: String,
    /// As it was written, and in the usual spelling. Its options may stand anywhere in the command.
    spellings: [Spelling; 2],
    /// It ends with `--`, which then is what it is about.
    wants_separator: bool,
}

/// A command with its arguments sorted out once for all the patterns that name its program.
pub struct Invocation<'a> {
    command: &'a Command,
    /// As it was typed, and in the usual spelling.
    spellings: [Spelling; 2],
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a Command) -> Self {
        Invocation { command, spellings: spellings(&command.program, &command.args, comparable) }
    }

    /// In either spelling.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().flat_map(|spelling| &spelling.operands).map(String::as_str)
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

    fn has_operands(&self, wanted: &Spelling, given: &Spelling) -> bool {
        let ordered = given.unordered_from.unwrap_or(usize::MAX).min(wanted.operands.len());
        let (in_order, in_any_order) = wanted.operands.split_at(ordered);
        let mut rest = given.operands.iter();
        for wanted in in_order {
            let next = rest.find(|operand| wildcard(wanted, operand) || !self.follows_option(operand));
            if !next.is_some_and(|operand| wildcard(wanted, operand)) {
                return false;
            }
        }
        in_any_order.iter().all(|wanted| rest.clone().any(|operand| wildcard(wanted, operand)))
    }
}

fn spellings(program: &str, words: &[String], normal: fn(&str) -> String) -> [Spelling; 2] {
    [Spelling::as_typed(program, words), Spelling::usual(program, words)].map(|mut spelling| {
        let values = spelling.options.iter_mut().filter_map(|(_, value)| value.as_mut());
        for word in spelling.operands.iter_mut().chain(values) {
            *word = normal(word);
        }
        spelling
    })
}

/// `./Build/` and `build` are one path.
fn comparable(word: &str) -> String {
    let word = word.replace('\\', "/").to_lowercase();
    match word.trim_end_matches('/').trim_start_matches("./") {
        "" => word,
        bare => bare.into(),
    }
}

impl CommandPattern {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        let words =
            shell::simple_command(source).ok_or(phrase("it must be one command, without && ; | or a redirect"))?;
        let (program, words) = shell::program_and_args(words);
        if program.is_empty() || program.contains('*') || program.starts_with('-') {
            return Err(phrase("it must start with the name of a program"));
        }
        if words.iter().any(|word| listed("--dry-run --help", word)) {
            return Err(phrase("dry runs and requests for help never match"));
        }
        // `-rf` is matched by its letters, so that `-fr` and `-r -f` are the same.
        let args = programs::arguments(&program, &words);
        let is_cluster = |name: &str| (2..=4).contains(&name.len()) && words.contains(&format!("-{name}"));
        let letters_given =
            |name: &str| name.get(..1).is_some_and(|first| args.has(first) || args.value(first).is_some());
        let mut spellings = spellings(&program, &words, |word| comparable(word).replace(UNKNOWN, "*"));
        for spelling in &mut spellings {
            spelling.options.retain(|(name, _)| !(is_cluster(name) && letters_given(name)));
        }
        let wants_separator = words.last().is_some_and(|last| last == "--");
        Ok(CommandPattern { source: source.into(), program, spellings, wants_separator })
    }

    /// One of the [`Invocation::operands`] of whatever it matches, or nothing if there is no such word.
    pub fn key(&self) -> &str {
        let [written, usual] = &self.spellings;
        written
            .operands
            .iter()
            .rfind(|word| !word.contains('*') && usual.operands.contains(word))
            .map_or("", String::as_str)
    }

    pub fn fits(&self, command: &Command) -> bool {
        self.program == command.program && self.matches(&Invocation::new(command))
    }

    /// The caller has compared the programs.
    pub fn matches(&self, invocation: &Invocation) -> bool {
        let [written, _] = &self.spellings;
        // One word among the arguments of an unknown program is too little to go by.
        if invocation.command.is_guess && written.operands.is_empty() && written.options.is_empty() {
            return false;
        }
        if self.wants_separator && !invocation.command.args.iter().any(|word| word == "--") {
            return false;
        }
        let mut pairs = self.spellings.iter().zip(&invocation.spellings);
        pairs.any(|(wanted, given)| invocation.has_operands(wanted, given) && has_options(wanted, given))
    }
}

fn has_options(wanted: &Spelling, given: &Spelling) -> bool {
    wanted.options.iter().all(|(name, wanted)| {
        given.options.iter().any(|(given, value)| {
            let value_fits = |wanted: &String| value.as_ref().is_some_and(|value| wildcard(wanted, value));
            same_option(name, given) && wanted.as_ref().is_none_or(value_fits)
        })
    })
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

#[cfg(test)]
mod tests;
