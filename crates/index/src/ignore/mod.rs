//! Git's ignore rules. From the weakest to the strongest: the file that `core.excludesFile` names, the repository's
//! `info/exclude`, and each `.gitignore` from the top down. Within a file, the last line that matches decides.

mod lookup;
mod outside;
mod pattern;
mod rules;
#[cfg(all(test, target_os = "linux"))]
mod tests;

pub use lookup::IgnoreLookup;
pub use outside::Outside;
pub use rules::Rules;
