//! Reads what a command is given in a file or on standard input.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use throughline_base::text::decode::{read_text, utf8};

/// JSON from a file in any encoding, or for `-` from standard input in UTF-8.
pub(super) fn read(file: &Path) -> Result<String> {
    if file != Path::new("-") {
        return read_text(file).with_context(|| format!("{} cannot be read", file.display()));
    }
    let mut bytes = Vec::new();
    io::copy(&mut io::stdin(), &mut bytes)?;
    Ok(utf8(&bytes).context("Standard input must be UTF-8")?.to_owned())
}
