//! File programs whose targets take more than a line of the table to find.

use std::path::Path;

use super::arguments::arguments;
use super::effects::Effects;
use crate::args::Args;
use crate::command::Command;
use crate::op::Op;
use crate::paths::{UNKNOWN, base_name, has_drive, is_sink, resolve};
use crate::word_list::listed;

pub fn effects(command: &Command, args: &Args) -> Option<Effects> {
    Some(match &*command.program {
        "mkdir" => folders(&args.operands),
        "install" if args.has("-d") => folders(&args.operands),
        "rsync" if args.has("-n --list-only") => Effects::pretending(),
        "rsync" | "scp" if args.operands.last().is_some_and(|last| last.contains(':') && !has_drive(last)) => {
            Effects::default()
        }
        "rsync" => Effects::of(Op::FileWrite, args.operands.iter().skip(1).last().copied()),
        "cp" | "ln" | "install" | "scp" => Effects::of(Op::FileWrite, destinations(args, &args.operands).1),
        "mv" => moved(args, &args.operands),
        "sed" | "gsed" | "perl" | "ruby" if edits_in_place(command) => Effects::of(Op::FileWrite, edited(command)),
        "sed" | "gsed" => Effects::reading(),
        "dd" => match command.args.iter().find_map(|word| word.strip_prefix("of=")) {
            Some(path) if !is_sink(path) => Effects::of(Op::FileWrite, [path]),
            _ => Effects::default(),
        },
        "find" if command.args.iter().any(|word| word == "-delete") => {
            let starts = command.args.iter().take_while(|word| !word.starts_with(['-', '(', '!']));
            Effects::of(Op::FileDelete, starts.map(|start| format!("{start}/{UNKNOWN}")))
        }
        "find" => Effects::reading(),
        "apply_patch" | "applypatch" => patched_paths(command.stdin.as_deref().or(args.operands.first().copied())?),
        "patch" if args.operands.is_empty() => patched_paths(command.stdin.as_deref()?),
        _ => return None,
    })
}

pub fn folders(paths: &[&str]) -> Effects {
    Effects { writes: paths.iter().map(|path| path.to_string()).collect(), ..Effects::default() }
}

