//! What the model gets for a tool's result: the result, a pointer to an earlier one, or the part of it that matters.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::project::home::Home;
use throughline_base::project::paths;
use throughline_base::text::one_line;

use super::entry::{LogEntry, Message, Role};
use super::ledger::{Ledger, ResultEffect, first_of};
use super::settings::{Settings, Tail};
use super::shell_text::{self, CutStream};
use super::tally::Effect;
use super::{Budget, debug_log, repeat_reads};
use crate::shrink::{self, Shrunk};

/// A call that succeeded, and whose result is all text.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    pub arguments: Value,
    pub text: String,
    /// Windows has codes past the range of `i32`.
    pub exit_code: Option<i64>,
    pub cuts: Vec<CutStream>,
    /// For the output of a job, the command that the job runs.
    pub job_command: Option<String>,
    /// The sandbox allows no writing in the workspace.
    pub read_only: bool,
    pub inline_limit: InlineLimit,
}

/// The size past which the host cuts a result itself, in whichever unit its version uses. Neither means never.
#[derive(Clone, Copy, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct InlineLimit {
    pub max_inline_bytes: Option<usize>,
    pub max_inline_tokens: Option<usize>,
}

impl InlineLimit {
    pub fn bytes(self) -> usize {
        let in_tokens = self.max_inline_tokens.map(|tokens| tokens.saturating_mul(4));
        in_tokens.or(self.max_inline_bytes).unwrap_or(usize::MAX)
    }
}

impl ToolResult {
    /// How many characters the model would get if we did nothing.
    fn chars_from_host(&self) -> usize {
        self.text[..self.text.floor_char_boundary(self.inline_limit.bytes())].chars().count()
    }
}

/// Output that has been shrunk, and whose full text is yet to be kept.
struct Draft<'a> {
    shrunk: Shrunk,
    whole: Cow<'a, str>,
    status: &'a str,
}

impl Draft<'_> {
    /// The host's own lines come last, where its terminal view and the model look for them.
    fn text(&self, file: &Path) -> String {
        let kept = self.shrunk.with_note(file);
        let notices = shell_text::lost_notices(&self.whole, &kept);
        [kept.as_str()].into_iter().chain(notices).chain(self.status.lines()).collect::<Vec<_>>().join("\n")
    }

    /// With a stand-in for the file's name, of the same length.
    fn chars(&self, home: &Home) -> usize {
        self.text(&home.cache.join("x".repeat(55))).chars().count()
    }
}

impl Budget {
    /// The text to give the model instead, if any.
    pub fn replace(&self, conversation: &str, cwd: &Path, result: &ToolResult) -> Result<Option<String>> {
        let settings = self.settings();
        let mut text = None;
        if settings.enabled && settings.dedup.enabled {
            let without_seen = |ledger: &mut Ledger| without_seen(ledger, &result.call_id, &result.text, &settings);
            text = self.with_ledger(conversation, without_seen).flatten();
        }
        if text.is_none()
            && settings.enabled
            && settings.tail.enabled
            && let Some(draft) = self.shorten(result, &settings.tail)
        {
            let file = self.keep(&draft.whole, chosen_folder(&settings.tail, cwd, result.read_only))?;
            text = Some(draft.text(&file));
        }
        Ok(text)
    }

    /// What we have done to a result in the log, by its own notes, or else what we could have done to it.
    pub(super) fn effect_of(&self, entry: &LogEntry, ledger: &Ledger, settings: &Settings) -> Option<ResultEffect> {
        let LogEntry::Message(Message { role: Role::Tool, replaces: None, call_id: Some(id), text, .. }) = entry else {
            return None;
        };
        let (call, chars) = (ledger.call(id)?, text.chars().count());
        let is_read = settings.dedup.tools.contains(&call.tool);
        let pointers: Vec<&str> = text.lines().filter(|line| is_read && line.starts_with(repeat_reads::NOTE)).collect();
        let effect = if !pointers.is_empty() {
            (Effect::Pointer, pointers.into_iter().map(stated_saving).sum())
        } else if call.arguments.to_string().contains(shrink::FULL_TEXT_FOLDER) {
            (Effect::Reread, Some(chars as i64))
        } else if let Some(note) = shrink::note_in(text) {
            (Effect::Shrunk, stated_saving(note))
        } else if let Some(shorter) = without_seen(ledger, id, text, settings) {
            (Effect::CouldPoint, Some(chars as i64 - shorter.chars().count() as i64))
        } else {
            let (name, arguments, text) = (call.tool.clone(), call.arguments.clone(), text.clone());
            let result = ToolResult { name, arguments, text, ..ToolResult::default() };
            (Effect::CouldShrink, Some(chars as i64 - self.shorten(&result, &settings.tail)?.chars(&self.home) as i64))
        };
        debug_log::write(&settings.debug, &format!("{} result of {chars} characters: {effect:?}", call.tool));
        Some(effect)
    }

