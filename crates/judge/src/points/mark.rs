//! How the model can tell our words from a tool's or the user's.

/// Starts whatever a point says to the model.
pub(super) const MARK: &str = "[throughline]";
