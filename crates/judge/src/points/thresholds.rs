//! The probabilities at which an answer counts as a yes or a no.

/// At or above this a judge has said yes, and at or below `NO` it has said no. Between them it has said nothing.
pub(super) const YES: f64 = 0.8;

pub(super) const NO: f64 = 0.2;