    fn shorten<'a>(&self, result: &'a ToolResult, tail: &Tail) -> Option<Draft<'a>> {
        result.text.chars().nth(tail.threshold_chars.saturating_sub(1))?;
        let of_job = result.job_command.as_ref().map(|command| json!({ "command": command }));
        let arguments = of_job.as_ref().unwrap_or(&result.arguments);
        if shrink::note_in(&result.text).is_some() || !shrink::applies(&result.name, arguments, &self.home) {
            return None;
        }
        let is_shell = matches!(result.name.as_str(), "bash" | "pwsh" | "job_output");
        let (output, status) = if is_shell { shell_text::split_status(&result.text) } else { (&*result.text, "") };
        let whole = shell_text::restore(output, if is_shell { &result.cuts } else { &[] });
        let exit_code = result.exit_code.or_else(|| shell_text::exit_code(status)).map(|code| code as i32);
        let mut shrunk = match tail.ends(&whole) {
            Some((head, end)) => shrink::head_and_tail(&whole, head, end),
            None => shrink::shrink(first_of(arguments, "command").unwrap_or_default(), exit_code, &whole),
        }?;
        shrunk.chars_otherwise =
            result.chars_from_host().saturating_sub(status.lines().map(|line| line.len() + 1).sum());
        let draft = Draft { shrunk, whole, status };
        (draft.chars(&self.home) < result.text.chars().count()).then_some(draft)
    }

    fn keep(&self, text: &str, chosen: Option<PathBuf>) -> Result<PathBuf> {
        let Some(cache) = chosen else { return shrink::keep_full_text(&self.home, text) };
        let file = shrink::keep_full_text(&Home { cache, ..self.home.clone() }, text)?;
        // The folder may be in a checkout. Only a new file, so that a link left there is not written through.
        if let Ok(mut ignore) = fs::File::create_new(file.with_file_name(".gitignore")) {
            std::io::Write::write_all(&mut ignore, b"*\n")?;
        }
        Ok(file)
    }
}

/// `tail.dir`, unless the sandbox forbids writing there or a link leads it out of the session's folder.
fn chosen_folder(tail: &Tail, cwd: &Path, read_only: bool) -> Option<PathBuf> {
    let (dir, cwd) = (tail.dir.as_deref().filter(|dir| !dir.trim().is_empty())?, paths::resolved(cwd));
    let folder = paths::absolute(dir, &cwd).ok()?;
    // Cleaning up removes files, so it must not be led elsewhere either.
    let ours = shrink::full_text_folder(&Home { cache: folder.clone(), data: PathBuf::new() });
    let is_inside = paths::resolved(&ours).starts_with(&cwd);
    (if is_inside { !read_only && !ours.is_symlink() } else { paths::expand_home(dir).is_absolute() }).then_some(folder)
}

fn without_seen(ledger: &Ledger, call_id: &str, text: &str, settings: &Settings) -> Option<String> {
    let call = ledger.call(call_id).filter(|call| settings.dedup.tools.contains(&call.tool))?;
    let file = first_of(&call.arguments, "file_path path").unwrap_or("this result");
    repeat_reads::without_seen(text, &one_line(file), &ledger.seen_by(call))
}

/// The notes of earlier releases state none.
fn stated_saving(note: &str) -> Option<i64> {
    note.rsplit_once(" to save ")?.1.split_once(" characters")?.0.parse::<u32>().ok().map(i64::from)
}
