//! Turns what happens in a conversation into its task, and into the record of that task.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use throughline_base::project::git;
use throughline_memory::task::model::Step;
use throughline_memory::task::moment::{Moment, MomentKind};
use throughline_memory::task::standing::{self, hash_of};
use throughline_memory::task::touches::{self, Touch};
use throughline_shell::Op;
use throughline_shell::call::{Exit, ParsedCall, command_line};
use xxhash_rust::xxh3::xxh3_64;

use super::event::ToolUse;
use super::shell_work;
use crate::app::call::EngineCall;
use crate::app::memory::Memory;
use crate::app::todo_list::as_stored;
use crate::config::switches::Switch;

/// A file's time comes from a clock that may lag ours by a tick.
const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(10);
const MAX_COMMITS: usize = 20;
const MAX_SWEPT_FILES: usize = 50;

pub fn todos_written(call: &EngineCall, todos: &[Step]) -> Result<()> {
    call.memo(|memo| memo.lists_a_task = None);
    if call.conversation.is_subagent() || !call.app.config.tasklist.enabled {
        return Ok(());
    }
    let list = as_stored(todos)?;
    call.memo(|memo| {
        memo.host_steps.clone_from(&list);
        memo.planning.cleared = list.is_empty();
    });
    if list.is_empty() { Ok(()) } else { call.memory_to_fill()?.take_list(&list) }
}

pub fn person_spoke(memory: &Memory, text: &str) -> Result<()> {
    // The person may have committed the work since the last turn, which finishes it.
    memory.bound_task()?.map(|task| memory.brought_up_to_date(task));
    memory.call.memo(|memo| memo.recording.hear(text));
    memory.record(vec![Moment::new(MomentKind::Person, text)], named_files(memory, text))
}

pub fn agent_spoke(call: &EngineCall, text: &str) -> Result<()> {
    if call.conversation.is_subagent() || !call.app.config.in_force(Switch::Record) || text.trim().is_empty() {
        return Ok(());
    }
    // The hooks read the latest words after every call, so they see the same ones many times.
    let digest = xxh3_64(text.trim().as_bytes());
    if call.memo(|memo| std::mem::replace(&mut memo.recording.last_words, digest)) == digest {
        return Ok(());
    }
    let memory = call.memory()?;
    memory.record(vec![Moment::new(MomentKind::Agent, text)], named_files(&memory, text))
}

pub fn tool_starting(call: &EngineCall, tool: &ToolUse) {
    if matches!(&*tool.name, "bash" | "pwsh") {
        call.memo(|memo| memo.recording.command_started = Some(Timestamp::now() - CLOCK_TICK));
    }
}

pub fn tool_finished(call: &EngineCall, tool: &ToolUse) -> Result<()> {
    let touched = if tool.failed { Vec::new() } else { touches::of_call(&tool.name, &tool.arguments) };
    if !call.app.config.tasklist.enabled || (touched.is_empty() && tool.exit.is_none()) {
        return Ok(());
    }
    let memory = call.memory()?;
    match &tool.exit {
        Some(exit) => command_finished(&memory, tool, exit),
        None => memory.record(Vec::new(), in_checkout(&memory, touched)),
    }
}

fn command_finished(memory: &Memory, tool: &ToolUse, exit: &Exit) -> Result<()> {
    let (call, root) = (memory.call, &memory.root);
    let parsed = ParsedCall::read(&tool.name, &tool.arguments, root, call.folder());
    let started = call.memo(|memo| memo.recording.command_started);
    if let Some(started) = started.filter(|_| parsed.changes) {
        call.app.memos.with(call.conversation.owner(), |memo| memo.recording.note_command(started));
    }
    let mut touched = in_checkout(memory, shell_work::touches(&parsed, exit, root, started));
    drop_ignored_output(memory, &mut touched);
    let mut moments = shell_work::moments(&parsed, &command_line(&tool.arguments), exit, root);
    let commits = parsed.ops.contains(&Op::GitCommit);
    if commits {
        let base = memory.bound_task()?.and_then(|task| task.standing.base);
        let made = standing::commits_since(root, started.unwrap_or_else(Timestamp::now), base.as_deref(), MAX_COMMITS);
        moments.extend(made.iter().rev().map(|commit| Moment::new(MomentKind::Commit, commit).about(commit, "")));
    }
    memory.record(moments, touched)?;
    if commits {
        memory.bound_task()?.map(|task| memory.brought_up_to_date(task));
    }
    Ok(())
}

