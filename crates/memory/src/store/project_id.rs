//! How the rows of the store name their project.

pub type ProjectId = i64;

/// Owns what belongs to no one project.
pub const GLOBAL: ProjectId = 0;
