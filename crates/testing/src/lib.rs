//! What the other crates' tests share. It is only ever a dev-dependency, so none of it is in the addon.

pub mod fuzz;
