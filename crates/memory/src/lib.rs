//! What must last: the store, the tasks and insights in it, their anchors in the code, and the old plugin's files.
//!
//! It does not know when a lesson is due, nor which agent is asking.

pub mod anchor;
pub mod insight;
pub mod legacy;
pub mod store;
pub mod task;
