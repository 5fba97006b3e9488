//! Which folder a request is about, whether it may be used, and where our own files go.

pub mod fingerprint;
pub mod git;
pub mod git_files;
pub mod head;
pub mod home;
pub mod moved;
pub mod paths;
pub mod policy;
mod private;
pub mod root;
mod windows;
