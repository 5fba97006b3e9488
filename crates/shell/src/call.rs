//! What a tool call is about to do.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::secrets::mask;

use super::paths::{self, UNKNOWN};
use super::programs;
use crate::command::{Command, Dialect};
use crate::edits::{self, Edit};
use crate::links::Links;
use crate::op::Op;
use crate::programs::Effects;
use crate::word_list::listed;
use crate::{reader, unknown_wrappers};

/// Paths that one call is followed for.
const MAX_WRITES: usize = 4096;

/// A conversation's state keeps the lines of its last few failures, so they must stay small.
const MAX_LINE_BYTES: usize = 8 * 1024;

const SHELL_TOOLS: &str = "bash shell sh run exec job_run exec_command shell_command local_shell run_shell_command";
const WRITE_TOOLS: &str = "write edit multi_edit multiedit str_replace create_file notebook_edit notebookedit \
    write_file edit_file replace";
/// Tools that may go on after a held call. Those inside `run_code` are judged one by one.
const HARMLESS_TOOLS: &str = "read glob grep ls view skill todo_write todowrite ask_user_question job_list job_output \
    run_code save_lesson remember memory_stats pm_stats show_task_panel git_review judge_items \
    tool_search update_plan task_create task_update task_get task_list";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    /// A Windows drive or program, reached from WSL.
    Wsl,
    Windows,
}

impl Host {
    pub fn of_path(path: &str) -> Option<Host> {
        paths::is_wsl_mount(path).then_some(Host::Wsl).or(paths::has_drive(path).then_some(Host::Windows))
    }
}

/// A path that is created, changed or removed. A file that is reached through links has one for each of its names.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// With `/`, and relative to the root when inside it. It may hold a glob, or `…` for an unknown part.
    pub path: String,
    /// What lies below it changes too, as when a folder is removed.
    pub recursive: bool,
}

/// A command line as it was given. It may hold line breaks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub dialect: Dialect,
    pub folder: String,
}

impl Line {
    pub fn masked(&self) -> Line {
        Line { text: mask(&self.text).into(), ..self.clone() }
    }

    /// As it would be typed in the project's root.
    pub fn shown(&self, root: &str) -> String {
        let text = self
            .text
            .strip_prefix(&format!("cd {root} && "))
            .unwrap_or(&self.text)
            .replace(&format!("cd {root}/"), "cd ");
        match paths::relative(root, &self.folder) {
            "." => text,
            folder if folder.contains(' ') => format!("cd '{folder}' && {text}"),
            folder => format!("cd {folder} && {text}"),
        }
    }
}

/// How a command ended. A host that has only one stream gives it as `stdout`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Exit {
    /// Anything but 0 is a failure.
    pub exit_code: i64,
    /// It goes on as a job, and this is its latest output. An error in that is answered now, but it has not yet failed.
    pub running: bool,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Debug, Default)]
pub struct ParsedCall {
    pub ops: BTreeSet<Op>,
    pub writes: Vec<Write>,
    /// The text that it puts into some of them.
    pub edits: Vec<Edit>,
    /// The commands that would really run: wrappers and what they wrap, but no dry run.
    pub commands: Vec<Command>,
    pub hosts: BTreeSet<Host>,
    /// False only when it is known to change nothing.
    pub changes: bool,
    /// A limit was reached, so it may do more than is listed.
    pub partial: bool,
    /// Made by a program in code mode, so its result goes to that program and not to the model. Set by the caller.
    pub nested: bool,
    /// How the command ended, once it has. Set by the caller.
    pub exit: Option<Exit>,
    /// The tool itself failed or was refused, so nothing was done. Set by the caller.
    pub failed: bool,
    pub line: Option<Line>,
    pub root: String,
    /// The same for a repeat of the call.
    pub fingerprint: u64,
}

