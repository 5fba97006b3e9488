//! Starts a server or a hook as an agent would, to see that it answers.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use throughline_base::child::windowless;
use throughline_base::text::{clip, count, one_line};

use super::report::Report;
use crate::cli::hook;

/// As long as Claude Code waits for a server.
const PATIENCE: Duration = Duration::from_secs(30);

/// `entry` is the server's settings, with a `command` that is a program beside `args`, or a list of words.
pub fn server(entry: &Value, report: &mut Report) {
    let opening =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": opening}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let input: String = requests.iter().map(|request| format!("{request}\n")).collect();
    let tools = |reply: &Value| Some(reply["result"]["tools"].as_array()?.len());
    match command_of(entry).and_then(|command| ask(command, &input, Input::StaysOpen, tools)) {
        Ok(tools) => report.note(format!("The server answers, with {}.", count(tools, "tool"))),
        Err(error) => report.lacks(format!("The server does not start ({error:#})")),
    }
}

/// Runs each different command of these hooks, which is a line for a shell or a list of words.
pub fn hooks<'a>(commands: impl IntoIterator<Item = &'a Value>, report: &mut Report) {
    let mut commands: Vec<&Value> = commands.into_iter().filter(|command| !command.is_null()).collect();
    commands.dedup();
    let input = json!({"hook_event_name": hook::CHECK_EVENT}).to_string();
    for given in commands {
        let command = given.as_str().map_or_else(|| command_of(&json!({ "command": given })), |line| Ok(shell(line)));
        let version = |reply: &Value| reply[hook::CHECK_EVENT].as_str().map(String::from);
        match command.and_then(|command| ask(command, &input, Input::Ends, version)) {
            Ok(version) => report.note(format!("The hook answers, from version {version}.")),
            Err(error) => report.lacks(format!("The hook does not start ({error:#})")),
        }
    }
}

fn command_of(entry: &Value) -> Result<Command> {
    let mut words: Vec<&str> = entry["command"].as_str().into_iter().collect();
    for list in ["command", "args"] {
        words.extend(entry[list].as_array().into_iter().flatten().filter_map(Value::as_str));
    }
    let (program, args) = words.split_first().context("it has no command")?;
    let mut command = windowless(which::which(program).with_context(|| format!("{program} is not on the PATH"))?);
    command.args(args);
    Ok(command)
}

fn shell(line: &str) -> Command {
    let mut command = windowless(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/d /s /c \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}

#[derive(PartialEq)]
enum Input {
    Ends,
    StaysOpen,
}

/// What `read` makes of the first line of JSON that it knows.
fn ask<T>(mut command: Command, text: &str, input: Input, read: impl Fn(&Value) -> Option<T>) -> Result<T> {
    let mut errors = tempfile::tempfile()?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    // A program that has failed reads nothing, and says why on standard error.
    let _ = child.stdin.as_ref().context("no pipe")?.write_all(text.as_bytes());
    child.stdin.take_if(|_| input == Input::Ends);
    let (sender, lines) = mpsc::channel();
    let output = BufReader::new(child.stdout.take().context("no pipe")?);
    thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));

    let deadline = Instant::now() + PATIENCE;
    let mut lines = std::iter::from_fn(|| lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok());
    let answer = lines.find_map(|line| read(&serde_json::from_str(&line).ok()?));
    let _ = child.kill();
    child.wait()?;
    if let Some(answer) = answer {
        return Ok(answer);
    }
    let mut said = String::new();
    let _ = errors.rewind().and_then(|()| errors.read_to_string(&mut said));
    // Node prints a line of its own source before the error.
    let reason = said.lines().find(|line| line.starts_with("Error")).unwrap_or(&said);
    bail!(
        "{}",
        if reason.trim().is_empty() { "it gave no answer".into() } else { clip(&one_line(reason), 300).into_owned() }
    )
}
