//! What a failed command teaches: `verdict` says whether it failed, `pattern` finds a known error in its `output`,
//! and `diagnosis` names a new one. `attempts` follows the failures, and `correction` says when another `form` of the
//! command has mended one, from the `pairing` of their steps and the `difference` between them.

mod attempts;
mod correction;
mod diagnosis;
mod difference;
mod form;
mod output;
mod pairing;
mod pattern;
mod purpose;
#[cfg(test)]
mod tests;
mod verdict;

pub use attempts::Attempts;
pub use correction::Correction;
pub use diagnosis::quoted_errors;
pub use output::own_output;
pub use pattern::{ErrorPattern, Outline};
pub use throughline_shell::call::Exit;
pub use verdict::{Verdict, has_failed, may_have_failed, verdict};
