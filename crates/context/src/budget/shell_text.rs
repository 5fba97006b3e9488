//! How dsh writes a shell command's result: its streams, each perhaps cut, and then a line for each thing that went wrong.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use throughline_base::text::decode::decode;

const MAX_FILE_BYTES: u64 = 64 << 20;
const CUT_NOTICE: &str = "[output truncated; full output: ";
const STATUS_LINES: [&str; 5] = ["[exit code: ", "[status: ", "[killed by signal: ", "[timed out after ", "[sandbox: "];

/// A stream of which the host kept only `text`. This comes from the host itself, never from what a command printed.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CutStream {
    pub text: String,
    pub full_output: Option<String>,
}

/// The output, and the lines at its end that give the command's status.
pub fn split_status(text: &str) -> (&str, &str) {
    let is_status = |line: &&str| STATUS_LINES.iter().any(|start| line.starts_with(start));
    let status: usize =
        text.split_inclusive('\n').rev().take(STATUS_LINES.len() + 1).take_while(is_status).map(str::len).sum();
    text.split_at(text.len() - status)
}

/// The code in the status lines of a command or a job, which a command that succeeded does not have.
pub fn exit_code(text: &str) -> Option<i64> {
    split_status(text).1.split_once("exit code: ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// `output` with each cut stream whole again, where its file can be read.
pub fn restore<'a>(output: &'a str, cuts: &[CutStream]) -> Cow<'a, str> {
    let mut output = Cow::Borrowed(output);
    for CutStream { text, full_output } in cuts {
        let Some(file) = full_output else { continue };
        let shown = format!("{text}\n{CUT_NOTICE}{file}]");
        if let Some((before, after)) = output.split_once(&shown)
            && let Some(whole) = read(Path::new(file))
        {
            let after = if whole.ends_with('\n') { after.strip_prefix('\n').unwrap_or(after) } else { after };
            output = Cow::Owned([before, &whole, after].concat());
        }
    }
    output
}

/// The host's notices of cut streams that are in `output` and not in `kept`.
pub fn lost_notices<'a>(output: &'a str, kept: &'a str) -> impl Iterator<Item = &'a str> {
    output.lines().filter(|line| line.starts_with(CUT_NOTICE)).take(2).filter(|notice| !kept.contains(notice))
}

fn read(file: &Path) -> Option<String> {
    let size = file.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?.len();
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(size).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8(bytes).unwrap_or_else(|error| {
        decode(error.as_bytes()).unwrap_or_else(|| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }))
}
