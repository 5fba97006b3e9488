//! What a finished shell command adds to the record of a task: files, checks and undone changes.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use throughline_base::text::pattern;
use throughline_context::shrink::{self, Outcome};
use throughline_gate::{Verdict, own_output, verdict};
use throughline_memory::task::moment::{Moment, MomentKind};
use throughline_memory::task::touches::Touch;
use throughline_shell::call::{Exit, ParsedCall};
use throughline_shell::checks::{has_a_verdict, is_check, undoes_changes};
use throughline_shell::paths::UNKNOWN;
use throughline_shell::{Command, listed};

/// Each costs a look at the disk.
const MAX_NAMES: usize = 40;
/// When one of these succeeds, the files that it was given were there.
const VIEWERS: &str = "cat head tail nl sed bat get-content";

/// The words of `text` that look like the name of a file.
pub fn file_names(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[A-Za-z0-9_@./\\-]*[A-Za-z0-9_-]\.[A-Za-z][A-Za-z0-9]{0,9}\b"));
    NAME.find_iter(&text[..text.floor_char_boundary(64 * 1024)]).map(|name| name.as_str()).take(MAX_NAMES)
}

pub fn modified_at(file: &Path) -> Option<Timestamp> {
    Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()
}

/// The files that a command which began at `started` has read or written, by absolute path.
///
/// The parser knows what common programs write. A script can write anything, so any file that the command names
/// counts as written too if it has changed since the start.
pub fn touches(call: &ParsedCall, exit: &Exit, root: &Path, started: Option<Timestamp>) -> Vec<Touch> {
    let has_changed = |file: &Path| call.changes && started.is_some() && modified_at(file) >= started;
    let mut touches: Vec<Touch> = Vec::new();
    let mut add = |file: &Path, written| {
        let path = file.to_string_lossy();
        if touches.iter().all(|known| known.path != path) {
            touches.push(Touch::new(&path, written));
        }
    };
    for write in call
        .writes
        .iter()
        .filter(|write| !write.path.contains(['*', '?']) && !write.path.contains(UNKNOWN))
        .take(MAX_NAMES)
    {
        let file = root.join(&write.path);
        let is_a_file = file.is_file() || (!file.exists() && file.extension().is_some());
        if is_a_file && (exit.exit_code == 0 || has_changed(&file)) {
            add(&file, true);
        }
    }
    for command in call.typed_commands().take(MAX_NAMES) {
        let was_viewed = |name: &str| {
            exit.exit_code == 0
                && listed(VIEWERS, &command.program)
                && command.args.last().is_some_and(|last| last == name)
        };
        let texts = command.args.iter().chain(&command.stdin);
        for name in texts.flat_map(|text| file_names(text)).take(MAX_NAMES) {
            let file = Path::new(&*command.dir).join(name);
            if file.is_absolute() && (was_viewed(name) || file.is_file()) {
                add(&file, has_changed(&file));
            }
        }
    }
    touches
}

/// `typed` is the command line, and `root` the checkout, which a record has no need to repeat.
pub fn moments(call: &ParsedCall, typed: &str, exit: &Exit, root: &Path) -> Vec<Moment> {
    let commands: Vec<&Command> = call.typed_commands().collect();
    let words = |command: &Command| format!("{} {}", command.program, command.args.join(" ")).trim().to_owned();
    let mut moments = Vec::new();
    for undoing in commands.iter().filter(|command| exit.exit_code == 0 && undoes_changes(command)) {
        moments.push(Moment::new(MomentKind::Undo, &words(undoing)));
    }
    let checks: Vec<&Command> = commands.iter().copied().filter(|command| is_check(command)).collect();
    let Some(last_check) = checks.last() else { return moments };

    let (kind, lines) = result(call, exit, last_check);
    let subject = checks.iter().map(|check| words(check)).collect::<Vec<_>>().join(" && ");
    // A command of several lines mostly holds a file, and the check is the part that matters.
    let in_root = format!("cd {} && ", root.display());
    let text = if typed.trim().contains('\n') { &subject } else { typed.strip_prefix(&in_root).unwrap_or(typed) };
    moments.push(Moment::new(kind, text).about(&subject, &lines.join("\n")));
    moments
}

/// How a call that ran `check` ended, and the lines that say so.
fn result(call: &ParsedCall, exit: &Exit, check: &Command) -> (MomentKind, Vec<String>) {
    let telling = |outcome: Outcome| if outcome.failures.is_empty() { outcome.last_lines } else { outcome.failures };
    if exit.exit_code > 0 && !check.loses_status {
        return (MomentKind::Failed, telling(shrink::outcome(&format!("{}\n{}", exit.stdout, exit.stderr))));
    }
    if exit.exit_code == 0 && !check.loses_status && has_a_verdict(check) {
        return (MomentKind::Passed, Vec::new());
    }
    let outcome = shrink::outcome(&own_output(call, exit));
    // A code above 0 is that of a later command, such as a `grep` that found nothing.
    match verdict(call).filter(|_| exit.exit_code <= 0 && check.loses_status) {
        Some(Verdict::Failed) => (MomentKind::Failed, telling(outcome)),
        Some(Verdict::Passed) if has_a_verdict(check) => (MomentKind::Passed, Vec::new()),
        _ if !outcome.failures.is_empty() => (MomentKind::Failed, outcome.failures),
        _ if outcome.reports_a_pass && !exit.running => (MomentKind::Passed, Vec::new()),
        _ => (MomentKind::Ran, outcome.last_lines),
    }
}
