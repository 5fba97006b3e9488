//! Follows the values of shell variables through one text.

use crate::command::MAX_COMMAND_BYTES;
use crate::paths::UNKNOWN;

/// The shell variables that were given a literal value earlier in the text.
#[derive(Default)]
pub(crate) struct Variables {
    pub(crate) values: rustc_hash::FxHashMap<String, String>,
    /// Bytes handed out so far, which is capped because `A=$A$A` doubles with every line.
    expanded: usize,
}

impl Variables {
    pub(crate) fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.into(), value);
    }

    pub(crate) fn get(&mut self, name: &str) -> &str {
        match (self.values.get(name), name) {
            (Some(value), _) if self.expanded < MAX_COMMAND_BYTES / 16 => {
                self.expanded += value.len();
                value
            }
            (None, "HOME" | "home" | "env:userprofile") => "~",
            (None, "PWD" | "pwd") => ".",
            (None, "null") => "/dev/null",
            (None, "false") => "false",
            _ => UNKNOWN,
        }
    }
}