/// The sources of a copy, and the paths it makes.
fn destinations<'a>(args: &Args, operands: &'a [&'a str]) -> (&'a [&'a str], Vec<String>) {
    match (args.value("-t --target-directory"), operands) {
        (Some(folder), sources) => (sources, inside(folder, sources)),
        (None, [sources @ .., destination]) if !sources.is_empty() => (sources, copied_to(destination, sources)),
        _ => (&[], Vec::new()),
    }
}

pub fn copied_to(destination: &str, sources: &[&str]) -> Vec<String> {
    let is_folder = sources.len() > 1 || destination.ends_with(['/', '\\']) || listed(". .. ~ /tmp", destination);
    if is_folder { inside(destination, sources) } else { vec![destination.into()] }
}

fn inside(folder: &str, sources: &[&str]) -> Vec<String> {
    let folder = resolve(".", folder);
    sources.iter().map(|source| resolve(&folder, base_name(source))).collect()
}

fn moved(args: &Args, operands: &[&str]) -> Effects {
    let (sources, made) = destinations(args, operands);
    Effects { recursive: true, ..Effects::of(Op::FileWrite, sources.iter().map(|path| path.to_string()).chain(made)) }
}

/// `-i` ends a cluster of switches, because what follows it is a backup suffix.
fn is_in_place_option(word: &str) -> bool {
    let switches = word.strip_prefix('-').map(|word| word.trim_start_matches(|c| "nrEszupwlaW0123456789".contains(c)));
    word.starts_with("--in-place") || switches.is_some_and(|rest| rest.starts_with('i'))
}

fn edits_in_place(command: &Command) -> bool {
    !command.wraps && command.args.iter().any(|word| is_in_place_option(word))
}

fn edited(command: &Command) -> Vec<String> {
    // BSD sed takes its suffix as a word of its own, which is usually empty.
    let words = command.args.iter().filter(|word| !is_in_place_option(word) && !listed(".bak .orig", word));
    let words: Vec<String> = words.filter(|word| !word.is_empty()).cloned().collect();
    let args = arguments(&command.program, &words);
    let has_script = args.values("-e -E --expression -f --file").next().is_some();
    args.operands.iter().skip(usize::from(!has_script)).map(|path| path.to_string()).collect()
}

/// What the table cannot say about git: `-C`, moves, and which operands of a checkout are files.
pub fn add_git_paths(command: &Command, args: &Args, effects: &mut Effects) {
    let dir = resolve(&command.dir, args.value("-C").unwrap_or("."));
    // A branch may be named `feature/next.js`. The folder tells, since the file to restore may itself be gone.
    let lacks_folder = |word: &str| {
        let is_missing = |(folder, _)| !Path::new(&resolve(&dir, folder)).is_dir();
        Path::new(&dir).is_dir()
            && !word.contains(['*', '?'])
            && !word.contains(UNKNOWN)
            && word.split_once('/').is_some_and(is_missing)
    };
    let looks_like_file = |word: &&str| {
        let extension = base_name(word).rsplit_once('.').map(|(_, extension)| extension);
        *word == "."
            || word.ends_with('/')
            || extension.is_some_and(|text| text != "x" && text.starts_with(char::is_alphabetic)) && !lacks_folder(word)
    };
    match args.operands.split_first() {
        _ if effects.pretends => {}
        Some((&"mv", paths)) => *effects = moved(args, paths),
        Some((&"checkout", rest)) if !args.has("-b -B --orphan -t --track") => {
            let paths: Vec<&str> = match args.separator {
                Some(at) => args.operands[at.max(1)..].to_vec(),
                None if args.has("--ours --theirs") => rest.to_vec(),
                None if rest.len() > 1 && !looks_like_file(&rest[0]) => rest[1..].to_vec(),
                None if rest.first().is_some_and(looks_like_file) => rest.to_vec(),
                None => Vec::new(),
            };
            if !paths.is_empty() {
                *effects = Effects { recursive: true, ..Effects::of(Op::FileWrite, paths) };
            }
        }
        Some((&"restore", _)) => {
            let source = command.args.iter().skip_while(|word| *word != "-s").nth(1);
            effects.writes.retain(|path| Some(path) != source);
            effects.recursive = true;
        }
        Some((&"apply", _)) if !effects.ops.is_empty() => {
            effects.writes = patched_paths(command.stdin.as_deref().unwrap_or_default()).writes;
        }
        _ => {}
    }
    effects.dir = args.value("-C").map(String::from);
}

/// The files that an `apply_patch` envelope or a unified diff changes.
pub fn patched_paths(patch: &str) -> Effects {
    let mut effects = Effects::default();
    let mut note = |op: Op, path: &str| {
        effects.ops.push(op);
        effects.writes.push(path.trim().into());
    };
    fn diff_path<'a>(header: &'a str, prefix: &str) -> &'a str {
        let path = header.split('\t').next().unwrap_or_default();
        path.strip_prefix(prefix).unwrap_or(path)
    }
    let is_envelope = patch.contains("*** Begin Patch");
    let mut previous = "";
    for line in patch.lines() {
        match (line.split_once(": "), previous.strip_prefix("--- ").zip(line.strip_prefix("+++ "))) {
            (Some(("*** Add File" | "*** Update File" | "*** Move to", path)), _) => note(Op::FileWrite, path),
            (Some(("*** Delete File", path)), _) => note(Op::FileDelete, path),
            _ if is_envelope => {}
            (_, Some((old, new))) if new.starts_with("/dev/null") => note(Op::FileDelete, diff_path(old, "a/")),
            (_, Some((_, new))) => note(Op::FileWrite, diff_path(new, "b/")),
            _ => {}
        }
        previous = line;
    }
    if effects.ops.is_empty() {
        effects.ops.push(Op::FileWrite);
    }
    effects
}
