//! Tells what a call printed about itself from the files and search results that it showed.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::{self, without_escapes};
use throughline_shell::call::{Exit, ParsedCall};
use throughline_shell::{Command, listed, paths, programs};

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
    let stdout = if shows_files(call) { "" } else { &exit.stdout };
    let mut own = String::new();
    for stream in [&exit.stderr, stdout] {
        let plain =
            without_escapes(&stream[stream.ceil_char_boundary(stream.len().saturating_sub(MAX_STREAM_BYTES))..]);
        own.extend(plain.split(['\n', '\r']).filter(|line| !QUOTED.is_match(line)).flat_map(|line| [line, "\n"]));
    }
    own
}

fn shows_files(call: &ParsedCall) -> bool {
    let commands = &call.commands;
    let first = commands.iter().position(|command| !command.wraps && command.program != "cd");
    commands.iter().enumerate().any(|(at, command)| {
        let args = programs::arguments(&command.program, &command.args);
        let is_shown = |operand: &&&str| operand.parse::<i64>().is_err() && !is_own_log(call, command, operand);
        let files = args.operands.iter().filter(is_shown).count();
        // With no file named, it filters a pipe, unless nothing comes before it.
        let has_input = |not_files| files > not_files || first == Some(at);
        match &*command.program {
            "sed" if !programs::effects(command).only_looks => false,
            "grep" | "rg" if args.has("-q --quiet") => false,
            "git" => args.operands.first().is_some_and(|verb| listed("diff show log grep blame cat-file", verb)),
            "xargs" | "find" => command.wraps && commands.get(at + 1).is_some_and(is_reader),
            program if listed(PRINTERS, program) => has_input(0) && command.stdin.is_none(),
            program => listed(SEARCHERS, program) && has_input(1),
        }
    })
}

/// As in `make > make.log 2>&1; tail make.log`, where the file is the output of this very call.
fn is_own_log(call: &ParsedCall, reader: &Command, operand: &str) -> bool {
    let path = paths::resolve(&reader.dir, operand);
    path.rsplit_once('.').is_some_and(|(_, extension)| listed("log out err txt", extension))
        && call.writes.iter().any(|write| write.path == paths::relative(&call.root, &path))
        && !call.commands.iter().any(|command| command.stdin.is_some() || listed("sed cp mv", &command.program))
}

fn is_reader(command: &Command) -> bool {
    listed(PRINTERS, &command.program) || listed(SEARCHERS, &command.program)
}
