//! Ties an insight to code as it was, and says what has become of that code in a checkout.
//!
//! Only the anchor is stored. A status is worked out from the files each time, so it follows a change of branch.

mod checkout;
mod differences;
mod fingerprint;
mod lines;
mod mentions;
mod model;
mod named;
mod outlines;
#[cfg(test)]
mod tests;

pub use checkout::{Checkout, Searchable};
pub use differences::{Difference, Differing};
pub use lines::cited_line;
pub use model::{Anchor, Checked, Sighting, Status};
pub use named::Named;
pub use outlines::Outlines;

serde_plain::derive_display_from_serialize!(Status);
