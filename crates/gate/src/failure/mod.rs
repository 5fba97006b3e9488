//! What a failed command teaches: `verdict` says whether it failed, `pattern` finds a known error in its `output`,
//! `diagnosis` names a new one, and `correction` notices when another `form` of the command then works.

mod correction;
mod diagnosis;
mod form;
mod output;
mod pattern;
#[cfg(test)]
mod tests;
mod verdict;

pub use correction::{Attempts, Correction};
pub use diagnosis::quoted_errors;
pub use output::own_output;
pub use pattern::{ErrorPattern, Outline};
pub use throughline_shell::call::Exit;
pub use verdict::{Verdict, has_failed, may_have_failed, verdict};
