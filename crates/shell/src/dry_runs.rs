//! Dry runs that a variable turns on.

use crate::paths::UNKNOWN;
use crate::word_list::listed;

/// Which programs have been told to pretend. Each kind reads its own variable: `DRY_RUN=1 git push` does push.
#[derive(Clone, Copy, Debug, Default)]
pub struct DryRuns {
    /// `DRY_RUN`, the custom of a project's own scripts and tasks.
    pub scripts: bool,
    npm: bool,
    make: bool,
    just: bool,
}

impl DryRuns {
    /// Takes note of `NAME=value`, and ignores any other word.
    pub fn assign(&mut self, word: &str) {
        let Some((name, value)) = word.split_once('=').filter(|(name, _)| name.len() <= 32) else { return };
        let is_on = ["1", "true", "yes", "on"].iter().any(|on| value.eq_ignore_ascii_case(on));
        match &*name.to_ascii_lowercase() {
            "dry_run" | "dryrun" | "dry" => self.scripts = is_on,
            "npm_config_dry_run" => self.npm = is_on,
            "just_dry_run" => self.just = is_on,
            "makeflags" => {
                let only_prints = |flag| listed("n -n --dry-run --just-print", flag);
                self.make = !value.contains(UNKNOWN) && value.split(' ').any(only_prints);
            }
            _ => {}
        }
    }

    /// Whether `program` itself does nothing.
    pub fn stop(&self, program: &str) -> bool {
        match program {
            "npm" | "pnpm" => self.npm,
            "make" | "gmake" => self.make,
            "just" => self.just,
            _ => false,
        }
    }
}