impl ParsedCall {
    /// `arguments` may also be a string of JSON. Neither `root` nor `cwd` has to exist.
    pub fn read(name: &str, arguments: &Value, root: &Path, cwd: &Path) -> ParsedCall {
        let decoded = arguments.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let arguments = decoded.as_ref().unwrap_or(arguments);
        let root = paths::resolve("", &root.to_string_lossy());
        let cwd = paths::resolve(&root, &cwd.to_string_lossy());
        let call = ParsedCall {
            root,
            fingerprint: FxBuildHasher.hash_one((name, arguments.to_string())),
            ..ParsedCall::default()
        };
        let mut reader = Reader { links: Links::new(&call.root), call, known: FxHashSet::default() };
        reader.call.hosts.extend(Host::of_path(&cwd));
        reader.tool(&name.to_ascii_lowercase(), arguments, &cwd);
        reader.call
    }
}

/// The text that a shell tool is to run, given whole or as a list of words.
pub fn command_line(arguments: &Value) -> String {
    let given = given_command(arguments);
    let quoted = |word: &Value| Some(format!("'{}' ", word.as_str()?.replace('\'', r"'\''")));
    let joined = given.as_array().map(|words| words.iter().filter_map(quoted).collect());
    joined.or(given.as_str().map(String::from)).unwrap_or_default()
}

fn given_command(arguments: &Value) -> &Value {
    ["command", "cmd", "script"].iter().find_map(|key| arguments.get(key)).unwrap_or(arguments)
}

struct Reader {
    call: ParsedCall,
    known: FxHashSet<String>,
    links: Links,
}

impl Reader {
    fn tool(&mut self, name: &str, arguments: &Value, cwd: &str) {
        let text = |keys: &str| keys.split(' ').find_map(|key| arguments[key].as_str());
        let file = |op: Op| Effects {
            ops: vec![op],
            writes: Vec::from_iter(text("file_path path notebook_path filePath").map(String::from)),
            ..Effects::default()
        };
        let looks = |op: Option<Op>| Effects { ops: Vec::from_iter(op), only_looks: true, ..Effects::default() };
        // An MCP client puts the server's name before the tool's.
        let effects = match name.rsplit("__").next().unwrap_or(name) {
            "pwsh" | "powershell" => return self.shell(arguments, Dialect::PowerShell, cwd),
            name if listed(SHELL_TOOLS, name) => return self.shell(arguments, Dialect::Bash, cwd),
            name if listed(WRITE_TOOLS, name) => file(Op::FileWrite),
            "str_replace_editor" | "str_replace_based_edit_tool" if text("command") == Some("view") => looks(None),
            "str_replace_editor" | "str_replace_based_edit_tool" => file(Op::FileWrite),
            "delete_file" => file(Op::FileDelete),
            "apply_patch" => {
                let patch = text("patch input command diff").or(arguments.as_str()).unwrap_or_default();
                edits::of_patch(patch).into_iter().for_each(|edit| self.add_edit(edit, cwd));
                let patched = programs::patched_paths(patch);
                if patched.writes.is_empty() { file(Op::FileWrite) } else { patched }
            }
            "web_fetch" | "web_search" | "webfetch" | "websearch" => looks(Some(Op::FetchWeb)),
            "index_doc" | "index_repo" | "watch_repo" => looks(Some(Op::IndexDoc)),
            "read_image" | "view_image" => looks(Some(Op::ReadImage)),
            "query_memory" | "recall" => looks(Some(Op::QueryMemory)),
            name if listed(HARMLESS_TOOLS, name) => looks(None),
            name if name.split_once('_').is_some_and(|(verb, _)| listed("get list read search", verb)) => looks(None),
            _ => Effects::default(),
        };
        if let (&[Op::FileWrite], [path], true) = (&effects.ops[..], &effects.writes[..], self.call.edits.is_empty()) {
            self.add_edit(edits::of_tool(path, arguments), cwd);
        }
        self.add(effects, cwd);
    }

    fn add_edit(&mut self, edit: Edit, dir: &str) {
        let path = self.links.names_of(&paths::resolve(dir, &edit.path), true).pop();
        self.call.edits.extend(path.map(|path| Edit { path, ..edit }));
    }

