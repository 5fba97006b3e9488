//! A line for each decision, for a user who has set `debug`.

use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use jiff::Timestamp;
use throughline_base::project::home::{create_private_dir, private_file};
use throughline_base::project::paths;
use throughline_base::text::secrets;

use super::settings::Debug;

/// A log this long is moved to `<name>.1`.
const MAX_BYTES: u64 = 4 << 20;

pub fn write(debug: &Debug, line: &str) {
    let file = match debug {
        Debug::Switch(false) => return,
        Debug::Switch(true) => env::temp_dir().join("dsh-context-budget").join("debug.log"),
        Debug::File(file) => paths::expand_home(&file.to_string_lossy()),
    };
    // A log that cannot be written must not cost the decision it describes.
    let _ = append(&file, &format!("{} {}\n", Timestamp::now(), secrets::mask(line)));
}

fn append(file: &Path, line: &str) -> io::Result<()> {
    file.parent().map_or(Ok(()), create_private_dir)?;
    match fs::symlink_metadata(file) {
        // The temporary folder is shared, so a link there may be someone else's.
        Ok(found) if !found.is_file() => return Ok(()),
        Ok(found) if found.len() > MAX_BYTES => fs::rename(file, file.with_added_extension("1"))?,
        _ => {}
    }
    private_file().append(true).open(file)?.write_all(line.as_bytes())
}
