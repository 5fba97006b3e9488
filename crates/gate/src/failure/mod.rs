//! What a failed command teaches: `pattern` finds a known error in its output, `diagnosis` names a new one, and
//! `correction` notices when another `form` of the command then works.

mod correction;
mod diagnosis;
mod form;
mod pattern;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use correction::{Attempts, Correction};
pub use diagnosis::quoted_errors;
pub use pattern::{ErrorPattern, Outline};
use regex::Regex;
use throughline_base::text::{self, without_escapes};
pub use throughline_shell::call::Exit;
use throughline_shell::call::ParsedCall;
use throughline_shell::programs;
use throughline_shell::{Command, listed};

/// How much of the end of each stream is read.
const MAX_STREAM_BYTES: usize = 1 << 20;
const PRINTERS: &str = "cat bat tac nl head tail less more zcat strings diff type get-content gc";
/// Their first operand is a pattern or a program.
const SEARCHERS: &str = "grep egrep fgrep rg ag ack sed awk jq yq select-string sls findstr";

/// The lines that a call printed about itself, standard error first: no file that it showed, and no quoted source.
pub fn own_output(call: &ParsedCall, exit: &Exit) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^\s*(?:(?:>\s*)?[0-9]+ *[|│]|[✓✔√] |ok [0-9]|(?:raise|throw) )|(?: PASSED|\.\.\. ok)(?: |$)")
    });
    let stdout = if shows_files(&call.commands) { "" } else { &exit.stdout };
    let mut own = String::new();
    for stream in [&exit.stderr, stdout] {
        let plain =
            without_escapes(&stream[stream.ceil_char_boundary(stream.len().saturating_sub(MAX_STREAM_BYTES))..]);
        own.extend(plain.split(['\n', '\r']).filter(|line| !QUOTED.is_match(line)).flat_map(|line| [line, "\n"]));
    }
    own
}

fn shows_files(commands: &[Command]) -> bool {
    let first = commands.iter().position(|command| !command.wraps && command.program != "cd");
    commands.iter().enumerate().any(|(at, command)| {
        let args = programs::arguments(&command.program, &command.args);
        let files = args.operands.iter().filter(|operand| operand.parse::<i64>().is_err()).count();
        // With no file named, it filters a pipe, unless nothing comes before it.
        let has_input = |not_files| files > not_files || first == Some(at);
        match &*command.program {
            "git" => args.operands.first().is_some_and(|verb| listed("diff show log grep blame cat-file", verb)),
            "xargs" | "find" => command.wraps && commands.get(at + 1).is_some_and(is_reader),
            program if listed(PRINTERS, program) => has_input(0) && command.stdin.is_none(),
            program => listed(SEARCHERS, program) && has_input(1),
        }
    })
}

fn is_reader(command: &Command) -> bool {
    listed(PRINTERS, &command.program) || listed(SEARCHERS, &command.program)
}