    fn shell(&mut self, arguments: &Value, dialect: Dialect, cwd: &str) {
        let workdir = ["workdir", "cwd"].iter().find_map(|key| arguments[key].as_str()).unwrap_or(".");
        let (text, folder) = (&command_line(arguments), paths::resolve(cwd, workdir));
        let script = reader::parse(text, dialect, &folder);
        // Some hosts give every command as the argument of a shell.
        let typed = match given_command(arguments).as_array().map(Vec::as_slice) {
            Some([_, flag, Value::String(inner)]) if flag == "-c" || flag == "-lc" => inner.trim(),
            _ => text.trim(),
        };
        if typed.len() <= MAX_LINE_BYTES {
            self.call.line = Some(Line { text: typed.into(), dialect, folder });
        }
        self.call.partial |= script.partial;
        self.call.changes |= script.partial || text.is_empty();
        for command in script.commands {
            let effects = programs::effects(&command);
            if !effects.pretends {
                self.note_hosts(&command);
                self.add(effects, &command.dir);
                let guess = unknown_wrappers::guess(&command);
                self.call.commands.push(command);
                self.call.commands.extend(guess);
            }
        }
        for redirect in script.redirects {
            let effects = Effects { ops: vec![Op::FileWrite], writes: vec![redirect.target], ..Effects::default() };
            self.add(effects, &redirect.dir);
        }
        self.add_shell_edits();
        if self.call.ops.is_empty() {
            self.call.ops.insert(Op::ShellRun);
        }
    }

    /// A patch names its files. Printed text is known to go to a file only when the call writes just one.
    fn add_shell_edits(&mut self) {
        let patches =
            self.call.commands.iter().filter(|command| listed("apply_patch applypatch patch git", &command.program));
        let patches: Vec<_> = patches
            .filter_map(|command| Some((edits::of_patch(command.stdin.as_ref()?), command.dir.clone())))
            .collect();
        for (edits, dir) in patches {
            edits.into_iter().for_each(|edit| self.add_edit(edit, &dir));
        }
        if let ([written], []) = (&self.call.writes[..], &self.call.edits[..]) {
            let added = self.call.commands.iter().filter_map(edits::printed_by).collect::<Vec<_>>().join("\n");
            let edit = Edit { path: written.path.clone(), removed: Some(String::new()), added };
            self.call.edits.extend((!edit.added.is_empty()).then_some(edit));
        }
    }

    fn note_hosts(&mut self, command: &Command) {
        let hosts = &mut self.call.hosts;
        hosts.extend(command.args.iter().map(String::as_str).chain([&*command.dir]).filter_map(Host::of_path));
        match &*command.program {
            "wsl" | "wslpath" => hosts.extend([Host::Wsl]),
            // From a POSIX root, these can only be reached through WSL.
            "powershell" | "cmd" if self.call.root.starts_with('/') => hosts.extend([Host::Windows, Host::Wsl]),
            _ => {}
        }
    }

    fn add(&mut self, effects: Effects, dir: &str) {
        let call = &mut self.call;
        // Removing a link leaves its target alone.
        let follows_last = !effects.ops.contains(&Op::FileDelete);
        call.ops.extend(effects.ops);
        call.changes |= !effects.only_looks;
        let moved_dir = effects.dir.map(|inner| paths::resolve(dir, &inner));
        for path in effects.writes.iter().filter(|path| !path.is_empty()) {
            if call.writes.len() >= MAX_WRITES {
                call.partial = true;
                return;
            }
            let dir = moved_dir.as_deref().unwrap_or(dir);
            let resolved = paths::resolve(dir, path);
            call.hosts.extend(Host::of_path(&resolved));
            // Only the disk can tell where `..` leads after a link.
            let climbs = path.contains("..") && resolved.starts_with('/');
            let whole = if climbs { Path::new(dir).join(path).to_string_lossy().into() } else { resolved };
            for path in self.links.names_of(&whole, follows_last || path.ends_with('/')) {
                if path != UNKNOWN && self.known.insert(path.clone()) {
                    call.writes.push(Write { path, recursive: effects.recursive });
                }
            }
        }
    }
}
