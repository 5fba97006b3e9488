//! What the model gets for a tool's result: the result, a pointer to an earlier one, or the part of it that matters.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use throughline_base::project::home::Home;
use throughline_base::project::paths;

use super::settings::{Settings, Tail};
use super::shell_text::{self, CutStream};
use super::tally::Effect;
use super::{Budget, debug_log};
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
    /// The host is waiting for the answer. If not, the result has gone on unchanged, and this is only for the ledger.
    pub awaited: bool,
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
        let limit = if self.name == "read" { usize::MAX } else { self.inline_limit.bytes() };
        self.text[..self.text.floor_char_boundary(limit)].chars().count()
    }

    fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.get(name)?.as_str()
    }
}

/// What a feature makes of a result.
struct Replacement {
    effect: Effect,
    text: String,
    kept_file: Option<PathBuf>,
}

impl Budget {
    /// The text to give the model instead, if any. A feature that is off only tells the ledger what it would save.
    pub fn replace(&self, conversation: &str, cwd: &Path, result: &ToolResult) -> Result<Option<String>> {
        let settings = self.settings();
        if !settings.enabled {
            return Ok(None);
        }
        let is_read = settings.dedup.tools.contains(&result.name);
        let (repeats, rereads) = self
            .with_ledger(conversation, |ledger| {
                (is_read && ledger.holds(&result.call_id, &result.text), ledger.rereads(&result.call_id))
            })
            .unwrap_or_default();
        let mut verdict = repeats.then(|| pointer(result, &settings)).flatten();
        if !rereads && verdict.as_ref().is_none_or(|verdict| verdict.effect != Effect::Pointer) {
            verdict = self.shorten(result, cwd, &settings.tail)?.or(verdict);
        }
        let Some(Replacement { effect, text, kept_file }) = verdict else { return Ok(None) };

        let (before, after) = (result.chars_from_host(), text.chars().count());
        debug_log::write(&settings.debug, &format!("{conversation} {}: {effect:?}, {before} -> {after}", result.name));
        let is_applied = matches!(effect, Effect::Pointer | Effect::Shrunk);
        let kept_file = kept_file.and_then(|file| Some(file.file_stem()?.to_str()?.to_owned()));
        let otherwise = if is_applied { before } else { after };
        self.with_ledger(conversation, |ledger| ledger.expect(&result.call_id, effect, otherwise, kept_file));
        Ok(is_applied.then_some(text))
    }

    fn shorten(&self, result: &ToolResult, cwd: &Path, tail: &Tail) -> Result<Option<Replacement>> {
        let is_long = result.text.chars().nth(tail.threshold_chars.saturating_sub(1)).is_some();
        if !is_long || shrink::is_shrunk(&result.text) || !shrink::applies(&result.name, &result.arguments, &self.home)
        {
            return Ok(None);
        }
        let is_on = tail.enabled && result.awaited;
        let is_shell = matches!(result.name.as_str(), "bash" | "pwsh");
        let (output, status) = if is_shell { shell_text::split_status(&result.text) } else { (&*result.text, "") };
        // An estimate is not worth reading up to 64 MB for.
        let whole = shell_text::restore(output, if is_on && is_shell { &result.cuts } else { &[] });
        let shrunk = match tail.ends(&whole) {
            Some((head, end)) => shrink::head_and_tail(&whole, head, end),
            None => {
                let exit_code = result.exit_code.map(|code| code as i32);
                shrink::shrink(result.argument("command").unwrap_or_default(), exit_code, &whole)
            }
        };
        let Some(shrunk) = shrunk else { return Ok(None) };

        // A stand-in for the file's name, of the same length.
        let draft = with_status(&shrunk, &self.home.cache.join("x".repeat(55)), &whole, status);
        if draft.len() >= result.text.len() {
            return Ok(None);
        }
        if !is_on {
            return Ok(Some(Replacement { effect: Effect::CouldShrink, text: draft, kept_file: None }));
        }
        let file = self.keep(&whole, chosen_folder(tail, cwd, result.read_only))?;
        let text = with_status(&shrunk, &file, &whole, status);
        Ok(Some(Replacement { effect: Effect::Shrunk, text, kept_file: Some(file) }))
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

/// The host's own lines come last, where its terminal view and the model look for them.
fn with_status(shrunk: &Shrunk, file: &Path, output: &str, status: &str) -> String {
    let kept = shrunk.with_note(file);
    let lines = [kept.as_str()].into_iter().chain(shell_text::lost_notices(output, &kept)).chain(status.lines());
    lines.collect::<Vec<_>>().join("\n")
}

fn pointer(result: &ToolResult, settings: &Settings) -> Option<Replacement> {
    let file = result.argument("file_path").or(result.argument("path")).unwrap_or("the same input");
    let number = |name: &str| result.arguments.get(name)?.as_u64();
    let first = number("offset").unwrap_or(1);
    let range = match number("limit") {
        Some(limit) => format!("lines {first}-{}", first.saturating_add(limit).saturating_sub(1)),
        None => format!("from line {first}"),
    };
    let text = format!(
        "[throughline] Unchanged: {file} ({range}) is exactly as your earlier {} of it shows above. Use that result, \
         or ask again if it is no longer there.",
        result.name
    );
    let effect = if settings.dedup.enabled && result.awaited { Effect::Pointer } else { Effect::CouldPoint };
    (text.len() < result.text.len()).then_some(Replacement { effect, text, kept_file: None })
}
