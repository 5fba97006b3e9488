//! Each point's state, questions and policy.

mod ad_hoc;
mod admission;
mod capture;
mod danger;
mod injection;
mod items;
mod phrases;
mod result;
mod risk;
mod stopping;

pub use ad_hoc::Reply;
pub use admission::Output;
pub use items::Items;
pub use result::Revised;

/// At or above this a judge has said yes, and at or below `NO` it has said no. Between them it has said nothing.
const YES: f64 = 0.8;
const NO: f64 = 0.2;
/// Starts whatever a point says to the model.
const MARK: &str = "[throughline]";
