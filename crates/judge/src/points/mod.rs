//! Each point's state, questions and policy.

mod ad_hoc;
mod admission;
mod capture;
mod danger;
mod injection;
mod items;
mod mark;
mod phrases;
mod result;
mod risk;
mod stopping;
mod thresholds;

pub use ad_hoc::Reply;
pub use admission::Output;
pub use items::Items;
pub use result::Revised;
