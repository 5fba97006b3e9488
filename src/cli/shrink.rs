//! `throughline shrink`: what the model would get for the output on standard input.

use std::io::{self, ErrorKind, Read, Write};

use anyhow::{Context, Result};
use serde_json::json;
use throughline_base::project::home::Home;
use throughline_base::text::decode::decode_keeping_line_ends;
use throughline_context::shrink::{self, MAX_OUTPUT_BYTES};

/// Writes for itself, since what is not shrunk has to come back byte for byte.
pub fn run(command: &str, exit_code: Option<i32>, as_json: bool) -> i32 {
    match filter(command, exit_code, as_json) {
        Err(error) if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) => {
            complain(&format!("{error:#}"));
            1
        }
        _ => 0,
    }
}

fn filter(command: &str, exit_code: Option<i32>, as_json: bool) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut input).context("Standard input cannot be read")?;
    let mut stdout = io::stdout().lock();
    if input.len() > MAX_OUTPUT_BYTES {
        let limit = format!("The output is over the limit of {} MB", MAX_OUTPUT_BYTES >> 20);
        anyhow::ensure!(!as_json, limit);
        complain(&format!("{limit}, so it passes unchanged."));
        io::copy(&mut input.chain(io::stdin()), &mut stdout)?;
        return Ok(stdout.flush()?);
    }
    let text = decode_keeping_line_ends(&input).unwrap_or_default();
    let shrunk = shrink::shrink(command, exit_code, &text).and_then(|shrunk| {
        let kept = shrink::keep_full_text(&Home::from_env(), &text);
        let path = kept.inspect_err(|error| complain(&format!("{error:#}. It passes unchanged."))).ok()?;
        Some((shrunk.with_note(&path), path))
    });
    match shrunk {
        Some((text, path)) if as_json => {
            writeln!(stdout, "{}", json!({"text": text, "shrunk": true, "fullText": path}))
        }
        Some((text, _)) => writeln!(stdout, "{text}"),
        None if as_json && text.is_empty() => {
            writeln!(stdout, "{}", json!({"text": String::from_utf8_lossy(&input), "shrunk": false}))
        }
        None if as_json => writeln!(stdout, "{}", json!({"text": text, "shrunk": false})),
        None => stdout.write_all(&input),
    }?;
    Ok(stdout.flush()?)
}

fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "throughline: {message}");
}
