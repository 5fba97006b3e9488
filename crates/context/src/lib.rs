//! What takes up a model's context, and how to make it less: the budget, shrunk output and the overview of a change.
//!
//! It knows nothing of memory or the index.

pub mod budget;
pub mod review;
pub mod shrink;
