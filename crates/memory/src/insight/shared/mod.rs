//! Insights that a team shares as files in `.throughline/`.
//!
//! Each version of a file gets a row of its own in the store, its mirror, which holds what is local about it: trust,
//! hits, being archived. A checkout sees only the mirrors of the files that it has. So an approval is of one text, a
//! change of branch loses nothing, and two worktrees can differ. While a file's version is not approved, the checkout
//! also sees the one that was approved last. No file ever changes a private row.

mod document;
mod folder;
mod front_matter;
mod malformed;
mod mirrors;
#[cfg(test)]
mod tests;
mod view;

pub use document::Document;
pub use folder::{FOLDER, FileProblem, Folder, Folders, SharedFile};
pub(super) use view::View;