pub fn turn_ended(call: &EngineCall) -> Result<()> {
    if call.conversation.is_subagent() || !call.app.config.tasklist.enabled {
        return Ok(());
    }
    let memory = call.memory()?;
    memory.record(Vec::new(), changed_by_commands(&memory)?)?;
    memory.secure_record()?;
    if let Some(task) = memory.bound_task()? {
        memory.reflect_on(&memory.brought_up_to_date(task), call.app.config.reflection.idle_ms);
    }
    Ok(())
}

/// A formatter or a generator names none of the files that it changes. So git is asked once a turn, and a tracked file
/// counts if it was last changed while one of the agent's commands ran.
fn changed_by_commands(memory: &Memory) -> Result<Vec<Touch>> {
    let periods = memory.call.memo(|memo| std::mem::take(&mut memo.recording.commands));
    if periods.is_empty() {
        return Ok(Vec::new());
    }
    let known = memory.bound_task()?.map(|task| task.files).unwrap_or_default();
    let mut touches = Vec::new();
    for path in standing::uncommitted(&memory.root, &["--untracked-files=no"]).unwrap_or_default() {
        let file = memory.root.join(&path);
        let Some(at) = shell_work::modified_at(&file) else { continue };
        if touches.len() < MAX_SWEPT_FILES && periods.iter().any(|(from, to)| (*from..=*to).contains(&at)) {
            let hash = hash_of(&file);
            if !known.iter().any(|file| file.path == path && file.writes > 0 && file.hash == hash) {
                touches.push(Touch { path, written: true, hash });
            }
        }
    }
    Ok(touches)
}

/// Files that are spoken of count as read, since they are likely to be wanted next.
fn named_files(memory: &Memory, text: &str) -> Vec<Touch> {
    let mut names: Vec<&str> = shell_work::file_names(text).collect();
    names.sort_unstable();
    names.dedup();
    let mut touches = in_checkout(memory, names.into_iter().map(|name| Touch::new(name, false)).collect());
    touches.retain(|touch| touch.hash.is_some());
    touches
}

fn in_checkout(memory: &Memory, touches: Vec<Touch>) -> Vec<Touch> {
    let mut inside = Vec::new();
    for touch in touches {
        // What a subagent reads is its own business; what it writes is part of the work.
        let counts = touch.written || !memory.call.conversation.is_subagent();
        if let Some(path) = memory.project_path(&touch.path).filter(|path| counts && !path.starts_with(".git/")) {
            inside.push(Touch { hash: hash_of(&memory.root.join(&path)), path, ..touch });
        }
    }
    inside
}

/// A log or a build's output is no work to resume.
fn drop_ignored_output(memory: &Memory, touches: &mut Vec<Touch>) {
    let (app, root) = (memory.call.app, &memory.root);
    // A process that ends at once would have to start git for the rules alone.
    let may_be_ignored = |touch: &&Touch| app.config.index.one_shot || app.ignore_rules.covers(root, &touch.path);
    let written = touches.iter().filter(|touch| touch.written);
    let in_doubt: Vec<&str> = written.filter(may_be_ignored).map(|touch| &*touch.path).collect();
    if !in_doubt.is_empty() {
        let args = [&["-c", "core.quotePath=false", "check-ignore", "--"], &in_doubt[..]].concat();
        let ignored = git::output(root, &args).unwrap_or_default();
        touches.retain(|touch| ignored.lines().all(|path| path != touch.path));
    }
}

/// A fork starts with the task of the conversation that it was made from, once: it may leave that task for good.
pub fn forked(call: &EngineCall, from: &str) -> Result<()> {
    let (memory, id) = (call.memory()?, &call.conversation.id);
    let marker = format!("fork {id}");
    if let (Some(task), None, None) = (memory.tasks.bound(from)?, memory.tasks.bound(id)?, memory.tasks.bound(&marker)?)
    {
        memory.tasks.bind(id, &task.id)?;
        memory.tasks.bind(&marker, &task.id)?;
    }
    Ok(())
}
